//! Tells both faces of a thin wall from one noisy face.
//!
//! Where a wall is thinner than a cell, the survey takes its thickness for noise. The points of a whole region show
//! better: they gather at two distances from its surface, with none between.

use gaussmap_core::Kind;
use gaussmap_fit::{Fit, Loss, Primitive, Ruler, Sample, refine};
use gaussmap_normals::Survey;

use crate::region::{Hold, Region};

/// The least distance between two faces, over the noise of each.
const APART: f64 = 7.0;
/// The least share of the points on either face, and the fewest points that can show it.
const SHARE: f64 = 0.2;
const FEWEST_POINTS: usize = 96;
/// The least share of the cells that have points of both faces.
const MIXED: f32 = 0.5;

/// Parts the regions that are two faces, and lowers the noise of their cells to that of one face.
pub(crate) fn part(survey: &mut Survey, regions: Vec<Region>) -> Vec<Region> {
    // The levels of a rounded scan would pass for faces.
    if survey.stepped > 0 {
        return regions;
    }
    let part = |region: Region| {
        let Some((faces, noise)) = faces(survey, &region) else { return vec![region] };
        region.holds.iter().for_each(|hold| survey.lower_noise(hold.cell as usize, noise as f32));
        let face = |(primitive, sample): (Primitive, Sample)| {
            let sample: Sample = sample.thinned(usize::MAX).map(|(point, _, weight)| (point, noise, weight)).collect();
            let ruler = Ruler::new(&primitive);
            let holds =
                region.holds.iter().map(|hold| Hold::new(hold.cell, hold.count.div_ceil(2), hold.spot, 0.0, &ruler));
            Region::new(Fit::of(primitive, &sample), sample, region.normals.clone(), holds.collect(), &survey.cells)
        };
        faces.map(face).into()
    };
    regions.into_iter().flat_map(part).collect()
}

/// The two faces with their points, and their noise.
fn faces(
    survey: &Survey,
    Region { fit, sample, holds, noise, .. }: &Region,
) -> Option<([(Primitive, Sample); 2], f64)> {
    let ruler = Ruler::new(&fit.primitive);
    let mut distances: Vec<_> = sample.points().map(|point| ruler.probe(point).0).collect();
    let rms = fit.misfit * f64::from(*noise);
    // Of Gaussian noise, a quarter is this near the middle.
    if sample.len() < FEWEST_POINTS
        || 10 * distances.iter().filter(|distance| distance.abs() < rms / 3.0).count() > sample.len()
    {
        return None;
    }
    distances.sort_unstable_by(f64::total_cmp);
    let [low, high] =
        [SHARE / 2.0, 1.0 - SHARE / 2.0].map(|share| distances[(share * distances.len() as f64) as usize]);
    let is_above = |point: glam::DVec3| ruler.probe(point).0 > (low + high) / 2.0;
    let is_mixed = |hold: &&Hold| {
        let sides =
            survey.cells[hold.cell as usize].range.clone().map(|index| is_above(survey.points.get(index).as_dvec3()));
        sides.clone().any(|above| above) && !sides.into_iter().all(|above| above)
    };
    let tried = crate::region::evenly(holds, 16);
    let face = |above: bool, offset: f64| {
        let own: Sample = sample.thinned(usize::MAX).filter(|(point, ..)| is_above(*point) == above).collect();
        let Primitive { kind, origin, axis, radius, .. } = fit.primitive;
        let start = match kind {
            Kind::Plane => Primitive::plane(origin + offset * axis, axis),
            _ => Primitive { radius: radius + offset, ..fit.primitive },
        };
        (own.len() as f64 >= SHARE * sample.len() as f64).then(|| (refine(start, &own, Loss::Robust(8)), own))
    };
    let faces = [face(false, low)?, face(true, high)?];
    let own_noise = faces[0].0.misfit.max(faces[1].0.misfit) * f64::from(*noise);
    let are_two =
        high - low > APART * own_noise && tried.clone().filter(is_mixed).count() as f32 >= MIXED * tried.len() as f32;
    are_two.then(|| (faces.map(|(fit, sample)| (fit.primitive, sample)), own_noise.max(1e-3 * rms)))
}
