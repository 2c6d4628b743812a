//! A smooth piece of surface: a plane, or a quadric where the points demand one.
//!
//! In a frame (u, v, z) that touches it, z − κz²/2 = c · (1, u, v, u², uv, v²). With κ the larger principal curvature,
//! this is exact for cylinders and spheres, and the fit stays linear.

use gaussmap_lanes::{Lanes, vectorised};
use glam::{Vec2, Vec3};

use super::neighbourhood::{Block, Neighbourhood};

/// The nats that curvature must gain. Noise alone gains as much in about one flat sheet in three hundred.
pub(super) const CURVATURE_COST: f32 = 7.0;
/// The fewest points of a sheet: twice the parameters of a plane.
const FEWEST_POINTS: f32 = 6.0;
/// The fewest points of a curved sheet.
const FEWEST_CURVED: f32 = 14.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sheet {
    origin: Vec3,
    axes: [Vec3; 3],
    height: [f32; 6],
    half_kappa: f32,
    pub is_curved: bool,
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
        self.residuals(&point.to_array().map(Lanes::splat)).0[0]
    }

    /// The unit normals at points that are near it, and their variances.
    #[inline(always)]
    pub fn normals(&self, block: &Block) -> (Block, Lanes) {
        let ([u, v, z], c, [a, b, w]) = (self.place(block), self.height, self.axes);
        let (du, dv) = (u * (2.0 * c[3]) + v * c[4] + c[1], v * (2.0 * c[5]) + u * c[4] + c[2]);
        let dz = 1.0 - z * (2.0 * self.half_kappa);
        let inverse = (du * du + dv * dv + dz * dz).sqrt().recip();
        let (du, dv, dz) = (du * inverse, dv * inverse, dz * inverse);
        let normals = [dz * w.x - du * a.x - dv * b.x, dz * w.y - du * a.y - dv * b.y, dz * w.z - du * a.z - dv * b.z];
        let (x, y, z) = (block[0] - self.centre.x, block[1] - self.centre.y, block[2] - self.centre.z);
        (normals, (x * x + y * y + z * z) * self.variance[1] + self.variance[0])
    }

    /// Its principal curvatures, the larger in size first.
    pub fn curvatures(&self) -> [f32; 2] {
        let [.., uu, uv, vv] = self.height;
        let (mean, half_gap) = (uu + vv, Vec2::new(uu - vv, uv).length());
        [mean + half_gap.copysign(mean), mean - half_gap.copysign(mean)]
    }

    /// The direction along it at an angle from that of the larger curvature.
    pub fn tangent(&self, angle: f32) -> Vec3 {
        let [.., uu, uv, vv] = self.height;
        let (sin, cos) = ((Vec2::new(uu - vv, uv) * (uu + vv).signum()).to_angle() / 2.0 + angle).sin_cos();
        self.axes[0] * cos + self.axes[1] * sin
    }

    /// The weighted least-squares sheet, in the frame that touches this one; `None` if the points fix none.
    pub fn refitted(&self, around: &Neighbourhood, weights: &[Lanes], may_curve: bool) -> Option<Self> {
        let half_kappa = if may_curve { self.curvatures()[0] / 2.0 } else { 0.0 };
        let mut sheet = Self { half_kappa, ..Self::plane(self.centre, self.normal) };
        let ([n, u, v, uu, uv, vv, uuu, uuv, uvv, vvv, u4, u3v, u2v2, uv3, v4], right) = vectorised(
            #[inline(always)]
            || sheet.sums(&around.blocks, weights),
        );
        // The last row makes the factorisation solve for the heights as well, and leaves the residual in its corner.
        let mut rows = [
            [n, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
            [u, uu, 0.0, 0.0, 0.0, 0.0, 0.0],
            [v, uv, vv, 0.0, 0.0, 0.0, 0.0],
            [uu, uuu, uuv, u4, 0.0, 0.0, 0.0],
            [uv, uuv, uvv, u3v, u2v2, 0.0, 0.0],
            [vv, uvv, vvv, u2v2, uv3, v4, 0.0],
            right,
        ];
        let noise2 = around.noise * around.noise;
        // Curvature that the points do not fix, as across two scan lines, stays below that of the neighbourhood's rim.
        (3..6).for_each(|term| rows[term][term] += noise2 + 1e-5 * n);
        let pivots = factorise(&mut rows);
        if n < FEWEST_POINTS.min(0.99 * around.count as f32) || pivots[1].min(pivots[2]) < 1e-6 * n {
            return None;
        }
        let gain: f32 = (3..6).map(|term| rows[6][term].powi(2) * pivots[term]).sum();
        let scatter = (pivots[6] / (n - 6.0).max(1.0)).max(noise2 / 2.0);
        sheet.is_curved = may_curve && n >= FEWEST_CURVED && gain > 2.0 * CURVATURE_COST * scatter;
        let terms = if sheet.is_curved { 6 } else { 3 };
        for term in (0..terms).rev() {
            let later: f32 = (term + 1..terms).map(|later| rows[later][term] * sheet.height[later]).sum();
            sheet.height[term] = rows[6][term] - later;
        }
        let scatter = if sheet.is_curved { scatter } else { scatter.max((pivots[6] + gain) / (n - 3.0).max(1.0)) };
        // Noise along the sheet spreads its points without giving them any lever.
        let slope = |term: usize| scatter / (pivots[term] - n * scatter).max(0.02 * pivots[term]);
        let bend = scatter * (1.0 / pivots[3] + 0.5 / pivots[4] + 1.0 / pivots[5]);
        sheet.variance = [(slope(1) + slope(2)) / 2.0, if sheet.is_curved { bend } else { 0.0 }];
        sheet.half_kappa = if sheet.is_curved { half_kappa } else { 0.0 };
        (sheet.count, sheet.spread) = (n, ((pivots[1] + pivots[2]) / (2.0 * n)).sqrt());
        sheet.recentre(u / n, v / n);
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
            let terms = [w, wu, wv, uu, uv, vv, uuu, uuv, uvv, vvv, uuu * u, uuu * v, uuv * v, vvv * u, vvv * v];
            for term in 0..15 {
                left[term] += terms[term];
            }
            for term in 0..6 {
                right[term] += terms[term] * t;
            }
            right[6] += w * t * t;
        }
        let (left, right) = std::hint::black_box((left, right));
        (left.map(|sum| sum.sum() as f32), right.map(|sum| sum.sum() as f32))
    }
}

/// Factorises a symmetric matrix, given by its lower triangle, as L D Lᵀ. Leaves L below the diagonal, and returns D.
fn factorise<const N: usize>(rows: &mut [[f32; N]; N]) -> [f32; N] {
    let mut pivots = [0.0; N];
    for done in 0..N {
        pivots[done] = rows[done][done].max(1e-12);
        let (column, inverse): ([f32; N], _) = (std::array::from_fn(|row| rows[row][done]), pivots[done].recip());
        for row in done + 1..N {
            rows[row][done] *= inverse;
            for (later, value) in column.iter().enumerate().take(row + 1).skip(done + 1) {
                rows[row][later] -= rows[row][done] * value;
            }
        }
    }
    pivots
}
