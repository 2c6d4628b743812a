//! A normal for every point.
//!
//! The points around each cell of the survey are explained by a few smooth sheets, and each point of the cell takes
//! the normal of its own sheet. So normals stay sharp up to an edge, and one search and one fit serve a whole cell.
//! Where that leaves doubt, the cells around it vote.

mod atlas;
mod block;
mod equations;
mod fixed;
mod judge;
mod neighbourhood;
mod sheaf;
mod sheet;
#[cfg(test)]
mod tests;
mod vote;

use std::ops::Range;

pub use fixed::FixedNeighbourhood;
use gaussmap_core::{Cancelled, Cloud, Progress};
use glam::Vec3;
use rayon::prelude::*;

use self::atlas::Atlas;
use self::neighbourhood::Neighbourhood;
use self::sheaf::{QUIET, Workspace};
use self::vote::{Chart, is_stray};
use crate::{Cell, Survey};

/// Cells between two reports of progress: few enough that their normals stay in the cache.
const BATCH: usize = 4096;
/// Cells that one thread takes at a time.
const TASK: usize = 32;
/// The points that count as one measurement, if their cell has fewer: neighbouring cells share their sheets' points.
const SHARING: usize = 24;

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
    let atlas = Atlas::new(&survey);
    let mut charts = Vec::with_capacity(survey.cells.len());
    for batch in batches(&survey, progress, [0.3, 0.8], |cells| chart(&survey, &atlas, cells)) {
        charts.extend(batch?);
    }
    let mut cancelled = None;
    let normals = batches(&survey, progress, [0.8, 0.9], |cells| read(cloud, &survey, &atlas, &charts, cells))
        .map_while(|batch| batch.map_err(|error| cancelled = Some(error)).ok());
    let normals = survey.by_record(normals.flatten(), cloud.points.len(), None);
    cancelled.map_or(Ok(normals), Err)
}

/// Does `work` on all cells, a batch at a time and in parallel, while progress goes from one share to another.
fn batches<T: Send>(
    survey: &Survey,
    progress: &Progress,
    [from, to]: [f32; 2],
    work: impl Fn(Range<usize>) -> Vec<T> + Sync,
) -> impl Iterator<Item = Result<impl Iterator<Item = T>, Cancelled>> {
    let count = survey.cells.len();
    (0..count).step_by(BATCH).map(move |done| {
        progress.report("estimating normals", from + (to - from) * done as f32 / count as f32)?;
        let starts = (done..count.min(done + BATCH)).into_par_iter().step_by(TASK).with_max_len(1);
        Ok(starts.map(|start| work(start..count.min(start + TASK))).collect::<Vec<_>>().into_iter().flatten())
    })
}

fn chart(survey: &Survey, atlas: &Atlas, cells: Range<usize>) -> Vec<Chart> {
    let (mut around, mut workspace) = (Neighbourhood::default(), Workspace::default());
    let chart = |index: usize| {
        around.gather(survey, atlas, index);
        let (sheets, is_plain) = workspace.search(&around, survey.cells[index].patch.normal);
        Chart {
            lens: around.lens,
            sheets,
            noise: around.noise,
            spacing: around.spacing,
            is_sure: is_plain && around.noise < QUIET,
        }
    };
    cells.map(chart).collect()
}

/// The normals of the points of some cells.
fn read(
    cloud: &Cloud,
    survey: &Survey,
    atlas: &Atlas,
    charts: &[Chart],
    cells: Range<usize>,
) -> Vec<Option<PointNormal>> {
    let (mut around, mut bearings) = (Neighbourhood::default(), Vec::new());
    let mut normals = Vec::with_capacity(survey.cells[cells.clone()].iter().map(|cell| cell.range.len()).sum());
    for index in cells {
        let (cell, chart) = (&survey.cells[index], &charts[index]);
        bearings.clear();
        chart.vote(charts, atlas.nearest(index), &survey.points, cell, &mut bearings);
        if bearings.iter().any(is_stray) {
            around.gather(survey, atlas, index);
            for (point, bearing) in cell.range.clone().zip(&mut bearings).filter(|(_, found)| is_stray(found)) {
                *bearing = around.stray(survey.points.get(point));
            }
        }
        let complete = completion(cloud, survey, cell, chart.spacing, cell.range.len().max(SHARING));
        normals.extend(cell.range.clone().zip(&bearings).map(|(point, &bearing)| complete(point, bearing)));
    }
    normals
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
