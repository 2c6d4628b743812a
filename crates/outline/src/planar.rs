//! Geometry of points and polygons in a plane.

use glam::{DMat2, DVec2};

/// A corner of a ring, in double precision.
pub fn widen(corner: &[f32; 2]) -> DVec2 {
    DVec2::from(corner.map(f64::from))
}

/// Each item of a closed sequence, with the next.
pub fn edges<T>(ring: &[T]) -> impl Iterator<Item = (&T, &T)> {
    ring.iter().zip(ring.iter().cycle().skip(1))
}

/// The signed area of a polygon: positive if it runs anticlockwise.
pub fn signed_area(corners: &[DVec2]) -> f64 {
    edges(corners).map(|(a, b)| (a - corners[0]).perp_dot(b - corners[0])).sum::<f64>() / 2.0
}

/// The direction in which points spread most.
pub fn long_axis(points: &[DVec2]) -> DVec2 {
    let mean = points.iter().sum::<DVec2>() / points.len() as f64;
    let doubled: DVec2 = points.iter().map(|point| (point - mean).rotate(point - mean)).sum();
    DVec2::from_angle(doubled.to_angle() / 2.0)
}

/// The width of the narrowest band in a direction that holds the places.
pub fn band(places: &[DVec2], direction: DVec2) -> f64 {
    let heights = || places.iter().map(|place| direction.perp_dot(*place));
    heights().fold(f64::MIN, f64::max) - heights().fold(f64::MAX, f64::min)
}

/// The centre and radius of Kåsa's algebraic fit.
pub fn fit_circle(places: &[DVec2]) -> (DVec2, f64) {
    let mean = places.iter().sum::<DVec2>() / places.len() as f64;
    let offsets = || places.iter().map(|place| place - mean);
    let scatter: DMat2 = offsets().map(|d| DMat2::from_cols(d * d.x, d * d.y)).sum();
    let center = mean + scatter.inverse() * offsets().map(|d| d * d.length_squared() / 2.0).sum::<DVec2>();
    (center, places.iter().map(|place| place.distance(center)).sum::<f64>() / places.len() as f64)
}

pub fn distance_from_segment(place: DVec2, start: DVec2, end: DVec2) -> f64 {
    let chord = end - start;
    let share = ((place - start).dot(chord) / chord.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    place.distance(start + chord * share)
}
