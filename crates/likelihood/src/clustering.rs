//! The result of clustering normals, whatever the method.

use crate::{Cluster, Column, Mixture, Normal};

/// Clusters, and the normals that belong to each.
#[derive(Clone, Debug, PartialEq)]
pub struct Clustering {
    /// The clusters, heaviest first.
    pub clusters: Vec<Cluster>,
    /// The share of the normals that no cluster explains.
    pub background: f64,
    /// In nats, from 0 for no clusters; lower is better.
    pub description_length: f64,
    /// For each normal, the index of its cluster; `None` for the background and for an ignored normal.
    pub labels: Vec<Option<u8>>,
}

impl From<&Mixture<'_>> for Clustering {
    fn from(mixture: &Mixture) -> Self {
        let mut clusters = mixture.clusters().to_vec();
        clusters.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let (sorted, bins) = (mixture.with(clusters), mixture.bins());
        let labels: Vec<_> = (0..bins.means().len()).map(|bin| u8::try_from(sorted.label(bin)?).ok()).collect();
        Self {
            clusters: sorted.clusters().to_vec(),
            background: sorted.background(),
            description_length: sorted.description_length(),
            labels: bins.spread(&labels),
        }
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
