//! Rings that stand for circles, for formats that can hold a true one.

use std::f64::consts::TAU;

use gaussmap_core::Patch;
use glam::DVec2;

use crate::chart::Chart;
use crate::planar::{distance_from_segment, edges, fit_circle, widen};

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
    // Twice as far as the circle may lie from the ring: by a corner's error, and by the sagitta of its longest edge.
    let clearance = 2.0 * ROUNDNESS * radius + longest.powi(2) / radius / 4.0;
    let clear = |(a, b): (&[f32; 2], &[f32; 2])| {
        let (a, b) = (widen(a), widen(b));
        a.distance(center).max(b.distance(center)) < radius - clearance
            || distance_from_segment(center, a, b) > radius + clearance
    };
    let mut others = patch.rings().enumerate().filter(|(other, _)| *other != index).flat_map(|(_, ring)| edges(ring));
    others.all(clear).then_some((center, radius))
}
