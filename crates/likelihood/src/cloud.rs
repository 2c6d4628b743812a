//! The normals of a whole cloud: too many to weigh one by one, and not independent.

use crate::{Bins, Cluster, Column, Normal};

/// Normals that are binned: enough that sampling adds little to the error of a cluster that holds one in a hundred.
const SAMPLE: usize = 20_000;

/// The range of the number of independent normals that a cloud counts for.
///
/// No real surface is exactly a shape, so unlimited evidence would buy a cluster for every flaw. At the upper limit a
/// cluster pays for itself with about one normal in a hundred.
const EVIDENCE: [f32; 2] = [100.0, 600.0];

/// Departures from a shape that are smaller than this, in radians, do not count: walls bow and pipes sag as much.
const SIGMA_FLOOR: f64 = 0.013;

impl Bins {
    /// Bins an even sample of the normals of a cloud, so that clustering costs the same for any size of cloud.
    pub fn of_cloud(normals: impl Iterator<Item = Normal> + Clone) -> Self {
        // Steps of the golden ratio fall in with no scanner's rows.
        let share = SAMPLE as f64 / normals.clone().count() as f64;
        let is_drawn = |index: usize| f64::from((index as u32).wrapping_mul(0x9E37_79B9)) < share * 2f64.powi(32);
        let mut sample: Vec<_> = normals.enumerate().filter(|(index, _)| is_drawn(*index)).map(|(_, n)| n).collect();
        let weight: f32 = sample.iter().map(|normal| normal.weight).sum();
        let evidence = (weight / share.min(1.0) as f32).clamp(EVIDENCE[0], EVIDENCE[1]).min(sample.len() as f32);
        sample.iter_mut().for_each(|normal| normal.weight *= evidence / weight);
        Self::new(&sample, SIGMA_FLOOR)
    }
}

/// For each normal, the index of its most probable cluster; `None` where the background is more probable.
pub fn classify(clusters: &[Cluster], normals: &[Normal]) -> Vec<Option<usize>> {
    let mut best = vec![(crate::mixture::background(clusters) as f32, None); normals.len()];
    let blocks = crate::bins::pack(normals);
    for (index, cluster) in clusters.iter().enumerate() {
        let column = Column::on_blocks(cluster, &blocks);
        for (normal, best) in best.iter_mut().enumerate() {
            let density = cluster.weight as f32 * column.get(normal);
            *best = if density > best.0 { (density, Some(index)) } else { *best };
        }
    }
    best.into_iter().map(|(_, label)| label).collect()
}
