use gaussmap_core::Kind;
use glam::DVec3;

use super::{Evidence, Rules};
use crate::algebra::{axes_of_revolution, cylindrical, outer, principal_axes, regress};
use crate::{Primitive, Ruler};

pub(super) const RULES: Rules = Rules { free: [true, true, false, true, true, true, true], guess };

/// Tries the axes that the normals meet, that of the hints, and a cylinder about to taper.
fn guess(evidence: &Evidence) -> Vec<Primitive> {
    let Evidence { points, centroid, hints } = evidence;
    let met = axes_of_revolution(hints.normals, *centroid).into_iter().flatten();
    let cylinder = hints.near.filter(|near| near.kind == Kind::Cylinder).map(|near| near.centred_on(*centroid));
    let axes = met.chain(located(evidence)).chain(cylinder.and_then(|cylinder| taper(cylinder, evidence)));
    axes.map(|axis| about(axis, points)).chain(cylinder.map(|near| Primitive { kind: Kind::Cone, ..near })).collect()
}

/// The axes in the direction of the hints, and across the plane of the points, which suits a chamfer or a fillet.
pub(super) fn located(evidence: &Evidence) -> impl Iterator<Item = (DVec3, DVec3)> {
    let Evidence { points, centroid, hints } = evidence;
    let spread = principal_axes(points.iter().map(|&point| outer(point - *centroid, point - *centroid)).sum());
    hints.axis.into_iter().chain(spread.map(|axes| axes[0])).filter_map(|direction| locate(direction, evidence))
}

/// The axis of the cone that a patch of a cylinder touches along its middle line. Across that line the curvature is
/// one over the distance from the apex, so the residuals' term in z s² tells where the apex is.
fn taper(cylinder: Primitive, Evidence { points, centroid, .. }: &Evidence) -> Option<(DVec3, DVec3)> {
    let ruler = Ruler::new(&cylinder);
    let outward = ruler.probe(*centroid).1;
    let row = |&point: &DVec3| {
        let [s, z] = [cylinder.axis.cross(outward), cylinder.axis].map(|e| e.dot(point - cylinder.origin));
        ([1.0, s, z, s * z, s * s, z * s * s / 2.0], ruler.probe(point).0)
    };
    let per_length = regress(points.iter().map(row))?[5] * cylinder.radius;
    Some((cylinder.origin, (cylinder.axis - cylinder.radius * per_length * outward).normalize()))
}

/// The axis of a given direction, from the algebraic fit x² + y² = 2ax + 2by + c + dz + ez².
fn locate(direction: DVec3, Evidence { points, centroid, .. }: &Evidence) -> Option<(DVec3, DVec3)> {
    let (u, v) = direction.any_orthonormal_pair();
    let local = points.iter().map(|&point| [u, v, direction].map(|e| e.dot(point - *centroid)));
    let [a, b, ..] = regress(local.map(|[x, y, z]| ([2.0 * x, 2.0 * y, 1.0, z, z * z], x * x + y * y)))?;
    Some((*centroid + a * u + b * v, direction))
}

/// Revolves the principal line of the points' (ρ, z).
fn about((origin, axis): (DVec3, DVec3), points: &[DVec3]) -> Primitive {
    let profile: Vec<_> = points.iter().map(|&point| cylindrical(point, (origin, axis))).collect();
    let [rho, z] = [0, 1].map(|i| profile.iter().map(|p| p[i]).sum::<f64>() / profile.len() as f64);
    let mixed: f64 = profile.iter().map(|p| 2.0 * (p[0] - rho) * (p[1] - z)).sum();
    let excess: f64 = profile.iter().map(|p| (p[1] - z).powi(2) - (p[0] - rho).powi(2)).sum();
    let flare = mixed.atan2(excess) / 2.0;
    Primitive { kind: Kind::Cone, origin: origin + z * axis, axis, radius: rho * flare.cos(), flare }
}
