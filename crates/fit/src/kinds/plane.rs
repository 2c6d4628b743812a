use glam::DVec3;

use super::{Evidence, Rules};
use crate::Primitive;
use crate::algebra::{outer, principal_axes};

pub(super) const RULES: Rules = Rules { free: [false, false, true, true, true, false, false], guess };

/// The plane of the two principal axes.
fn guess(Evidence { points, .. }: &Evidence) -> Vec<Primitive> {
    let mean = points.iter().sum::<DVec3>() / points.len() as f64;
    let axes = principal_axes(points.iter().map(|&point| outer(point - mean, point - mean)).sum());
    axes.map(|[normal, ..]| Primitive::plane(mean, normal)).into_iter().collect()
}
