//! Parts the faces of an exact model that share a surface, but do not touch.
//!
//! Cells are too coarse to see a slot between two such faces, so here points are linked one by one.

use gaussmap_fit::Sample;
use gaussmap_normals::Graph;

use crate::extent::Extent;
use crate::label::{Labelling, NONE};
use crate::region::{Hold, Region, SAMPLE, evenly};
use crate::sites::Sites;

/// Links of a point: enough that chance leaves no gap in a random sample.
const LINKS: usize = 9;
/// The fewest points of a face. Smaller islands stay with the largest.
const FEWEST_POINTS: usize = 12;

/// Gives each island of a region's points a region of its own, at the end.
pub(crate) fn part(cells: &Sites, regions: &mut Vec<Region>, Labelling { labels, .. }: &mut Labelling) {
    let points = cells.points();
    let graph = Graph::new(&(0..points.len()).map(|index| points.get(index)).collect::<Vec<_>>(), LINKS);
    let (mut islands, mut seen) = (vec![Vec::new(); regions.len()], vec![false; points.len()]);
    for first in (0..points.len()).filter(|&first| labels[first] != NONE) {
        if std::mem::replace(&mut seen[first], true) {
            continue;
        }
        let mut island =
            graph.flood(first, |near| labels[near] == labels[first] && !std::mem::replace(&mut seen[near], true));
        island.sort_unstable();
        islands[labels[first] as usize].extend((island.len() >= FEWEST_POINTS).then_some(island));
    }
    for (index, mut islands) in islands.into_iter().enumerate().filter(|(_, islands)| islands.len() > 1) {
        let (fit, noise) = (regions[index].fit, f64::from(regions[index].noise));
        let sample = |island: &[usize]| {
            evenly(island, SAMPLE).map(|&point| (points.get(point).as_dvec3(), noise, 1.0)).collect::<Sample>()
        };
        // The rows of an uneven grid are islands too.
        if islands.iter().any(|island| Extent::of(&fit, &sample(island)).is_curve) {
            continue;
        }
        islands.sort_by_key(Vec::len);
        for island in &islands[..islands.len() - 1] {
            island.iter().for_each(|&point| labels[point] = regions.len() as u32);
            let recount = |hold: &Hold| {
                let range = cells.sites[hold.cell as usize].range.clone();
                let count = island.partition_point(|&point| point < range.end)
                    - island.partition_point(|&point| point < range.start);
                (count > 0).then_some(Hold { count: count as u32, ..*hold })
            };
            let holds = regions[index].holds.iter().filter_map(recount).collect();
            regions.push(Region::new(fit, sample(island), Vec::new(), holds, &cells.sites));
        }
    }
}
