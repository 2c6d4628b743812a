use gaussmap_core::Kind;
use glam::DVec3;

use super::{Evidence, Rules};
use crate::Primitive;
use crate::algebra::{circle, outer, principal_axes};

pub(super) const RULES: Rules = Rules { free: [true, true, false, true, true, true, false], guess };

/// Tries the axis across the normals, that of the hints, and the points' longest, which suits a thin pipe; and a
/// cone or torus made straight.
fn guess(evidence: &Evidence) -> Vec<Primitive> {
    let Evidence { points, centroid, hints } = evidence;
    let across_normals = principal_axes(hints.normals.iter().map(|&(_, normal)| outer(normal, normal)).sum());
    let spread = principal_axes(points.iter().map(|&point| outer(point - *centroid, point - *centroid)).sum());

    let axes = [across_normals.map(|axes| axes[0]), hints.axis, spread.map(|axes| axes[2])];
    axes.into_iter()
        .flatten()
        .filter_map(|axis| about(axis, evidence))
        .chain(hints.near.and_then(|near| straighten(near, *centroid)))
        .collect()
}

fn about(axis: DVec3, Evidence { points, centroid, .. }: &Evidence) -> Option<Primitive> {
    let (u, v) = axis.any_orthonormal_pair();
    let ([x, y], radius) = circle(points.iter().map(|&point| [u, v].map(|e| e.dot(point - *centroid))))?;
    Some(Primitive { kind: Kind::Cylinder, origin: *centroid + x * u + y * v, axis, radius, flare: 0.0 })
}

fn straighten(near: Primitive, centroid: DVec3) -> Option<Primitive> {
    let near = near.centred_on(centroid);
    let outward = (centroid - near.origin).reject_from_normalized(near.axis).normalize();
    let (origin, axis) = match near.kind {
        Kind::Cone => (near.origin, near.axis),
        Kind::Torus => (near.origin + near.flare * outward, near.axis.cross(outward)),
        _ => return None,
    };
    Some(Primitive { kind: Kind::Cylinder, origin, axis, radius: near.radius, flare: 0.0 })
}
