//! Whether two regions are one surface.

use gaussmap_core::Kind;
use gaussmap_fit::{Fit, Hints, Loss, Primitive, Ruler, Sample, refine, refine_pose};
use glam::DVec3;

use crate::criterion::{Gain, simplest, taper, turn};
use crate::ends::breadth;
use crate::form::median;
use crate::region::{Hold, LEVEL, Region, SAMPLE, evenly};
use crate::sites::Sites;

/// Places that stand for a region when gaps are measured.
const SPOTS: usize = 96;
/// A shadow may be as long as the longer piece beside it, and on a pipe this many times that.
const PIPE_SHADOW: f64 = 3.0;
/// A cylinder that reaches this many radii from its middle is a pipe, and may bend by this angle, 2°.
const PIPE: f64 = 5.0;
const PIPE_BEND: f64 = 0.035;
/// Radii that differ by less than this share may be one; others only if the wrong one multiplies a misfit by less than this.
const SAME_RADIUS: f64 = 0.1;
const RADIUS_RATIO: f64 = 1.3;
/// The centre of a cylinder's points lies this share of the radius inside it if they reach more than half way round.
const RING: f64 = 0.5;
/// A pipe is no part of another kind of surface from which it turns by 17°, however loose that is.
const PIPE_TURN: f64 = 0.3;
/// The sine of 20°: pieces whose normals differ by more are not worth a joint fit.
const ROUGHLY_PARALLEL: f64 = 0.34;
/// How fast a piece may leave another's surface, as a slope, and still be worth a joint fit.
const DRIFT: f64 = 0.1;
/// Form error may multiply a piece's misfit by this much when the surface must also fit another piece.
const FORM_RATIO: f64 = 2.5;
/// The same for a surface that shows more form error than noise, and whose far end may stray more.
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

/// What merging adds to a piece's misfit counts up to this factor, or each loose merge would make way for a looser one.
const COMPOUNDED: f64 = 2.0;
/// A piece that is smaller than another by this factor cannot show that the other is of a richer kind.
const SLIGHT: f64 = 8.0;

/// A region, with what it takes to tell where it is.
pub(crate) struct Piece {
    pub region: Region,
    pub center: DVec3,
    /// The holds of the pieces that it has just taken in.
    taken: Vec<Hold>,
    pub ruler: Ruler,
    pub spots: Vec<DVec3>,
    /// The distance of the farthest spot from the centre.
    pub reach: f64,
    /// Its misfit before it took in others.
    own_misfit: f64,
}

impl Piece {
    pub fn new(region: Region) -> Option<Self> {
        let ruler = Ruler::new(&region.fit.primitive);
        let spots: Vec<_> = region.sample.thinned(SPOTS).map(|(point, ..)| point).collect();
        let center = region.sample.centroid();
        let reach = spots.iter().map(|spot| spot.distance_squared(center)).reduce(f64::max)?.sqrt();
        Some(Self { own_misfit: region.fit.misfit, region, taken: Vec::new(), ruler, spots, center, reach })
    }

    pub fn weight(&self) -> f64 {
        self.region.sample.weight()
    }

    /// The farthest that the centre of a smaller piece of the same surface can be.
    pub fn range(&self) -> f64 {
        2.0 * self.reach * (1.0 + self.shadow())
    }

    /// Its usual distance from its surface.
    fn rms(&self) -> f64 {
        f64::from(self.region.noise) * self.region.fit.misfit.min(COMPOUNDED * self.own_misfit.max(1.0)).max(0.7)
    }

    fn is_pipe(&self) -> bool {
        let Primitive { kind, radius, .. } = self.region.fit.primitive;
        kind == Kind::Cylinder && self.reach > PIPE * radius
    }

    fn shadow(&self) -> f64 {
        if self.region.fit.primitive.kind == Kind::Cylinder { PIPE_SHADOW } else { 1.0 }
    }

    /// A quick test: is the other near enough, and roughly on this surface where it comes nearest?
    pub fn may_continue_as(&self, other: &Self) -> bool {
        let (distance, near) = (self.center.distance(other.center), 4.0 * (self.rms() + other.rms()));
        let is_on = |spot: DVec3, gap: f64| {
            let (height, normal) = self.ruler.probe(spot);
            height.abs() < near + DRIFT * gap && normal.cross(other.ruler.probe(spot).1).length() < ROUGHLY_PARALLEL
        };
        if self.ruler.probe(other.center).0.abs() > other.reach + near + DRIFT * distance
            || evenly(&other.spots, 8).filter(|&&spot| is_on(spot, distance)).nth(1).is_none()
        {
            return false;
        }
        let (from, to) = nearest_pair(&self.spots, &other.spots);
        let (across, gap) = (to - from).normalize_and_length();
        is_on(to, gap) && gap <= self.shadow() * breadth(&self.spots, across).max(breadth(&other.spots, across))
    }

    /// Takes in the points of another piece. It must be [`settled`](Self::settled) afterwards.
    pub fn absorb(&mut self, mut other: Self, fit: Fit) {
        let total = self.weight() + other.weight();
        let share = |piece: &Self| (SAMPLE as f64 * piece.weight() / total).ceil() as usize;
        let sample = [&*self, &other].into_iter().flat_map(|piece| self.weighed(piece, share(piece))).collect();
        (self.region.sample, self.region.fit) = (sample, fit);
        self.taken.append(&mut other.region.holds);
        self.region.normals.append(&mut other.region.normals);
    }

    /// At most so many points of a piece, as they would count in this one.
    fn weighed<'a>(&'a self, piece: &'a Self, most: usize) -> impl Iterator<Item = (DVec3, f64, f64)> + 'a {
        let weigh = |(point, noise, weight)| (point, self.region.weighing_noise(noise as f32).into(), weight);
        piece.region.sample.thinned(most).map(weigh)
    }

    pub fn settled(mut self, ground: &dyn Ground) -> Self {
        self.region.holds.append(&mut self.taken);
        self.region.holds.sort_by_key(|hold| (hold.cell, !hold.firm));
        self.region.normals = evenly(&self.region.normals, SPOTS).copied().collect();
        self.region.is_merged = true;
        ground.measure(&mut self.region);
        Self { own_misfit: self.own_misfit, ..Self::new(self.region).expect("it has points") }
    }
}

pub(crate) fn nearest_pair(these: &[DVec3], those: &[DVec3]) -> (DVec3, DVec3) {
    let nearest = |spots: &[DVec3], to: DVec3| {
        *spots.iter().min_by_key(|spot| spot.distance_squared(to).to_bits()).unwrap_or(&to)
    };
    let descend = |&start: &DVec3| {
        let to = nearest(those, nearest(these, start));
        (nearest(these, to), to)
    };
    evenly(those, 4).map(descend).min_by_key(|(from, to)| from.distance_squared(*to).to_bits()).unwrap_or_default()
}

/// Whether a piece of pipe continues the near end of another. A long pipe may sag too much for one cylinder to show it.
fn is_one_pipe(large: &Piece, small: &Piece, of_small: &Sample, rms: f64, seam: &[[&Hold; 2]]) -> bool {
    let [a, b] = [large, small].map(|piece| piece.region.fit.primitive);
    if [a.kind, b.kind] != [Kind::Cylinder; 2] || !large.is_pipe() || a.axis.cross(b.axis).length() > PIPE_BEND {
        return false;
    }
    let mut end: Vec<_> = large.region.sample.thinned(SAMPLE).map(|(point, noise, _)| (point, noise, 1.0)).collect();
    end.sort_by_cached_key(|(point, ..)| point.distance_squared(small.center).to_bits());
    let end: Sample = end.into_iter().take(SPOTS / 2).collect();
    let both = end.thinned(SPOTS).chain(of_small.thinned(SPOTS / 2).map(|(point, noise, _)| (point, noise, 1.0)));
    let joint = refine(Primitive { radius: a.radius, ..b }, &both.collect(), Loss::Robust(6)).primitive;
    let fits = |(piece, sample): (&Piece, &Sample)| {
        Fit::of(joint, sample).misfit * f64::from(piece.region.noise) < FORM_RATIO * rms
    };
    [(large, &end), (small, of_small)].into_iter().all(fits)
        && joint.axis.cross(a.axis).length() < PIPE_BEND
        && step(seam, &joint) < SEAM_STEP * rms
        && could_have(small, of_small, &Primitive { radius: a.radius, ..joint })
}

/// Whether two cylinders reach round their axes, and differ in radius by more than form error could make them.
fn are_stepped(large: &Piece, small: &Piece) -> bool {
    let is_ring = |piece: &Piece| {
        let Primitive { kind, radius, .. } = piece.region.fit.primitive;
        kind == Kind::Cylinder && -piece.ruler.probe(piece.center).0 > RING * radius
    };
    let step = (large.region.fit.primitive.radius - small.region.fit.primitive.radius).abs();
    is_ring(large) && is_ring(small) && step > SEAM_STEP * (large.rms() + small.rms())
}

/// Whether a piece, if it is a cylinder, could have the radius of another. Sag moves a pipe, but does not swell it.
fn could_have(piece: &Piece, sample: &Sample, other: &Primitive) -> bool {
    let own = piece.region.fit.primitive;
    let loss = || Gain::ratio(refine_pose(*other, sample, Loss::Robust(8)).misfit, Fit::of(own, sample).misfit);
    [own.kind, other.kind] != [Kind::Cylinder; 2]
        || (own.radius / other.radius - 1.0).abs() < SAME_RADIUS
        || loss() < RADIUS_RATIO
}

/// The median step across a seam, measured from a surface.
fn step(seam: &[[&Hold; 2]], primitive: &Primitive) -> f64 {
    let ruler = Ruler::new(primitive);
    median(&mut seam.iter().map(|[a, b]| (a.mean(&ruler) - b.mean(&ruler)).abs()).collect::<Vec<_>>()).into()
}

/// What pieces are judged by.
pub(crate) struct Verdict<'a> {
    pub ground: &'a dyn Ground,
    /// The scene's form error, as a length.
    pub usual_form: f64,
}

impl Verdict<'_> {
    /// One surface through two pieces, unless keeping them apart gains something real.
    pub fn joint_fit(&self, large: &Piece, small: &Piece) -> Option<Fit> {
        let (seam, is_exact) = (self.ground.seam(large, small), self.ground.is_exact());
        // A sample of a CAD model has no shadows.
        if seam.is_empty() && is_exact || are_stepped(large, small) {
            return None;
        }
        let pieces = [&large.region, &small.region];
        let [first, second] = pieces.map(|region| region.sample.thinned(SPOTS).collect::<Sample>());
        let sample: Sample = large.weighed(large, SPOTS).chain(large.weighed(small, SPOTS)).collect();
        let gains = |joint: &Fit, rms: f64| {
            [(&large.region, &first), (&small.region, &second)].map(|(region, sample)| Gain {
                ratio: Fit::of(joint.primitive, sample).misfit * f64::from(region.noise) / rms,
                turn: turn(&joint.primitive, &region.fit.primitive, sample)
                    .max(taper(&joint.primitive, &region.fit.primitive)),
                count: region.sample.len(),
                parameters: Primitive::freedom(region.fit.primitive.kind),
            })
        };
        let rms = large.rms().max(small.rms());
        // Short pieces show little of the form error that the whole would have.
        let span = large.center.distance(small.center) + large.reach + small.reach;
        let expected = if seam.is_empty() { rms.min(SHADOW_FORM * f64::from(small.region.noise)) } else { rms }
            .max(self.usual_form.min(FORM_SLOPE * span * large.shadow()));
        let holds_both = |joint: &Fit| {
            let (gains, step) = (gains(joint, expected), step(&seam, &joint.primitive));
            if small.is_pipe() && joint.primitive.kind != Kind::Cylinder && gains[1].turn > PIPE_TURN {
                return false;
            }
            let within = |ratio| gains.iter().all(|gain| gain.ratio < ratio && !gain.is_real());
            if seam.is_empty() {
                let runs_on = gains[1].turn < LEVEL_TURN
                    && large.region.fit.misfit < MOST_FORM
                    && gains.iter().all(|gain| gain.ratio * expected < FORM_RATIO * rms);
                return within(if large.region.form.0 > 1.0 { WAVY_RATIO } else { FORM_RATIO })
                    || runs_on && rms > expected;
            }
            let [on_large, on_small] = gains;
            // The highest of so many bumps of the small piece's size stands out by about this much.
            let highest = (2.0 * (large.weight() / small.weight()).ln()).sqrt();
            let is_bump = on_small.ratio < 1.2 * highest;
            // Rounding gathers the points of one face on two levels, each far smoother than the noise.
            let is_level = small.region.fit.misfit < LEVEL && !is_exact && on_small.ratio < 2.0 * FORM_RATIO;
            let is_curl = joint.primitive.kind == Kind::Plane
                && large.region.form.0 > 1.0
                && on_large.ratio < FORM_RATIO
                && on_small.turn < WAVE_TURN
                && on_small.ratio < WAVE_TAILS * highest;
            // Form error is smooth, so it makes no step however large it is.
            let is_joined = step < TALLEST_STEP * f64::from(large.region.noise.max(small.region.noise));
            is_joined && (is_bump || is_level || step < SEAM_STEP * rms && (is_curl || within(2.0 * FORM_RATIO)))
        };
        let as_large = refine(large.region.fit.primitive, &sample, Loss::Robust(5));
        let keeps_radii = || {
            !large.is_pipe() && !small.is_pipe()
                || could_have(large, &first, &as_large.primitive) && could_have(small, &second, &as_large.primitive)
        };
        if holds_both(&as_large) && keeps_radii() || is_one_pipe(large, small, &second, rms, &seam) {
            return Some(as_large);
        }
        if seam.is_empty() || !is_exact && large.weight() > SLIGHT * small.weight() {
            return None;
        }
        // A richer kind must fit both pieces as well as they fit alone, or it would round off every shallow crease.
        let normals = [&large.region.normals[..], &small.region.normals].concat();
        let hints = Hints { normals: &normals, axis: None, near: Some(small.region.fit.primitive) };
        let richer = simplest(&sample, hints, 0.0, Gain::is_significant)?;
        (!gains(&richer, rms).iter().any(Gain::is_significant) && holds_both(&richer)).then_some(richer)
    }
}

/// What regions lie on: the cells of one survey, or the overlaps between tiles.
pub(crate) trait Ground: Sync {
    /// Whether the points have no noise.
    fn is_exact(&self) -> bool;

    /// Brings a region's `form` and `noise` up to date.
    fn measure(&self, region: &mut Region);

    /// Pairs of holds, one of each piece, where they meet.
    fn seam<'a>(&self, large: &'a Piece, small: &'a Piece) -> Vec<[&'a Hold; 2]>;
}

impl Ground for Sites<'_> {
    fn is_exact(&self) -> bool {
        self.survey.is_exact
    }

    fn measure(&self, region: &mut Region) {
        region.measure(&self.sites);
    }

    /// They meet on the same or linked cells.
    fn seam<'a>(&self, large: &'a Piece, small: &'a Piece) -> Vec<[&'a Hold; 2]> {
        // Where two pieces of one surface meet, neither wins points clearly.
        let is_telling = |hold: &&Hold| hold.firm || hold.count >= 4;
        let beside = |cell: usize| {
            let mut near = std::iter::once(cell).chain(self.graph.links(cell).take(6));
            near.find_map(|cell| large.region.hold_on(cell).filter(is_telling))
        };
        let near = |hold: &&Hold| is_telling(hold) && hold.spot.as_dvec3().distance(large.center) < 2.0 * large.reach;
        let pairs = evenly(&small.region.holds, SAMPLE).filter(near);
        pairs.filter_map(|hold| Some([beside(hold.cell as usize)?, hold])).collect()
    }
}
