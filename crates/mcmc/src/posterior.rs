//! What the samples say.

use std::collections::BTreeMap;

use gaussmap_core::Kind;
use gaussmap_likelihood::Cluster;
use glam::DVec3;
use serde::Serialize;
use statrs::statistics::{Data, OrderStatistics, Statistics};

use crate::chain::{Chain, Move};

/// The usual limit on R̂.
const CONVERGED: f64 = 1.1;

/// The posterior over mixtures, and the evidence that the chains have found it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Posterior {
    /// The probability of each number of clusters, from 0.
    pub counts: Vec<f64>,
    /// The probability of just the reported numbers of planes, cylinders and cones.
    pub probability: f64,
    /// The 95% intervals of each reported cluster, given those numbers.
    #[serde(skip)]
    pub intervals: Vec<Interval>,
    /// How often each kind of move was accepted.
    pub acceptance: Vec<Acceptance>,
    /// The split R̂ of the log likelihood. It tends to 1 as the chains agree; above 1.1 they need more sweeps.
    pub r_hat: f64,
    /// How many chains settled in a far worse mode than the best, and were moved there before sampling began.
    pub rescued: usize,
    /// The kept sweeps of each chain.
    #[serde(skip)]
    pub traces: Vec<Trace>,
    /// The least description length that the chains' EM searches met with each number of clusters, from 0.
    #[serde(skip)]
    pub curve: Vec<Option<f64>>,
}

impl Posterior {
    /// Whether the chains agree.
    pub fn has_converged(&self) -> bool {
        self.r_hat < CONVERGED
    }
}

/// Where 95% of the samples of one cluster lie. Angles are in radians.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The radius about the reported axis.
    pub axis: f64,
    /// The range of the polar angle.
    pub polar_angle: [f64; 2],
    /// The range of sigma.
    pub sigma: [f64; 2],
    /// The range of the weight.
    pub weight: [f64; 2],
}

/// The fate of one kind of move in the kept sweeps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Acceptance {
    /// The kind of move.
    #[serde(rename = "move")]
    pub kind: Move,
    /// How many were tried.
    pub tried: usize,
    /// How many were accepted.
    pub accepted: usize,
}

/// The course of one chain, sweep by sweep.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Trace {
    /// The number of clusters.
    pub clusters: Vec<usize>,
    /// The log likelihood, in nats.
    pub log_likelihood: Vec<f64>,
}

struct Sample {
    clusters: Vec<Cluster>,
    log_likelihood: f64,
    description_length: f64,
}

/// The kept sweeps of one chain.
pub(crate) struct Record {
    samples: Vec<Sample>,
    tally: [(usize, usize); Move::ALL.len()],
}

impl Record {
    pub fn new(mut chain: Chain, sweeps: usize) -> Self {
        chain.tally = Default::default();
        let sample = |_| {
            chain.sweep();
            let mixture = chain.mixture();
            let (log_likelihood, description_length) = (mixture.log_likelihood(), mixture.description_length());
            Sample { clusters: mixture.clusters().to_vec(), log_likelihood, description_length }
        };
        Self { samples: (0..sweeps).map(sample).collect(), tally: chain.tally }
    }

    fn trace(&self) -> Trace {
        let (clusters, log_likelihood) = self.samples.iter().map(|s| (s.clusters.len(), s.log_likelihood)).unzip();
        Trace { clusters, log_likelihood }
    }
}

/// The mean clusters of the most frequent kinds, heaviest first, and the posterior. There is at least one sample.
pub(crate) fn summarise(records: &[Record], max_clusters: usize) -> (Vec<Cluster>, Posterior) {
    let mut by_kinds: BTreeMap<Vec<Kind>, Vec<&Sample>> = BTreeMap::new();
    let mut counts = vec![0.0; max_clusters + 1];
    for sample in records.iter().flat_map(|record| &record.samples) {
        let mut kinds: Vec<_> = sample.clusters.iter().map(Cluster::kind).collect();
        kinds.sort();
        by_kinds.entry(kinds).or_default().push(sample);
        counts[sample.clusters.len()] += 1.0;
    }
    let total: f64 = counts.iter().sum();
    let modal = by_kinds.into_values().max_by_key(Vec::len).expect("a sample");
    let pivot = modal.iter().min_by(|a, b| a.description_length.total_cmp(&b.description_length)).expect("a sample");
    let mut found: Vec<_> = pivot.clusters.iter().map(|cluster| average(cluster, &modal)).collect();
    found.sort_by(|a, b| b.0.weight.total_cmp(&a.0.weight));
    let (clusters, intervals) = found.into_iter().unzip();

    let acceptance = Move::ALL.map(|kind| {
        let tallies = records.iter().map(|record| record.tally[kind as usize]);
        Acceptance { kind, tried: tallies.clone().map(|t| t.0).sum(), accepted: tallies.map(|t| t.1).sum() }
    });
    let traces: Vec<_> = records.iter().map(Record::trace).collect();
    let posterior = Posterior {
        counts: counts.iter().map(|count| count / total).collect(),
        probability: modal.len() as f64 / total,
        intervals,
        acceptance: acceptance.into(),
        r_hat: split_r_hat(&traces),
        traces,
        ..Posterior::default()
    };
    (clusters, posterior)
}

/// The mean and the intervals of the cluster of each sample that lies nearest `pivot`, with axes turned to agree.
fn average(pivot: &Cluster, samples: &[&Sample]) -> (Cluster, Interval) {
    let probes = [-0.6, 0.0, 0.6].map(|share| pivot.point(share * pivot.half_extent));
    let distance = |cluster: &Cluster| probes.iter().map(|&probe| cluster.arc_length(probe)).sum::<f64>();
    let nearest = |sample: &&Sample| {
        let alike = sample.clusters.iter().filter(|cluster| cluster.kind() == pivot.kind());
        alike.min_by(|a, b| distance(a).total_cmp(&distance(b))).copied()
    };
    let matched: Vec<_> = samples.iter().filter_map(nearest).collect();
    let axes = matched.iter().map(|cluster| cluster.axis * cluster.axis.dot(pivot.axis).signum());
    let axis = axes.clone().sum::<DVec3>().normalize();
    let mean = |field: fn(&Cluster) -> f64| matched.iter().map(field).mean();
    let range = |field: fn(&Cluster) -> f64| {
        let mut values = Data::new(matched.iter().map(field).collect::<Vec<_>>());
        [values.quantile(0.025), values.quantile(0.975)]
    };
    let cluster = Cluster {
        axis,
        polar_angle: if pivot.kind() == Kind::Cone { mean(|c| c.polar_angle) } else { pivot.polar_angle },
        meridian: pivot.meridian.reject_from_normalized(axis).normalize(),
        half_extent: pivot.half_extent,
        sigma: mean(|c| c.sigma),
        weight: mean(|c| c.weight),
    };
    let interval = Interval {
        axis: Data::new(axes.map(|other| other.angle_between(axis)).collect::<Vec<_>>()).quantile(0.95),
        polar_angle: range(|c| c.polar_angle),
        sigma: range(|c| c.sigma),
        weight: range(|c| c.weight),
    };
    (cluster, interval)
}

/// Gelman and Rubin's ratio of all variance to that within a run, over the two halves of each chain.
fn split_r_hat(traces: &[Trace]) -> f64 {
    let length = traces[0].log_likelihood.len() / 2;
    let halves = traces.iter().flat_map(|trace| trace.log_likelihood.chunks_exact(length));
    let (within, between) =
        (halves.clone().map(|half| half.variance()).mean(), halves.map(|half| half.mean()).variance());
    if between > 0.0 { (1.0 - 1.0 / length as f64 + between / within.max(1e-12)).sqrt() } else { 1.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn r_hat_matches_a_worked_example() {
        // Halves with means 1, 1, 5 and 5, each of variance 2: 1/2 + (16/3) / 2 = 19/6.
        let traces = [0.0, 4.0].map(|low| Trace { log_likelihood: [low, low + 2.0].repeat(2), clusters: vec![] });
        assert!((split_r_hat(&traces) - (19.0f64 / 6.0).sqrt()).abs() < 1e-12);
    }
}
