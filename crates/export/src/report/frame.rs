//! The cube that the view's 16-bit coordinates span.

use gaussmap_core::quantile;
use glam::DVec3;
use serde::Serialize;

/// This share of the points at either end of an axis may be strays.
const STRAYS: f64 = 0.005;
/// Points are shown up to this share of the scene's size beyond the rest.
const MARGIN: f64 = 0.25;
/// Enough points to find those ends by.
const SAMPLE: usize = 20_000;

#[derive(Clone, Copy, Serialize)]
pub struct Frame {
    /// Its least corner.
    pub corner: DVec3,
    pub side: f64,
}

impl Frame {
    /// Holds all of `surfaces`, and `points` but for far strays.
    pub fn new(points: &[DVec3], surfaces: impl Iterator<Item = DVec3>) -> Self {
        let sample = points.iter().copied().step_by(points.len().div_ceil(SAMPLE).max(1));
        let sample: Vec<_> = sample.filter(|point| point.is_finite()).collect();
        let corner = |share: f64| {
            DVec3::from(
                [0, 1, 2].map(|axis| quantile(sample.iter().map(|point| point[axis]), share).unwrap_or_default()),
            )
        };
        let bulk = (!sample.is_empty()).then(|| {
            let (low, high) = (corner(STRAYS), corner(1.0 - STRAYS));
            let margin = MARGIN * (high - low).max_element();
            [low - margin, high + margin]
        });
        let boxes = surfaces.chain(bulk.into_iter().flatten()).map(|point| (point, point));
        let (low, high) = boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        let side = Some((high - low).max_element()).filter(|&side| side > 0.0).unwrap_or(1.0);
        Self { corner: low.midpoint(high) - side / 2.0, side }
    }

    /// A point's coordinates where the frame is the unit cube.
    pub fn local(&self, point: DVec3) -> DVec3 {
        (point - self.corner) / self.side
    }

    pub fn holds(&self, point: DVec3) -> bool {
        point.cmpge(self.corner).all() && point.cmple(self.corner + self.side).all()
    }

    /// Three coordinates and the shape's place in the table, counted from 1.
    pub fn vertex(&self, point: DVec3, slot: u16) -> [u8; 8] {
        let [x, y, z] = (self.local(point) * f64::from(u16::MAX) + 0.5).as_u16vec3().to_array().map(u16::to_le_bytes);
        let slot = slot.to_le_bytes();
        [x[0], x[1], y[0], y[1], z[0], z[1], slot[0], slot[1]]
    }
}
