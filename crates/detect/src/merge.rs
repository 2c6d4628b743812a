//! Joins the regions that are one surface, whether they touch or a shadow parts them.

use gaussmap_core::Kind;
use gaussmap_fit::{Fit, Hints, Loss, Primitive, Ruler, Sample, refine};
use glam::DVec3;
use rayon::prelude::*;

use crate::criterion::{Gain, simplest, turn};
use crate::form::median;
use crate::region::{Region, SAMPLE, evenly};
use crate::sites::Sites;

/// Places that stand for a region when gaps are measured.
const SPOTS: usize = 96;
/// A shadow may be as long as the longer piece beside it, and on a pipe this many times that.
const PIPE_SHADOW: f64 = 3.0;
/// The sine of 20°: pieces whose normals differ by more are not worth a joint fit.
const ROUGHLY_PARALLEL: f64 = 0.34;
/// How fast a piece may leave another's surface, as a slope, and still be worth a joint fit.
const DRIFT: f64 = 0.1;
/// Form error may multiply a piece's misfit by this much when the surface must also fit another piece.
const FORM_RATIO: f64 = 2.5;
/// The largest step, over the RMS, across a seam within one surface.
const SEAM_STEP: f64 = 2.0;
/// The scene's usual form error counts for two pieces up to this share of their joint span, and more on a pipe.
const FORM_SLOPE: f64 = 0.0007;
/// A wavy plane curls at its edges by up to 12°, and by this many times more than its waves would by chance.
const WAVE_TURN: f64 = 0.21;
const WAVE_TAILS: f64 = 3.0;

/// A region, with what it takes to tell where it is.
struct Piece {
    region: Region,
    ruler: Ruler,
    spots: Vec<DVec3>,
    center: DVec3,
    reach: f64,
    /// Its usual distance from its surface.
    rms: f64,
}

/// Lets each region, largest first, take in the others that continue it.
pub(crate) fn merge(cells: &Sites, regions: &mut Vec<Region>) {
    let usual_form = usual_form(regions);
    let mut pieces: Vec<_> = std::mem::take(regions).into_par_iter().map(Piece::new).collect();
    for first in 0..pieces.len() {
        let Some(mut piece) = pieces[first].take() else { continue };
        let mut refused = Vec::new();
        loop {
            let near = |&other: &usize| {
                !refused.contains(&other) && pieces[other].as_ref().is_some_and(|other| piece.may_continue_as(other))
            };
            let candidates: Vec<_> = (first + 1..pieces.len()).filter(near).collect();
            let count = piece.region.holds.len();
            for other in candidates {
                match pieces[other].as_ref().and_then(|other| joint_fit(cells, &piece, other, usual_form)) {
                    Some(fit) => piece = piece.absorb(pieces[other].take().expect("it was fitted"), fit, cells),
                    None => refused.push(other),
                }
            }
            if piece.region.holds.len() == count {
                break;
            }
        }
        regions.push(piece.region);
    }
}

/// The median form error of the largest regions, as a length.
fn usual_form(regions: &[Region]) -> f64 {
    median(&mut regions.iter().take(8).map(|region| region.form.0 * region.noise[1]).collect::<Vec<_>>()).into()
}

impl Piece {
    fn new(region: Region) -> Option<Self> {
        let ruler = Ruler::new(&region.fit.primitive);
        let spots: Vec<_> = region.sample.thinned(SPOTS).map(|(point, ..)| point).collect();
        let center = region.sample.centroid();
        let reach = spots.iter().map(|spot| spot.distance(center)).reduce(f64::max)?;
        let noise = f64::from(region.noise[1]);
        Some(Self { rms: noise * region.fit.misfit.max(0.7), region, ruler, spots, center, reach })
    }

    fn shadow(&self) -> f64 {
        if self.region.fit.primitive.kind == Kind::Cylinder { PIPE_SHADOW } else { 1.0 }
    }

    /// A quick test: is the other near enough, and roughly on this surface where it comes nearest?
    fn may_continue_as(&self, other: &Self) -> bool {
        let longest_gap = 2.0 * self.reach.max(other.reach) * self.shadow();
        let distance = self.center.distance(other.center);
        if distance > self.reach + other.reach + longest_gap {
            return false;
        }
        let is_on = |spot: DVec3, gap: f64| {
            let (height, normal) = self.ruler.probe(spot);
            height.abs() < 4.0 * (self.rms + other.rms) + DRIFT * gap
                && normal.cross(other.ruler.probe(spot).1).length() < ROUGHLY_PARALLEL
        };
        if evenly(&other.spots, 8).filter(|&&spot| is_on(spot, distance)).count() < 2 {
            return false;
        }
        let (from, to) = nearest_pair(&self.spots, &other.spots);
        let (across, gap) = (to - from).normalize_and_length();
        let extent = |piece: &Self| {
            let along = piece.spots.iter().map(|spot| spot.dot(across));
            along.clone().fold(f64::MIN, f64::max) - along.fold(f64::MAX, f64::min)
        };
        is_on(to, gap) && gap <= self.shadow() * extent(self).max(extent(other))
    }

    fn absorb(mut self, mut other: Self, fit: Fit, cells: &Sites) -> Self {
        let total = self.region.sample.weight() + other.region.sample.weight();
        let share = |region: &Region| (SAMPLE as f64 * region.sample.weight() / total).ceil() as usize;
        let sample =
            [&self.region, &other.region].into_iter().flat_map(|region| region.sample.thinned(share(region))).collect();
        self.region.adopt(fit, &cells.sites);
        other.region.adopt(fit, &cells.sites);
        let mut region = Region { sample, ..self.region };
        region.holds.append(&mut other.region.holds);
        region.holds.sort_by_key(|hold| (hold.cell, !hold.firm));
        region.normals.append(&mut other.region.normals);
        region.measure_form(&cells.sites);
        Self::new(region).expect("it has points")
    }
}

fn nearest_pair(these: &[DVec3], those: &[DVec3]) -> (DVec3, DVec3) {
    let nearest = |spots: &[DVec3], to: DVec3| {
        *spots.iter().min_by_key(|spot| spot.distance_squared(to).to_bits()).unwrap_or(&to)
    };
    let descend = |&start: &DVec3| {
        let to = nearest(those, nearest(these, start));
        (nearest(these, to), to)
    };
    evenly(those, 6).map(descend).min_by_key(|(from, to)| from.distance_squared(*to).to_bits()).unwrap_or_default()
}

/// One surface through two pieces, unless keeping them apart gains something real.
fn joint_fit(cells: &Sites, large: &Piece, small: &Piece, usual_form: f64) -> Option<Fit> {
    let pieces = [&large.region, &small.region];
    let sample: Sample = pieces.into_iter().flat_map(|region| region.sample.thinned(SAMPLE / 2)).collect();
    // Short pieces show little of the form error that the whole would have.
    let span = large.center.distance(small.center) + large.reach + small.reach;
    let own = large.rms.max(small.rms).max(usual_form.min(FORM_SLOPE * span * large.shadow()));
    let gains = |joint: Fit, own: f64| {
        pieces.map(|region| Gain {
            ratio: Fit::of(joint.primitive, &region.sample).misfit * f64::from(region.noise[1]) / own,
            turn: turn(&joint.primitive, &region.fit.primitive, &region.sample),
            count: region.sample.len(),
            parameters: Primitive::freedom(region.fit.primitive.kind),
        })
    };
    let seam = seam(cells, large, small);
    let holds_both = |joint: &Fit| {
        let (gains, ruler) = (gains(*joint, own), Ruler::new(&joint.primitive));
        let step = |&(a, b): &(DVec3, DVec3)| (ruler.probe(a).0 - ruler.probe(b).0).abs() as f32;
        let step = f64::from(median(&mut seam.iter().map(step).collect::<Vec<_>>()));
        let within = |ratio| gains.iter().all(|gain| gain.ratio < ratio && !gain.is_real());
        if seam.is_empty() {
            return !cells.survey.is_exact && within(FORM_RATIO);
        }
        // The highest of so many bumps of the small piece's size stands out by about this much.
        let highest = (2.0 * (large.region.sample.weight() / small.region.sample.weight()).ln()).sqrt();
        let is_wavy = joint.primitive.kind == Kind::Plane && large.region.form.0 > 1.0 && gains[1].turn < WAVE_TURN;
        // Rounding gathers the points of one face on two levels, each far smoother than the noise.
        let is_level = small.region.fit.misfit < 0.1 && !cells.survey.is_exact;
        let is_smooth = step < SEAM_STEP * large.rms.max(small.rms);
        is_level && gains[1].ratio < 2.0 * FORM_RATIO
            || gains[1].ratio < 1.2 * highest
            || is_smooth
                && (within(2.0 * FORM_RATIO)
                    || is_wavy && gains[0].ratio < FORM_RATIO && gains[1].ratio < WAVE_TAILS * highest)
    };
    let as_large = refine(large.region.fit.primitive, &sample, Loss::Robust(6));
    if holds_both(&as_large) {
        return Some(as_large);
    }
    // A richer kind must fit both pieces as well as they fit alone, or it would round off every shallow crease.
    let normals = [&large.region.normals[..], &small.region.normals].concat();
    let hints = Hints { normals: &normals, axis: None, near: Some(small.region.fit.primitive) };
    let richer = (!seam.is_empty()).then(|| simplest(&sample, hints, 0.0, Gain::is_significant))??;
    (!gains(richer, large.rms.max(small.rms)).iter().any(Gain::is_significant) && holds_both(&richer)).then_some(richer)
}

/// Pairs of places, one on each piece, in the same or linked cells.
fn seam(cells: &Sites, large: &Piece, small: &Piece) -> Vec<(DVec3, DVec3)> {
    let holds = &large.region.holds;
    let beside = |cell: usize| {
        let hold = |near: usize| {
            holds
                .get(holds.partition_point(|hold| (hold.cell as usize) < near))
                .filter(|hold| hold.cell as usize == near && hold.firm)
        };
        std::iter::once(cell).chain(cells.graph.links(cell).take(6)).find_map(hold)
    };
    let pairs = evenly(&small.region.holds, SAMPLE)
        .filter(|hold| hold.firm)
        .filter_map(|hold| Some((beside(hold.cell as usize)?, hold)));
    pairs.map(|(a, b)| (a.spot(&large.ruler), b.spot(&small.ruler))).collect()
}
