//! The vector kernel that shares out the points of one cell among the regions that pass through it.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, u32x16};
use gaussmap_core::Kind;
use gaussmap_fit::Ruler;
use gaussmap_normals::{Cell, Survey};
use glam::Vec3;

use crate::label::NONE;
use crate::region::{Hold, Region};
use crate::residuals::{LANES, TOLERANCE, count, first};

/// What a region pays, in squared units of the noise, for a point in a cell where only its neighbours have a hold.
const STRANGER: f32 = 1.5;
/// A point is won clearly if the runner-up costs this much more: two standard deviations.
const CLEARLY: f32 = 4.0;
/// A larger region has the first claim on points within so many times its noise, unless it turns by more than 50°:
/// tails of the noise, ripples and edges that the sensor has rounded are no shapes.
const NEAR: f32 = 2.0 * TOLERANCE;
const ALIKE: f32 = 0.64;
/// Unless it turns by less than 20°, as at a real step, its form error counts as noise too.
const PARALLEL: f32 = 0.94;
/// A cell's width over its noise, from which on a sensor resolves a crease.
const SPARSE: f32 = 4.0;
/// A region passes through a cell, whoever wins its points, if so many of them have at most this mean square residual.
const FEWEST_EXPLAINED: usize = 6;
const EXPLAINS: f32 = 2.0;

/// A region that competes for the points of a cell.
#[derive(Default)]
pub(crate) struct Rival {
    pub region: u32,
    /// The distance from its surface at which points are expected here.
    offset: f32,
    /// Whether it has a firm hold on the cell already.
    is_holder: bool,
    /// One over its noise in this cell.
    precision: f32,
    /// What each point costs it: for being a stranger, and for a tolerance that is wider than the cell's.
    handicap: f32,
    normal: Vec3,
    /// Its RMS over its noise, and at least 1.
    looseness: f32,
    /// Whether it is a plane whose points lie far apart for their noise, as no rounded edge's do.
    is_sparse_face: bool,
    /// Of the points in hand, in units of the noise.
    residuals: [f32; LANES],
    won: f32,
    clear: f32,
    needed: f32,
    /// Unlabelled points that lie just beyond the tolerance.
    missed: f32,
    sum: Vec3,
    residual_sum: f32,
    /// Of all the cell's points, each cut off at the tolerance.
    squares: f32,
    /// Whether it passes through the cell, as no larger region does.
    is_first_to_explain: bool,
}

/// What a region has won in a cell.
#[derive(Clone, Copy)]
pub(crate) struct Claim {
    pub region: u32,
    pub hold: Hold,
    /// The mean distance of the points from its surface.
    pub mean: f32,
    /// The points that no larger region explains about as well.
    pub needed: u32,
}

impl Rival {
    pub fn new(index: u32, region: &Region, cell: &Cell, offset: f32, is_holder: bool) -> Self {
        let noise = region.noise_in(cell);
        let breadth = if noise > cell.noise { 2.0 * (noise / cell.noise).ln() } else { 0.0 };
        let handicap = breadth + if is_holder { 0.0 } else { STRANGER };
        Self {
            region: index,
            offset,
            is_holder,
            precision: noise.recip(),
            handicap,
            is_sparse_face: region.fit.primitive.kind == Kind::Plane && cell.patch.width > SPARSE * noise,
            looseness: region.fit.misfit.max(1.0) as f32,
            ..Self::default()
        }
    }

    /// Nothing if it has neither won a point nor shown that it passes through.
    pub fn claim(&self, index: usize, cell: &Cell, ruler: &Ruler) -> Option<Claim> {
        let size = cell.range.len() as f32;
        let shows = 4.0 * self.clear > self.won && self.clear > 2.0 * self.missed + f32::from(!self.is_holder);

        let firm = shows || self.is_first_to_explain || self.is_holder && 4.0 * self.won > size;
        (firm || self.won > 0.0).then(|| {
            let share = self.won.max(1.0).recip();
            let mean = self.offset + self.residual_sum * share / self.precision;
            let centroid = if self.won > 0.0 { cell.patch.centroid + self.sum * share } else { cell.patch.centroid };
            let hold = Hold { firm, ..Hold::new(index as u32, self.won as u32, centroid, mean, ruler) };
            Claim { region: self.region, hold, mean, needed: self.needed as u32 }
        })
    }
}

/// Labels the points of a cell. The rivals come largest first.
pub(crate) fn decide(survey: &Survey, cell: &Cell, rulers: &[Ruler], rivals: &mut [Rival], labels: &mut [u32]) {
    if rivals.len() > 1 {
        let centroid = cell.patch.centroid.as_dvec3();
        rivals.iter_mut().for_each(|rival| rival.normal = rulers[rival.region as usize].probe(centroid).1.as_vec3());
    }
    // In an exact model the points of an edge lie on both faces. They go to the smaller, which has more need of them,
    // unless it may be a piece of the larger.
    for rank in (0..rivals.len()).filter(|_| survey.is_exact) {
        let alike = rivals[..rank].iter().filter(|other| other.normal.dot(rivals[rank].normal).abs() > PARALLEL);
        rivals[rank].handicap =
            alike.map(|other| other.handicap + 0.2).reduce(f32::max).unwrap_or(2.0 / (rank + 1) as f32);
    }
    dispatch!(Level::new(), simd => {
    for (start, labels) in cell.range.clone().step_by(LANES).zip(labels.chunks_mut(LANES)) {
    decide_vector(simd, survey.points.vector(simd, start), cell.patch.centroid, rulers, rivals, labels);
    }
    });
    let explains =
        |rival: &&mut Rival| labels.len() >= FEWEST_EXPLAINED && rival.squares < EXPLAINS * labels.len() as f32;
    if let Some(first) = rivals.iter_mut().find(explains) {
        first.is_first_to_explain = true;
    }
}

#[inline(always)]
fn decide_vector<S: Simd>(
    simd: S,
    points: [f32x16<S>; 3],
    center: Vec3,
    rulers: &[Ruler],
    rivals: &mut [Rival],
    labels: &mut [u32],
) {
    let (used, zero, never) = (first(simd, labels.len()), f32x16::splat(simd, 0.0), f32x16::splat(simd, f32::INFINITY));
    // The least cost, the next, and the least among the regions that are larger than the winner.
    let (mut winners, [mut best, mut second, mut larger]) = (u32x16::splat(simd, NONE), [never; 3]);
    for rival in rivals.iter_mut() {
        let residuals =
            used.select((rulers[rival.region as usize].distances(points) - rival.offset) * rival.precision, never);
        let squares = residuals * residuals;
        let costs = squares.simd_lt(TOLERANCE * TOLERANCE).select(squares + rival.handicap, never);
        let wins = costs.simd_lt(best);
        winners = wins.select(u32x16::splat(simd, rival.region), winners);
        (larger, second, best) = (wins.select(best, larger), wins.select(best, second.min(costs)), best.min(costs));
        rival.squares += used.select(squares.min(TOLERANCE * TOLERANCE), zero).reduce_sum();
        rival.residuals = residuals.to_array();
    }
    labels.copy_from_slice(&winners.as_slice()[..labels.len()]);
    for index in 0..rivals.len() {
        let (before, [rival, ..]) = rivals.split_at_mut(index) else { continue };
        let (residuals, won) = (f32x16::load_array(simd, rival.residuals), winners.simd_eq(rival.region));
        rival.missed += count(winners.simd_eq(NONE) & residuals.abs().simd_lt(NEAR));
        if !won.any_true() {
            continue;
        }
        let mut needed = won & larger.simd_gt(best + CLEARLY);
        for other in before.iter() {
            let likeness = other.normal.dot(rival.normal).abs();
            let near = if likeness > PARALLEL {
                NEAR
            } else if likeness > ALIKE && !(rival.is_sparse_face && other.is_sparse_face) {
                NEAR * other.looseness
            } else {
                continue;
            };
            needed &= f32x16::load_array(simd, other.residuals).abs().simd_ge(near);
        }
        rival.won += count(won);
        rival.clear += count(won & second.simd_gt(best + CLEARLY));
        rival.needed += count(needed);
        rival.residual_sum += won.select(residuals, zero).reduce_sum();
        for (axis, coordinates) in points.into_iter().enumerate() {
            rival.sum[axis] += won.select(coordinates - center[axis], zero).reduce_sum();
        }
    }
}
