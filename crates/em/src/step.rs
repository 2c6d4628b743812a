//! One step of expectation maximisation, and its repetition.

use std::f64::consts::PI;
use std::ops::Range;

use gaussmap_core::Kind;
use gaussmap_likelihood::{Bins, Cluster, MAX_SIGMA, Mixture, Statistics};
use glam::{DMat3, DQuat, DVec3};

/// The longest move of a ring in one step, in radians: beyond it the linearised arc lengths mislead.
const MAX_MOVE: f64 = 0.3;

/// A step that gains fewer nats than this ends the iteration: no choice between mixtures hangs on so little.
const TOLERANCE: f64 = 0.2;

/// The shares of a Gauss-Newton step that are tried in turn. The last moves only the weights.
const LENGTHS: [f64; 3] = [1.0, 0.3, 0.0];

/// A cone's polar angle keeps this far from 0 and π/2, at which it would be of another kind.
pub(crate) const CONE_MARGIN: f64 = 1e-3;

/// Re-estimates all weights, and the other parameters of the clusters in `active`. The likelihood never falls.
pub fn step<'a>(mixture: &Mixture<'a>, active: Range<usize>) -> Mixture<'a> {
    let (bins, old) = (mixture.bins(), mixture.clusters());
    let statistics: Vec<_> = active.clone().map(|index| mixture.statistics(index)).collect();
    let weighted: Vec<_> = (0..old.len()).map(|index| Cluster { weight: mixture.share(index), ..old[index] }).collect();
    let mut tried = LENGTHS.into_iter().map(|length| {
        let mut clusters = weighted.clone();
        for (cluster, statistics) in clusters[active.clone()].iter_mut().zip(&statistics).filter(|_| length > 0.0) {
            *cluster = maximised(cluster, statistics, bins, length);
        }
        mixture.with(clusters)
    });
    tried.find(|next| next.log_likelihood() >= mixture.log_likelihood()).unwrap_or_else(|| mixture.clone())
}

/// Steps a rival, at most `steps` times, for as long as it has a hope of a description shorter than `target`.
pub(crate) fn pursue(mut mixture: Mixture, active: Range<usize>, steps: usize, target: f64) -> Mixture {
    for left in (0..steps).rev() {
        let next = step(&mixture, active.clone());
        let gain = next.log_likelihood() - mixture.log_likelihood();
        mixture = next;
        if gain < TOLERANCE || mixture.description_length() - gain * left as f64 > target {
            break;
        }
    }
    mixture
}

/// The cluster after the share `length` of a Gauss-Newton step in its place, its extent and its sigma.
fn maximised(cluster: &Cluster, statistics: &Statistics, bins: &Bins, length: f64) -> Cluster {
    let shift = shift(cluster, statistics).clamp_length_max(MAX_MOVE) * length;
    let turn = DQuat::from_scaled_axis(cluster.axis.cross(cluster.meridian) * shift.x - cluster.meridian * shift.y);
    let variance = cluster.sigma.powi(2) + statistics.variance_step * length;
    let axis = (turn * cluster.axis).normalize();
    let mut next = Cluster {
        axis,
        meridian: (turn * cluster.meridian).reject_from_normalized(axis).normalize(),
        sigma: variance.max(0.0).sqrt().clamp(bins.sigma_floor(), MAX_SIGMA),
        ..*cluster
    };
    let polar_angle = if cluster.kind() == Kind::Cone {
        (cluster.polar_angle + shift.z).max(CONE_MARGIN)
    } else {
        cluster.polar_angle
    };
    if cluster.is_partial() {
        // Azimuths are rescaled so that the ends stay in place when the ring's radius changes.
        let (tangent, scale) = ((cluster.half_extent / 2.0).tan(), cluster.polar_angle.sin() / polar_angle.sin());
        let [before, after] = statistics.end_steps.map(|step| 2.0 * (tangent * scale * (step * length).exp()).atan());
        next.meridian = next.radial((after - before) / 2.0);
        next.half_extent = ((before + after) / 2.0).clamp(bins.sigma_floor(), cluster.closing_extent().min(0.99 * PI));
    }
    next.at_polar_angle(polar_angle)
}

/// The tilt towards the meridian, the tilt across it, and the change of polar angle.
fn shift(cluster: &Cluster, statistics: &Statistics) -> DVec3 {
    let Statistics { mut gradient, mut information, count, .. } = *statistics;
    let stiffness = information.z_axis.z.max(1e-12);
    match cluster.kind() {
        Kind::Plane => return gradient.with_z(0.0) / stiffness,
        Kind::Cylinder => {
            (information.x_axis.z, information.y_axis.z, gradient.z) = (0.0, 0.0, 0.0);
            information.z_axis = DVec3::Z * stiffness;
        }
        // A whole ring is spread thinner as it widens.
        _ if !cluster.is_partial() => gradient.z -= count / cluster.polar_angle.max(cluster.sigma).tan(),
        _ => {}
    }
    // A short arc hardly fixes its curvature, so the matrix is kept from being singular.
    (information / stiffness + DMat3::IDENTITY * 1e-5).inverse() * (gradient / stiffness)
}
