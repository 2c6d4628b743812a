//! The normals of a whole cloud: too many to weigh one by one, and not independent.

use gaussmap_likelihood::{Bins, Normal};

use crate::{Options, fit};

/// Normals that are binned: enough that sampling adds little to the error of a cluster that holds one in a hundred.
const SAMPLE: usize = 20_000;

/// What one measurement counts for. A patch of points fixes the curvature of its surface as well as one normal.
const PER_MEASUREMENT: f64 = 3.0;

/// The range of the number of independent normals that a cloud counts for.
///
/// No real surface is exactly a shape, so unlimited evidence would buy a cluster for every flaw. At the upper limit a
/// cluster pays for itself with about one normal in a hundred.
const EVIDENCE: [f64; 2] = [150.0, 1000.0];

/// Bins an even sample of the normals of a cloud, so that clustering costs the same for any size of cloud.
///
/// The normals of a rough face stray together over long distances, so they count for less, the wider the clusters
/// that a first search finds.
pub fn bin_cloud(normals: impl Iterator<Item = Normal> + Clone) -> Bins {
    // Steps of the golden ratio fall in with no scanner's rows.
    let share = (SAMPLE as f64 / normals.clone().count() as f64).min(1.0);
    let is_drawn = |index: usize| f64::from((index as u32).wrapping_mul(0x9E37_79B9)) < share * 2f64.powi(32);
    let sample: Vec<_> = normals.enumerate().filter(|(index, _)| is_drawn(*index)).map(|(_, normal)| normal).collect();
    let options = Options { restarts: 1, ..Options::for_cloud(0) };
    let bins = Bins::new(&sample, options.sigma_floor);
    let least = EVIDENCE[0].min(sample.len() as f64);
    let evidence = (PER_MEASUREMENT * bins.weight() / share).clamp(least, EVIDENCE[1]);
    let bins = bins.with_weight(evidence);

    let first = fit(&bins, &options).mixture;
    let roughness: f64 = first.clusters().iter().map(|c| c.weight * (c.sigma / options.sigma_floor).ln()).sum();
    bins.with_weight((evidence / roughness.exp()).max(least))
}
