//! Normals gathered in cells of the hemisphere, so that the cost of a likelihood does not grow with their number.

use std::collections::HashMap;

use gaussmap_lanes::{LANES, Lanes};
use glam::{DVec3, Vec3};

/// The most bins that a set of normals makes: enough to follow ten rings at a degree's resolution.
pub const MAX_BINS: usize = 2048;

/// The least floor on sigma, 0.006°. It also stands in for the error of an exact normal, which has no logarithm.
const LEAST_SIGMA: f64 = 1e-4;

/// Cells that make too many bins widen by at least this factor, so that few passes are needed.
const LEAST_WIDENING: f32 = 1.2;

/// A measured normal. One with a non-finite field, no direction or no weight is ignored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Normal {
    /// A unit vector, of either sign.
    pub direction: Vec3,
    /// The standard error of the direction along each of the two axes across it, in radians.
    pub sigma: f32,
    /// How many independent measurements it counts for: 1 if it shares no points with another normal.
    pub weight: f32,
}

impl Normal {
    fn is_usable(&self) -> bool {
        self.direction.try_normalize().is_some()
            && self.sigma.is_finite()
            && self.weight.is_finite()
            && self.weight > 0.0
    }
}

/// As many bins as a vector has lanes. Unused lanes have no weight.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Block {
    pub direction: [Lanes; 3],
    pub variance: Lanes,
    pub weight: Lanes,
}

/// Normals gathered in cells about as wide as their errors, each with its weight, mean and variance.
#[derive(Clone, Debug)]
pub struct Bins {
    means: Vec<Normal>,
    /// The bin of each normal; beyond the last bin for one that is ignored.
    members: Vec<u32>,
    weight: f64,
    typical_variance: f64,
    sigma_floor: f64,
    pub(crate) blocks: Vec<Block>,
}

impl Bins {
    /// Bins `normals` for clusters whose sigma is at least `sigma_floor`, which is raised to 0.006° if it is less.
    pub fn new(normals: &[Normal], sigma_floor: f64) -> Self {
        let sigma_floor = sigma_floor.clamp(LEAST_SIGMA, crate::MAX_SIGMA / 2.0);
        let (fine, mut members) = gather(normals, sigma_floor as f32, 1.0);
        let (mut means, mut coarseness) = (fine.clone(), 1.0);
        let mut parents = Vec::new();
        while means.len() > MAX_BINS {
            coarseness *= (means.len() as f32 / MAX_BINS as f32).sqrt().max(LEAST_WIDENING);
            (means, parents) = gather(&fine, sigma_floor as f32, coarseness);
        }
        for member in &mut members {
            *member = parents.get(*member as usize).copied().unwrap_or(*member);
        }
        let weight: f64 = means.iter().map(|bin| f64::from(bin.weight)).sum();
        let log_variance =
            |bin: &Normal| f64::from(bin.weight * (bin.sigma.powi(2) + (LEAST_SIGMA * LEAST_SIGMA) as f32).ln());
        let typical_variance = (means.iter().map(log_variance).sum::<f64>() / weight.max(f64::MIN_POSITIVE)).exp();
        Self { blocks: pack(&means), means, members, weight, typical_variance, sigma_floor }
    }

    /// The same bins, with their weights scaled to the given sum.
    pub fn with_weight(mut self, weight: f64) -> Self {
        if self.weight > 0.0 {
            self.means.iter_mut().for_each(|mean| mean.weight *= (weight / self.weight) as f32);
            (self.blocks, self.weight) = (pack(&self.means), weight);
        }
        self
    }

    /// Each bin as one normal: the mean direction, the error and scatter of its members, and their summed weight.
    pub fn means(&self) -> &[Normal] {
        &self.means
    }

    /// The summed weight of all normals.
    pub fn weight(&self) -> f64 {
        self.weight
    }

    /// The least sigma of a cluster.
    pub fn sigma_floor(&self) -> f64 {
        self.sigma_floor
    }

    /// How far a normal of typical error strays from a cluster of the given sigma.
    pub fn width(&self, sigma: f64) -> f64 {
        (sigma * sigma + self.typical_variance).sqrt()
    }

    /// Hands each bin's label to its members, in the order in which the normals were given.
    pub fn spread(&self, labels: &[Option<u8>]) -> Vec<Option<u8>> {
        self.members.iter().map(|&bin| *labels.get(bin as usize)?).collect()
    }
}

pub(crate) fn pack(normals: &[Normal]) -> Vec<Block> {
    let block = |normals: &[Normal]| {
        let lanes = |field: &dyn Fn(&Normal) -> f32| Lanes(std::array::from_fn(|i| normals.get(i).map_or(0.0, field)));
        Block {
            direction: [0, 1, 2].map(|axis| lanes(&|normal| normal.direction[axis])),
            variance: lanes(&|normal| normal.sigma.powi(2)),
            weight: lanes(&|normal| normal.weight),
        }
    };
    normals.chunks(LANES).map(block).collect()
}

/// The weighted sums of one cell.
#[derive(Clone, Copy, Default)]
struct Moments {
    direction: DVec3,
    variance: f64,
    weight: f64,
}

impl Moments {
    fn mean(self) -> Normal {
        let (direction, length) = (self.direction / self.weight).normalize_and_length();
        // A scatter of variance v along each axis shortens the mean of unit vectors by v.
        let variance = self.variance / self.weight + (1.0 - length).max(0.0);
        Normal { direction: direction.as_vec3(), sigma: variance.sqrt() as f32, weight: self.weight as f32 }
    }
}

/// The mean of each occupied cell, and the cell of each normal.
///
/// Cells are squares on three faces of a cube. Each octave of error has a grid of its own.
fn gather(normals: &[Normal], sigma_floor: f32, coarseness: f32) -> (Vec<Normal>, Vec<u32>) {
    let mut cells = HashMap::with_capacity(normals.len().min(MAX_BINS));
    let mut sums: Vec<Moments> = Vec::new();
    let mut place = |normal: &Normal| {
        let face = normal.direction.abs().max_position();
        let on_cube = normal.direction / normal.direction[face];
        let sigma = normal.sigma.abs().min(1.0);
        let octave = ((sigma / sigma_floor) as u32).max(1).ilog2();
        let width = sigma_floor * coarseness * (1 << octave) as f32;
        let [u, v] = [1, 2].map(|turn| ((on_cube[(face + turn) % 3] + 1.0) / width) as u64);
        let bin = *cells.entry(u << 40 | v << 16 | u64::from(octave) << 2 | face as u64).or_insert_with(|| {
            sums.push(Moments::default());
            sums.len() as u32 - 1
        });
        let (sum, weight) = (&mut sums[bin as usize], f64::from(normal.weight));
        sum.direction += on_cube.as_dvec3().normalize() * weight;
        sum.variance += f64::from(sigma).powi(2) * weight;
        sum.weight += weight;
        bin
    };
    let members = normals.iter().map(|normal| if normal.is_usable() { place(normal) } else { u32::MAX }).collect();
    (sums.into_iter().map(Moments::mean).collect(), members)
}
