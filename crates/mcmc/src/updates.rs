//! Local moves of one cluster, which keep its kind.

use gaussmap_likelihood::{Bins, Cluster};
use rand::Rng;
use rand_distr::StandardNormal;

use crate::chain::Proposed;
use crate::near::Near;
use crate::prior::background;

/// The scale of a step, over the usual spread of the posterior. That is far narrower against the floor on sigma, or at
/// a sharp end, so each step draws its own size.
const STRIDE: f64 = 4.0;

/// Moves the axis and the polar angle.
pub(crate) fn place(mut clusters: Vec<Cluster>, index: usize, bins: &Bins, rng: &mut impl Rng) -> Option<Proposed> {
    let (old, near) = (clusters[index], Near::new(&clusters[index], bins));
    let new = near.draw_place(rng);
    clusters[index] = new;
    Some(Proposed { clusters, ratio: Near::new(&new, bins).place_density(&old) / near.place_density(&new) })
}

/// Moves sigma, or one end of an arc, by a symmetric step in a parameter whose prior is uniform.
pub(crate) fn spread(mut clusters: Vec<Cluster>, index: usize, bins: &Bins, rng: &mut impl Rng) -> Option<Proposed> {
    let cluster = &mut clusters[index];
    let size = STRIDE * Near::new(cluster, bins).relative * rng.random::<f64>().powi(2);
    let step = size * rng.sample::<f64, _>(StandardNormal);
    if cluster.is_partial() && rng.random() {
        cluster.meridian = cluster.radial(if rng.random() { step } else { -step } / 4.0);
        cluster.half_extent += step / 4.0;
        if !cluster.is_partial() || cluster.half_extent <= 0.0 {
            return None;
        }
    } else {
        cluster.sigma *= step.exp();
    }
    Some(Proposed { clusters, ratio: 1.0 })
}

/// Trades weight with another cluster or with the background, by a symmetric step in the log odds of the two.
pub(crate) fn weight(mut clusters: Vec<Cluster>, index: usize, bins: &Bins, rng: &mut impl Rng) -> Option<Proposed> {
    let other = rng.random_range(0..clusters.len());
    let mine = clusters[index].weight;
    let theirs = if other == index { background(&clusters) } else { clusters[other].weight };
    let sum = mine + theirs;
    let size = (STRIDE / (1.0 + sum * bins.weight()).sqrt()).powf(rng.random_range(0.3..1.0));
    let share = 1.0 / (1.0 + theirs / mine * (size * rng.sample::<f64, _>(StandardNormal)).exp());
    clusters[other].weight = sum * (1.0 - share);
    clusters[index].weight = sum * share;
    Some(Proposed { clusters, ratio: sum * sum * share * (1.0 - share) / (mine * theirs) })
}
