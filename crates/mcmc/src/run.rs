//! Several chains, from their starts to their summary.

use gaussmap_likelihood::{Bins, Mixture};
use rayon::prelude::*;

use crate::Options;
use crate::chain::Chain;
use crate::posterior::{Posterior, Record, summarise};
use crate::proposal::Proposal;

/// A chain that has settled this many nats behind the best is in a mode that the posterior all but excludes.
const HOPELESS: f64 = 15.0;

/// R̂ needs a variance within each half of a chain.
const FEWEST_SWEEPS: usize = 4;

/// Maps over the chains, in parallel if there are several.
fn each<T: Send, U: Send>(items: Vec<T>, work: impl Fn(T) -> U + Sync + Send) -> Vec<U> {
    if items.len() > 1 { items.into_par_iter().map(work).collect() } else { items.into_iter().map(work).collect() }
}

/// Samples the posterior over mixtures on `bins`. Returns the mean of the most probable kinds of clusters, heaviest first.
///
/// Each chain starts from an EM search of its own, and all draw proposals from what any search tried.
pub fn sample<'a>(bins: &'a Bins, options: &Options) -> (Mixture<'a>, Posterior) {
    let seeds = (0..options.chains.max(1) as u64).map(|chain| options.em.seed.wrapping_add(chain << 32));
    let starts =
        each(seeds.collect(), |seed| (gaussmap_em::fit(bins, &gaussmap_em::Options { seed, ..options.em }), seed));
    let tried = starts.iter().flat_map(|(fit, _)| fit.candidates.iter().chain(fit.mixture.clusters()));
    let suggested: Vec<_> =
        tried.filter(|cluster| !cluster.is_slight(bins) && !cluster.is_blob(bins)).copied().collect();
    let proposal = Proposal::new(bins, &suggested);
    let curve = starts.iter().map(|(fit, _)| fit.clone()).reduce(gaussmap_em::Fit::better).map(|fit| fit.curve);

    // A chain settles for so long before the rescue, and again after it.
    let settling = options.sweeps / 4;
    let mut chains = each(starts, |(fit, seed)| {
        let mut chain = Chain::new(fit.mixture, &proposal, options.em.max_clusters, !seed);
        (0..settling).for_each(|_| chain.sweep());
        chain
    });
    let rescued = rescue(&mut chains);
    let records = each(chains, |mut chain| {
        (0..settling).for_each(|_| chain.sweep());
        Record::new(chain, options.sweeps.max(FEWEST_SWEEPS))
    });
    let (clusters, posterior) = summarise(&records, options.em.max_clusters);
    (Mixture::new(bins, clusters), Posterior { rescued, curve: curve.unwrap_or_default(), ..posterior })
}

/// Moves hopeless chains to the state of the best, and returns their number.
fn rescue(chains: &mut [Chain]) -> usize {
    let states = chains.iter().map(|chain| &chain.mixture);
    let best =
        states.min_by(|a, b| a.description_length().total_cmp(&b.description_length())).expect("a chain").clone();
    let mut rescued = 0;
    for chain in
        chains.iter_mut().filter(|chain| chain.mixture.description_length() > best.description_length() + HOPELESS)
    {
        chain.mixture = best.clone();
        rescued += 1;
    }
    rescued
}
