//! Normals as in chapter 2 of Patten's thesis.

use gaussmap_core::Cloud;
use glam::{DMat3, DVec3};
use glamx::DSymmetricEigen3;
use rayon::prelude::*;

use super::{PointNormal, completion};
use crate::{Cell, Neighbours, Survey};

/// The principal axes of a fixed number of nearest points, kept only where those points are flat enough.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FixedNeighbourhood {
    /// The number of points, the point itself among them.
    pub neighbours: usize,
    /// The least condition number of their covariance: its largest eigenvalue over its smallest. 1 keeps every normal.
    pub least_condition: f64,
}

impl Default for FixedNeighbourhood {
    /// 18 neighbours, and the thesis's condition number of 25.
    fn default() -> Self {
        Self { neighbours: 18, least_condition: 25.0 }
    }
}

impl FixedNeighbourhood {
    /// The normal of each record, in input order; `None` where it is filtered out, or the neighbours span no plane.
    pub fn estimate(&self, cloud: &Cloud) -> Vec<Option<PointNormal>> {
        let survey = Survey::new(cloud);
        let positions: Vec<_> = (0..survey.points.len()).map(|index| survey.points.get(index)).collect();
        let search = Neighbours::new(&positions);
        let normal = |cell: &Cell, index: usize| {
            let near = search.nearest(positions[index], self.neighbours.min(positions.len()));
            let offsets: Vec<_> = near.map(|near| (positions[near as usize] - positions[index]).as_dvec3()).collect();
            let count = offsets.len() as f64;
            let mean = offsets.iter().sum::<DVec3>() / count;
            let outer = |v: DVec3| DMat3::from_cols(v * v.x, v * v.y, v * v.z);
            let covariance = offsets.iter().map(|&offset| outer(offset - mean)).sum::<DMat3>() / count;
            let trace = covariance.diagonal().element_sum();
            let axes = trace.is_normal().then(|| DSymmetricEigen3::new(covariance / trace))?;
            let [least, middle, most] = axes.eigenvalues.max(DVec3::ZERO).to_array();
            // The mean variance of the normal's two tilts, and the spacing of points that fill an ellipse of these axes.
            let variance = (least / middle + least / most) / (2.0 * (count - 3.0).max(1.0));
            let spacing = (4.0 * std::f64::consts::PI * trace * (middle * most).sqrt() / count).sqrt();
            let bearing = (axes.eigenvectors.x_axis.as_vec3(), variance.sqrt() as f32);
            let is_kept = most >= self.least_condition * least && middle > f64::from(f32::EPSILON);
            completion(cloud, &survey, cell, spacing as f32, offsets.len())(index, bearing).filter(|_| is_kept)
        };
        let normals: Vec<_> =
            survey.cells.par_iter().flat_map_iter(|cell| cell.range.clone().map(|index| normal(cell, index))).collect();
        survey.by_record(normals, cloud.points.len(), None)
    }
}
