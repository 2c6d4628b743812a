use gaussmap_core::Kind;
use glam::DVec3;

use super::{Evidence, Rules};
use crate::algebra::{axes_of_revolution, circle, cylindrical, regress};
use crate::{Primitive, Ruler};

pub(super) const RULES: Rules = Rules { free: [true; 7], guess };

/// Tries the axes that the normals meet, that of the hints or of a cone, and a cylinder about to bend.
fn guess(evidence: &Evidence) -> Vec<Primitive> {
    let Evidence { points, centroid, hints } = evidence;
    let near = |kind| hints.near.filter(|near| near.kind == kind);
    let met = axes_of_revolution(hints.normals, *centroid).into_iter().flatten();
    let hinted = super::cone::located(evidence);
    let axes = met.chain(hinted).chain(near(Kind::Cone).map(|cone| (cone.origin, cone.axis)));
    let bent = near(Kind::Cylinder).and_then(|cylinder| bend(cylinder.centred_on(*centroid), points));
    axes.filter_map(|axis| about(axis, points)).chain(bent).collect()
}

/// Revolves the circle through the points' (ρ, z).
fn about((origin, axis): (DVec3, DVec3), points: &[DVec3]) -> Option<Primitive> {
    let [rho, z] = cylindrical(*points.first()?, (origin, axis));
    let profile = points.iter().map(|&point| cylindrical(point, (origin, axis))).map(|p| [p[0] - rho, p[1] - z]);
    let (center, radius) = circle(profile)?;
    Some(Primitive { kind: Kind::Torus, origin: origin + (z + center[1]) * axis, axis, radius, flare: rho + center[0] })
}

/// Explains a cylinder's residuals by a parabolic spine, s(z) = shift + z tilt + z² curvature / 2.
fn bend(cylinder: Primitive, points: &[DVec3]) -> Option<Primitive> {
    let ([u, v, along], ruler) = (cylinder.frame(), Ruler::new(&cylinder));
    let row = |&point: &DVec3| {
        let ((distance, normal), z) = (ruler.probe(point), (point - cylinder.origin).dot(along));
        let (x, y, sag) = (normal.dot(u), normal.dot(v), z * z / 2.0);
        ([x, y, z * x, z * y, sag * x, sag * y, 1.0], distance)
    };
    let fit = regress(points.iter().map(row))?;
    let [shift, tilt, curvature] = [0, 2, 4].map(|i| fit[i] * u + fit[i + 1] * v);
    let tangent = (along + tilt).normalize();
    let (inward, curvature) = curvature.reject_from_normalized(tangent).normalize_and_length();
    let origin = cylinder.origin + shift + inward / curvature;
    let (axis, radius) = (tangent.cross(inward), cylinder.radius + fit[6]);
    Some(Primitive { kind: Kind::Torus, origin, axis, radius, flare: curvature.recip() })
}
