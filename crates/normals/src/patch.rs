//! The shape of a handful of points: principal axes, and the residual about a quadric.

use std::ops::{Add, Mul, Range, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use glam::{DMat3, Vec3};
use glamx::DSymmetricEigen3;

use crate::Points;

const LANES: usize = Points::LANES;

/// The coefficients of a quadric height field.
const QUADRIC_TERMS: f32 = 6.0;
/// A residual this many times the RMS is a stray point; Gaussian noise gives one in about twenty patches.
const STRAY: f32 = 2.9;
/// Residuals of this size, over the patch's, come from f32 and not from the data.
const ROUNDING: f32 = 1e-5;
/// Strays are dropped one at a time, up to an eighth of a full patch.
const MOST_STRAYS: usize = 4;

/// A summary of at most [`Points::LANES`] points.
#[derive(Clone, Copy, Debug, Default)]
pub struct Patch {
    /// Their mean.
    pub centroid: Vec3,
    /// The direction in which they spread least.
    pub normal: Vec3,
    /// Their standard deviation in the direction in which they spread most.
    pub length: f32,
    /// Their standard deviation across `length` and `normal`.
    pub width: f32,
    /// Their standard deviation along `normal`.
    pub thickness: f32,
    /// Their standard deviation about a quadric, which takes out curvature. Infinite if they are too few to tell.
    pub roughness: f32,
    /// How many they are, strays aside.
    pub count: f32,
}

impl Patch {
    /// The patch of a run of points, or of an even sample of a long run.
    pub fn of_range(points: &Points, range: Range<usize>) -> Self {
        if range.len() <= LANES {
            return Self::of_lanes(points.lanes(range.start), range.len());
        }
        Self::of((0..LANES).map(|i| points.get(range.start + (2 * i + 1) * range.len() / (2 * LANES))))
    }

    /// The patch of the first [`Points::LANES`] of some points.
    pub fn of(points: impl Iterator<Item = Vec3>) -> Self {
        let (mut columns, mut count) = ([[0.0; LANES]; 3], 0);
        for point in points.take(LANES) {
            [columns[0][count], columns[1][count], columns[2][count]] = point.to_array();
            count += 1;
        }
        Self::of_lanes(columns.each_ref(), count)
    }

    /// The standard error of `normal`, in radians, if each point errs by `noise` or by what the patch shows.
    pub fn normal_sigma(&self, noise: f32) -> f32 {
        let error = noise.max(self.thickness);
        let lever = (self.width * self.width - error * error).max(0.0).sqrt();
        (error / (lever * (self.count - 2.0).max(0.0).sqrt())).min(1.0)
    }

    fn of_lanes(columns: [&[f32; LANES]; 3], count: usize) -> Self {
        dispatch!(Level::new(), simd => without_strays(simd, columns, count))
    }
}

#[inline(always)]
fn without_strays<S: Simd>(simd: S, [x, y, z]: [&[f32; LANES]; 3], count: usize) -> Patch {
    let columns = [Pair::load(simd, x), Pair::load(simd, y), Pair::load(simd, z)];
    let mut weights = [0.0; LANES];
    weights[..count].fill(1.0);
    let mut strays = 0;
    loop {
        let (patch, squares) = measure(columns, Pair::load(simd, &weights));
        let worst = squares.0.max(squares.1).reduce_max();
        let limit = STRAY * STRAY * (squares.sum() / patch.count).max(ROUNDING * ROUNDING);
        if strays == MOST_STRAYS || !patch.roughness.is_finite() || worst <= limit {
            return patch;
        }
        let stray = squares.0.simd_eq(worst).to_bitmask() | squares.1.simd_eq(worst).to_bitmask() << 16;
        weights[stray.trailing_zeros() as usize % LANES] = 0.0;
        strays += 1;
    }
}

/// The patch of the lanes whose mask is 1, and their squared residuals.
#[inline(always)]
fn measure<S: Simd>([x, y, z]: [Pair<S>; 3], mask: Pair<S>) -> (Patch, Pair<S>) {
    let count = mask.sum();
    let share = count.max(1.0).recip();
    // Means are taken from the first point, so that a flat patch far from the origin stays exactly flat.
    let first = Vec3::new(x.0[0], y.0[0], z.0[0]);
    let (x, y, z) = (x * mask - mask * first.x, y * mask - mask * first.y, z * mask - mask * first.z);
    let mean = Vec3::new(x.sum(), y.sum(), z.sum()) * share;
    let (x, y, z) = (x - mask * mean.x, y - mask * mean.y, z - mask * mean.z);
    let (xx, yy, zz, xy, xz, yz) = (x.dot(x), y.dot(y), z.dot(z), x.dot(y), x.dot(z), y.dot(z));
    let mut patch =
        Patch { centroid: first + mean, normal: Vec3::Z, roughness: f32::INFINITY, count, ..Patch::default() };
    let trace = xx + yy + zz;
    if !trace.is_normal() {
        return (patch, mask * 0.0);
    }
    let scatter = DMat3::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz].map(f64::from));
    let axes = DSymmetricEigen3::new(scatter / f64::from(trace)).eigenvectors.as_mat3();
    // In units of the patch's size, so that fourth powers stay within f32.
    let size = (trace * share).sqrt();
    let (across, beside, along) = (axes.x_axis / size, axes.y_axis / size, axes.z_axis / size);
    let mut height = x * across.x + y * across.y + z * across.z;
    let v = x * beside.x + y * beside.y + z * beside.z;
    let u = x * along.x + y * along.y + z * along.z;
    patch.normal = axes.x_axis;
    patch.length = size * (u.dot(u) * share).sqrt();
    patch.width = size * (v.dot(v) * share).sqrt();
    patch.thickness = size * (height.dot(height) * share).sqrt();

    // Gram-Schmidt; the principal axes have made the first three terms and the height orthogonal already.
    let mut terms = [mask, u, v, u * u, u * v, v * v];
    for done in 0..terms.len() {
        let term = terms[done];
        let inverse = (term.dot(term) + f32::EPSILON).recip();
        for later in &mut terms[(done + 1).max(3)..] {
            *later = *later - term * (later.dot(term) * inverse);
        }
        if done >= 3 {
            height = height - term * (height.dot(term) * inverse);
        }
    }
    let squares = height * height;
    if count >= 2.0 * QUADRIC_TERMS {
        patch.roughness = size * (squares.sum() / (count - QUADRIC_TERMS)).sqrt();
    }
    (patch, squares)
}

/// A value for each point of a patch, in two vectors.
#[derive(Clone, Copy)]
struct Pair<S: Simd>(f32x16<S>, f32x16<S>);

impl<S: Simd> Pair<S> {
    #[inline(always)]
    fn load(simd: S, values: &[f32; LANES]) -> Self {
        Self(f32x16::from_slice(simd, &values[..16]), f32x16::from_slice(simd, &values[16..]))
    }

    #[inline(always)]
    fn sum(self) -> f32 {
        (self.0 + self.1).reduce_sum()
    }

    #[inline(always)]
    fn dot(self, other: Self) -> f32 {
        (self * other).sum()
    }
}

macro_rules! by_lane {
    ($($name:ident $method:ident),*) => {$(
        impl<S: Simd> $name for Pair<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0), self.1.$method(other.1))
            }
        }
    )*};
}
by_lane!(Add add, Sub sub, Mul mul);

impl<S: Simd> Mul<f32> for Pair<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid(height: impl Fn(f32, f32) -> f32) -> impl Iterator<Item = Vec3> {
        (0..30).map(|i| ((i % 6) as f32 - 2.5, (i / 6) as f32 - 2.0)).map(move |(x, y)| Vec3::new(x, y, height(x, y)))
    }

    #[test]
    fn a_saddle_is_thick_but_not_rough() {
        let patch = Patch::of(grid(|x, y| 0.1 * x * y));
        let (length, width) = ((35.0f32 / 12.0).sqrt(), 2.0f32.sqrt());
        assert!(patch.normal.z.abs() > 0.9999 && patch.roughness < 1e-5, "{patch:?}");
        assert!((patch.length - length).abs() < 1e-4 && (patch.width - width).abs() < 1e-4, "{patch:?}");
        assert!((patch.thickness - 0.1 * length * width).abs() < 1e-4, "{patch:?}");
    }

    #[test]
    fn a_stray_point_is_left_out() {
        let patch = Patch::of(grid(|_, _| 0.0).chain([Vec3::new(0.3, 0.2, 1.5)]));
        assert_eq!((patch.count, patch.roughness), (30.0, 0.0));
    }
}
