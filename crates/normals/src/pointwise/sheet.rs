//! A smooth piece of surface: a plane, or a quadric where the points demand one.
//!
//! In a frame (u, v, z) that touches it, z − κz²/2 = c · (1, u, v, u², uv, v²). With κ the larger principal curvature,
//! this is exact for cylinders and spheres, and the fit stays linear.

use gaussmap_lanes::{Lanes, vectorised};
use glam::Vec3;

use super::block::{Block, splat};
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
    fn place(&self, &[x, y, z]: &Block) -> Block {
        let (x, y, z) = (x - self.origin.x, y - self.origin.y, z - self.origin.z);
        let [u, v, w] = self.axes;
        [x * u.x + y * u.y + z * u.z, x * v.x + y * v.y + z * v.z, x * w.x + y * w.y + z * w.z]
    }

    /// The signed distances of points that are near it.
    #[inline(always)]
    pub fn residuals(&self, block: &Block) -> Lanes {
        let ([u, v, z], c) = (self.place(block), self.height);
        z * (1.0 - z * self.half_kappa) - (u * (u * c[3] + v * c[4] + c[1]) + v * (v * c[5] + c[2]) + c[0])
    }

    pub fn residual(&self, point: Vec3) -> f32 {
        self.residuals(&splat(point)).0[0]
    }

    /// The unit normals at points that are near it, and their variances.
    #[inline(always)]
    pub fn normals(&self, block: &Block) -> (Block, Lanes) {
        let ([u, v, z], c, [a, b, w]) = (self.place(block), self.height, self.axes);
        let (du, dv) = (u * (2.0 * c[3]) + v * c[4] + c[1], v * (2.0 * c[5]) + u * c[4] + c[2]);
        let dz = 1.0 - z * (2.0 * self.half_kappa);
        let inverse = (du * du + dv * dv + dz * dz).at_least(1e-12).sqrt().recip();
        let (du, dv, dz) = (du * inverse, dv * inverse, dz * inverse);
        let normals = [dz * w.x - du * a.x - dv * b.x, dz * w.y - du * a.y - dv * b.y, dz * w.z - du * a.z - dv * b.z];
        let (x, y, z) = (block[0] - self.centre.x, block[1] - self.centre.y, block[2] - self.centre.z);
        (normals, (x * x + y * y + z * z) * self.variance[1] + self.variance[0])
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
    pub fn refitted(&self, around: &Neighbourhood, weights: &[Lanes], may_curve: bool) -> Option<Self> {
        let half_kappa = if may_curve { self.bend.curvatures()[0] / 2.0 } else { 0.0 };
        let mut sheet = Self { half_kappa, ..Self::plane(self.centre, self.normal) };
        let (monomials @ [n, u, v, ..], heights) = vectorised(
            #[inline(always)]
            || sheet.sums(&around.blocks, weights),
        );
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
        let (du, dv) = (2.0 * u * c[3] + v * c[4] + c[1], 2.0 * v * c[5] + u * c[4] + c[2]);
        self.normal = (w * (1.0 - 2.0 * self.half_kappa * z) - a * du - b * dv).normalize();
    }

    /// The sums of the monomials in u and v up to the fourth degree, and of the height times each term and itself.
    #[inline(always)]
    fn sums(&self, blocks: &[Block], weights: &[Lanes]) -> ([f32; 15], [f32; 7]) {
        let (mut left, mut right) = ([Lanes::default(); 15], [Lanes::default(); 7]);
        for (block, &w) in blocks.iter().zip(weights) {
            // Hiding the block stops the compiler from vectorising across blocks as well, with slow gathers.
            let [u, v, z] = self.place(std::hint::black_box(block));
            let (t, wu, wv) = (z * (1.0 - z * self.half_kappa), w * u, w * v);
            let (uu, uv, vv) = (wu * u, wu * v, wv * v);
            let (uuu, uuv, uvv, vvv) = (uu * u, uu * v, vv * u, vv * v);
            // Written out, because the compiler turns a loop over the terms into slow gathers.
            left[0] += w;
            left[1] += wu;
            left[2] += wv;
            left[3] += uu;
            left[4] += uv;
            left[5] += vv;
            left[6] += uuu;
            left[7] += uuv;
            left[8] += uvv;
            left[9] += vvv;
            left[10] += uuu * u;
            left[11] += uuu * v;
            left[12] += uuv * v;
            left[13] += vvv * u;
            left[14] += vvv * v;
            right[0] += w * t;
            right[1] += wu * t;
            right[2] += wv * t;
            right[3] += uu * t;
            right[4] += uv * t;
            right[5] += vv * t;
            right[6] += w * t * t;
        }
        (Lanes::sums(&left), Lanes::sums(&right))
    }
}
