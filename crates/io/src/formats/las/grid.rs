//! The scale and offset that turn coordinates into LAS's 32-bit integers.

use std::io;

use glam::DVec3;
use rayon::prelude::*;

use crate::Extent;

/// Rounding may take no more than this share of the size of the bulk of a cloud.
const COARSEST: f64 = 1e-5;
/// No step is finer than this share of a coordinate, which double precision still resolves.
const FINEST: f64 = 1e-14;
/// The offset is a whole number of millions of steps, so that it reads as a round number.
const OFFSET_DIGITS: i32 = 6;
/// A point within this share of a step lies on the grid: far more than the rounding of a coordinate that was read.
const ON_GRID: f64 = 0.01;
/// Enough points to measure the bulk by.
const SAMPLE: usize = 1000;

#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub scale: DVec3,
    pub offset: DVec3,
}

impl Grid {
    /// The finest decimal grid that spans the finite `points`.
    pub fn spanning(points: &[DVec3]) -> io::Result<Self> {
        let extent = Extent::of(points);
        if extent.points == 0 {
            return Ok(Self { scale: DVec3::splat(0.001), offset: DVec3::ZERO });
        }
        let size = (extent.max - extent.min).max_element();
        let magnitude = extent.min.abs().max(extent.max.abs()).max_element();
        let least = (size / f64::from(i32::MAX)).max(magnitude * FINEST);
        let exponent = if least > 0.0 { least.log10().ceil() as i32 } else { -3 };
        // Parsing gives the float nearest to a power of ten, which `powi` does not promise.
        let power = |exponent: i32| format!("1e{exponent}").parse().unwrap_or(f64::NAN);
        let (scale, round): (f64, f64) = (power(exponent), power(exponent + OFFSET_DIGITS));
        let bulk = bulk_size(points);
        if !scale.is_normal() || (bulk > 0.0 && scale > COARSEST * bulk && size > bulk / COARSEST.sqrt()) {
            return Err(io::Error::other(format!(
                "the points span {size:e}, which LAS's integers can hold only in steps of {scale:e}; write .ply instead"
            )));
        }
        Ok(Self { scale: DVec3::splat(scale), offset: (extent.min.midpoint(extent.max) / round).round() * round })
    }

    /// Whether every finite point lies on the grid, within the range of its integers.
    pub fn holds(self, points: &[DVec3]) -> bool {
        points.par_iter().filter(|point| point.is_finite()).all(|&point| {
            let steps = (point - self.offset) / self.scale;
            steps.abs_diff_eq(DVec3::from(self.integers(point).map(f64::from)), ON_GRID)
        })
    }

    #[inline]
    pub fn integers(self, point: DVec3) -> [i32; 3] {
        let steps = (point - self.offset) / self.scale;
        steps.to_array().map(|steps| (steps + 0.5f64.copysign(steps)) as i32)
    }

    /// The point as it will be read back.
    pub fn snap(self, point: DVec3) -> DVec3 {
        DVec3::from(self.integers(point).map(f64::from)) * self.scale + self.offset
    }
}

/// The longest side of the box that holds the middle 80% of a sample along each axis.
fn bulk_size(points: &[DVec3]) -> f64 {
    let sample = points.iter().step_by(points.len().div_ceil(SAMPLE)).filter(|point| point.is_finite());
    let side = |axis: usize| {
        let mut values: Vec<f64> = sample.clone().map(|point| point[axis]).collect();
        values.sort_by(f64::total_cmp);
        let middle = &values[values.len() / 10..values.len() - values.len() / 10];
        middle.last().zip(middle.first()).map_or(0.0, |(high, low)| high - low)
    };
    side(0).max(side(1)).max(side(2))
}
