//! What differs between the kinds: which parameters are free, and where a fit may start.

mod cone;
mod cylinder;
mod plane;
mod sphere;
mod torus;

use gaussmap_core::Kind;
use glam::DVec3;

use crate::primitive::PARAMETERS;
use crate::{Primitive, Sample};

/// Points enough for a first guess.
const GUESS_FROM: usize = 48;

/// What is known beside the points. Curved kinds other than the sphere need some of it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hints<'a> {
    /// Points on the surface, with unit normals of either sign.
    pub normals: &'a [(DVec3, DVec3)],
    /// A likely direction of the axis.
    pub axis: Option<DVec3>,
    /// A surface, of any kind, that fits roughly.
    pub near: Option<Primitive>,
}

/// A thinned sample, with hints.
struct Evidence<'a> {
    points: Vec<DVec3>,
    centroid: DVec3,
    hints: Hints<'a>,
}

struct Rules {
    free: [bool; PARAMETERS],
    guess: fn(&Evidence) -> Vec<Primitive>,
}

fn rules(kind: Kind) -> Rules {
    match kind {
        Kind::Plane => plane::RULES,
        Kind::Sphere => sphere::RULES,
        Kind::Cylinder => cylinder::RULES,
        Kind::Cone => cone::RULES,
        Kind::Torus => torus::RULES,
    }
}

pub(crate) fn free(kind: Kind) -> [bool; PARAMETERS] {
    rules(kind).free
}

/// First guesses at a surface of one kind through a sample; none if the sample is degenerate.
pub fn propose(kind: Kind, sample: &Sample, hints: Hints) -> Vec<Primitive> {
    let points = sample.thinned(GUESS_FROM).map(|(point, ..)| point).collect();
    let mut guesses = (rules(kind).guess)(&Evidence { points, centroid: sample.centroid(), hints });
    guesses.retain(Primitive::is_valid);
    guesses
}
