//! Which fragments are one shape, and which of its points stand for it in the last fit.

use std::collections::BTreeMap;

use gaussmap_core::{DVec3, UNLABELLED};
use gaussmap_detect::{Fragment, Options, unite};
use serde::{Deserialize, Serialize};

use crate::findings::seams;
use crate::plan::Bounds;
use crate::{Findings, Plan, hash};

/// A shape must own this share of its largest fragment. Otherwise the tile that has most of it saw something else.
const CONFIRMED: f64 = 0.25;
/// All picks together are this many times fewer than a tile's points, as each is copied, fitted and outlined at once.
const PICKED: usize = 3;
/// The points that stand for a shape: enough for a fair outline however many shapes there are, and at most as many as
/// an outline can use.
const PICKS: [usize; 2] = [1000, 1_200_000];

/// The shapes that the fragments of all tiles make.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Merger {
    /// For each tile, the shape of each of its fragments, or [`UNLABELLED`].
    pub(crate) shapes_of: Vec<Vec<i32>>,
    pub(crate) wholes: Vec<Fragment>,
    /// The share of each shape's points that is picked.
    rates: Vec<f64>,
    cores: Vec<Bounds>,
    pub(crate) tolerance: Option<f64>,
}

/// The points that stand for each shape in one tile.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Picks {
    pub(crate) points: BTreeMap<usize, Vec<DVec3>>,
    /// The hashes of those in the margin, with their shapes. Their own tile may have missed a shape that it sees little of.
    pub(crate) offers: Vec<(u64, usize)>,
}

impl Merger {
    /// Merges the findings of all tiles, given in order.
    pub fn new(plan: &Plan, findings: &[Findings], options: &Options) -> Self {
        let tiles = findings.iter().enumerate();
        let parts: Vec<_> = tiles.flat_map(|(tile, found)| found.parts.iter().map(move |part| (tile, part))).collect();
        let fragments: Vec<_> = parts.iter().map(|(_, part)| &part.fragment).collect();

        let (mut shapes, mut wholes, mut sizes) = (vec![UNLABELLED; parts.len()], Vec::new(), Vec::new());
        for union in unite(&fragments, &seams(&parts)) {
            let members = union.members.iter().map(|&member| parts[member].1);
            let owned: usize = members.clone().map(|part| part.owned).sum();
            let is_wanted = options.shapes.contains(&union.whole.kind()) && owned >= options.min_points.unwrap_or(0);
            if is_wanted && members.clone().all(|part| owned as f64 >= CONFIRMED * part.seen as f64) {
                union.members.iter().for_each(|&member| shapes[member] = wholes.len() as i32);
                wholes.push(union.whole);
                sizes.push(owned);
            }
        }
        let mut shapes = shapes.into_iter();
        let shapes_of = findings.iter().map(|found| shapes.by_ref().take(found.parts.len()).collect()).collect();
        let most = level(&sizes, plan.capacity / PICKED).clamp(PICKS[0], PICKS[1]);
        let rates = sizes.iter().map(|&size| most as f64 / size as f64).collect();
        let cores = plan.tiles.iter().map(|tile| tile.core).collect();
        Self { shapes_of, wholes, rates, cores, tolerance: options.tolerance }
    }

    /// Picks from a tile's points, with the labels that [`Plan::detect`] gave them: from its core, and from its margin
    /// too for a shape that is small enough to be picked whole.
    pub fn pick(&self, tile: usize, points: &[DVec3], labels: &[i32]) -> Picks {
        let (mut picks, mut offers) = (vec![Vec::new(); self.wholes.len()], Vec::new());
        for (&point, &label) in points.iter().zip(labels) {
            let shape = *self.shapes_of[tile].get(label as usize).unwrap_or(&UNLABELLED) as usize;
            let Some(&rate) = self.rates.get(shape) else { continue };
            if self.cores[tile].contains(point) {
                picks[shape].extend((f64::from(hash(point, 1) as u32) <= rate * f64::from(u32::MAX)).then_some(point));
            } else if rate >= 1.0 {
                picks[shape].push(point);
                offers.push((hash(point, 1), shape));
            }
        }
        Picks { points: picks.into_iter().enumerate().filter(|(_, points)| !points.is_empty()).collect(), offers }
    }
}

/// The largest limit on each of `sizes` that keeps their sum within `budget`.
fn level(sizes: &[usize], mut budget: usize) -> usize {
    let mut sizes = sizes.to_vec();
    sizes.sort_unstable();
    for (left, size) in (1..=sizes.len()).rev().zip(sizes) {
        if size * left > budget {
            return budget / left;
        }
        budget -= size;
    }
    usize::MAX
}
