//! Clusters and a uniform background, with their densities cached.

use std::hint::black_box;
use std::sync::Arc;

use gaussmap_lanes::{Lanes, vectorised};

use crate::{Bins, Cluster, Column, Statistics};

/// The least density anywhere, so that no single normal can make the likelihood zero.
const LEAST_BACKGROUND: f64 = 1e-6;

/// A mixture evaluated on a set of bins. The weight that its clusters leave over is the background's.
#[derive(Clone, Debug)]
pub struct Mixture<'a> {
    bins: &'a Bins,
    clusters: Vec<Cluster>,
    columns: Vec<Arc<Column>>,
    total: Column,
    log_likelihood: f64,
}

impl<'a> Mixture<'a> {
    /// Evaluates clusters whose weights sum to at most 1.
    pub fn new(bins: &'a Bins, clusters: Vec<Cluster>) -> Self {
        let columns = clusters.iter().map(|cluster| Arc::new(Column::new(cluster, bins))).collect();
        Self::from_columns(bins, clusters, columns)
    }

    /// Another mixture on the same bins. A cluster that differs from one of these only in weight costs no new column.
    pub fn with(&self, clusters: Vec<Cluster>) -> Self {
        let column = |new: &Cluster| match self.clusters.iter().position(|old| new.is_reweighted(old)) {
            Some(index) => Arc::clone(&self.columns[index]),
            None => Arc::new(Column::new(new, self.bins)),
        };
        let columns = clusters.iter().map(column).collect();
        Self::from_columns(self.bins, clusters, columns)
    }

    fn from_columns(bins: &'a Bins, clusters: Vec<Cluster>, columns: Vec<Arc<Column>>) -> Self {
        let mut total = vec![Lanes::splat(background(&clusters) as f32); bins.blocks.len()];
        let log_likelihood = vectorised(
            #[inline(always)]
            || {
                // Hiding each block stops the compiler from vectorising across blocks as well, with slow shuffles.
                for (cluster, column) in clusters.iter().zip(&columns) {
                    let weight = cluster.weight as f32;
                    for (total, density) in total.iter_mut().zip(&column.0) {
                        *total += *black_box(density) * weight;
                    }
                }
                let mut sum = Lanes::default();
                for (total, block) in total.iter().zip(&bins.blocks) {
                    sum += black_box(total).ln() * block.weight;
                }
                sum.sum()
            },
        );
        Self { bins, clusters, columns, total: Column(total), log_likelihood }
    }

    /// The bins on which it is evaluated.
    pub fn bins(&self) -> &'a Bins {
        self.bins
    }

    /// Its clusters.
    pub fn clusters(&self) -> &[Cluster] {
        &self.clusters
    }

    /// The weight of the uniform background.
    pub fn background(&self) -> f64 {
        background(&self.clusters)
    }

    /// Its density at each bin.
    pub fn density(&self) -> &Column {
        &self.total
    }

    /// The log likelihood of the bins, in nats. It is 0 for the background alone.
    pub fn log_likelihood(&self) -> f64 {
        self.log_likelihood
    }

    /// The nats that state the clusters and then the normals, less those for the normals with no clusters.
    pub fn description_length(&self) -> f64 {
        self.clusters.iter().map(|cluster| cluster.parameter_cost(self.bins)).sum::<f64>() - self.log_likelihood
    }

    /// The share of the normals for which a cluster is responsible.
    pub fn share(&self, cluster: usize) -> f64 {
        let sum = vectorised(
            #[inline(always)]
            || {
                let mut sum = Lanes::default();
                for ((density, &total), block) in
                    self.columns[cluster].0.iter().zip(&self.total.0).zip(&self.bins.blocks)
                {
                    sum += block.weight * *black_box(density) / total;
                }
                sum.sum()
            },
        );
        sum * self.clusters[cluster].weight / self.bins.weight()
    }

    /// What the normals for which a cluster is responsible say about it.
    pub fn statistics(&self, cluster: usize) -> Statistics {
        Statistics::new(&self.clusters[cluster], self.bins, &self.total)
    }

    /// The probability that the normals of a bin belong to a cluster.
    pub fn responsibility(&self, cluster: usize, bin: usize) -> f64 {
        self.clusters[cluster].weight * f64::from(self.columns[cluster].get(bin) / self.total.get(bin))
    }

    /// The most probable cluster of a bin; `None` for the background.
    pub fn label(&self, bin: usize) -> Option<usize> {
        let density = |cluster: usize| self.clusters[cluster].weight * f64::from(self.columns[cluster].get(bin));
        let best = (0..self.clusters.len()).max_by(|&a, &b| density(a).total_cmp(&density(b)));
        best.filter(|&best| density(best) > self.background())
    }
}

pub(crate) fn background(clusters: &[Cluster]) -> f64 {
    (1.0 - clusters.iter().map(|cluster| cluster.weight).sum::<f64>()).max(LEAST_BACKGROUND)
}
