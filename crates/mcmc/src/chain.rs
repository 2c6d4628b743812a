//! One Markov chain.

use gaussmap_likelihood::{Cluster, Mixture};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::Serialize;

use crate::proposal::Proposal;
use crate::{jumps, prior, updates};

/// The kinds of move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Move {
    /// A small step of one cluster's axis and polar angle.
    Place,
    /// A small step of its sigma or extent.
    Spread,
    /// A small step of its weight.
    Weight,
    /// One cluster is replaced by another from anywhere.
    Global,
    /// One cluster changes its kind, or opens or closes its ring.
    Switch,
    /// A cluster comes out of the background.
    Birth,
    /// A cluster goes into the background.
    Death,
    /// One cluster becomes two.
    Split,
    /// Two clusters become one.
    Combine,
}

impl Move {
    /// Every kind of move.
    pub const ALL: [Self; 9] = {
        use Move::*;
        [Place, Spread, Weight, Global, Switch, Birth, Death, Split, Combine]
    };
}

/// A state that a move offers.
pub(crate) struct Proposed {
    pub clusters: Vec<Cluster>,
    /// The density of proposing the way back over that of the way there, with the Jacobian.
    pub ratio: f64,
}

/// A Markov chain whose stationary distribution is the posterior over mixtures.
#[derive(Clone, Debug)]
pub struct Chain<'a> {
    pub(crate) mixture: Mixture<'a>,
    proposal: &'a Proposal<'a>,
    max_clusters: usize,
    uses_likelihood: bool,
    rng: Xoshiro256PlusPlus,
    /// For each kind of move, how many were tried and how many accepted.
    pub(crate) tally: [(usize, usize); Move::ALL.len()],
}

impl<'a> Chain<'a> {
    /// A chain that starts at `mixture`.
    pub fn new(mixture: Mixture<'a>, proposal: &'a Proposal<'a>, max_clusters: usize, seed: u64) -> Self {
        // EM may leave the background no weight at all, which no step in its logarithm could mend.
        let scale = 1.0 - 1.0 / (2.0 + mixture.bins().weight());
        let mixture =
            mixture.with(mixture.clusters().iter().map(|c| Cluster { weight: c.weight * scale, ..*c }).collect());
        let rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        Self { mixture, proposal, max_clusters, uses_likelihood: true, rng, tally: Default::default() }
    }

    /// The same chain with the likelihood switched off, so that it samples the prior.
    pub fn without_likelihood(self) -> Self {
        Self { uses_likelihood: false, ..self }
    }

    /// Its present state.
    pub fn mixture(&self) -> &Mixture<'a> {
        &self.mixture
    }

    /// Three local moves for each cluster, a global update, a switch, a birth or death, and a split or combination.
    pub fn sweep(&mut self) {
        for _ in 0..self.mixture.clusters().len() {
            [Move::Place, Move::Spread, Move::Weight].into_iter().for_each(|local| self.attempt(local));
        }
        self.attempt(Move::Global);
        self.attempt(Move::Switch);
        self.attempt_either([Move::Birth, Move::Death]);
        self.attempt_either([Move::Split, Move::Combine]);
    }

    /// Tries one of a move and its reverse, with equal chance.
    pub fn attempt_either(&mut self, pair: [Move; 2]) {
        let chosen = pair[self.rng.random_range(0..2)];
        self.attempt(chosen);
    }

    fn attempt(&mut self, kind: Move) {
        let next = self.propose(kind).and_then(|proposed| self.judge(proposed));
        let (tried, accepted) = &mut self.tally[kind as usize];
        *tried += 1;
        if let Some(next) = next {
            *accepted += 1;
            self.mixture = next;
        }
    }

    fn propose(&mut self, kind: Move) -> Option<Proposed> {
        let (clusters, bins, rng) = (self.mixture.clusters().to_vec(), self.mixture.bins(), &mut self.rng);
        let index = (!clusters.is_empty()).then(|| rng.random_range(0..clusters.len()));
        match kind {
            Move::Place => updates::place(clusters, index?, bins, rng),
            Move::Spread => updates::spread(clusters, index?, bins, rng),
            Move::Weight => updates::weight(clusters, index?, bins, rng),
            Move::Global => jumps::replace(clusters, |_| Vec::new(), self.proposal, rng),
            Move::Switch => jumps::replace(clusters, jumps::other_forms, self.proposal, rng),
            Move::Birth => jumps::birth(clusters, self.proposal, rng),
            Move::Death => jumps::death(clusters, self.proposal, rng),
            Move::Split => jumps::split(clusters, self.proposal, rng),
            Move::Combine => jumps::combine(clusters, self.proposal, rng),
        }
    }

    /// The Metropolis-Hastings-Green test.
    fn judge(&mut self, Proposed { clusters, ratio }: Proposed) -> Option<Mixture<'a>> {
        let supported = clusters.iter().all(|cluster| prior::supports(cluster, self.mixture.bins()));
        if clusters.len() > self.max_clusters || !supported || self.uses_likelihood && !self.is_meaningful(&clusters) {
            return None;
        }
        let odds = ratio * prior::of_count(clusters.len()) / prior::of_count(self.mixture.clusters().len());
        let next = self.mixture.with(clusters);
        let gain = if self.uses_likelihood { next.log_likelihood() - self.mixture.log_likelihood() } else { 0.0 };
        (self.rng.random::<f64>().ln() < odds.ln() + gain).then_some(next)
    }

    /// The likelihood counts as zero for a mixture with a cluster that the data could not tell from none or another.
    fn is_meaningful(&self, clusters: &[Cluster]) -> bool {
        let (bins, old) = (self.mixture.bins(), self.mixture.clusters());
        let is_old = |new: &Cluster| old.iter().any(|old| new.is_reweighted(old));
        let clash = |a: &Cluster, b: &Cluster| !std::ptr::eq(a, b) && (a.repeats(b, bins) || b.repeats(a, bins));
        !clusters.iter().any(|new| {
            new.is_slight(bins) || !is_old(new) && (new.is_blob(bins) || clusters.iter().any(|other| clash(new, other)))
        })
    }
}
