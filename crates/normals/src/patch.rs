//! The shape of a handful of points: principal axes, and the residual about a quadric.

use std::ops::Range;

use glam::{DMat3, Vec3};
use glamx::DSymmetricEigen3;

use crate::Points;

const LANES: usize = Points::LANES;
type Lanes = [f32; LANES];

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
            return Self::of_lanes(points.lanes(range.start).map(|column| *column), range.len());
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
        Self::of_lanes(columns, count)
    }

    /// The standard error of `normal`, in radians, if each point errs by `noise` or by what the patch shows.
    pub fn normal_sigma(&self, noise: f32) -> f32 {
        let error = noise.max(self.thickness);
        let lever = (self.width * self.width - error * error).max(0.0).sqrt();
        (error / (lever * (self.count - 2.0).max(0.0).sqrt())).min(1.0)
    }

    fn of_lanes(columns: [Lanes; 3], count: usize) -> Self {
        gaussmap_lanes::vectorised(
            #[inline(always)]
            || {
                let mut mask = lanes(|i| if i < count { 1.0 } else { 0.0 });
                let mut strays = 0;
                loop {
                    let (patch, squares) = measure(&columns, &mask);
                    let worst = squares.iter().fold(0, |worst, square| worst.max(square.to_bits()));
                    let limit = STRAY * STRAY * (Points::sum(squares) / patch.count).max(ROUNDING * ROUNDING);
                    if strays == MOST_STRAYS || !patch.roughness.is_finite() || f32::from_bits(worst) <= limit {
                        return patch;
                    }
                    mask = lanes(|i| if squares[i].to_bits() == worst { 0.0 } else { mask[i] });
                    strays += 1;
                }
            },
        )
    }
}

/// The patch of the lanes whose mask is 1, and their squared residuals.
#[inline(always)]
fn measure([x, y, z]: &[Lanes; 3], mask: &Lanes) -> (Patch, Lanes) {
    let count = Points::sum(*mask);
    let share = count.max(1.0).recip();
    // Means are taken from the first point, so that a flat patch far from the origin stays exactly flat.
    let first = Vec3::new(x[0], y[0], z[0]);
    let (x, y, z) = (lanes(|i| x[i] - first.x), lanes(|i| y[i] - first.y), lanes(|i| z[i] - first.z));
    let mean = Vec3::new(dot(&x, mask), dot(&y, mask), dot(&z, mask)) * share;
    let x = lanes(|i| (x[i] - mean.x) * mask[i]);
    let y = lanes(|i| (y[i] - mean.y) * mask[i]);
    let z = lanes(|i| (z[i] - mean.z) * mask[i]);
    let (xx, yy, zz, xy, xz, yz) = (dot(&x, &x), dot(&y, &y), dot(&z, &z), dot(&x, &y), dot(&x, &z), dot(&y, &z));
    let mut patch =
        Patch { centroid: first + mean, normal: Vec3::Z, roughness: f32::INFINITY, count, ..Patch::default() };
    let trace = xx + yy + zz;
    if !trace.is_normal() {
        return (patch, [0.0; LANES]);
    }
    let scatter = DMat3::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz].map(f64::from));
    let axes = DSymmetricEigen3::new(scatter / f64::from(trace)).eigenvectors.as_mat3();
    // In units of the patch's size, so that fourth powers stay within f32.
    let size = (trace * share).sqrt();
    let (across, beside, along) = (axes.x_axis / size, axes.y_axis / size, axes.z_axis / size);
    let mut height = lanes(|i| x[i] * across.x + y[i] * across.y + z[i] * across.z);
    let v = lanes(|i| x[i] * beside.x + y[i] * beside.y + z[i] * beside.z);
    let u = lanes(|i| x[i] * along.x + y[i] * along.y + z[i] * along.z);
    patch.normal = axes.x_axis;
    patch.length = size * (dot(&u, &u) * share).sqrt();
    patch.width = size * (dot(&v, &v) * share).sqrt();
    patch.thickness = size * (dot(&height, &height) * share).sqrt();

    // Gram-Schmidt; the principal axes have made the first three terms and the height orthogonal already.
    let mut terms = [*mask, u, v, lanes(|i| u[i] * u[i]), lanes(|i| u[i] * v[i]), lanes(|i| v[i] * v[i])];
    for done in 0..terms.len() {
        let term = terms[done];
        let inverse = (dot(&term, &term) + f32::EPSILON).recip();
        for later in &mut terms[(done + 1).max(3)..] {
            let part = dot(later, &term) * inverse;
            *later = lanes(|i| later[i] - part * term[i]);
        }
        if done >= 3 {
            let part = dot(&height, &term) * inverse;
            height = lanes(|i| height[i] - part * term[i]);
        }
    }
    let squares = lanes(|i| height[i] * height[i]);
    if count >= 2.0 * QUADRIC_TERMS {
        patch.roughness = size * (Points::sum(squares) / (count - QUADRIC_TERMS)).sqrt();
    }
    (patch, squares)
}

#[inline(always)]
fn lanes(lane: impl Fn(usize) -> f32) -> Lanes {
    let mut values = [0.0; LANES];
    for (i, value) in values.iter_mut().enumerate() {
        *value = lane(i);
    }
    values
}

#[inline(always)]
fn dot(a: &Lanes, b: &Lanes) -> f32 {
    Points::sum(lanes(|i| a[i] * b[i]))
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
