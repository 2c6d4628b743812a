//! What it takes for two cylinders to be one. Sag moves a pipe, but does not swell it.

use gaussmap_core::Kind;
use gaussmap_fit::{Fit, Loss, Primitive, Sample, refine, refine_pose};

use crate::criterion::Gain;
use crate::piece::{Piece, SPOTS};
use crate::region::SAMPLE;

/// A pipe may bend by this angle, 2°.
const BEND: f64 = 0.035;
/// Radii that differ by less than this share may be one; others only if the wrong one multiplies a misfit by less than this.
const SAME_RADIUS: f64 = 0.1;
const RADIUS_RATIO: f64 = 1.3;
/// The centre of a cylinder's points lies this share of the radius inside it if they reach more than half way round.
const RING: f64 = 0.5;
/// Form error makes the radii of two such rings differ by less than this many times the sum of their RMS.
const RING_STEP: f64 = 2.0;

/// The cylinder through a pipe's near end and a smaller piece, if it continues that pipe's course; and the points of
/// that end. A long pipe may sag too much for one cylinder to fit all of both.
pub(crate) fn junction(large: &Piece, small: &Piece, of_small: &Sample) -> Option<(Primitive, Sample)> {
    let [a, b] = [large, small].map(|piece| piece.region.fit.primitive);
    if !large.is_pipe() || b.kind != Kind::Cylinder || a.axis.cross(b.axis).length() > BEND {
        return None;
    }
    let unweighted = |(point, noise, _)| (point, noise, 1.0);
    let mut end: Vec<_> = large.region.sample.thinned(SAMPLE).map(unweighted).collect();
    end.sort_by_cached_key(|(point, ..)| point.distance_squared(small.center).to_bits());
    let end: Sample = end.into_iter().take(SPOTS / 2).collect();
    let both = end.thinned(SPOTS).chain(of_small.thinned(SPOTS / 2).map(unweighted));
    let joint = refine(Primitive { radius: a.radius, ..b }, &both.collect(), Loss::Robust(6)).primitive;
    let continues = joint.axis.cross(a.axis).length() < BEND
        && could_have(small, of_small, &Primitive { radius: a.radius, ..joint });
    continues.then_some((joint, end))
}

/// Whether two cylinders reach round their axes, and differ in radius by more than form error could make them.
pub(crate) fn are_stepped(large: &Piece, small: &Piece) -> bool {
    let is_ring = |piece: &Piece| {
        let Primitive { kind, radius, .. } = piece.region.fit.primitive;
        kind == Kind::Cylinder && -piece.ruler.probe(piece.center).0 > RING * radius
    };
    let step = (large.region.fit.primitive.radius - small.region.fit.primitive.radius).abs();
    is_ring(large) && is_ring(small) && step > RING_STEP * (large.rms() + small.rms())
}

/// Whether a piece, if it is a cylinder, could have the radius of another.
pub(crate) fn could_have(piece: &Piece, sample: &Sample, other: &Primitive) -> bool {
    let own = piece.region.fit.primitive;
    let loss = || Gain::ratio(refine_pose(*other, sample, Loss::Robust(8)).misfit, Fit::of(own, sample).misfit);
    [own.kind, other.kind] != [Kind::Cylinder; 2]
        || (own.radius / other.radius - 1.0).abs() < SAME_RADIUS
        || loss() < RADIUS_RATIO
}
