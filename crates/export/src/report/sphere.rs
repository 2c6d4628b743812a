//! What the sphere of normals draws.

use glam::{DVec3, Vec3};
use rayon::prelude::*;
use serde::Serialize;

use super::thin::picks;

/// More dots than this only hide each other.
const MOST_NORMALS: usize = 12_000;

/// An arc of a ring on the sphere of normals, and its opposite. Angles are in radians.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Ring {
    /// A unit vector.
    pub axis: DVec3,
    /// From the axis to the ring: 0 for a plane.
    pub polar_angle: f64,
    /// The unit vector across the axis that points to the middle of the arc.
    pub meridian: DVec3,
    /// The azimuth from the middle of the arc to either end.
    pub half_extent: f64,
}

/// A sample of `count` normals, each as four 16-bit integers: its direction, and its row counted from 1, or else 0.
pub(super) fn pack(count: usize, normal: impl Fn(usize) -> Option<(Vec3, u16)>) -> Vec<u8> {
    let picks: Vec<_> = picks(count, MOST_NORMALS).collect();
    let words = picks
        .into_iter()
        .filter_map(normal)
        .flat_map(|(direction, slot)| (direction * f32::from(i16::MAX)).as_i16vec3().extend(slot as i16).to_array());
    words.flat_map(i16::to_le_bytes).collect()
}
