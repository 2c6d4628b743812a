//! Checks each kind of part, and takes it apart into patches.

use glam::{DAffine3, DQuat, DVec3};

use crate::Part;
use crate::error::{Error, finite, not_negative, positive, require};
use crate::lump::Lump;
use crate::patch::{Patch, frame};
use crate::polygon::{edges, polygon};
use crate::revolved::{Profile, Revolved};

/// The largest ratio of a torus's radii, which bounds the steps of a ray that runs along it.
const MAX_SLENDERNESS: f64 = 1e4;
/// A straight run of pipe that is shorter than this share of its radius is only rounding: its elbows meet.
const NO_RUN: f64 = 1e-6;

/// The faces of a part. `seed` shapes a lump.
pub(crate) fn faces(part: &Part, seed: u64) -> Result<Vec<Patch>, Error> {
    let patch = match *part {
        Part::Plane { ref corners, ref holes } => polygon(corners, holes)?,
        Part::Disc { center, normal, radius, inner_radius } => {
            finite("center", center)?;
            positive("radius", radius)?;
            require((0.0..radius).contains(&inner_radius), "`inner_radius` must be from 0 to below `radius`")?;
            revolved(
                Profile::Line { start: inner_radius, end: radius, height: 0.0 },
                360.0,
                frame(center, normal, None)?,
            )?
        }
        Part::Box { base, size, turn_deg, bottom } => {
            finite("base", base)?;
            size.to_array().into_iter().try_for_each(|side| positive("size", side))?;
            require(turn_deg.is_finite(), "`turn_deg` must be finite")?;
            let turn = DQuat::from_rotation_z(turn_deg.to_radians());
            let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
            return prism(
                &corners.map(|(x, y)| base + turn * (size * DVec3::new(x, y, 0.0))),
                size.z * DVec3::Z,
                bottom,
            );
        }
        Part::Prism { ref corners, along, bottom } => {
            finite("along", along)?;
            return prism(corners, along, bottom);
        }
        Part::Pyramid { ref corners, apex, bottom } => {
            finite("apex", apex)?;
            let (ring, floor) = footing(corners, apex - corners.first().copied().unwrap_or(apex))?;
            let sides = edges(&ring).map(|(a, b)| polygon(&[a, b, apex], &[]));
            return sides.chain(bottom.then_some(Ok(floor))).collect();
        }
        Part::Cylinder { from, to, radius, arc_deg, start } => frustum(from, to, radius, radius, arc_deg, start)?,
        Part::Cone { from, to, radius, end_radius, arc_deg, start } => {
            frustum(from, to, radius, end_radius, arc_deg, start)?
        }
        Part::Sphere { center, radius } => revolved(Profile::HalfCircle { radius }, 360.0, ball(center, radius)?)?,
        Part::Torus { center, axis, major_radius, minor_radius, arc_deg, start } => {
            finite("center", center)?;
            let profile = tube(("major_radius", major_radius), ("minor_radius", minor_radius))?;
            revolved(profile, arc_deg, frame(center, axis, start)?)?
        }
        Part::Pipe { ref path, radius, bend_radius } => return pipe(path, radius, bend_radius),
        Part::Lump { center, radius } => Patch::new(Lump::new(radius, seed), ball(center, radius)?),
    };
    Ok(vec![patch])
}

fn revolved(profile: Profile, arc_deg: f64, frame: DAffine3) -> Result<Patch, Error> {
    require(arc_deg > 0.0 && arc_deg <= 360.0, "`arc_deg` must be above 0 and at most 360")?;
    Ok(Patch::new(Revolved { profile, arc_deg }, frame))
}

fn ball(center: DVec3, radius: f64) -> Result<DAffine3, Error> {
    finite("center", center)?;
    positive("radius", radius)?;
    Ok(DAffine3::from_translation(center))
}

fn tube((major_name, major): (&str, f64), (minor_name, minor): (&str, f64)) -> Result<Profile, Error> {
    positive(major_name, major)?;
    positive(minor_name, minor)?;
    let rule = format!("`{major_name}` must be 1 to {MAX_SLENDERNESS} times `{minor_name}`");
    require((minor..=MAX_SLENDERNESS * minor).contains(&major), &rule)?;
    Ok(Profile::Circle { major, minor })
}

fn frustum(from: DVec3, to: DVec3, radius: f64, end: f64, arc_deg: f64, start: Option<DVec3>) -> Result<Patch, Error> {
    finite("from", from)?;
    finite("to", to)?;
    positive("radius", radius)?;
    not_negative("end_radius", end)?;
    require(from != to, "`from` and `to` must differ")?;
    revolved(Profile::Line { start: radius, end, height: from.distance(to) }, arc_deg, frame(from, to - from, start)?)
}

/// The corners of a solid's base, anticlockwise about `up`, and the base itself, facing away from `up`.
fn footing(corners: &[DVec3], up: DVec3) -> Result<(Vec<DVec3>, Patch), Error> {
    let rise = polygon(corners, &[])?.frame.z_axis.dot(up);
    require(rise.abs() > 1e-9 * up.length(), "the solid has no height above its corners")?;
    let (given, reversed) = (corners.to_vec(), corners.iter().rev().copied().collect());
    let (ring, base): (_, Vec<_>) = if rise > 0.0 { (given, reversed) } else { (reversed, given) };
    Ok((ring, polygon(&base, &[])?))
}

fn prism(corners: &[DVec3], along: DVec3, bottom: bool) -> Result<Vec<Patch>, Error> {
    let (ring, floor) = footing(corners, along)?;
    let top: Vec<_> = ring.iter().map(|corner| corner + along).collect();
    let sides = edges(&ring).filter(|(a, b)| a != b).map(|(a, b)| polygon(&[a, b, b + along, a + along], &[]));
    sides.chain([polygon(&top, &[])]).chain(bottom.then_some(Ok(floor))).collect()
}

fn pipe(path: &[DVec3], radius: f64, bend_radius: f64) -> Result<Vec<Patch>, Error> {
    require(
        path.len() >= 2 && path.windows(2).all(|leg| leg[0] != leg[1]),
        "`path` needs two or more points, none twice in a row",
    )?;
    path.iter().try_for_each(|&point| finite("path", point))?;
    let elbow = tube(("bend_radius", bend_radius), ("radius", radius))?;
    let (mut patches, mut from) = (Vec::new(), path[0]);
    let mut run = |from: DVec3, to: DVec3, heading: DVec3| {
        let length = (to - from).dot(heading) / radius;
        require(length > -NO_RUN, "a leg of `path` is too short for its elbows")?;
        if length > NO_RUN {
            patches.push(frustum(from, to, radius, radius, 360.0, None)?);
        }
        Ok::<_, Error>(())
    };
    let mut elbows = Vec::new();
    for corner in path.windows(3) {
        let (before, after) = ((corner[1] - corner[0]).normalize(), (corner[2] - corner[1]).normalize());
        let bend = before.cross(after).length().atan2(before.dot(after));
        if bend > 1e-9 {
            let setback = bend_radius * (bend / 2.0).tan();
            let end = corner[1] - setback * before;
            run(from, end, before)?;
            let inwards = after.reject_from_normalized(before).normalize();
            let frame = frame(end + bend_radius * inwards, before.cross(after), Some(-inwards))?;
            elbows.push(revolved(elbow, bend.to_degrees(), frame)?);
            from = corner[1] + setback * after;
        }
    }
    let last = path.len() - 1;
    run(from, path[last], (path[last] - path[last - 1]).normalize())?;
    patches.extend(elbows);
    Ok(patches)
}
