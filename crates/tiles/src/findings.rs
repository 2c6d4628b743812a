//! What one tile finds, and which of its fragments have the same points as those of its neighbours.

use std::collections::BTreeMap;

use gaussmap_core::{Cancelled, Cloud, UNLABELLED};
use gaussmap_detect::{Fragment, Fragments, Options, fragments};
use serde::{Deserialize, Serialize};

use crate::{Plan, hash};

/// The points by which a fragment is known in an overlap: those with the least hashes, which both tiles pick alike.
const WITNESSES: usize = 512;
/// Two fragments have a seam if they share this much of the smaller one's witnesses. Faces that only meet in a crease
/// share a line of points.
const SHARED: f64 = 0.4;

/// The fragments that have points in one tile's core.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Findings {
    pub(crate) parts: Vec<Part>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Part {
    pub fragment: Fragment,
    /// Its points in the core, and in all.
    pub owned: usize,
    pub seen: usize,
    /// For each tile that sees some of its points too, their least hashes, ascending.
    witnesses: BTreeMap<usize, Vec<u32>>,
}

impl Plan {
    /// Finds the fragments in a tile's cloud, and labels its points with those that reach into its core.
    pub fn detect(&self, tile: usize, cloud: &Cloud, options: &Options) -> Result<(Findings, Vec<i32>), Cancelled> {
        let (Fragments { fragments, mut labels }, own) =
            (fragments(cloud, self.usual_noise, options)?, self.tiles[tile]);
        let part = |fragment| Part { fragment, owned: 0, seen: 0, witnesses: BTreeMap::new() };
        let mut parts: Vec<_> = fragments.into_iter().map(part).collect();
        let others =
            self.tiles.iter().enumerate().filter(|(index, other)| *index != tile && other.outer.meets(&own.outer));
        let others: Vec<_> = others.collect();
        for (&point, label) in cloud.points.iter().zip(&labels) {
            let Some(part) = parts.get_mut(*label as usize) else { continue };
            for (other, _) in others.iter().filter(|(_, other)| other.outer.contains(point)) {
                part.witnesses.entry(*other).or_default().push(hash(point, 0) as u32);
            }
            part.seen += 1;
            part.owned += usize::from(own.core.contains(point));
        }
        for hashes in parts.iter_mut().flat_map(|part| part.witnesses.values_mut()) {
            hashes.sort_unstable();
            hashes.dedup();
            hashes.truncate(WITNESSES);
            hashes.shrink_to_fit();
        }
        let mut kept = 0..;
        let index = |part: &Part| if part.owned > 0 { kept.next().unwrap_or(UNLABELLED) } else { UNLABELLED };
        let indices: Vec<_> = parts.iter().map(index).collect();
        labels.iter_mut().filter(|label| **label != UNLABELLED).for_each(|label| *label = indices[*label as usize]);
        parts.retain(|part| part.owned > 0);
        Ok((Findings { parts }, labels))
    }
}

/// The pairs of `parts`, each given with its tile, that have the same points where their tiles overlap.
pub(crate) fn seams(parts: &[(usize, &Part)]) -> Vec<[usize; 2]> {
    let mut overlaps = BTreeMap::<_, Vec<_>>::new();
    for (index, &(tile, part)) in parts.iter().enumerate() {
        for (&other, hashes) in &part.witnesses {
            overlaps.entry([tile.min(other), tile.max(other)]).or_default().push((index, hashes));
        }
    }
    let mut shared = BTreeMap::<_, usize>::new();
    for lists in overlaps.into_values() {
        let mut sightings: Vec<_> =
            lists.iter().flat_map(|&(index, hashes)| hashes.iter().map(move |&hash| (hash, index))).collect();
        sightings.sort_unstable();
        for pair in sightings.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            *shared.entry([pair[0].1, pair[1].1]).or_default() += 1;
        }
    }
    let is_seam = |&(pair, count): &([usize; 2], usize)| {
        let [(this, a), (that, b)] = pair.map(|index| parts[index]);
        let Some(lists) = a.witnesses.get(&that).zip(b.witnesses.get(&this)).map(<[_; 2]>::from) else { return false };
        // Beyond the end of a full list, nothing is known.
        let known = lists.iter().filter_map(|hashes| hashes.get(WITNESSES - 1)).min().unwrap_or(&u32::MAX);
        let [a, b] = lists.map(|hashes| hashes.partition_point(|hash| hash <= known));
        count as f64 >= SHARED * a.min(b) as f64
    };
    shared.into_iter().filter(is_seam).map(|(pair, _)| pair).collect()
}
