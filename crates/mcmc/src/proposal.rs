//! Where new clusters come from.

use gaussmap_likelihood::{Bins, Cluster};
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::near::Near;
use crate::prior;

/// The share of draws that come from the prior, which lets every move be undone.
const BLIND: f64 = 0.2;

/// A distribution of clusters: near some that the data suggest, near some that a move names, or from the prior.
#[derive(Clone, Debug)]
pub struct Proposal<'a> {
    bins: &'a Bins,
    suggested: Vec<Near>,
}

impl<'a> Proposal<'a> {
    /// `suggested` may be any clusters. They change how fast a chain mixes, and never what it converges to.
    pub fn new(bins: &'a Bins, suggested: &[Cluster]) -> Self {
        Self { bins, suggested: suggested.iter().map(|cluster| Near::new(cluster, bins)).collect() }
    }

    /// A cluster of any weight, or `None` for one that the prior rules out.
    pub(crate) fn draw(&self, anchors: &[Cluster], rng: &mut impl Rng) -> Option<Cluster> {
        let near = match (rng.random_bool(BLIND), rng.random()) {
            (true, _) => None,
            (false, true) => self.suggested.choose(rng).copied(),
            (false, false) => anchors.choose(rng).map(|anchor| Near::new(anchor, self.bins)),
        };
        let drawn = match near {
            Some(near) => near.draw(rng)?,
            None => prior::draw(self.bins, rng),
        };
        prior::supports(&drawn, self.bins).then_some(drawn)
    }

    /// The density of [`draw`](Self::draw), relative to the prior.
    pub(crate) fn density(&self, anchors: &[Cluster], cluster: &Cluster) -> f64 {
        let anchors: Vec<_> = anchors.iter().map(|anchor| Near::new(anchor, self.bins)).collect();
        let mean = |nears: &[Near]| match nears.len() {
            0 => 1.0,
            count => nears.iter().map(|near| near.density(cluster, self.bins)).sum::<f64>() / count as f64,
        };
        BLIND + (1.0 - BLIND) * (mean(&self.suggested) + mean(&anchors)) / 2.0
    }
}
