//! A region as merging sees it: where it is, how far it reaches, and what it has taken in.

use gaussmap_core::Kind;
use gaussmap_fit::{Fit, Primitive, Ruler};
use glam::DVec3;

use crate::ground::Ground;
use crate::region::{Hold, Region, SAMPLE, evenly};

/// Places that stand for a region when gaps are measured.
pub(crate) const SPOTS: usize = 96;
/// A shadow may be as long as the longer piece beside it, and on a cylinder this many times that.
const PIPE_SHADOW: f64 = 3.0;
/// A cylinder that reaches this many radii from its middle is a pipe.
const PIPE: f64 = 5.0;
/// The sine of 20°: pieces whose normals differ by more are not worth a joint fit.
const ROUGHLY_PARALLEL: f64 = 0.34;
/// Nor is one that lies off another's surface by this many times the sum of their RMS, and this slope over the gap.
const OFF: f64 = 4.0;
const DRIFT: f64 = 0.1;
/// What merging adds to a piece's misfit counts up to this factor, or each loose merge would make way for a looser one.
const COMPOUNDED: f64 = 2.0;
/// A misfit below this shows only that the noise was overestimated, or that the piece lies on one level.
const LEAST_MISFIT: f64 = 0.7;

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

/// Where two pieces come nearest.
pub(crate) struct Gap {
    far_side: DVec3,
    pub length: f64,
    /// How far each piece reaches in the gap's direction.
    pub breadths: [f64; 2],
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
    pub fn rms(&self) -> f64 {
        f64::from(self.region.noise)
            * self.region.fit.misfit.min(COMPOUNDED * self.own_misfit.max(1.0)).max(LEAST_MISFIT)
    }

    pub fn is_pipe(&self) -> bool {
        let Primitive { kind, radius, .. } = self.region.fit.primitive;
        kind == Kind::Cylinder && self.reach > PIPE * radius
    }

    pub fn shadow(&self) -> f64 {
        if self.region.fit.primitive.kind == Kind::Cylinder { PIPE_SHADOW } else { 1.0 }
    }

    /// A quick test: is the other near enough, and roughly on this surface where it comes nearest?
    pub fn may_continue_as(&self, other: &Self) -> bool {
        let (distance, near) = (self.center.distance(other.center), OFF * (self.rms() + other.rms()));
        let is_on = |spot: DVec3, gap: f64| {
            let (height, normal) = self.ruler.probe(spot);
            height.abs() < near + DRIFT * gap && normal.cross(other.ruler.probe(spot).1).length() < ROUGHLY_PARALLEL
        };
        if self.ruler.probe(other.center).0.abs() > other.reach + near + DRIFT * distance
            || evenly(&other.spots, 8).filter(|&&spot| is_on(spot, distance)).nth(1).is_none()
        {
            return false;
        }
        let Gap { far_side, length, breadths: [own, others] } = self.gap_to(other);
        is_on(far_side, length) && length <= self.shadow() * own.max(others)
    }

    pub fn gap_to(&self, other: &Self) -> Gap {
        let (from, to) = nearest_pair(&self.spots, &other.spots);
        let (across, length) = (to - from).normalize_and_length();
        Gap { far_side: to, length, breadths: [self, other].map(|piece| breadth(&piece.spots, across)) }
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
    pub fn weighed<'a>(&'a self, piece: &'a Self, most: usize) -> impl Iterator<Item = (DVec3, f64, f64)> + 'a {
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

/// About the nearest two of two sets of points.
fn nearest_pair(these: &[DVec3], those: &[DVec3]) -> (DVec3, DVec3) {
    let nearest = |spots: &[DVec3], to: DVec3| {
        *spots.iter().min_by_key(|spot| spot.distance_squared(to).to_bits()).unwrap_or(&to)
    };
    let descend = |&start: &DVec3| {
        let to = nearest(those, nearest(these, start));
        (nearest(these, to), to)
    };
    evenly(those, 4).map(descend).min_by_key(|(from, to)| from.distance_squared(*to).to_bits()).unwrap_or_default()
}

/// How far some points reach in a direction.
pub(crate) fn breadth(points: &[DVec3], direction: DVec3) -> f64 {
    let along = points.iter().map(|point| point.dot(direction));
    along.clone().fold(f64::MIN, f64::max) - along.fold(f64::MAX, f64::min)
}
