//! The vector kernel that shares out the points of one cell among the regions that pass through it.

use gaussmap_fit::Ruler;
use gaussmap_normals::{Cell, Points};
use glam::Vec3;

use crate::label::NONE;
use crate::region::{Hold, Region};
use crate::residuals::{LANES, TOLERANCE};

/// What a region pays, in squared units of the noise, for a point in a cell where only its neighbours have a hold.
const STRANGER: f32 = 1.5;
/// A point is won clearly if the runner-up costs this much more: two standard deviations.
const CLEARLY: f32 = 4.0;
/// A larger region has the first claim on points within so many times its noise, unless it turns by more than 50°:
/// tails of the noise, ripples and edges that the sensor has rounded are no shapes.
const NEAR: f32 = 2.0 * TOLERANCE;
const ALIKE: f32 = 0.64;
/// A region passes through a cell, whoever wins its points, if so many of them have at most this mean square residual.
const FEWEST_EXPLAINED: usize = 6;
const EXPLAINS: f32 = 2.0;

type Lanes = [f32; LANES];

/// A region that competes for the points of a cell.
#[derive(Default)]
pub(crate) struct Rival {
    pub region: u32,
    /// The distance from its surface at which points are expected here.
    offset: f32,
    /// Whether it has a firm hold on the cell already.
    is_holder: bool,
    /// One over its noise in this cell.
    precision: f32,
    /// What each point costs it: for being a stranger, and for a tolerance that is wider than the cell's.
    handicap: f32,
    normal: Vec3,
    /// Of the points in hand, in units of the noise.
    residuals: Lanes,
    won: f32,
    clear: f32,
    needed: f32,
    /// Unlabelled points that lie just beyond the tolerance.
    missed: f32,
    sum: Vec3,
    residual_sum: f32,
    /// Of all the cell's points, each cut off at the tolerance.
    squares: f32,
    /// Whether it passes through the cell, as no larger region does.
    is_first_to_explain: bool,
}

/// What a region has won in a cell.
#[derive(Clone, Copy)]
pub(crate) struct Claim {
    pub region: u32,
    pub hold: Hold,
    /// The mean distance of the points from its surface.
    pub mean: f32,
    /// The points that no larger region explains about as well.
    pub needed: u32,
}

impl Rival {
    pub fn new(index: u32, region: &Region, cell: &Cell, offset: f32, is_holder: bool) -> Self {
        let noise = region.noise_in(cell);
        let breadth = if noise > cell.noise { 2.0 * (noise / cell.noise).ln() } else { 0.0 };
        let handicap = breadth + if is_holder { 0.0 } else { STRANGER };
        Self { region: index, offset, is_holder, precision: noise.recip(), handicap, ..Self::default() }
    }

    /// Nothing if it has neither won a point nor shown that it passes through.
    pub fn claim(&self, index: usize, cell: &Cell, ruler: &Ruler) -> Option<Claim> {
        let size = cell.range.len() as f32;
        let shows = 4.0 * self.clear > self.won && self.clear > 2.0 * self.missed + f32::from(!self.is_holder);

        let firm = shows || self.is_first_to_explain || self.is_holder && 2.0 * self.won > size;
        (firm || self.won > 0.0).then(|| {
            let share = self.won.max(1.0).recip();
            let mean = self.offset + self.residual_sum * share / self.precision;
            let centroid = if self.won > 0.0 { cell.patch.centroid + self.sum * share } else { cell.patch.centroid };
            let hold = Hold { firm, ..Hold::new(index as u32, self.won as u32, centroid, mean, ruler) };
            Claim { region: self.region, hold, mean, needed: self.needed as u32 }
        })
    }

    #[inline(always)]
    fn cost(&self, lane: usize) -> f32 {
        let square = self.residuals[lane] * self.residuals[lane];
        if square < TOLERANCE * TOLERANCE { square + self.handicap } else { f32::INFINITY }
    }
}

/// Labels the points of a cell. The rivals come largest first.
pub(crate) fn decide(points: &Points, cell: &Cell, rulers: &[Ruler], rivals: &mut [Rival], labels: &mut [u32]) {
    if rivals.len() > 1 {
        let centroid = cell.patch.centroid.as_dvec3();
        rivals.iter_mut().for_each(|rival| rival.normal = rulers[rival.region as usize].probe(centroid).1.as_vec3());
    }
    gaussmap_lanes::vectorised(
        #[inline(always)]
        || {
            for (start, labels) in cell.range.clone().step_by(LANES).zip(labels.chunks_mut(LANES)) {
                let winners =
                    decide_lanes(points.lanes(start), labels.len() as u32, cell.patch.centroid, rulers, rivals);
                labels.copy_from_slice(&winners[..labels.len()]);
            }
        },
    );
    let explains =
        |rival: &&mut Rival| labels.len() >= FEWEST_EXPLAINED && rival.squares < EXPLAINS * labels.len() as f32;
    if let Some(first) = rivals.iter_mut().find(explains) {
        first.is_first_to_explain = true;
    }
}

#[inline(always)]
fn decide_lanes(columns: [&Lanes; 3], used: u32, center: Vec3, rulers: &[Ruler], rivals: &mut [Rival]) -> [u32; LANES] {
    let (mut winners, [mut best, mut second, mut larger]) = ([NONE; LANES], [[f32::INFINITY; LANES]; 3]);
    for rival in rivals.iter_mut() {
        let distances = rulers[rival.region as usize].distances(columns);
        for i in 0..LANES {
            let residual = (distances[i] - rival.offset) * rival.precision;
            rival.residuals[i] = if (i as u32) < used { residual } else { f32::MAX };
            let cost = rival.cost(i);
            let wins = cost < best[i];
            winners[i] = if wins { rival.region } else { winners[i] };
            larger[i] = if wins { best[i] } else { larger[i] };
            second[i] = if wins { best[i] } else { least(second[i], cost) };
            best[i] = least(best[i], cost);
        }
    }
    for index in 0..rivals.len() {
        let (before, [rival, ..]) = rivals.split_at_mut(index) else { continue };
        let (region, residuals) = (rival.region, rival.residuals);
        let cut = TOLERANCE * TOLERANCE;
        rival.squares += sum(|i| if (i as u32) < used { least(residuals[i] * residuals[i], cut) } else { 0.0 });
        rival.missed += sum(|i| f32::from((winners[i] == NONE) & (residuals[i].abs() < NEAR)));
        let won = sum(|i| f32::from(winners[i] == region));
        if won == 0.0 {
            continue;
        }
        for other in before.iter().filter(|other| other.normal.dot(rival.normal).abs() > ALIKE) {
            for i in 0..LANES {
                larger[i] = if (winners[i] == region) & (other.residuals[i].abs() < NEAR) { 0.0 } else { larger[i] };
            }
        }
        rival.won += won;
        rival.clear += sum(|i| f32::from((winners[i] == region) & (second[i] > best[i] + CLEARLY)));
        rival.needed += sum(|i| f32::from((winners[i] == region) & (larger[i] > best[i] + CLEARLY)));
        rival.residual_sum += sum(|i| if winners[i] == region { residuals[i] } else { 0.0 });
        for axis in 0..3 {
            let (column, center) = (columns[axis], center[axis]);
            rival.sum[axis] += sum(|i| if winners[i] == region { column[i] - center } else { 0.0 });
        }
    }
    winners
}

#[inline(always)]
fn least(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
fn sum(term: impl Fn(usize) -> f32) -> f32 {
    let mut terms = [0.0; LANES];
    for (i, slot) in terms.iter_mut().enumerate() {
        *slot = term(i);
    }
    Points::sum(terms)
}
