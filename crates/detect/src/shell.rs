//! The points around a region that are not its own.

use std::collections::{BTreeMap, HashSet};

use gaussmap_fit::Ruler;

use crate::label::{Labelling, NONE};
use crate::region::Region;
use crate::residuals::{LANES, distances};
use crate::sites::Sites;

/// The shell reaches to this many times a region's RMS.
pub(crate) const SHELL: f32 = 6.5;
/// In a smooth cell that lies along the surface, it reaches this many times the cell's length further.
const RUN_ON: f32 = 1.5;
/// Such a cell's roughness over its noise, at the most, and the cosine of its turn, 35°.
const SMOOTH: f32 = 3.0;
const ALONG: f32 = 0.82;
/// The sine of 20°: a region that meets another at a larger angle meets it in a crease.
pub(crate) const CREASE: f64 = 0.34;
/// A region with this many times the RMS of another is far looser.
pub(crate) const LOOSER: f64 = 2.0;

/// Points with one label beside a region.
#[derive(Clone, Copy, Default)]
pub(crate) struct Beside {
    /// Those that run on from its surface.
    pub smooth: usize,
    /// Those, and the ones beyond a crease.
    pub all: usize,
}

pub(crate) type Shell = BTreeMap<u32, Beside>;

/// The regions of a survey, and their points.
pub(crate) struct Scene<'a> {
    pub cells: &'a Sites<'a>,
    pub regions: &'a [Region],
    pub rulers: Vec<Ruler>,
    pub labelling: &'a Labelling,
}

impl Scene<'_> {
    /// Counts outwards from a region's holds, for as long as cells have points in the shell. Points beyond a crease
    /// count up to the distance `beside` from its surface.
    pub fn shell(&self, index: usize, beside: f32) -> Shell {
        let Self { cells, regions, rulers, labelling } = self;
        let (region, ruler, mut shell) = (&regions[index], &rulers[index], Shell::default());
        let is_held = |cell: usize| {
            labelling.labels[cells.sites[cell].range.start] as usize == index || region.hold_on(cell).is_some()
        };
        let mut open: Vec<_> =
            region.holds.iter().map(|hold| (hold.cell as usize, hold.firm, hold.is_whole(&cells.sites))).collect();
        // A crowd of twice its own points settles the matter.
        let (mut seen, mut budget) = (HashSet::new(), 2 * region.count());
        while let Some((cell, firm, whole)) = open.pop() {
            let (site, mut found) = (&cells.sites[cell], 0);
            let near = SHELL * region.noise_in(site) * region.fit.misfit.max(1.0) as f32;
            let lies_along = !whole
                && site.patch.roughness < SMOOTH * site.noise
                && ruler.probe(site.patch.centroid.as_dvec3()).1.as_vec3().dot(site.patch.normal).abs() > ALONG;
            let reach = near + if lies_along { RUN_ON * site.patch.length } else { 0.0 };
            for start in site.range.clone().step_by(LANES).filter(|_| !whole) {
                for (point, distance) in (start..site.range.end).zip(distances(cells.points(), start, ruler)) {
                    let (label, position) = (labelling.labels[point], cells.points().get(point).as_dvec3());
                    // A looser region that has taken points of this one says nothing against it.
                    let is_looser = |other: &Region| other.rms() > LOOSER * region.rms() && distance.abs() < near;
                    if label as usize == index
                        || regions.get(label as usize).is_some_and(is_looser)
                        || distance.abs() > reach.max(beside)
                    {
                        continue;
                    }
                    let turn = || ruler.probe(position).1.cross(rulers[label as usize].probe(position).1).length();
                    let is_smooth = distance.abs() < reach && (label == NONE || turn() < CREASE);
                    let tally = shell.entry(label).or_default();
                    (tally.smooth, tally.all) = (tally.smooth + usize::from(is_smooth), tally.all + 1);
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
}
