//! Tells shapes from pieces of something else.
//!
//! A real face ends at a crease, a shadow or another real face, so the shell just outside its tolerance is almost
//! empty. A slab of foliage has as many points in that shell as in itself, and a piece of free form runs on into it.

use gaussmap_core::Kind;
use gaussmap_fit::{Primitive, Ruler};
use glam::DVec3;
use rayon::prelude::*;

use crate::extent::Extent;
use crate::label::Labelling;
use crate::region::Region;
use crate::room::room;
use crate::shell::{Beside, CREASE, LOOSER, SHELL, Scene, Shell};
use crate::sites::Sites;

/// Width over RMS beyond which a region counts as a shape until shown otherwise, so that a chain of them can stand;
/// and the size over RMS that does so for a plane.
const PRESUMED_WIDTH: f64 = 50.0;
const PRESUMED_SIZE: f64 = 35.0;
/// So many unexplained points beyond a crease count as one that runs on; and so many beside a plane of so many points.
const CREASE_DISCOUNT: usize = 4;
const LARGE_PLANE_DISCOUNT: usize = 10;
const LARGE_PLANE: f64 = 1000.0;
/// Points beyond a crease count up to so many times a region's width from its surface, and so many times its RMS.
const BESIDE_BY_WIDTH: f64 = 3.0;
const BESIDE_BY_RMS: f64 = 35.0;
/// The form error, over the noise, from which on a plane bulges.
const BULGING: f32 = 0.4;
/// The misfit below which a region may be a slice of the scan pattern.
const SLICE: f64 = 0.25;
/// The width over RMS of a rounded edge, at the most.
const EDGE_WIDTH: f64 = 15.0;
/// Two axes are one within this angle, 6°, and this share of the radius.
const COAXIAL_TURN: f64 = 0.1;
const COAXIAL_OFFSET: f64 = 0.15;
/// The sine of 60°: a rounded edge turns from its faces by less.
const ROUNDED: f64 = 0.87;
/// A region that has less than this share of the points of its cells may merely graze curved shapes, as a plane does a
/// row of pipes. With less than the second it may be strays that line up, as ghost points behind edges do.
const GRAZING: f64 = 0.5;
const STRAYING: f64 = 0.25;
/// Either is so if those shapes or the other strays have this share of a plane's points, or of a curved region's.
const MINGLED_FLAT: f64 = 0.5;
const MINGLED_CURVED: f64 = 1.0;
/// A large plane with so many times a region's points is the ground beneath it, and no crowd even if it is too uneven to stand.
const GROUND: f64 = 3.0;

/// What speaks for and against one region.
#[derive(Default)]
struct Case {
    shell: Shell,
    /// The crowd that it can bear; negative if it is no shape, however clear its surroundings.
    room: f64,
    /// Its share of the points of its cells.
    share: f64,

    may_be_slice: bool,
    is_presumed: bool,
    /// Whether it is slight, and bulges or curves as a piece of a lump does. Two such cannot vouch for each other.
    may_be_facet: bool,
}

/// For each region, whether it is a shape.
///
/// Shapes vouch for their neighbours. First every region is accepted whose smooth neighbours are shapes, and then those
/// are given up again whose creases lead to nothing real.
pub(crate) fn judge(cells: &Sites, regions: &[Region], labelling: &Labelling) -> Vec<bool> {
    let rulers = regions.iter().map(|region| Ruler::new(&region.fit.primitive)).collect();
    let scene = Scene { cells, regions, rulers, labelling };
    let cases: Vec<_> = (0..regions.len()).into_par_iter().map(|index| Case::of(&scene, index)).collect();
    let mut real: Vec<_> = cases.iter().map(|case| case.is_presumed).collect();
    for accepting in [true, false] {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for index in 0..regions.len() {
                if real[index] != accepting && stands_out(regions, &cases, &real, index, !accepting) == accepting {
                    (real[index], changed) = (accepting, true);
                }
            }
        }
    }
    real
}

/// Whether a region bears its crowd, given which others are `real`. Only the strict test looks beyond creases.
fn stands_out(regions: &[Region], cases: &[Case], real: &[bool], index: usize, is_strict: bool) -> bool {
    let (case, region) = (&cases[index], &regions[index]);
    let (mut crowd, mut mingled) = (0, 0);
    for (&other, &Beside { smooth, all }) in &case.shell {
        let other = other as usize;
        // Slices lie side by side, while real faces that the rays graze meet in creases.
        let turn = || region.fit.primitive.axis.cross(regions[other].fit.primitive.axis).length();
        if real.get(other) == Some(&true) && !(case.may_be_slice && cases[other].may_be_slice && turn() < CREASE) {
            mingled += if case.share < GRAZING && !regions[other].is_plane() { smooth } else { 0 };

            let are_facets = is_strict
                && region.is_plane()
                && case.may_be_facet
                && cases[other].may_be_facet
                && regions[other].sample.weight() < GROUND * region.sample.weight();
            crowd += if are_facets { smooth + (all - smooth) / CREASE_DISCOUNT } else { 0 };
            continue;
        }
        let is_ground =
            |other: &Region| is_large_plane(other) && other.sample.weight() > GROUND * region.sample.weight();
        let discount = if is_large_plane(region) { LARGE_PLANE_DISCOUNT } else { CREASE_DISCOUNT };
        let creased =
            if is_strict && !regions.get(other).is_some_and(is_ground) { (all - smooth) / discount } else { 0 };
        crowd += if case.may_be_slice { all } else { smooth + creased };
        mingled += if case.share < STRAYING { all } else { 0 };
    }
    let most_mingled = region.sample.weight() * if region.is_plane() { MINGLED_FLAT } else { MINGLED_CURVED };
    // No chance puts a flange or a collar on the axis of its pipe, so it bears a crowd as large as itself.
    let is_kin =
        |&other: &u32| real.get(other as usize) == Some(&true) && are_coaxial(region, &regions[other as usize]);
    let has_room = crowd as f64 <= case.room || crowd as f64 <= region.sample.weight() && case.shell.keys().any(is_kin);
    has_room && (!is_strict || mingled as f64 <= most_mingled)
}

fn are_coaxial(region: &Region, other: &Region) -> bool {
    let [a, b] = [region, other].map(|region| region.fit.primitive);
    let has_axis = |it: Primitive| matches!(it.kind, Kind::Cylinder | Kind::Cone | Kind::Torus);
    let middle = a.centred_on(region.sample.centroid());
    has_axis(a)
        && has_axis(b)
        && a.axis.cross(b.axis).length() < COAXIAL_TURN
        && (middle.origin - b.origin).reject_from_normalized(b.axis).length() < COAXIAL_OFFSET * middle.radius
}

fn is_large_plane(region: &Region) -> bool {
    region.is_plane() && region.sample.weight() >= LARGE_PLANE
}

impl Case {
    fn of(scene: &Scene, index: usize) -> Self {
        let (region, survey) = (&scene.regions[index], scene.cells.survey);
        let (extent, may_be_slice) = (Extent::of(&region.fit, &region.sample), may_be_slice(scene, region));
        let in_cells: usize = region.holds.iter().map(|hold| survey.cells[hold.cell as usize].range.len()).sum();
        // The narrow faces of an exact model are real, however few of a cell's points they have.
        let share = if survey.is_exact { 1.0 } else { region.count() as f64 / in_cells as f64 };
        let room = room(region, extent, survey.points.len(), may_be_slice, share);
        let hopeless = Self { room: -1.0, may_be_slice, ..Self::default() };
        if room < 0.0 || extent.is_curve || !scene.labelling.is_needed(index, region) {
            return hopeless;
        }
        let beside = (BESIDE_BY_WIDTH * extent.width).min(BESIDE_BY_RMS) * region.rms();
        let shell = scene.shell(index, if may_be_slice { f32::MAX } else { beside as f32 });
        if extent.width < EDGE_WIDTH && is_enveloped(scene, index, &shell) {
            return hopeless;
        }
        let is_presumed =
            extent.width > PRESUMED_WIDTH || region.is_plane() && (extent.length * extent.width).sqrt() > PRESUMED_SIZE;
        let may_be_facet = !is_presumed && (!region.is_plane() || region.form.0 > BULGING);
        Self { shell, room, share, may_be_slice, is_presumed, may_be_facet }
    }
}

/// Whether a region is too smooth for its scan. One sweep of a profiler through foliage is an exact plane, and so is a
/// depth step. Rounding makes real faces exact, though.
fn may_be_slice(Scene { cells, regions, .. }: &Scene, region: &Region) -> bool {
    region.fit.misfit < SLICE
        && regions[0].fit.misfit > 2.0 * SLICE
        && !cells.survey.is_exact
        && !cells.survey.is_rounded()
}

/// Whether a region lies within the waves of the larger and far looser ones beside it, as their rounded edge does.
fn is_enveloped(Scene { regions, rulers, .. }: &Scene, index: usize, shell: &Shell) -> bool {
    let region = &regions[index];
    let is_looser = |&other: &usize| other < index && regions[other].rms() > LOOSER * region.rms();
    let larger = shell.keys().map(|&other| other as usize).filter(is_looser);
    let is_within = |&(point, ..): &(DVec3, f64, f64)| {
        larger.clone().any(|other| {
            let (distance, normal) = rulers[other].probe(point);
            let turn = normal.cross(rulers[index].probe(point).1).length();
            distance.abs() < f64::from(SHELL) * regions[other].rms() && (CREASE..ROUNDED).contains(&turn)
        })
    };
    let points = region.sample.thinned(32);
    4 * points.clone().filter(is_within).count() > 3 * points.len()
}
