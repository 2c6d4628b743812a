//! The sums over bins from which a cluster is re-estimated.

use gaussmap_lanes::{Lanes, vectorised};
use glam::{DMat3, DVec2, DVec3};

use crate::kernel::{FREEDOM, Kernel, STEEPNESS, coverage};
use crate::{Bins, Cluster, Column};

/// The relative step of the finite difference that gives the slope of ln coverage.
const NUDGE: f64 = 0.01;

/// The end of an arc moves by this many times the step that its share asks for, but ln tan(h/2) by at most this much.
const OVERRELAXATION: f64 = 1.5;
const MAX_END_STEP: f64 = 0.5;

/// What the normals for which a cluster is responsible say about it.
///
/// Tilting the axis by a towards the meridian and by b across it, and widening the ring by c, shortens the arc length
/// of a normal at azimuth φ by (a, b, c) · (cos φ, sin φ, 1).
#[derive(Clone, Copy, Debug)]
pub struct Statistics {
    /// The summed weight of those normals.
    pub count: f64,
    /// The gradient of the log kernel in (a, b, c).
    pub gradient: DVec3,
    /// The matrix of the reweighted least-squares problem in (a, b, c).
    pub information: DMat3,
    /// The change of sigma² by one step of Fisher scoring.
    pub variance_step: f64,
    /// The mean of (cos φ, sin φ).
    pub first_harmonic: DVec2,
    /// The mean of (cos 2φ, sin 2φ).
    pub second_harmonic: DVec2,
    /// The change of ln tan(h/2) that the ends at negative and at positive azimuth each ask for.
    pub end_steps: [f64; 2],
}

#[derive(Default)]
struct Sums {
    count: Lanes,
    gradient: [Lanes; 3],
    /// The stiffness times 1, cos φ, sin φ, cos² φ and cos φ sin φ.
    stiffness: [Lanes; 5],
    /// Over the variance: the squared standardised residual, 1, and the inverse variance.
    scatter: [Lanes; 3],
    harmonics: [Lanes; 4],
    /// The weight beyond the ends, and the same signed by its end.
    beyond: [Lanes; 2],
}

impl Statistics {
    /// The sums for `cluster` as one part of a mixture whose density is `total`.
    pub(crate) fn new(cluster: &Cluster, bins: &Bins, total: &Column) -> Self {
        let sums = vectorised(
            #[inline(always)]
            || accumulate(cluster, bins, total),
        );
        let count = sums.count.sum().max(1e-12);
        let [one, cos, sin, cos2, cos_sin] = sums.stiffness.map(Lanes::sum);
        let [squares, precision, precision2] = sums.scatter.map(Lanes::sum);
        let [cos_mean, sin_mean, cos2_mean, cos_sin_mean] = sums.harmonics.map(|sum| sum.sum() / count);
        let [beyond, signed] = sums.beyond.map(|sum| sum.sum() / count);
        let dimensions = if cluster.polar_angle == 0.0 { 2.0 } else { 1.0 };
        Self {
            count,
            gradient: sums.gradient.map(Lanes::sum).into(),
            information: DMat3::from_cols_array(&[cos2, cos_sin, cos, cos_sin, one - cos2, sin, cos, sin, one]),
            variance_step: (squares / dimensions - precision) / precision2.max(1e-12),
            first_harmonic: DVec2::new(cos_mean, sin_mean),
            second_harmonic: DVec2::new(2.0 * cos2_mean - 1.0, 2.0 * cos_sin_mean),
            end_steps: if cluster.is_partial() {
                end_steps(cluster, [beyond - signed, beyond + signed])
            } else {
                [0.0; 2]
            },
        }
    }
}

/// At the maximum of the likelihood, the share beyond an end is the slope of ln coverage over the steepness.
fn end_steps(cluster: &Cluster, shares_beyond: [f64; 2]) -> [f64; 2] {
    let tangent = (cluster.half_extent / 2.0).tan();
    let slope = (coverage(tangent * (1.0 + NUDGE)) / coverage(tangent) - 1.0) / NUDGE;
    shares_beyond.map(|share| {
        // The share falls with the 16th power of the extent once the arc overshoots, and linearly before that.
        let excess = (share * STEEPNESS / slope).max(1e-6);
        let asked = if excess < 1.0 { excess.ln() } else { excess - 1.0 };
        (OVERRELAXATION * asked / STEEPNESS).min(MAX_END_STEP)
    })
}

#[inline(always)]
fn accumulate(cluster: &Cluster, bins: &Bins, total: &Column) -> Sums {
    let (kernel, mut sums) = (Kernel::new(cluster), Sums::default());
    for (block, &total) in bins.blocks.iter().zip(&total.0) {
        let at = kernel.place(block);
        let (up, down) = (kernel.side(&at, 1.0), kernel.side(&at, -1.0));
        let scale = block.weight * cluster.weight as f32 / total;
        let (up_count, down_count) = (up.density * scale, down.density * scale);
        let (count, precision) = (up_count + down_count, at.variance.recip());
        let gain = precision * ((FREEDOM + 1.0) / FREEDOM);
        let (up_stiffness, down_stiffness) = (up_count * up.nearness * gain, down_count * down.nearness * gain);
        let (up_pull, down_pull) = (up_stiffness * up.residual, down_stiffness * down.residual);
        let (cos, sin) = (at.cos_azimuth, at.sin_azimuth);
        let (cos2, cos_sin) = (cos * cos, cos * sin);

        sums.count += count;
        sums.gradient[0] += (up_pull - down_pull) * cos;
        sums.gradient[1] += (up_pull - down_pull) * sin;
        sums.gradient[2] += up_pull + down_pull;
        sums.stiffness[0] += up_stiffness + down_stiffness;
        sums.stiffness[1] += (up_stiffness - down_stiffness) * cos;
        sums.stiffness[2] += (up_stiffness - down_stiffness) * sin;
        sums.stiffness[3] += (up_stiffness + down_stiffness) * cos2;
        sums.stiffness[4] += (up_stiffness + down_stiffness) * cos_sin;
        sums.scatter[0] += (up_pull * up.residual + down_pull * down.residual) * precision;
        sums.scatter[1] += count * precision;
        sums.scatter[2] += count * precision * precision;
        sums.harmonics[0] += (up_count - down_count) * cos;
        sums.harmonics[1] += (up_count - down_count) * sin;
        sums.harmonics[2] += count * cos2;
        sums.harmonics[3] += count * cos_sin;
        let (up_beyond, down_beyond) = (up_count * up.beyond, down_count * down.beyond);
        sums.beyond[0] += up_beyond + down_beyond;
        sums.beyond[1] += (up_beyond - down_beyond) * Lanes::splat(1.0).zip(sin, f32::copysign);
    }
    sums
}
