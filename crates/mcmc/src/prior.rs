//! The prior.
//!
//! The number of clusters is Poisson with mean 1, cut off at the most allowed. The weights, with the background's,
//! are uniform on the simplex. Each cluster is a plane, cylinder or cone with equal chance; a ring is whole or partial
//! with equal chance; axis, meridian, polar angle, extent and ln sigma are uniform.
//!
//! Every density of a cluster in this crate is relative to this prior, so it never appears in an acceptance ratio.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use gaussmap_core::Kind;
use gaussmap_likelihood::{Bins, Cluster, MAX_SIGMA};
use glam::DVec3;
use rand::Rng;
use rand_distr::UnitSphere;

/// The weight that `clusters` leave over.
pub(crate) fn background(clusters: &[Cluster]) -> f64 {
    1.0 - clusters.iter().map(|cluster| cluster.weight).sum::<f64>()
}

/// The density of an unordered set of `count` clusters and their weights: Poisson, times the orders, times Dirichlet.
pub(crate) fn of_count(count: usize) -> f64 {
    (1..=count).map(|factor| factor as f64).product()
}

/// The probability of a cluster's kind, and of its being whole or partial.
pub(crate) fn of_form(cluster: &Cluster) -> f64 {
    if cluster.kind() == Kind::Plane { 1.0 / 3.0 } else { 1.0 / 6.0 }
}

/// The width of the range of ln sigma.
pub(crate) fn sigma_range(bins: &Bins) -> f64 {
    (MAX_SIGMA / bins.sigma_floor()).ln()
}

pub(crate) fn supports(cluster: &Cluster, bins: &Bins) -> bool {
    (bins.sigma_floor()..=MAX_SIGMA).contains(&cluster.sigma)
        && (0.0..=FRAC_PI_2).contains(&cluster.polar_angle)
        && (!cluster.is_partial() || cluster.half_extent <= cluster.closing_extent())
}

pub(crate) fn draw(bins: &Bins, rng: &mut impl Rng) -> Cluster {
    let axis = DVec3::from(rng.sample::<[f64; 3], _>(UnitSphere));
    let polar_angle = [0.0, FRAC_PI_2, rng.random::<f64>() * FRAC_PI_2][rng.random_range(0..3)];
    let sigma = bins.sigma_floor() * (rng.random::<f64>() * sigma_range(bins)).exp();
    let ring = Cluster::ring(axis, polar_angle, sigma);
    let is_whole = ring.kind() == Kind::Plane || rng.random();
    let half_extent = if is_whole { PI } else { (1.0 - rng.random::<f64>()) * ring.closing_extent() };
    Cluster { meridian: ring.radial(rng.random::<f64>() * TAU), half_extent, ..ring }
}
