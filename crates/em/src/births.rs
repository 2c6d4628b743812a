//! New clusters, drawn through normals that a mixture explains badly.

use std::f64::consts::FRAC_PI_2;

use gaussmap_core::Kind;
use gaussmap_likelihood::{Cluster, MAX_SIGMA, Mixture};
use glam::DVec3;
use rand::Rng;

use crate::rivals::trimmed;
use crate::step::{CONE_MARGIN, pursue, step};

/// How many normals are drawn to find each one near the first: near ones are likelier to share its surface.
const NEIGHBOUR_DRAWS: [usize; 3] = [1, 2, 4];

/// Among many normals, three rarely fall on one small cone, so cones about the known axes are tried as well:
/// most cones taper a cylinder or stand on a plane.
const BINS_PER_COAXIAL_DRAW: usize = 40;

/// A new cluster starts with this share of the background, but with at least this share of an even split of all weight.
const FROM_BACKGROUND: f64 = 0.5;
const FROM_EVEN_SPLIT: f64 = 0.3;

/// The further EM steps that the best draw of each kind gets, before the kinds are compared.
const STEPS: usize = 2;

/// For each kind, the mixture with the most promising of `draws` new clusters added last; the best kind first.
pub(crate) fn births<'a>(mixture: &Mixture<'a>, draws: usize, rng: &mut impl Rng) -> Vec<Mixture<'a>> {
    let lottery = Lottery::new(mixture);
    let count = mixture.clusters().len();
    let weight = (FROM_BACKGROUND * mixture.background()).max(FROM_EVEN_SPLIT / (count + 1) as f64);
    let mut best_of = |kind| {
        let draws = if kind == Kind::Plane { draws.div_ceil(2) } else { draws };
        let mut clusters: Vec<_> =
            (0..draws).filter_map(|draw| lottery.cluster(kind, NEIGHBOUR_DRAWS[draw % 3], rng)).collect();
        if kind == Kind::Cone {
            let coaxial = mixture.clusters().iter().cycle().take(mixture.bins().means().len() / BINS_PER_COAXIAL_DRAW);
            clusters.extend(coaxial.map(|old| lottery.cone_through(lottery.draw(rng), old.axis)));
        }
        let born = clusters.into_iter().map(|cluster| added(mixture, Cluster { weight, ..cluster }));
        let best = born.max_by(|a, b| a.log_likelihood().total_cmp(&b.log_likelihood()))?;
        let mut clusters = best.clusters().to_vec();
        clusters[count] = trimmed(&clusters[count], &best.statistics(count)).unwrap_or(clusters[count]);
        let newborn = count..count + 1;
        Some(pursue(step(&best.with(clusters), newborn.clone()), newborn, STEPS, mixture.description_length()))
    };
    let mut born: Vec<_> = [Kind::Plane, Kind::Cylinder, Kind::Cone].into_iter().filter_map(&mut best_of).collect();
    born.sort_by(|a, b| a.description_length().total_cmp(&b.description_length()));
    born
}

/// The mixture with one more cluster, which takes its weight from the background first.
fn added<'a>(mixture: &Mixture<'a>, new: Cluster) -> Mixture<'a> {
    let taken = 1.0 - mixture.background();
    let scale = ((1.0 - new.weight - (1.0 - FROM_BACKGROUND) * mixture.background()) / taken).min(1.0);
    let old = mixture.clusters().iter().map(|old| Cluster { weight: old.weight * scale, ..*old });
    mixture.with(old.chain([new]).collect())
}

/// Draws bins, favouring those of low density under a mixture.
struct Lottery<'a> {
    mixture: &'a Mixture<'a>,
    cumulative: Vec<f32>,
}

impl<'a> Lottery<'a> {
    fn new(mixture: &'a Mixture<'a>) -> Self {
        let mut sum = 0.0;
        let bins = mixture.bins().means().iter().enumerate();
        let cumulative = bins.map(|(bin, mean)| {
            sum += mean.weight / (1.0 + mixture.density().get(bin)).sqrt();
            sum
        });
        Self { mixture, cumulative: cumulative.collect() }
    }

    fn draw(&self, rng: &mut impl Rng) -> DVec3 {
        let last = self.cumulative.len() - 1;
        let ticket = rng.random::<f32>() * self.cumulative[last];
        let bin = self.cumulative.partition_point(|&sum| sum < ticket).min(last);
        self.mixture.bins().means()[bin].direction.as_dvec3().normalize()
    }

    /// A whole ring through as many normals as fix one of this kind.
    fn cluster(&self, kind: Kind, neighbour_draws: usize, rng: &mut impl Rng) -> Option<Cluster> {
        let (first, sigma) = (self.draw(rng), self.sigma());
        let mut neighbour = || {
            let drawn = (0..neighbour_draws).map(|_| self.draw(rng)).filter(|&other| other != first);
            let nearest = drawn.max_by(|a, b| a.dot(first).abs().total_cmp(&b.dot(first).abs()))?;
            Some(nearest * nearest.dot(first).signum())
        };
        Some(match kind {
            Kind::Plane => Cluster::plane(first, sigma),
            Kind::Cylinder => Cluster::cylinder(first.cross(neighbour()?).try_normalize()?, sigma),
            _ => self.cone_through(first, (neighbour()? - first).cross(neighbour()? - first).try_normalize()?),
        })
    }

    fn cone_through(&self, normal: DVec3, axis: DVec3) -> Cluster {
        Cluster::ring(
            axis,
            axis.dot(normal).abs().min(1.0).acos().clamp(CONE_MARGIN, FRAC_PI_2 - CONE_MARGIN),
            self.sigma(),
        )
    }

    fn sigma(&self) -> f64 {
        let bins = self.mixture.bins();
        bins.width(bins.sigma_floor()).min(MAX_SIGMA)
    }
}
