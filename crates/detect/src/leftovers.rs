//! Chooses the unlabelled points that are worth searching one by one.

use std::ops::Range;

use gaussmap_normals::{Cell, Points};
use rayon::prelude::*;

use crate::label::NONE;
use crate::region::{Region, evenly};
use crate::sites::{POINT_LINKS, RING_LINKS, Sites};
use crate::{Options, grow, rims, seed};

/// Roughness over width beyond which a cell may be foliage.
const VOLUME: f32 = 0.3;
/// Points of such a cell that are asked whether they lie on a surface.
const PROBES: usize = 2;
/// The fewest unlabelled points, in a cell and in one beside it together, that are more than strays.
const FEWEST: u32 = 5;

/// Remembers how many points each cell had left when it was last searched.
pub(crate) struct Leftovers(Vec<u32>);

impl Leftovers {
    pub fn new(cells: &Sites) -> Self {
        Self(vec![0; cells.sites.len()])
    }

    /// The leftovers where something has changed since the last call, as point and cell, less strays and foliage.
    pub fn fresh(&mut self, cells: &Sites, labels: &[u32]) -> Vec<[u32; 2]> {
        let count = |cell: &Cell| labels[cell.range.clone()].iter().filter(|&&label| label == NONE).count() as u32;
        let counts: Vec<_> = cells.sites.par_iter().with_min_len(1024).map(count).collect();
        let left = |cell: usize| {
            let range = &cells.sites[cell].range;
            // Thinned where they lie closer than the noise.
            range.clone().step_by(range.len().div_ceil(Points::LANES)).filter(|&index| labels[index] == NONE)
        };
        let is_lead = |cell: usize| {
            let has_changed = cells.survey.is_exact || 4 * counts[cell].abs_diff(self.0[cell]) > counts[cell];
            let is_crowded =
                || cells.graph.links(cell).map(|near| counts[near]).max().unwrap_or(0) + counts[cell] >= FEWEST;
            counts[cell] > 0 && has_changed && is_crowded() && !is_foliage(cells, cell, &counts, left)
        };
        let leads: Vec<_> = (0..counts.len()).into_par_iter().with_min_len(256).map(is_lead).collect();
        let is_searched =
            |&cell: &usize| counts[cell] > 0 && (leads[cell] || cells.graph.links(cell).any(|near| leads[near]));
        let points = (0..counts.len())
            .filter(is_searched)
            .flat_map(|cell| left(cell).map(move |point| [point as u32, cell as u32]));
        let points = points.collect();
        self.0 = counts;
        points
    }
}

/// The regions among some leftovers. Each block is linked by itself, since a point takes far more memory as a site.
pub(crate) fn regions(cells: &Sites, leftovers: &[[u32; 2]], options: &Options) -> Vec<Region> {
    let first_in = |cell: usize| leftovers.partition_point(|&[_, home]| (home as usize) < cell);
    let in_block = |block: &Range<usize>| {
        let points = Sites::of_points(cells.survey, &leftovers[first_in(block.start)..first_in(block.end)]);
        let mut regions = grow::regions(&points, options);
        if cells.survey.is_exact {
            regions.extend(rims::of(cells, &points));
        }
        regions
    };
    cells.survey.blocks.par_iter().with_max_len(1).flat_map_iter(in_block).collect()
}

/// Whether a cell fills a volume, as those around it do, and no surface passes through a few of its points.
fn is_foliage<I: Iterator<Item = usize>>(
    cells: &Sites,
    cell: usize,
    counts: &[u32],
    left: impl Fn(usize) -> I,
) -> bool {
    let is_volume = |cell: usize| {
        let Cell { patch, range, .. } = &cells.sites[cell];
        patch.roughness > VOLUME * patch.width && 2 * counts[cell] as usize > range.len()
    };
    let links = cells.graph.links(cell).take(RING_LINKS);
    if cells.survey.is_exact || !is_volume(cell) || links.clone().filter(|&near| is_volume(near)).count() < 4 {
        return false;
    }
    let own: Vec<_> = left(cell).map(|index| cells.points().get(index)).collect();
    let mut around: Vec<_> =
        links.flat_map(left).map(|index| cells.points().get(index)).chain(own.iter().copied()).collect();
    let (count, noise) = (around.len().min(POINT_LINKS + 1), cells.sites[cell].noise);
    !evenly(&own, PROBES).any(|&probe| {
        around.select_nth_unstable_by_key(count - 1, |point| point.distance_squared(probe).to_bits());
        let patch = gaussmap_normals::Patch::of(around[..count].iter().copied());
        let sample = || around[..count].iter().map(|point| (point.as_dvec3(), noise.into(), 1.0)).collect();
        seed::is_promising(&Cell { range: 0..1, patch, noise }) && seed::surface(&sample(), &[]).is_some()
    })
}
