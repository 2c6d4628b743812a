//! Several points or directions at a time.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};
use glam::Vec3;

use crate::Points;

pub(super) const LANES: usize = 16;

/// A value for each of several points, in memory.
pub(super) type Row = [f32; LANES];
/// The x, y and z of as many vectors as there are lanes.
pub(super) type Block<S> = [f32x16<S>; 3];

/// One number or a vector of them.
pub(super) trait Real: Copy + Arithmetic<Self> + Arithmetic<f32> {}
impl<T: Copy + Arithmetic<T> + Arithmetic<f32>> Real for T {}

pub(super) trait Arithmetic<T>:
    Add<T, Output = Self> + Sub<T, Output = Self> + Mul<T, Output = Self> + Sized
{
}
impl<T, U: Add<T, Output = U> + Sub<T, Output = U> + Mul<T, Output = U>> Arithmetic<T> for U {}

/// The shift and scale from the survey's units to a neighbourhood's.
#[derive(Clone, Copy, Default)]
pub(super) struct Lens {
    pub centre: Vec3,
    pub scale: f32,
}

impl Lens {
    /// The survey's points from `start` on.
    #[inline(always)]
    pub fn block<S: Simd>(&self, simd: S, points: &Points, start: usize) -> Block<S> {
        scaled(&shifted(&points.vector(simd, start), self.centre), f32x16::splat(simd, self.scale))
    }
}

#[inline(always)]
pub(super) fn vector<S: Simd>(simd: S, row: &Row) -> f32x16<S> {
    f32x16::from_slice(simd, row)
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, [x, y, z]: &[Row; 3]) -> Block<S> {
    [vector(simd, x), vector(simd, y), vector(simd, z)]
}

#[inline(always)]
pub(super) fn store<S: Simd>([x, y, z]: Block<S>) -> [Row; 3] {
    [x.to_array(), y.to_array(), z.to_array()]
}

#[inline(always)]
pub(super) fn lane([x, y, z]: &[Row; 3], lane: usize) -> Vec3 {
    Vec3::new(x[lane], y[lane], z[lane])
}

#[inline(always)]
pub(super) fn squared<S: Simd>(values: f32x16<S>) -> f32x16<S> {
    values * values
}

/// The values, with 0 for those that are negative or NaN.
#[inline(always)]
pub(super) fn positive<S: Simd>(values: f32x16<S>) -> f32x16<S> {
    values.simd_gt(0.0).select(values, f32x16::splat(values.simd, 0.0))
}

#[inline(always)]
pub(super) fn dot<S: Simd>(a: &Block<S>, b: &Block<S>) -> f32x16<S> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The offsets from `origin`.
#[inline(always)]
pub(super) fn shifted<T: Real>(&[x, y, z]: &[T; 3], origin: Vec3) -> [T; 3] {
    [x - origin.x, y - origin.y, z - origin.z]
}

#[inline(always)]
pub(super) fn scaled<S: Simd>(&[x, y, z]: &Block<S>, factor: f32x16<S>) -> Block<S> {
    [x * factor, y * factor, z * factor]
}

/// `sum` + `factor` × `term`.
#[inline(always)]
pub(super) fn added<S: Simd>(sum: &Block<S>, term: &Block<S>, factor: f32x16<S>) -> Block<S> {
    [sum[0] + term[0] * factor, sum[1] + term[1] * factor, sum[2] + term[2] * factor]
}

#[inline(always)]
pub(super) fn chosen<S: Simd>(mask: mask32x16<S>, a: &Block<S>, b: &Block<S>) -> Block<S> {
    [mask.select(a[0], b[0]), mask.select(a[1], b[1]), mask.select(a[2], b[2])]
}

/// Unit vectors, or zero ones.
#[inline(always)]
pub(super) fn normalised<S: Simd>(block: &Block<S>) -> Block<S> {
    scaled(block, 1.0 / dot(block, block).max(1e-30).sqrt())
}
