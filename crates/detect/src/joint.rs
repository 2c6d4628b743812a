//! Whether two regions are one surface.

use gaussmap_core::{Kind, median};
use gaussmap_fit::{Fit, Hints, Loss, Primitive, Ruler, Sample, refine};

use crate::criterion::{Gain, simplest, taper, turn};
use crate::ground::Ground;
use crate::piece::{Piece, SPOTS};
use crate::pipes;
use crate::region::{Hold, LEVEL};

/// Form error may multiply a piece's misfit by this much when the surface must also fit another piece; and by this much
/// if the two meet in a seam without a step.
const FORM_RATIO: f64 = 2.5;
const SEAM_RATIO: f64 = 5.0;
/// The first for a surface that shows more form error than noise, and whose far end may stray more.
const WAVY_RATIO: f64 = 3.3;
/// The largest step, over the RMS, across a seam within one surface.
const SEAM_STEP: f64 = 2.0;
/// The same over the noise, for a bump too: layers of noise can part a little beyond the tolerance.
const TALLEST_STEP: f64 = 5.0;
/// The scene's usual form error counts for two pieces up to this share of their joint span, and more on a pipe.
const FORM_SLOPE: f64 = 0.0007;
/// Across a shadow, the pieces' own form error counts up to so many times the noise, or each join would allow a worse.
const SHADOW_FORM: f64 = 2.5;
/// It counts in full for a piece that turns by less than 1.5°, unless the misfit is more than any floor's.
const LEVEL_TURN: f64 = 0.026;
const MOST_FORM: f64 = 10.0;
/// A wavy plane curls at its edges by up to 12°, and by this many times more than its waves would by chance.
const WAVE_TURN: f64 = 0.21;
const WAVE_TAILS: f64 = 3.0;
/// A curl slopes by at least this share of its height over its reach, while a board on a wall is parallel to it.
const CURL_SLOPE: f64 = 0.3;
/// A bump may stand out this many times more than the highest of its size would by chance.
const BUMP: f64 = 1.2;
/// A pipe is no part of another kind of surface from which it turns by 17°, however loose that is.
const PIPE_TURN: f64 = 0.3;
/// A piece that is smaller than another by this factor cannot show that the other is of a richer kind.
const SLIGHT: f64 = 8.0;

/// What pieces are judged by.
pub(crate) struct Verdict<'a> {
    pub ground: &'a dyn Ground,
    /// The scene's form error, as a length.
    pub usual_form: f64,
}

/// Two pieces on trial.
struct Pair<'a> {
    large: &'a Piece,
    small: &'a Piece,
    /// Some points of each.
    samples: [Sample; 2],
    seam: Vec<[&'a Hold; 2]>,
    /// The RMS of the looser piece, and that which one surface through both may be expected to have.
    rms: f64,
    expected: f64,
    is_exact: bool,
}

impl Verdict<'_> {
    /// One surface through two pieces, unless keeping them apart gains something real.
    pub fn joint_fit(&self, large: &Piece, small: &Piece) -> Option<Fit> {
        let (seam, is_exact) = (self.ground.seam(large, small), self.ground.is_exact());
        if seam.is_empty() && !self.ground.has_shadows() || pipes::are_stepped(large, small) {
            return None;
        }
        let rms = large.rms().max(small.rms());
        let shown = if seam.is_empty() { rms.min(SHADOW_FORM * f64::from(small.region.noise)) } else { rms };
        // Short pieces show little of the form error that the whole would have.
        let span = large.center.distance(small.center) + large.reach + small.reach;
        let expected = shown.max(self.usual_form.min(FORM_SLOPE * span * large.shadow()));
        let samples = [large, small].map(|piece| piece.region.sample.thinned(SPOTS).collect());
        Pair { large, small, samples, seam, rms, expected, is_exact }.joint_fit()
    }
}

impl Pair<'_> {
    fn joint_fit(&self) -> Option<Fit> {
        let Self { large, small, .. } = *self;
        let sample: Sample = large.weighed(large, SPOTS).chain(large.weighed(small, SPOTS)).collect();
        let as_large = refine(large.region.fit.primitive, &sample, Loss::Robust(5));
        if self.lies_on(&as_large.primitive) && self.keeps_radii(&as_large.primitive) || self.is_one_pipe() {
            return Some(as_large);
        }
        if self.seam.is_empty() || !self.is_exact && large.weight() > SLIGHT * small.weight() {
            return None;
        }
        // A richer kind must fit both pieces as well as they fit alone, or it would round off every shallow crease.
        let normals = [&large.region.normals[..], &small.region.normals].concat();
        let hints = Hints { normals: &normals, axis: None, near: Some(small.region.fit.primitive) };
        let richer = simplest(&sample, hints, 0.0, Gain::is_significant)?;
        let fits_as_well = !self.gains(&richer.primitive, self.rms).iter().any(Gain::is_significant);
        (fits_as_well && self.lies_on(&richer.primitive)).then_some(richer)
    }

    fn pieces(&self) -> [(&Piece, &Sample); 2] {
        [(self.large, &self.samples[0]), (self.small, &self.samples[1])]
    }

    /// What each piece gains by a surface of its own, if that leaves this `rms`.
    fn gains(&self, joint: &Primitive, rms: f64) -> [Gain; 2] {
        self.pieces().map(|(Piece { region, .. }, sample)| {
            let own = &region.fit.primitive;
            Gain {
                ratio: Fit::of(*joint, sample).misfit * f64::from(region.noise) / rms,
                turn: turn(joint, own, sample).max(taper(joint, &region.fit, sample)),
                count: region.sample.len(),
                parameters: Primitive::freedom(own.kind),
            }
        })
    }

    /// Whether both pieces keep to a surface as closely as form error allows.
    fn lies_on(&self, joint: &Primitive) -> bool {
        let gains = self.gains(joint, self.expected);
        let is_stray_pipe = self.small.is_pipe() && joint.kind != Kind::Cylinder && gains[1].turn > PIPE_TURN;
        !is_stray_pipe && if self.seam.is_empty() { self.spans_shadow(gains) } else { self.spans_seam(joint, gains) }
    }

    fn spans_shadow(&self, gains: [Gain; 2]) -> bool {
        let Self { large, rms, expected, .. } = *self;
        let runs_on = gains[1].turn < LEVEL_TURN
            && large.region.fit.misfit < MOST_FORM
            && rms > expected
            && gains.iter().all(|gain| gain.ratio * expected < FORM_RATIO * rms);
        runs_on || are_within(gains, if large.region.form.0 > 1.0 { WAVY_RATIO } else { FORM_RATIO })
    }

    fn spans_seam(&self, joint: &Primitive, gains @ [on_large, on_small]: [Gain; 2]) -> bool {
        let (Self { large, small, .. }, step) = (self, self.step(joint));
        // The highest of so many bumps of the small piece's size stands out by about this much.
        let highest = (2.0 * (large.weight() / small.weight()).ln()).sqrt();
        let is_bump = on_small.ratio < BUMP * highest;
        // Rounding gathers the points of one face on two levels, each far smoother than the noise.
        let is_level = small.region.fit.misfit < LEVEL && !self.is_exact && on_small.ratio < SEAM_RATIO;
        let is_curl = joint.kind == Kind::Plane
            && large.region.form.0 > 1.0
            && on_large.ratio < FORM_RATIO
            && (CURL_SLOPE * on_small.ratio * self.expected / small.reach..WAVE_TURN).contains(&on_small.turn)
            && on_small.ratio < WAVE_TAILS * highest;
        // Form error is smooth, so it makes no step however large it is.
        step < TALLEST_STEP * f64::from(large.region.noise.max(small.region.noise))
            && (is_bump || is_level || step < SEAM_STEP * self.rms && (is_curl || are_within(gains, SEAM_RATIO)))
    }

    fn keeps_radii(&self, joint: &Primitive) -> bool {
        !self.large.is_pipe() && !self.small.is_pipe()
            || self.pieces().into_iter().all(|(piece, sample)| pipes::could_have(piece, sample, joint))
    }

    fn is_one_pipe(&self) -> bool {
        pipes::junction(self.large, self.small, &self.samples[1]).is_some_and(|(joint, end)| {
            let fits = |(piece, sample): (&Piece, &Sample)| {
                Fit::of(joint, sample).misfit * f64::from(piece.region.noise) < FORM_RATIO * self.rms
            };
            fits((self.large, &end)) && fits(self.pieces()[1]) && self.step(&joint) < SEAM_STEP * self.rms
        })
    }

    /// The median step across the seam, measured from a surface.
    fn step(&self, joint: &Primitive) -> f64 {
        let ruler = Ruler::new(joint);
        median(self.seam.iter().map(|[a, b]| (a.mean(&ruler) - b.mean(&ruler)).abs())).into()
    }
}

/// Whether neither gain reaches a ratio, or is real.
fn are_within(gains: [Gain; 2], ratio: f64) -> bool {
    gains.iter().all(|gain| gain.ratio < ratio && !gain.is_real())
}
