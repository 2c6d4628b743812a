//! Tells two coplanar faces from one that a shadow has cut, though they are no more than a shadow's length apart.
//!
//! A face ends for good at a crease that runs along the whole of one side, as the top of a box does. And small faces
//! that stand apart just above one floor belong to separate things, as the desks of a classroom do.

use glam::DVec3;

use crate::piece::{Gap, Piece, breadth};

/// A face that is smaller than another by this factor may be a glimpse of it behind a thing that stands on it.
const GLIMPSE: f64 = 8.0;
/// The cosine of 45°: a surface that turns from a face by less is no side of it.
const SIDE: f64 = 0.7;
/// A side's points count as at the crease within this share of the face's reach.
const AT_CREASE: f64 = 0.25;
/// The crease must run along this share of the face's breadth.
const SPANS: f64 = 0.45;
/// The share of a face's points that may lie beyond its side, by more than so many times the side's RMS.
const STRAYS: f64 = 0.05;
const MARGIN: f64 = 4.0;

/// A floor reaches this many times as far as the things on it, which differ in reach by less than the second.
const FLOOR: f64 = 3.0;
const ALIKE: f64 = 4.0;
/// The sine of the angle within which their tops are parallel to it.
const PARALLEL: f64 = 0.1;
/// They are higher above it than so many times its RMS, and lower than so many times their reach.
const LOWEST: f64 = 10.0;
const HIGHEST: f64 = 2.0;
/// The gap between them, over their breadth. A narrower one may be the shadow of a lamp.
const SPACED: f64 = 0.35;

/// Whether one of the `pieces` is a side of one of two planes, and the other lies beyond it.
pub(crate) fn are_parted<'a>(large: &Piece, small: &Piece, mut pieces: impl Iterator<Item = &'a Piece>) -> bool {
    let is_glimpse = large.weight() > GLIMPSE * small.weight();
    pieces.any(|side| ends_at(large, side, small) || !is_glimpse && ends_at(small, side, large))
}

/// Whether two planes are the tops of separate things on a `floor`, as desks are, or their fronts on a wall.
pub(crate) fn are_on(floor: &Piece, large: &Piece, small: &Piece) -> bool {
    let (height, normal) = floor.ruler.probe(large.center);
    let is_spaced = || {
        let Gap { length, breadths: [a, b], .. } = large.gap_to(small);
        length > SPACED * a.min(b)
    };
    floor.region.is_plane()
        && floor.reach > FLOOR * large.reach
        && large.reach < ALIKE * small.reach
        && normal.cross(large.region.fit.primitive.axis).length() < PARALLEL
        && (LOWEST * floor.region.rms()..HIGHEST * large.reach).contains(&height.abs())
        && is_spaced()
}

fn ends_at(face: &Piece, side: &Piece, other: &Piece) -> bool {
    let (normal, near) = (face.region.fit.primitive.axis, AT_CREASE * face.reach);
    let beyond = |spot: DVec3| side.ruler.probe(spot).0;
    let outwards = beyond(other.center).signum();
    let share_beyond = |piece: &Piece| {
        let margin = MARGIN * side.region.rms();
        piece.spots.iter().filter(|&&spot| outwards * beyond(spot) > margin).count() as f64 / piece.spots.len() as f64
    };
    if face.center.distance(side.center) > face.reach + side.reach
        || outwards * beyond(face.center) > 0.0
        || share_beyond(face) > STRAYS
        || share_beyond(other) < 1.0 - STRAYS
    {
        return false;
    }
    let touches = |point: &DVec3| {
        face.ruler.probe(*point).0.abs() < near
            && side.ruler.probe(*point).1.dot(normal).abs() < SIDE
            && face.spots.iter().any(|spot| (*spot - *point).reject_from_normalized(normal).length() < near)
    };
    let crease: Vec<_> = side.region.sample.points().filter(touches).collect();
    let Some(&first) = crease.first() else { return false };
    let farthest =
        |from: DVec3| *crease.iter().max_by_key(|point| point.distance_squared(from).to_bits()).unwrap_or(&from);
    let end = farthest(first);
    let along = (farthest(end) - end).reject_from_normalized(normal).normalize_or_zero();
    breadth(&crease, along) > SPANS * breadth(&face.spots, along)
}
