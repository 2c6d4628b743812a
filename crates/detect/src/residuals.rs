//! The vector kernel that compares a run of points with a surface.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, mask32x16};
use gaussmap_fit::Ruler;
use gaussmap_normals::Points;

/// The points in a vector.
pub(crate) const LANES: usize = 16;

/// A point is on a surface within this many times the noise.
pub(crate) const TOLERANCE: f32 = 3.5;

/// How a run of points lies about an expected offset from a surface.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Agreement {
    /// How many are within [`TOLERANCE`] of it.
    pub inliers: f32,
    /// The mean distance of those from the surface.
    pub mean: f32,
    /// The mean square distance of all from the offset, in units of the noise, each cut off at [`TOLERANCE`].
    pub cost: f32,
}

impl Agreement {
    pub fn of(points: &Points, range: Range<usize>, ruler: &Ruler, offset: f32, noise: f32) -> Self {
        let size = range.len() as f32;
        let [inliers, sum, squares] = dispatch!(Level::new(), simd => sums(simd, points, range, ruler, offset, noise));
        let cost = (squares + (size - inliers) * TOLERANCE * TOLERANCE) / size;
        Self { inliers, mean: offset + noise * sum / inliers.max(1.0), cost }
    }
}

/// The number of inliers, and the sums of their residuals and squares.
#[inline(always)]
fn sums<S: Simd>(simd: S, points: &Points, range: Range<usize>, ruler: &Ruler, offset: f32, noise: f32) -> [f32; 3] {
    let zero = f32x16::splat(simd, 0.0);
    let (mut inliers, mut sum, mut squares) = (0.0, zero, zero);
    for start in range.clone().step_by(LANES) {
        let residuals = (ruler.distances(points.vector(simd, start)) - offset) * noise.recip();
        let inside = residuals.abs().simd_lt(TOLERANCE) & first(simd, range.end - start);
        let residuals = inside.select(residuals, zero);
        (inliers, sum, squares) = (inliers + count(inside), sum + residuals, squares + residuals * residuals);
    }
    [inliers, sum.reduce_sum(), squares.reduce_sum()]
}

/// The signed distances of the points from `start` on.
pub(crate) fn distances(points: &Points, start: usize, ruler: &Ruler) -> [f32; LANES] {
    dispatch!(Level::new(), simd => ruler.distances(points.vector(simd, start)).to_array())
}

/// The first so many lanes.
#[inline(always)]
pub(crate) fn first<S: Simd>(simd: S, lanes: usize) -> mask32x16<S> {
    mask32x16::from_bitmask(simd, (1 << lanes.min(LANES)) - 1)
}

#[inline(always)]
pub(crate) fn count<S: Simd>(mask: mask32x16<S>) -> f32 {
    mask.to_bitmask().count_ones() as f32
}
