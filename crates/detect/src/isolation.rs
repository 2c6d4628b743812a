//! Tells shapes from pieces of something else.
//!
//! A real face ends at a crease, a shadow or another real face, so the shell just outside its tolerance is almost
//! empty. A slab of foliage has as many points in that shell as in itself, and a piece of free form runs on into it.

use std::collections::{BTreeMap, HashSet};

use gaussmap_fit::{Primitive, Ruler};
use rayon::prelude::*;

use crate::label::{Labelling, NONE};
use crate::region::Region;
use crate::residuals::{LANES, distances};
use crate::sites::Sites;

/// The shell reaches to this many times a region's RMS.
const SHELL: f32 = 6.5;
/// The most points in the shell for each of the region's own. A patch that leaves its surface as the fourth power of
/// the distance has 0.4.
const CROWDED: f64 = 0.2;
/// The sine of 20°: a region that meets another at a larger angle meets it in a crease.
const CREASE: f64 = 0.34;

/// The points in a region's shell.
#[derive(Default, Debug)]
struct Shell {
    unlabelled: usize,
    /// By the region that runs on smoothly from this one.
    smooth: BTreeMap<u32, usize>,
}

/// For each region, whether it is a shape.
pub(crate) fn judge(cells: &Sites, regions: &[Region], labelling: &Labelling) -> Vec<bool> {
    let rulers: Vec<_> = regions.iter().map(|region| Ruler::new(&region.fit.primitive)).collect();
    let shells: Vec<_> =
        (0..regions.len()).into_par_iter().map(|index| shell(cells, regions, &rulers, labelling, index)).collect();
    let mut real = vec![false; regions.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (index, (region, shell)) in regions.iter().zip(&shells).enumerate() {
            let unexplained = shell.smooth.iter().filter(|(other, _)| !real[**other as usize]).map(|(_, count)| count);
            if !real[index] && stands_out(cells, region, shell.unlabelled + unexplained.sum::<usize>()) {
                (real[index], changed) = (true, true);
            }
        }
    }
    real
}

/// Its length and width, over its RMS.
fn slenderness(region: &Region) -> [f64; 2] {
    let patch = gaussmap_normals::Patch::of(region.sample.thinned(LANES).map(|(point, ..)| point.as_vec3()));
    let noise =
        region.sample.thinned(LANES).map(|(_, noise, _)| noise).sum::<f64>() / region.sample.len().min(LANES) as f64;
    [patch.length, patch.width].map(|size| f64::from(size) / (noise * region.fit.misfit.max(1.0)))
}

fn stands_out(cells: &Sites, region: &Region, in_shell: usize) -> bool {
    let (count, [length, width]) = (region.count() as f64, slenderness(region));
    let (crowding, independent) = (in_shell as f64 / count, count.min(length * width / 3.0));
    let spare = independent * (1.0 - 3.0 * crowding) - 2.0 * Primitive::freedom(region.fit.primitive.kind) as f64;
    crowding <= CROWDED && width > 2.0 && spare * (width / 6.0).ln_1p() > (cells.points().len() as f64).ln() + 3.0
}

/// Counts outwards from the region's holds, for as long as cells have points in the shell.
fn shell(cells: &Sites, regions: &[Region], rulers: &[Ruler], labelling: &Labelling, index: usize) -> Shell {
    let (region, ruler, mut shell) = (&regions[index], &rulers[index], Shell::default());
    let is_held = |cell: usize| region.holds.binary_search_by_key(&(cell as u32), |hold| hold.cell).is_ok();
    let is_whole = |hold: &&crate::region::Hold| hold.count as usize == cells.sites[hold.cell as usize].range.len();
    let mut open: Vec<_> = region.holds.iter().map(|hold| (hold.cell as usize, hold.firm, is_whole(&hold))).collect();
    let (mut seen, mut budget) = (HashSet::new(), 2 * region.count());
    while let Some((cell, firm, whole)) = open.pop() {
        let (site, mut found) = (&cells.sites[cell], 0);
        let reach = SHELL * site.noise * region.fit.misfit.max(1.0) as f32;
        for start in site.range.clone().step_by(LANES).filter(|_| !whole) {
            for (point, distance) in (start..site.range.end).zip(distances(cells.points(), start, ruler)) {
                let (label, position) = (labelling.labels[point], cells.points().get(point).as_dvec3());
                if distance.abs() >= reach || label as usize == index {
                    continue;
                }
                if label == NONE {
                    shell.unlabelled += 1;
                } else if ruler.probe(position).1.cross(rulers[label as usize].probe(position).1).length() < CREASE {
                    *shell.smooth.entry(label).or_default() += 1;
                } else {
                    continue;
                }
                found += 1;
            }
        }
        budget = budget.saturating_sub(found);
        if firm || budget > 0 && 2 * found > site.range.len() {
            open.extend(
                cells
                    .graph
                    .links(cell)
                    .filter(|&near| !is_held(near) && seen.insert(near))
                    .map(|near| (near, false, false)),
            );
        }
    }
    shell
}
