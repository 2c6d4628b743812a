//! Fits regions to the points that they have won, and asks again what they are.

use gaussmap_fit::{Loss, Sample, refine};
use rayon::prelude::*;

use crate::criterion::{Gain, simplest};
use crate::extent::Extent;
use crate::grow::Grown;
use crate::label::Labelling;
use crate::region::{Region, SAMPLE, normals};
use crate::sites::Sites;
use crate::{Options, facets, rings};

/// A region whose points have changed by less than this factor keeps its kind, and stays whole.
const UNCHANGED: f32 = 1.1;
/// The least misfit, and whole cells, of a region whose normals are clustered again.
const DOUBTFUL: f64 = 1.3;
const FEWEST_CELLS: usize = 24;

/// Drops the redundant regions, and gives each of the others the simplest kind that explains its points.
pub(crate) fn refit(cells: &Sites, labelling: &Labelling, regions: Vec<Region>) -> Vec<Region> {
    let refit = |(index, mut region): (usize, Region)| {
        if !labelling.is_needed(index, &region) {
            return None;
        }
        let won = sample(cells, labelling, index as u32, &region);
        // A narrow face of an exact model may have lost its edges to smaller faces. It stays what they showed it to be.
        if cells.survey.is_exact && !won.is_empty() && region.fit.misfit < 1.0 && Extent::of(&region.fit, &won).is_curve
        {
            return Some(region);
        }
        region.sample = won;
        region.fit = if is_unchanged(&region) {
            refine(region.fit.primitive, &region.sample, Loss::Robust(4))
        } else {
            let whole = region.whole_cells(&cells.sites);
            if whole.len() > region.normals.len() {
                region.normals = normals(&cells.sites, &whole);
            }
            simplest(&region.sample, region.hints(), 0.0, Gain::is_real)?
        };
        region.measure(&cells.sites);
        Some(region).filter(|region| !region.sample.is_empty())
    };
    regions.into_par_iter().enumerate().filter_map(refit).collect()
}

/// Splits the regions that turn out to be several shapes, as labelling and merging may have made them.
pub(crate) fn split(cells: &Sites, regions: Vec<Region>, options: &Options) -> Vec<Region> {
    let split = |mut region: Region| {
        if is_unchanged(&region) {
            return vec![region];
        }
        if let Some(faces) = facets::split(&region) {
            return faces;
        }
        let members = region.whole_cells(&cells.sites);
        if region.fit.misfit > DOUBTFUL && members.len() >= FEWEST_CELLS {
            let parts = rings::resolve(cells, Grown { members, fit: region.fit }, options);
            if parts.len() > 1 {
                return parts.into_iter().map(|part| part.into_region(cells)).collect();
            }
        }
        region.examined = if region.is_merged { 0 } else { region.count() };
        region.is_merged = false;
        vec![region]
    };
    regions.into_par_iter().flat_map_iter(split).collect()
}

fn is_unchanged(region: &Region) -> bool {
    let (now, then) = (region.count() as f32, region.examined as f32);
    now < UNCHANGED * then && then < UNCHANGED * now
}

/// An even sample of the points of a region's firm holds.
fn sample(cells: &Sites, labelling: &Labelling, index: u32, region: &Region) -> Sample {
    let firm = || region.holds.iter().filter(|hold| hold.firm);
    let total: usize = firm().map(|hold| hold.count as usize).sum();
    let (size, mut sample, mut passed) = (total.min(SAMPLE), Sample::default(), 0);
    let mut next = total / (2 * size).max(1);
    for hold in firm() {
        while sample.len() < size && next < passed + hold.count as usize {
            let point =
                labelling.points_of(&cells.sites, index, hold).nth(next - passed).expect("a hold counts its points");
            let noise = region.weighing_noise(cells.sites[hold.cell as usize].noise);
            sample.push(cells.points().get(point).as_dvec3(), noise.into(), total as f64 / size as f64);
            next = (2 * sample.len() + 1) * total / (2 * size);
        }
        passed += hold.count as usize;
    }
    sample
}
