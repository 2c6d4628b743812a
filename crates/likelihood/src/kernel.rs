//! The density of one cluster, on a block of bins.
//!
//! A normal at polar angle t and azimuth φ lies an arc d = t − θ from the ring. With τ = tan(d/2),
//!
//! ```text
//! k(d) = (1 + τ²)² (1 + τ²/c²)^(−7/2),    c² = 6 (σ² + the normal's own variance) / 4
//! g(φ) ∝ 1 / (1 + (tan(φ/2) / tan(h/2))¹⁶)
//! ```
//!
//! k is Student's t with six degrees of freedom, bent to the sphere so that Z = ∫ k sin t dt has a closed form.
//! g is level out to the half extent h and has mean 1. The density of ±y is (k g at y + k g at −y) / Z.

use std::f64::consts::PI;

use gaussmap_lanes::Lanes;
use glam::Vec3;

use crate::Cluster;
use crate::bins::Block;

/// The degrees of freedom of the kernel: tails heavy enough that a stray normal does not drag a cluster.
pub(crate) const FREEDOM: f32 = 6.0;

/// The exponent in g: the density falls from nine tenths to one tenth over about a quarter of the half extent.
pub(crate) const STEEPNESS: f64 = 16.0;

/// The kernel falls with the arc length only while the variance is below about 1.
const MAX_VARIANCE: f32 = 0.5;

/// The mean over azimuth of 1 / (1 + (tan(φ/2) / `tangent`)¹⁶), by partial fractions.
pub(crate) fn coverage(tangent: f64) -> f64 {
    /// cos((2j + 1) π/16), from the poles of the integrand.
    const POLES: [f64; 4] = [0.980_785_280_403, 0.831_469_612_303, 0.555_570_233_020, 0.195_090_322_016];
    POLES.iter().map(|cos| tangent * (tangent + cos) / (1.0 + tangent * (tangent + 2.0 * cos))).sum::<f64>() / 4.0
}

/// A cluster's constants.
pub(crate) struct Kernel {
    frame: [Vec3; 3],
    sin_cos: (f32, f32),
    half_sin_cos: (f32, f32),
    variance: f32,
    /// For a partial ring, tan²(h/2) and the height of g.
    arc: Option<(f32, f32)>,
}

/// Where a block's bins lie about a cluster.
pub(crate) struct Placement {
    pub cos_azimuth: Lanes,
    pub sin_azimuth: Lanes,
    pub variance: Lanes,
    sin_polar: Lanes,
    cos_polar: Lanes,
    inverse_c2: Lanes,
    inverse_z: Lanes,
}

/// The terms of one of a normal's two signs.
pub(crate) struct Side {
    pub density: Lanes,
    /// 2τ, which is the signed arc length while that is small.
    pub residual: Lanes,
    /// 1 / (1 + τ²/c²).
    pub nearness: Lanes,
    /// From 0 well inside the arc to 1 beyond its ends.
    pub beyond: Lanes,
}

impl Kernel {
    pub fn new(cluster: &Cluster) -> Self {
        let (sin, cos) = (cluster.polar_angle / 2.0).sin_cos();
        let tangent = (cluster.half_extent < PI).then(|| (cluster.half_extent / 2.0).tan());
        Self {
            frame: [cluster.meridian, cluster.axis.cross(cluster.meridian), cluster.axis].map(|axis| axis.as_vec3()),
            sin_cos: ((2.0 * sin * cos) as f32, (cos * cos - sin * sin) as f32),
            half_sin_cos: (sin as f32, cos as f32),
            variance: cluster.sigma.powi(2) as f32,
            arc: tangent.map(|tangent| (tangent.powi(2) as f32, coverage(tangent).recip() as f32)),
        }
    }

    #[inline(always)]
    pub fn place(&self, block: &Block) -> Placement {
        let [u, v, w] = self.frame;
        let (x, y, z) = (along(block, u), along(block, v), along(block, w));
        let sin_polar = (x * x + y * y + 1e-18).sqrt();
        let inverse = sin_polar.recip();
        let variance = (block.variance + self.variance).at_most(MAX_VARIANCE);
        let c2 = variance * (FREEDOM / 4.0);
        Placement {
            cos_azimuth: x * inverse,
            sin_azimuth: y * inverse,
            variance,
            sin_polar,
            cos_polar: z,
            inverse_c2: c2.recip(),
            inverse_z: self.normaliser(c2).recip(),
        }
    }

    /// Z. The substitution τ = c tan ψ leaves polynomials in sin ψ and cos ψ, taken between the two poles.
    #[inline(always)]
    fn normaliser(&self, c2: Lanes) -> Lanes {
        let (c, (sin, cos)) = (c2.sqrt(), self.half_sin_cos);
        (self.primitive(c, c2, cos, sin) - self.primitive(c, c2, -sin, cos)) * 2.0
    }

    /// Half the primitive of k sin t, at τ = `rise` / `run`.
    #[inline(always)]
    fn primitive(&self, c: Lanes, c2: Lanes, rise: f32, run: f32) -> Lanes {
        let inverse = (c2 * (run * run) + rise * rise).sqrt().recip();
        let (sin, cos) = (inverse * rise, c * inverse * run);
        let sin2 = sin * sin;
        let even = 1.0 + sin2 * (sin2 * 0.2 - 2.0 / 3.0) - c2 * sin2 * (1.0 / 3.0 - sin2 * 0.2);
        c * sin * even * self.sin_cos.0 - c2 * cos.squared().squared() * cos * (0.4 * self.sin_cos.1)
    }

    #[inline(always)]
    pub fn side(&self, at: &Placement, sign: f32) -> Side {
        let ((sin, cos), cos_polar) = (self.sin_cos, at.cos_polar * sign);
        let chord2 = (at.sin_polar - sin).squared() + (cos_polar - cos).squared();
        let inverse = (4.0 - chord2).at_least(1e-4).recip();
        let tau2 = chord2 * inverse;
        // The limits on the two ratios keep far tails out of the slow subnormal range.
        let nearness = (1.0 + (tau2 * at.inverse_c2).at_most(1e6)).recip();
        let tail = nearness.squared() * nearness * nearness.sqrt();
        let mut density = (inverse * 4.0).squared() * tail * at.inverse_z;
        let mut beyond = Lanes::splat(0.0);
        if let Some((tangent2, height)) = self.arc {
            let cos_azimuth = at.cos_azimuth * sign;
            let ratio = (1.0 - cos_azimuth) / ((1.0 + cos_azimuth) * tangent2).at_least(1e-12);
            let power = ratio.at_most(16.0).at_least(0.1).squared().squared().squared();
            let within = (1.0 + power).recip();
            (density, beyond) = (density * within * height, power * within);
        }
        let residual = (at.sin_polar * cos - cos_polar * sin) * inverse * 4.0;
        Side { density: density.at_least(1e-12), residual, nearness, beyond }
    }

    #[inline(always)]
    pub fn density(&self, block: &Block) -> Lanes {
        let at = self.place(block);
        self.side(&at, 1.0).density + self.side(&at, -1.0).density
    }
}

#[inline(always)]
fn along(block: &Block, axis: Vec3) -> Lanes {
    block.direction[0] * axis.x + block.direction[1] * axis.y + block.direction[2] * axis.z
}
