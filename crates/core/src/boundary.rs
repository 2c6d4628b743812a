use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A closed polygon of `[u, v]` corners, the first not repeated. Its edges are straight in `u` and `v`.
pub type Ring = Vec<[f32; 2]>;

/// The part of a surface that was scanned, as polygons in the surface's parameters `u` and `v`.
///
/// With O the surface's `point`, `center` or `apex`, z = x × y and e = x cos u + y sin u, angles in degrees:
///
/// | Kind | Point at (u, v) |
/// |---|---|
/// | plane | O + u x + v y |
/// | cylinder | O + r e + v z |
/// | cone | O + v (e sin α + z cos α) |
/// | sphere | O + r (e cos v + z sin v) |
/// | torus | O + (R + r cos v) e + r z sin v |
///
/// An angle `u` lies between 0 and 360. A torus's `v` spans at most 360.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Boundary {
    /// The unit vector x.
    #[schemars(with = "[f64; 3]")]
    pub x_axis: DVec3,
    /// The unit vector y, such that x × y is the surface's normal or axis.
    #[schemars(with = "[f64; 3]")]
    pub y_axis: DVec3,
    /// The separate pieces, largest first.
    pub patches: Vec<Patch>,
}

/// One connected piece of a [`Boundary`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Patch {
    /// Anticlockwise.
    pub outer: Ring,
    /// Clockwise.
    pub holes: Vec<Ring>,
}

impl Patch {
    /// The outer ring, then the holes. The patch lies to the left of each.
    pub fn rings(&self) -> impl Iterator<Item = &Ring> {
        std::iter::once(&self.outer).chain(&self.holes)
    }
}

/// One end of a cylinder or cone, or of a torus's tube.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct End {
    /// The centre of the cross section.
    #[schemars(with = "[f64; 3]")]
    pub point: DVec3,
    /// The radius of the cross section.
    pub radius: f64,
}
