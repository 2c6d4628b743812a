//! A smooth piece of surface: a plane, or a quadric where the points demand one.
//!
//! In a frame (u, v, z) that touches it, z − κz²/2 = c · (1, u, v, u², uv, v²). With κ the larger principal curvature,
//! this is exact for cylinders and spheres, and the fit stays linear.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use glam::Vec3;

use super::block::{Block, Real, Row, dot, load, normalised, shifted, vector};
use super::equations::{Bend, Equations};
use super::neighbourhood::Neighbourhood;

/// The fewest points of a sheet: twice the parameters of a plane.
const FEWEST_POINTS: f32 = 6.0;
/// The fewest points of a curved sheet.
const FEWEST_CURVED: f32 = 14.0;
/// Scatter counts as ripples beyond this many times that within cells, as the latter is only roughly known.
const RIPPLES_FROM: f32 = 1.5;
/// The number of independent ripples in a neighbourhood.
const RIPPLES: f32 = 10.0;
/// The error of a quadric's normals on a cone or torus, over how far they turn. Beyond the noise, it shows as ripples.
const FORM_ERROR: f32 = 0.02;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sheet {
    origin: Vec3,
    axes: [Vec3; 3],
    height: [f32; 6],
    half_kappa: f32,
    pub bend: Bend,
    /// Its point over the mean of its members, and its normal there.
    pub centre: Vec3,
    pub normal: Vec3,
    /// The summed weight of its members.
    pub count: f32,
    /// Their standard deviation along it.
    pub spread: f32,
    /// The variance of its normal at the centre, and the growth of that with the squared distance.
    variance: [f32; 2],
}

impl Sheet {
    pub fn plane(centre: Vec3, normal: Vec3) -> Self {
        let (u, v) = normal.any_orthonormal_pair();
        Self { origin: centre, axes: [u, v, normal], centre, normal, ..Self::default() }
    }

    #[inline(always)]
    fn place<T: Real>(&self, points: &[T; 3]) -> [T; 3] {
        let ([x, y, z], [u, v, w]) = (shifted(points, self.origin), self.axes);
        [x * u.x + y * u.y + z * u.z, x * v.x + y * v.y + z * v.z, x * w.x + y * w.y + z * w.z]
    }

    /// The signed distances of points that are near it.
    #[inline(always)]
    pub fn residuals<T: Real>(&self, points: &[T; 3]) -> T {
        let ([u, v, z], c) = (self.place(points), self.height);
        z * (z * -self.half_kappa + 1.0) - (u * (u * c[3] + v * c[4] + c[1]) + v * (v * c[5] + c[2]) + c[0])
    }

    pub fn residual(&self, point: Vec3) -> f32 {
        self.residuals(&point.to_array())
    }

    /// The gradient of the residual, at places in its own frame.
    #[inline(always)]
    fn gradient<T: Real>(&self, [u, v, z]: [T; 3]) -> [T; 3] {
        let (c, [a, b, w]) = (self.height, self.axes);
        let (du, dv) = (u * (2.0 * c[3]) + v * c[4] + c[1], v * (2.0 * c[5]) + u * c[4] + c[2]);
        let dz = z * (-2.0 * self.half_kappa) + 1.0;
        [dz * w.x - du * a.x - dv * b.x, dz * w.y - du * a.y - dv * b.y, dz * w.z - du * a.z - dv * b.z]
    }

    pub fn normal_at(&self, point: Vec3) -> Vec3 {
        Vec3::from(self.gradient(self.place(&point.to_array()))).normalize_or_zero()
    }

    /// The unit normals at points that are near it, and their variances.
    #[inline(always)]
    pub fn normals<S: Simd>(&self, block: &Block<S>) -> (Block<S>, f32x16<S>) {
        let offsets = shifted(block, self.centre);
        (normalised(&self.gradient(self.place(block))), dot(&offsets, &offsets) * self.variance[1] + self.variance[0])
    }

    /// The direction along it at an angle from that in which its points curve most.
    pub fn tangent(&self, angle: f32) -> Vec3 {
        let (sin, cos) = (self.bend.direction.to_angle() / 2.0 + angle).sin_cos();
        self.axes[0] * cos + self.axes[1] * sin
    }

    /// How far its normals turn over a standard deviation of its points.
    pub fn turn(&self) -> f32 {
        self.bend.curvatures()[0].abs() * self.spread
    }

    /// The weighted least-squares sheet, in the frame that touches this one; `None` if the points fix none.
    pub fn refitted(&self, around: &Neighbourhood, weights: &[Row], may_curve: bool) -> Option<Self> {
        let half_kappa = if may_curve { self.bend.curvatures()[0] / 2.0 } else { 0.0 };
        let mut sheet = Self { half_kappa, ..Self::plane(self.centre, self.normal) };
        let (monomials @ [n, u, v, ..], heights) =
            dispatch!(Level::new(), simd => sheet.sums(simd, &around.blocks, weights));
        let noise2 = around.noise * around.noise;
        let equations = Equations::new(monomials, heights, noise2 + 1e-5 * n);
        // Noise along the sheet spreads its points without giving them any lever.
        let levers = equations.levers().map(|lever| lever - 1.5 * n * noise2);
        if n < FEWEST_POINTS.min(0.99 * around.weight) || levers[1] <= 0.0 {
            return None;
        }
        let scatter = (equations.residual() / (n - 6.0).max(1.0)).max(noise2 / 2.0);
        sheet.bend = equations.simplest_bend(scatter, may_curve && n >= FEWEST_CURVED);
        sheet.height = equations.solve(&sheet.bend);
        sheet.half_kappa = if sheet.bend.cost > 0.0 { half_kappa } else { 0.0 };
        (sheet.count, sheet.spread) = (n, ((levers[0] + levers[1]) / (2.0 * n)).sqrt());
        sheet.recentre(u / n, v / n);

        let scatter = scatter.max((equations.residual() + 2.0 * scatter * sheet.bend.missed) / (n - 3.0).max(1.0));
        let error = scatter + (scatter - RIPPLES_FROM * around.roughness.powi(2)).max(0.0) * n / RIPPLES;
        let tilt = (error / levers[0] + error / levers[1]) / 2.0;
        sheet.variance = [tilt + (FORM_ERROR * sheet.turn()).powi(2).min(2.0 * tilt), error * sheet.bend.leverage];
        sheet.normal.is_finite().then_some(sheet)
    }

    fn recentre(&mut self, u: f32, v: f32) {
        let (c, [a, b, w]) = (self.height, self.axes);
        let height = u * (u * c[3] + v * c[4] + c[1]) + v * (v * c[5] + c[2]) + c[0];
        let z = height * (1.0 + self.half_kappa * height);
        self.centre = self.origin + a * u + b * v + w * z;
        self.normal = Vec3::from(self.gradient([u, v, z])).normalize();
    }

    /// The sums of the monomials in u and v up to the fourth degree, and of the height times each term and itself.
    #[inline(always)]
    fn sums<S: Simd>(&self, simd: S, blocks: &[[Row; 3]], weights: &[Row]) -> ([f32; 15], [f32; 7]) {
        let (mut left, mut right) = ([f32x16::splat(simd, 0.0); 15], [f32x16::splat(simd, 0.0); 7]);
        for (block, weight) in blocks.iter().zip(weights) {
            let ([u, v, z], w) = (self.place(&load(simd, block)), vector(simd, weight));
            let (t, wu, wv) = (z * (1.0 - z * self.half_kappa), w * u, w * v);
            let (uu, uv, vv) = (wu * u, wu * v, wv * v);
            let (uuu, uuv, uvv, vvv) = (uu * u, uu * v, vv * u, vv * v);
            add(&mut left, [w, wu, wv, uu, uv, vv, uuu, uuv, uvv, vvv, uuu * u, uuu * v, uuv * v, vvv * u, vvv * v]);
            add(&mut right, [w * t, wu * t, wv * t, uu * t, uv * t, vv * t, w * t * t]);
        }
        (totals(left), totals(right))
    }
}

#[inline(always)]
fn add<S: Simd, const N: usize>(sums: &mut [f32x16<S>; N], terms: [f32x16<S>; N]) {
    for index in 0..N {
        sums[index] += terms[index];
    }
}

#[inline(always)]
fn totals<S: Simd, const N: usize>(sums: [f32x16<S>; N]) -> [f32; N] {
    let mut totals = [0.0; N];
    for index in 0..N {
        totals[index] = sums[index].reduce_sum();
    }
    totals
}
