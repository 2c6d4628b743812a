use gaussmap_core::Kind;
use glam::DVec3;

use super::{Evidence, Rules};
use crate::Primitive;
use crate::algebra::regress;

pub(super) const RULES: Rules = Rules { free: [true, true, true, false, false, true, false], guess };

/// The algebraic sphere, |p|² = 2 c · p + k.
fn guess(Evidence { points, centroid, .. }: &Evidence) -> Vec<Primitive> {
    let row = |p: DVec3| ([2.0 * p.x, 2.0 * p.y, 2.0 * p.z, 1.0], p.length_squared());
    let sphere = |[x, y, z, rest]: [f64; 4]| {
        let center = DVec3::new(x, y, z);
        let radius = (rest + center.length_squared()).sqrt();
        Primitive { kind: Kind::Sphere, origin: *centroid + center, axis: DVec3::Z, radius, flare: 0.0 }
    };
    regress(points.iter().map(|&point| row(point - *centroid))).map(sphere).into_iter().collect()
}
