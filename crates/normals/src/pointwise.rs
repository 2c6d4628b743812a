//! A normal for every point.
//!
//! The points around each cell of the survey are explained by a few smooth sheets, and each point of the cell takes
//! the normal of its own sheet. So normals stay sharp up to an edge, and one search and one fit serve a whole cell.

mod fixed;
mod neighbourhood;
mod sheaf;
mod sheet;

pub use fixed::FixedNeighbourhood;
use gaussmap_core::{Cancelled, Cloud, Progress};
use gaussmap_lanes::vectorised;
use glam::Vec3;
use rayon::prelude::*;

use self::neighbourhood::Neighbourhood;
use self::sheaf::Workspace;
use crate::{Cell, Neighbours, Survey};

/// Cells between two reports of progress: about a twentieth of a second's work.
const BATCH: usize = 16_384;
/// Cells that one thread takes at a time.
const TASK: usize = 64;

/// The surface at one point. Lengths are in the cloud's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PointNormal {
    /// A unit normal, towards the sensor where that is known.
    pub direction: Vec3,
    /// The standard error of `direction` along each of the two axes across it, in radians.
    pub sigma: f32,
    /// The share of an independent measurement that it counts for, as its neighbours use the same points.
    pub weight: f32,
    /// The usual distance between points here.
    pub spacing: f32,
    /// The standard deviation of points about their surface here.
    pub noise: f32,
}

/// A direction of either sign, and its standard error.
type Bearing = (Vec3, f32);

/// The normal of each record, in input order, from a neighbourhood as wide as the noise calls for and the edges allow.
///
/// Records that are not finite, or whose neighbours span no plane, get `None`.
pub fn estimate(cloud: &Cloud, progress: &Progress) -> Result<Vec<Option<PointNormal>>, Cancelled> {
    progress.report("measuring noise", 0.0)?;
    let survey = Survey::new(cloud);
    let centroids: Vec<_> = survey.cells.iter().map(|cell| cell.patch.centroid).collect();
    let search = Neighbours::new(&centroids);
    let task = |cells: &[Cell]| {
        let (mut around, mut workspace) = (Neighbourhood::default(), Workspace::default());
        let (mut bearings, mut normals) = (Vec::new(), Vec::with_capacity(cells.iter().map(|c| c.range.len()).sum()));
        for cell in cells {
            around.gather(&survey, &search, cell);
            bearings.clear();
            vectorised(
                #[inline(always)]
                || workspace.bearings(&around, &survey.points, cell, &mut bearings),
            );
            let complete = completion(cloud, &survey, cell, around.spacing, cell.range.len().max(16));
            normals.extend(cell.range.clone().zip(&bearings).map(|(index, &bearing)| complete(index, bearing)));
        }
        normals
    };
    let mut normals = Vec::new();
    for (done, cells) in survey.cells.chunks(BATCH).enumerate() {
        progress.report("estimating normals", 0.3 + 0.6 * (done * BATCH) as f32 / survey.cells.len() as f32)?;
        normals.par_extend(cells.par_chunks(TASK).map(task));
    }
    Ok(survey.by_record(normals.into_iter().flatten(), cloud.points.len(), None))
}

/// Makes a normal of the bearing at a point of `cell`, of which `sharing` count as one measurement.
fn completion(
    cloud: &Cloud,
    survey: &Survey,
    cell: &Cell,
    spacing: f32,
    sharing: usize,
) -> impl Fn(usize, Bearing) -> Option<PointNormal> {
    let (scale, weight) = (survey.frame.scale as f32, (sharing as f32).recip());
    move |index, (direction, sigma)| {
        let sensor = cloud.sensor(survey.records[index] as usize).map(|sensor| survey.frame.to_local(sensor));
        let side = sensor.map_or(1.0, |sensor| (sensor - survey.points.get(index)).dot(direction).signum());
        (sigma.is_finite() && direction.is_finite()).then_some(PointNormal {
            direction: side * direction,
            sigma: sigma.min(1.0),
            weight,
            spacing: scale * spacing,
            noise: scale * cell.noise,
        })
    }
}
