use gaussmap_core::Kind;
use glam::DVec3;

use super::{Evidence, Rules};
use crate::Primitive;
use crate::algebra::{axes_of_revolution, cylindrical, regress};

pub(super) const RULES: Rules = Rules { free: [true, true, false, true, true, true, true], guess };

/// Tries the axes that the normals meet, that of the hints, and a cylinder about to taper.
fn guess(evidence: &Evidence) -> Vec<Primitive> {
    let Evidence { points, centroid, hints } = evidence;
    let met = axes_of_revolution(hints.normals, *centroid).into_iter().flatten();
    let axes = met.chain(hints.axis.and_then(|direction| locate(direction, evidence)));
    let cylinder = hints.near.filter(|near| near.kind == Kind::Cylinder);
    axes.map(|axis| about(axis, points)).chain(cylinder.map(|near| Primitive { kind: Kind::Cone, ..near })).collect()
}

/// The axis of a given direction, from the algebraic fit x² + y² = 2ax + 2by + c + dz + ez².
pub(super) fn locate(direction: DVec3, Evidence { points, centroid, .. }: &Evidence) -> Option<(DVec3, DVec3)> {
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
