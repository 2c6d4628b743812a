//! Tells shapes from pieces of something else.
//!
//! A real face ends at a crease, a shadow or another real face, so the shell just outside its tolerance is almost
//! empty. A slab of foliage has as many points in that shell as in itself, and a piece of free form runs on into it.

use std::collections::{BTreeMap, HashSet};

use gaussmap_core::Kind;
use gaussmap_fit::{Primitive, Ruler};
use glam::DVec3;
use rayon::prelude::*;

use crate::extent::Extent;
use crate::label::{Labelling, NONE};
use crate::region::Region;
use crate::residuals::{LANES, distances};
use crate::sites::Sites;

/// The shell reaches to this many times a region's RMS.
const SHELL: f32 = 6.5;
/// In a cell that lies along the surface, it reaches this many times the cell's length further.
const RUN_ON: f32 = 1.5;
/// The cosine of 35°: a cell that turns by less lies along the surface.
const ALONG: f32 = 0.82;
/// The most points in the shell for each of a plane's own. Kinds that can bend to more are allowed fewer.
const CROWDED: f64 = 0.4;
/// Size over RMS beyond which free form does not follow a primitive, so that crowding counts for less and less:
/// for a plane, for a pipe, and for others.
const SLENDER: [f64; 3] = [35.0, 22.0, 100.0];
/// Length over width from which on a cylinder is a pipe.
const PIPE: f64 = 5.0;
/// Width over RMS beyond which a region counts as a shape until shown otherwise, so that a chain of them can stand;
/// and the size over RMS that does so for a plane.
const PRESUMED: [f64; 2] = [50.0, 35.0];
/// The least size over form error, for each parameter beyond two. Free form fits a torus about this well.
const TRUE_TO_FORM: f64 = 4.8;
/// Points count as independent no more densely than one to so much length times width: for a plane, and for a curved
/// surface, which can follow a ripple or a rounded edge.
const CORRELATED: [f64; 2] = [2.0, 8.0];
/// Points to a cell below which a region is a scatter of strays that happen to line up.
const SCATTERED: f64 = 3.0;
/// A cloud of so few points has few pieces that could stand out by chance, and each is allowed twice the crowd.
const SMALL_CLOUD: f64 = 300.0;
/// The sine of 20°: a region that meets another at a larger angle meets it in a crease.
const CREASE: f64 = 0.34;

/// So many other unexplained points beside a region count as one that runs on: for a plane of so many points, and for others.
const LARGE_PLANE: f64 = 1000.0;
const CREASE_DISCOUNT: [usize; 2] = [10, 4];
/// The misfit below which a region may be a slice of the scan pattern.
const SLICE: f64 = 0.25;
/// Points beside a region count up to so many times its width from its surface, and so many times its RMS.
const BESIDE: [f64; 2] = [3.0, 80.0];

/// The points around a region, by their label: those that run on from it, and all.
type Shell = BTreeMap<u32, [usize; 2]>;

/// For each region, whether it is a shape.
///
/// Shapes vouch for their neighbours. First every region is accepted whose smooth neighbours are shapes, and then those
/// are given up again whose creases lead to nothing real.
pub(crate) fn judge(cells: &Sites, regions: &[Region], labelling: &Labelling) -> Vec<bool> {
    let rulers: Vec<_> = regions.iter().map(|region| Ruler::new(&region.fit.primitive)).collect();
    let measure = |index: usize| {
        let region = &regions[index];
        let extent = Extent::of(&region.fit, &region.sample);
        let room = if labelling.is_needed(index, region) && !extent.is_curve {
            room(cells, regions, region, extent)
        } else {
            -1.0
        };
        let shell =
            if room < 0.0 { Shell::default() } else { shell(cells, regions, &rulers, labelling, index, extent) };
        let room = if is_enveloped(regions, &rulers, index, &shell) { -1.0 } else { room };
        let is_broad_plane =
            region.fit.primitive.kind == Kind::Plane && (extent.length * extent.width).sqrt() > PRESUMED[1];
        ((shell, room), room > 0.0 && (extent.width > PRESUMED[0] || is_broad_plane))
    };
    let (shells, mut real): (Vec<_>, Vec<_>) = (0..regions.len()).into_par_iter().map(measure).unzip();
    let slices: Vec<_> = regions.iter().map(|region| may_be_slice(cells, regions, region)).collect();
    for (counts_creases, verdict) in [(false, true), (true, false)] {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (index, (shell, room)) in shells.iter().enumerate() {
                let discount = CREASE_DISCOUNT[usize::from(
                    regions[index].fit.primitive.kind != Kind::Plane || regions[index].sample.weight() < LARGE_PLANE,
                )];
                // Slices lie side by side, while real faces that the rays graze meet in creases.
                let axis = |index: usize| regions[index].fit.primitive.axis;
                let is_stacked = |other: u32| axis(index).cross(axis(other as usize)).length() < CREASE;
                let crowd = |(&other, &[smooth, all]): (&u32, &[usize; 2])| match real.get(other as usize) {
                    Some(true) if !(slices[index] && slices[other as usize] && is_stacked(other)) => 0,
                    _ if slices[index] => all,
                    _ => smooth + usize::from(counts_creases) * (all - smooth) / discount,
                };
                if real[index] != verdict && (shell.iter().map(crowd).sum::<usize>() as f64 <= *room) == verdict {
                    (real[index], changed) = (verdict, true);
                }
            }
        }
    }
    real
}

/// Whether a region is too smooth for its scan. One sweep of a profiler through foliage is an exact plane, and so is a
/// depth step. Rounding makes real faces exact, though.
fn may_be_slice(cells: &Sites, regions: &[Region], region: &Region) -> bool {
    region.fit.misfit < SLICE
        && regions[0].fit.misfit > 2.0 * SLICE
        && !cells.survey.is_exact
        && cells.survey.stepped < 3
}

/// Whether a region lies within the waves of the larger and far looser ones beside it, as their rounded edge does.
fn is_enveloped(regions: &[Region], rulers: &[Ruler], index: usize, shell: &Shell) -> bool {
    let region = &regions[index];
    let larger = shell
        .keys()
        .map(|&other| other as usize)
        .filter(|&other| other < index && regions[other].rms() > 2.0 * region.rms());
    let is_within = |&(point, ..): &(DVec3, f64, f64)| {
        larger.clone().any(|other| {
            let (distance, normal) = rulers[other].probe(point);
            let turn = normal.cross(rulers[index].probe(point).1).length();
            distance.abs() < f64::from(SHELL) * regions[other].rms() && (CREASE..0.87).contains(&turn)
        })
    };
    let points = region.sample.thinned(32);
    4 * points.clone().filter(is_within).count() > 3 * points.len()
}

/// The unexplained points that a region can have in its shell and still stand out; negative if it is too slight anyway.
fn room(cells: &Sites, regions: &[Region], region: &Region, Extent { length, width, .. }: Extent) -> f64 {
    let count = region.count() as f64;
    let (freedom, form) = (Primitive::freedom(region.fit.primitive.kind) as f64, f64::from(region.form.0));
    if (length * width).sqrt().min(3.0 * width) * region.fit.misfit.max(1.0)
        < TRUE_TO_FORM * (freedom - 2.0).max(2.0) * form
    {
        return -1.0;
    }
    if !cells.survey.is_exact && count < SCATTERED * region.holds.len() as f64 {
        return -1.0;
    }
    let independent = count.min(
        (length * width / if freedom > 3.0 { CORRELATED[1] } else { CORRELATED[0] })
            .max(count / (8.0 + 90.0 * form * form)),
    );
    let parameters = 2.0 * freedom;
    let by_chance = ((cells.points().len() as f64).ln() + 3.0) / (width / 6.0).ln_1p();
    let spare = 1.0 - (parameters + by_chance) / independent;
    let slender = match region.fit.primitive.kind {
        Kind::Plane => SLENDER[0],
        Kind::Cylinder if length > PIPE * width => SLENDER[1],
        _ => SLENDER[2],
    };
    let slenderness =
        if may_be_slice(cells, regions, region) { 1.0 } else { ((length * width).sqrt() / slender).max(1.0) };
    let leniency = 1.0 + SMALL_CLOUD / cells.points().len() as f64;
    CROWDED * leniency * count * spare * 6.0 / parameters * slenderness - 2.0 * (freedom - 3.0)
}

/// Counts outwards from the region's holds, for as long as cells have points in the shell.
fn shell(
    cells: &Sites,
    regions: &[Region],
    rulers: &[Ruler],
    labelling: &Labelling,
    index: usize,
    extent: Extent,
) -> Shell {
    let (region, ruler, mut shell) = (&regions[index], &rulers[index], Shell::default());
    let is_held = |cell: usize| {
        labelling.labels[cells.sites[cell].range.start] as usize == index || region.hold_on(cell).is_some()
    };
    let mut open: Vec<_> =
        region.holds.iter().map(|hold| (hold.cell as usize, hold.firm, hold.is_whole(&cells.sites))).collect();
    let (mut seen, mut budget) = (HashSet::new(), 2 * region.count());
    let beside = if may_be_slice(cells, regions, region) {
        f32::MAX
    } else {
        ((BESIDE[0] * extent.width).min(BESIDE[1]) * region.rms()) as f32
    };
    while let Some((cell, firm, whole)) = open.pop() {
        let (site, mut found) = (&cells.sites[cell], 0);
        let near = SHELL * region.noise_in(site) * region.fit.misfit.max(1.0) as f32;

        let lies_along = !whole
            && site.patch.roughness < 3.0 * site.noise
            && ruler.probe(site.patch.centroid.as_dvec3()).1.as_vec3().dot(site.patch.normal).abs() > ALONG;
        let reach = near + if lies_along { RUN_ON * site.patch.length } else { 0.0 };
        for start in site.range.clone().step_by(LANES).filter(|_| !whole) {
            for (point, distance) in (start..site.range.end).zip(distances(cells.points(), start, ruler)) {
                let (label, position) = (labelling.labels[point], cells.points().get(point).as_dvec3());
                // A looser region that has taken points of this one says nothing against it.
                let is_looser = |other: &Region| other.rms() > 2.0 * region.rms() && distance.abs() < near;
                if label as usize == index
                    || regions.get(label as usize).is_some_and(is_looser)
                    || distance.abs() > reach.max(beside)
                {
                    continue;
                }
                let is_smooth = distance.abs() < reach
                    && (label == NONE
                        || ruler.probe(position).1.cross(rulers[label as usize].probe(position).1).length() < CREASE);
                let [smooth, all] = shell.entry(label).or_default();
                (*smooth, *all) = (*smooth + usize::from(is_smooth), *all + 1);

                found += usize::from(is_smooth && distance.abs() < near);
            }
        }
        budget = budget.saturating_sub(found);
        if firm || budget > 0 && 2 * found > site.range.len() {
            let beyond = cells.graph.links(cell).filter(|&near| !is_held(near) && seen.insert(near));
            open.extend(beyond.map(|near| (near, false, false)));
        }
    }
    shell
}
