//! Numbers as text, without digits that mean nothing.

use std::fmt;

use gaussmap_core::Shape;
use glam::DVec3;

/// A mesh's corners are written to this share of the shape's size.
const RESOLUTION: f64 = 1e-6;

/// A finite number in the fewest digits that read back exactly, with the point and the capital E that STEP requires.
#[derive(Clone, Copy)]
pub struct Real(pub f64);

impl fmt::Display for Real {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut buffer = zmij::Buffer::new();
        // Adding zero makes -0 the same as 0.
        let text = buffer.format(self.0 + 0.0);
        match text.split_once('e') {
            Some((digits, power)) => write!(f, "{digits}{}E{power}", if digits.contains('.') { "" } else { "." }),
            None => f.write_str(text),
        }
    }
}

/// Rounds to a number of decimals.
#[derive(Clone, Copy)]
pub struct Rounding(f64);

impl Rounding {
    /// Keeps the decimal that shows `least`.
    pub fn to(least: f64) -> Self {
        Self(10f64.powi((-least.log10().floor()).clamp(0.0, 20.0) as i32))
    }

    /// Far finer than the shape was measured.
    pub fn of(shape: &Shape) -> Self {
        Self::to(RESOLUTION * shape.area.unwrap_or(0.0).sqrt())
    }

    pub fn coarser(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    pub fn apply(self, value: f64) -> f64 {
        (value * self.0).round() / self.0 + 0.0
    }

    pub fn point(self, point: DVec3) -> [Real; 3] {
        point.to_array().map(|value| Real(self.apply(value)))
    }
}

/// A value to so many significant digits, or to a whole number if that has more.
pub fn significant(value: f64, digits: i32) -> f64 {
    Rounding::to(value.abs() * 10f64.powi(1 - digits)).apply(value)
}
