//! A normal for every point.

use gaussmap_core::{Cancelled, Cloud, Progress};
use glam::Vec3;
use rayon::prelude::*;

use crate::{Cell, Neighbours, Patch, Points, Survey};

/// The neighbours that a normal is taken from.
const NEIGHBOURS: usize = 24;

/// The surface at one point. Lengths are in the cloud's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PointNormal {
    /// A unit normal, towards the sensor where that is known.
    pub direction: Vec3,
    /// The standard error of `direction`, in radians.
    pub sigma: f32,
    /// The share of an independent measurement that it counts for, as its neighbours use the same points.
    pub weight: f32,
    /// The usual distance between points here.
    pub spacing: f32,
    /// The standard deviation of points about their surface here.
    pub noise: f32,
}

/// The normal of each record, in input order, from a neighbourhood as wide as the noise calls for.
///
/// Records that are not finite, or whose neighbours span no plane, get `None`.
pub fn estimate(cloud: &Cloud, progress: &Progress) -> Result<Vec<Option<PointNormal>>, Cancelled> {
    progress.report("measuring noise", 0.0)?;
    let survey = Survey::new(cloud);
    let thinned = |cell: &Cell| cell.range.clone().step_by(cell.range.len().div_ceil(Points::LANES));
    let positions: Vec<_> = survey.cells.iter().flat_map(thinned).map(|index| survey.points.get(index)).collect();
    let search = Neighbours::new(&positions);
    progress.report("estimating normals", 0.2)?;
    let (survey, scale) = (&survey, survey.frame.scale as f32);
    let normal = |cell: &Cell, index: usize| {
        let point = survey.points.get(index);
        let patch = Patch::of(search.nearest(point, NEIGHBOURS).map(|near| positions[near as usize]));
        let sensor = cloud.sensor(survey.records[index] as usize).map(|sensor| survey.frame.to_local(sensor));
        let side = sensor.map_or(1.0, |sensor| (sensor - point).dot(patch.normal).signum());
        (patch.width > 0.0).then(|| PointNormal {
            direction: side * patch.normal,
            sigma: patch.normal_sigma(cell.noise),
            weight: 1.0 / NEIGHBOURS as f32,
            spacing: scale * (12.0 * cell.patch.length * cell.patch.width / cell.range.len() as f32).sqrt(),
            noise: scale * cell.noise,
        })
    };
    let normals: Vec<_> =
        survey.cells.par_iter().flat_map_iter(|cell| cell.range.clone().map(|index| normal(cell, index))).collect();
    Ok(survey.by_record(normals, cloud.points.len(), None))
}
