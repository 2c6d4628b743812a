//! The one criterion: when is a richer description, be it a richer kind or two shapes for one, worth having?

use gaussmap_core::Kind;
use gaussmap_fit::{Fit, Hints, Loss, Primitive, Ruler, Sample, propose, refine};

use crate::region::{patch, usual_noise};

/// In the order in which they are tried, since each gives the next a start.
pub(crate) const CURVED: [Kind; 4] = [Kind::Cylinder, Kind::Sphere, Kind::Cone, Kind::Torus];

/// A richer description must divide the misfit by this much at least, however far it turns the normals.
const LEAST_RATIO: f64 = 1.1;
/// One that turns the normals by this RMS angle, 5.5°, must halve the misfit too; at a tenth of it, divide it by 33.
/// Walls bow and pipes sag by less, while roofs, tapers and tanks are built to turn by more.
const TURN: f64 = 0.096;
/// Cylinders bend far more readily than they taper, so the turn of a taper counts this many times.
pub(crate) const TAPER: f64 = 3.0;
/// Radius over RMS beyond which a cylinder is truer than a depth camera's ripples leave one.
const TRUE_RADIUS: f64 = 60.0;
/// Over the number of points, this is what a parameter costs where they are so few that it is mostly fitted to noise.
const FEW_POINTS: f64 = 500.0;
/// No fit to noise divides the misfit by this much.
const PLAIN_RATIO: f64 = 4.0;
/// Misfits below this, in units of the noise, differ only by rounding.
const EXACT: f64 = 0.05;
/// Steps that bring a first guess near enough to its minimum to compare kinds.
const STEPS: usize = 8;
/// A kind is first tried on so many points for so many steps, and given up unless it divides the misfit by this much.
const TRIAL_POINTS: usize = 64;
const TRIAL_STEPS: usize = 3;
const TRIAL_RATIO: f64 = 1.08;

/// What a richer description gains.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gain {
    /// The simpler description's misfit over the richer one's.
    pub ratio: f64,
    /// The RMS angle between their normals, in radians.
    pub turn: f64,
    /// The points that these were measured on.
    pub count: usize,
    /// The parameters that it adds.
    pub parameters: usize,
}

impl Gain {
    pub fn ratio(simple: f64, rich: f64) -> f64 {
        simple.max(EXACT) / rich.max(EXACT)
    }

    pub fn between(simple: &Fit, rich: &Fit, sample: &Sample) -> Self {
        let [less, more] = [simple, rich].map(|fit| Primitive::freedom(fit.primitive.kind));
        let is_taper = [simple, rich].map(|fit| fit.primitive.kind) == [Kind::Cylinder, Kind::Cone];
        let turn = turn(&simple.primitive, &rich.primitive, sample) * if is_taper { TAPER } else { 1.0 };
        let count = sample.len().saturating_sub(more);
        Self { ratio: Self::ratio(simple.misfit, rich.misfit), turn, count, parameters: more.saturating_sub(less) }
    }

    /// Whether chance cannot explain it: it shortens the description of the points by more than its parameters take.
    pub fn is_significant(&self) -> bool {
        let count = self.count.max(1) as f64;
        let cost = if self.ratio > PLAIN_RATIO { count.ln() } else { count.ln().max(FEW_POINTS / count) };
        self.ratio > LEAST_RATIO && count * self.ratio.ln() > (self.parameters + 1) as f64 * cost / 2.0
    }

    /// Whether it is significant, and form error cannot explain it either.
    pub fn is_real(&self) -> bool {
        self.is_significant() && self.ratio > 1.0 + (TURN / self.turn).powf(1.5)
    }
}

/// The RMS angle between the normals of two surfaces over a sample.
///
/// A pipe that sags turns its normals about its axis by far more than it bends, so that part counts less on a long one.
pub(crate) fn turn(simple: &Primitive, rich: &Primitive, sample: &Sample) -> f64 {
    let (rulers, points, centroid) = ([simple, rich].map(Ruler::new), sample.thinned(32), sample.centroid());
    let (mut about, mut other, mut along) = (0.0, 0.0, 0.0);
    for (point, ..) in points.clone() {
        let turn = rulers[0].probe(point).1.cross(rulers[1].probe(point).1);
        let part = turn.dot(simple.axis).powi(2);
        (about, other) = (about + part, other + (turn.length_squared() - part).max(0.0));
        along += (point - centroid).dot(simple.axis).powi(2);
    }
    let count = points.len() as f64;
    let stoutness = if simple.kind == Kind::Cylinder { (simple.radius.powi(2) * count / along).min(1.0) } else { 1.0 };
    // Sag leaves the radius as it was.
    let swell = if [simple.kind, rich.kind] == [Kind::Cylinder; 2] {
        (simple.radius - rich.radius) / (simple.radius + rich.radius)
    } else {
        0.0
    };
    ((other + stoutness * about) / count + (1.0 - stoutness) * swell * swell).sqrt()
}

/// The turn between two cylinders or cones over a sample, as it counts against form error. A piece of a cone passes
/// for a tilted cylinder, and a turned one does not bend.
pub(crate) fn taper(a: &Primitive, fit: &Fit, sample: &Sample) -> f64 {
    let b = &fit.primitive;
    TAPER
        * match [a.kind, b.kind] {
            [Kind::Cone, Kind::Cylinder] | [Kind::Cylinder, Kind::Cone] => (a.flare + b.flare).abs(),
            [Kind::Cylinder, Kind::Cylinder] if is_turned(fit, sample) => a.axis.cross(b.axis).length(),
            _ => 0.0,
        }
}

/// Whether a cylinder is like a turned one: true to its radius, and no longer than it is round.
pub(crate) fn is_turned(&Fit { primitive, misfit }: &Fit, sample: &Sample) -> bool {
    primitive.kind == Kind::Cylinder
        && f64::from(patch(sample).length) < primitive.radius
        && TRUE_RADIUS * misfit * f64::from(usual_noise(sample)) < primitive.radius
}

/// The best surface of one kind that the hints lead to.
pub(crate) fn fit_kind(kind: Kind, sample: &Sample, hints: Hints, steps: usize) -> Option<Fit> {
    let starts = propose(kind, sample, hints).into_iter().chain(hints.near.filter(|near| near.kind == kind));
    let start = starts.map(|start| Fit::of(start, sample)).min_by(|a, b| a.misfit.total_cmp(&b.misfit))?;
    Some(start.refined(sample, Loss::Robust(steps))).filter(|fit| fit.misfit.is_finite())
}

/// The simplest kind that no richer one improves on, by the test `improves`. None is tried once a misfit is `enough`.
pub(crate) fn simplest(sample: &Sample, hints: Hints, enough: f64, improves: fn(&Gain) -> bool) -> Option<Fit> {
    simplest_of(&CURVED, sample, hints, enough, improves)
}

/// The same, among the plane and some curved kinds.
pub(crate) fn simplest_of(
    kinds: &[Kind],
    sample: &Sample,
    hints: Hints,
    enough: f64,
    improves: fn(&Gain) -> bool,
) -> Option<Fit> {
    let few: Sample = sample.thinned(TRIAL_POINTS).collect();
    let finish = |trial: Fit| {
        if few.len() == sample.len() {
            trial.refined(sample, Loss::Robust(TRIAL_STEPS))
        } else {
            refine(trial.primitive, sample, Loss::Robust(STEPS))
        }
    };
    let mut best = fit_kind(Kind::Plane, sample, hints, TRIAL_STEPS)?;
    if best.misfit <= enough.max(EXACT) || is_flat(&best, sample) {
        return Some(best);
    }
    let (mut bar, mut cylinder) = (Fit::of(best.primitive, &few).misfit, None);
    for &kind in kinds {
        if best.misfit <= enough.max(EXACT) || sample.len() < 2 * Primitive::freedom(kind) {
            break;
        }
        let of_kind = hints.near.filter(|near| near.kind == kind);
        let near = of_kind.or(Some(best.primitive).filter(|best| best.kind == Kind::Cone)).or(cylinder).or(hints.near);
        let Some(trial) = fit_kind(kind, &few, Hints { near, ..hints }, TRIAL_STEPS) else { continue };
        cylinder = cylinder.or((kind == Kind::Cylinder).then_some(trial.primitive));
        // A narrow band of a cone is a band of a sphere too, and cones are far commoner.
        let rivals_sphere = (best.primitive.kind, kind) == (Kind::Sphere, Kind::Cone);
        if trial.misfit * if rivals_sphere { 1.0 } else { TRIAL_RATIO } > bar {
            continue;
        }
        let fit = finish(trial);
        if rivals_sphere && fit.misfit < best.misfit || improves(&Gain::between(&best, &fit, sample)) {
            (best, bar) = (fit, Fit::of(fit.primitive, &few).misfit);
        }
    }
    Some(best)
}

/// Whether a plane fits to about the noise, and a quadric hardly better.
fn is_flat(plane: &Fit, sample: &Sample) -> bool {
    let patch = patch(sample);
    plane.misfit < 2.0 && patch.thickness < 1.05 * patch.roughness && patch.thickness < 0.15 * patch.width
}
