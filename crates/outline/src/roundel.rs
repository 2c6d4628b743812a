//! Rings that stand for circles, for formats that can hold a true one.

use std::f64::consts::TAU;

use gaussmap_core::Patch;
use glam::{DMat2, DVec2};

use crate::chart::{Chart, edges, widen};

/// A circle is drawn with more corners than this.
const FEWEST_CORNERS: usize = 24;
/// Its corners lie within this share of its radius: a bore that is tilted by 3° still counts.
const ROUNDNESS: f64 = 1e-3;

/// The centre and radius of the circle that the ring at `index` of a flat patch stands for, if it is one, and stays
/// clear of the other rings.
pub fn roundel(chart: &Chart, patch: &Patch, index: usize) -> Option<(DVec2, f64)> {
    let ring = patch.rings().nth(index).filter(|ring| ring.len() >= FEWEST_CORNERS && !chart.angular()[0])?;
    let corners: Vec<_> = ring.iter().map(widen).collect();
    let (center, radius) = fit_circle(&corners);
    let longest = edges(&corners).map(|(a, b)| a.distance(*b)).fold(0.0, f64::max);
    let round = corners.iter().all(|corner| (corner.distance(center) - radius).abs() < ROUNDNESS * radius);
    if !round || longest > TAU * radius / FEWEST_CORNERS as f64 {
        return None;
    }
    let clearance = 2.0 * ROUNDNESS * radius + longest.powi(2) / radius / 4.0;
    let clear = |(a, b): (&[f32; 2], &[f32; 2])| {
        let (a, b) = (widen(a), widen(b));
        a.distance(center).max(b.distance(center)) < radius - clearance
            || distance_from_segment(center, a, b) > radius + clearance
    };
    let mut others = patch.rings().enumerate().filter(|(other, _)| *other != index).flat_map(|(_, ring)| edges(ring));
    others.all(clear).then_some((center, radius))
}

/// The centre and radius of Kåsa's algebraic fit.
pub(crate) fn fit_circle(places: &[DVec2]) -> (DVec2, f64) {
    let mean = places.iter().sum::<DVec2>() / places.len() as f64;
    let offsets = || places.iter().map(|place| place - mean);
    let scatter: DMat2 = offsets().map(|d| DMat2::from_cols(d * d.x, d * d.y)).sum();
    let center = mean + scatter.inverse() * offsets().map(|d| d * d.length_squared() / 2.0).sum::<DVec2>();
    (center, places.iter().map(|place| place.distance(center)).sum::<f64>() / places.len() as f64)
}

pub(crate) fn distance_from_segment(place: DVec2, start: DVec2, end: DVec2) -> f64 {
    let chord = end - start;
    let share = ((place - start).dot(chord) / chord.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    place.distance(start + chord * share)
}
