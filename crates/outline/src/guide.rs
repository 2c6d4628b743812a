//! The curves on a sheet that the sides of a boundary follow.

use gaussmap_core::Surface;
use glam::DVec2;

use crate::sheet::Sheet;

/// Newton's method starts within a few spacings of its root, and needs no more steps than this.
const NEWTON_STEPS: usize = 5;
/// It has arrived when a step is below this share of the distance that it may go.
const ARRIVED: f64 = 1e-4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Guide<'a> {
    /// `direction` is a unit vector, with the shape on its left.
    Line {
        point: DVec2,
        direction: DVec2,
    },
    Circle {
        center: DVec2,
        radius: f64,
    },
    /// Where the sheet meets another surface.
    Crease(&'a Surface),
}

impl Guide<'_> {
    /// A function that is zero on the curve, and its gradient.
    pub fn level(&self, sheet: &Sheet, at: DVec2) -> (f64, DVec2) {
        match *self {
            Self::Line { point, direction } => (direction.perp_dot(at - point), direction.perp()),
            Self::Circle { center, radius } => (at.distance(center) - radius, (at - center).normalize_or(DVec2::X)),
            Self::Crease(surface) => {
                let (point, tangents) = sheet.lift(at);
                let (distance, normal) = surface.distance_and_normal(point);
                (distance, tangents.map(|tangent| tangent.dot(normal)).into())
            }
        }
    }

    /// A point of the curve near `at`, if one is found within `reach`.
    pub fn foot(&self, sheet: &Sheet, at: DVec2, reach: f64) -> Option<DVec2> {
        let step = |at| {
            let (level, gradient) = self.level(sheet, at);
            gradient * level / gradient.length_squared()
        };
        newton(at, reach, step)
    }

    /// The distance of a place from the curve, to first order.
    pub fn distance(&self, sheet: &Sheet, at: DVec2) -> f64 {
        let (level, gradient) = self.level(sheet, at);
        level.abs() / gradient.length()
    }

    /// Where the curve crosses another, within `reach` of `near`.
    pub fn crossing(&self, other: &Self, sheet: &Sheet, near: DVec2, reach: f64) -> Option<DVec2> {
        newton(near, reach, |at| {
            let ((a, slope_a), (b, slope_b)) = (self.level(sheet, at), other.level(sheet, at));
            (slope_a.perp() * b - slope_b.perp() * a) / slope_a.perp_dot(slope_b)
        })
    }
}

/// Takes `step` away from `start` until it is negligible. `None` if that does not happen within `reach`.
fn newton(start: DVec2, reach: f64, step: impl Fn(DVec2) -> DVec2) -> Option<DVec2> {
    let mut at = start;
    for _ in 0..NEWTON_STEPS {
        let step = step(at);
        at -= step;
        if step.length() <= ARRIVED * reach {
            return (at.distance(start) <= reach).then_some(at);
        }
    }
    None
}
