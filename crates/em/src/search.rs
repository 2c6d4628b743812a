//! The search for the mixture of least description length.

use gaussmap_likelihood::{Bins, Cluster, Mixture};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use crate::Options;
use crate::births::births;
use crate::rivals::{collapsed, rivals};
use crate::step::pursue;

/// The most EM steps that a rival gets to beat the mixture, and then that a winner gets to settle.
const TRIAL_STEPS: usize = 6;
const SETTLING_STEPS: usize = 12;

/// A rival must save this many nats, so that the search ends.
const LEAST_SAVING: f64 = 0.5;

/// Below this background, mending the clusters is likelier to help than adding one.
const EXPLAINED: f64 = 0.02;

/// The draws of each kind of new cluster, and the bins that earn one more. Larger sets of normals hold more shapes, so
/// fewer draws fall on any one.
const LEAST_DRAWS: usize = 4;
const BINS_PER_DRAW: usize = 50;

/// The other clusters get their chance to adapt to a rival that is within this share of a cluster's cost of winning.
const WITHIN_REACH: f64 = 0.7;

/// The best mixture, and how the others compared.
#[derive(Clone, Debug)]
pub struct Fit<'a> {
    /// The mixture of least description length.
    pub mixture: Mixture<'a>,
    /// The least description length met with each number of clusters, from 0; `None` for a number never tried.
    pub curve: Vec<Option<f64>>,
    /// Every new cluster that was given a trial, as it came out of it.
    pub candidates: Vec<Cluster>,
}

/// Searches `bins` for the mixture of least description length. The floor on sigma is that of the bins.
pub fn fit<'a>(bins: &'a Bins, options: &Options) -> Fit<'a> {
    let search = |restart: usize| {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(options.seed);
        (0..restart).for_each(|_| rng.jump());
        let fit = Fit { mixture: Mixture::new(bins, Vec::new()), curve: vec![Some(0.0)], candidates: Vec::new() };
        Search { fit, max_clusters: options.max_clusters, rng }.run()
    };
    if options.restarts <= 1 {
        return search(0);
    }
    (0..options.restarts).into_par_iter().map(search).reduce_with(Fit::better).expect("there are several restarts")
}

impl Fit<'_> {
    fn record(&mut self, clusters: usize, length: f64) {
        self.curve.resize(self.curve.len().max(clusters + 1), None);
        self.curve[clusters] = Some(self.curve[clusters].map_or(length, |least| least.min(length)));
    }

    /// The better mixture of two searches on the same bins, with all that either tried.
    pub fn better(mut self, other: Self) -> Self {
        for (clusters, length) in other.curve.into_iter().enumerate() {
            if let Some(length) = length {
                self.record(clusters, length);
            }
        }
        self.candidates.extend(other.candidates);
        if other.mixture.description_length() < self.mixture.description_length() {
            self.mixture = other.mixture;
        }
        self
    }
}

struct Search<'a> {
    fit: Fit<'a>,
    max_clusters: usize,
    rng: Xoshiro256PlusPlus,
}

impl<'a> Search<'a> {
    /// Adds and replaces clusters for as long as either shortens the description.
    fn run(mut self) -> Fit<'a> {
        while !self.fit.mixture.bins().means().is_empty() {
            if self.add() {
                if self.fit.mixture.background() < EXPLAINED {
                    self.replace();
                }
            } else if !self.replace() {
                break;
            }
        }
        self.fit
    }

    fn room(&self) -> usize {
        self.max_clusters - self.fit.mixture.clusters().len()
    }

    fn add(&mut self) -> bool {
        let draws = LEAST_DRAWS + self.fit.mixture.bins().means().len() / BINS_PER_DRAW;
        let born = if self.room() > 0 { births(&self.fit.mixture, draws, &mut self.rng) } else { Vec::new() };
        born.into_iter().any(|rival| self.challenge(rival, 1))
    }

    /// Tries the rivals of each cluster once. A replacement goes to the end, so the next cluster takes its index.
    fn replace(&mut self) -> bool {
        let mut kept = 0;
        let count = self.fit.mixture.clusters().len();
        for _ in 0..count {
            let mixture = self.fit.mixture.clone();
            if kept >= mixture.clusters().len() {
                break;
            }
            let replaced = rivals(&mixture, kept, self.room() + 1).into_iter().any(|new| {
                let mut clusters = mixture.clusters().to_vec();
                clusters.remove(kept);
                clusters.extend(&new);
                self.challenge(mixture.with(clusters), new.len())
            });
            kept += usize::from(!replaced);
        }
        kept < count
    }

    /// Refines the last `new` clusters of a rival, and adopts it if it then describes the normals more briefly.
    fn challenge(&mut self, rival: Mixture<'a>, new: usize) -> bool {
        let (count, target) = (rival.clusters().len(), self.fit.mixture.description_length() - LEAST_SAVING);
        let mut rival = pursue(rival, count - new..count, TRIAL_STEPS, target);
        self.fit.candidates.extend(&rival.clusters()[count - new..]);
        let allowance =
            rival.clusters().last().filter(|_| new < count).map_or(0.0, |last| last.parameter_cost(rival.bins()));
        if rival.description_length() < target + WITHIN_REACH * allowance {
            rival = pursue(rival, 0..count, SETTLING_STEPS, target);
        }
        while let Some(clusters) = tidied(&rival) {
            if rival.description_length() >= target {
                return false;
            }
            let all = 0..clusters.len();
            rival = pursue(rival.with(clusters), all, SETTLING_STEPS, target);
        }
        self.fit.record(rival.clusters().len(), rival.description_length());
        let won = rival.description_length() < target;
        if won {
            self.fit.mixture = rival;
        }
        won
    }
}

/// The clusters with one fault mended, if they have any: a ring that is a blob, a repeat, or too few normals.
fn tidied(mixture: &Mixture) -> Option<Vec<Cluster>> {
    let (mut clusters, bins) = (mixture.clusters().to_vec(), mixture.bins());
    clusters.sort_by(|a, b| a.weight.total_cmp(&b.weight));
    for index in 0..clusters.len() {
        let cluster = clusters[index];
        let twin = (0..clusters.len()).find(|&other| other != index && cluster.repeats(&clusters[other], bins));
        if cluster.is_blob(bins) {
            clusters[index] = collapsed(&cluster);
        } else if let Some(twin) = twin {
            clusters[twin].weight += cluster.weight;
            clusters.remove(index);
        } else if cluster.is_slight(bins) {
            clusters.remove(index);
        } else {
            continue;
        }
        return Some(clusters);
    }
    None
}
