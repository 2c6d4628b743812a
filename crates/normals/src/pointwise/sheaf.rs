//! The few sheets that describe a neighbourhood most briefly.

use std::array::from_fn;
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};
use std::ops::Deref;

use glam::Vec3;
use smallvec::SmallVec;

use super::block::{LANES, Row, lane};
use super::equations::CURVATURE_COST;
use super::judge::{EXPLAINED, Judge, SHEETS, pairs};
use super::neighbourhood::Neighbourhood;
use super::sheet::Sheet;

/// The nats that one more sheet must gain.
const SHEET_COST: f32 = 5.0;
/// Sheets whose centres lie this near each other's surface, in units of noise, only sort the noise, unless they cross.
const DISTINCT: f32 = 2.5;
/// The cosine of 30°, the least angle at which sheets cross.
const CROSSING: f32 = 0.866;
/// A sheet whose normals turn by less than this over a standard deviation of its points hides no crease worth a search.
const SLIGHT_TURN: f32 = 0.1;
/// A sheet that rises by this many times the noise over that distance, and fits, is truly curved.
const PLAIN_BEND: f32 = 10.0;
/// The nats that curvature would gain a sheet, short of paying for itself, at which a crease is looked for.
const SUSPECT: f32 = 5.0;
/// A fit in a frame that is tilted from it by more than about 6° is done again.
const UPRIGHT: f32 = 0.995;
/// A change of cost, in nats, that is too small to pursue.
const SETTLED: f32 = 1.5;
/// The nearest points that start a new sheet.
const SEED: usize = 10;
/// Each further seed lies this many strays on, so that it starts somewhere else.
const SEED_STRIDE: usize = 7;
/// A sheet curves both ways if its smaller curvature is this share of the larger.
const ROUND: f32 = 0.3;
/// The rounds for which the halves of a cut stay planes, so that they do not just bend back into one.
const FLAT_ROUNDS: usize = 2;
/// The most trials of a new sheet, and the most rounds of refitting in a trial.
const TRIALS: usize = 5;
const ROUNDS: usize = 4;
/// The failed trials that the search goes on after.
const FAILURES: usize = 1;
/// The best cuts across a noisy sheet that are refined.
const PURSUED: usize = 4;
/// Noise, over a neighbourhood's radius, below which a crease is plain to see.
pub(super) const QUIET: f32 = 0.03;

/// Sheets, and the nats that state them and the residuals.
#[derive(Clone, Copy, Default)]
struct Sheaf {
    sheets: [Sheet; SHEETS],
    count: usize,
    cost: f32,
}

impl Deref for Sheaf {
    type Target = [Sheet];

    fn deref(&self) -> &[Sheet] {
        &self.sheets[..self.count]
    }
}

impl FromIterator<Sheet> for Sheaf {
    fn from_iter<I: IntoIterator<Item = Sheet>>(sheets: I) -> Self {
        let mut sheaf = Self::default();
        for sheet in sheets.into_iter().take(SHEETS) {
            sheaf.sheets[sheaf.count] = sheet;
            sheaf.count += 1;
        }
        sheaf
    }
}

impl Sheaf {
    fn without(&self, gone: usize) -> impl Iterator<Item = Sheet> {
        self.iter().enumerate().filter(move |(index, _)| *index != gone).map(|(_, sheet)| *sheet)
    }
}

/// Buffers that serve one cell after another.
#[derive(Default)]
pub(super) struct Workspace {
    /// For each sheet of the sheaf last weighed, the weight of each point.
    weights: [Vec<Row>; SHEETS],
    half: Vec<Row>,
    strays: Vec<usize>,
}

impl Workspace {
    /// The sheets of a neighbourhood whose own cell has the given normal, and whether one sheet plainly suffices.
    pub fn search(&mut self, around: &Neighbourhood, normal: Vec3) -> (SmallVec<[Sheet; 1]>, bool) {
        self.weights.iter_mut().for_each(|weights| weights.resize(around.blocks.len(), Row::default()));
        let own = Sheet::plane(Vec3::ZERO, normal);
        let mut best = self.weighed(around, own.refitted(around, &around.weights, true));
        // Gaussian noise costs under half a nat a point, give or take a few nats in all.
        let expected = 0.5 * around.weight + 3.0 * SHEET_COST + CURVATURE_COST;
        let is_plain = |sheet: &Sheet| sheet.bend.cost == 0.0 && sheet.bend.missed < SUSPECT;
        if best.cost > 2.0 * expected || best.is_empty() {
            best = self.weighed(around, [own]);
        } else if best.cost < expected && is_plain(&best[0]) && best[0].normal.dot(normal) > UPRIGHT {
            return (best[..].into(), true);
        }
        best = self.refined(around, best, 0);
        let (mut tried, mut whole, mut failures) = (0, 0, 0);
        for _ in 0..TRIALS {
            let fits = best.cost < expected + SHEET_COST * best.count as f32;
            let bent = (whole..best.count).find(|&index| may_hide_crease(&best[index], around, fits));
            let rival = if let Some(index) = bent.filter(|_| best.count < SHEETS) {
                whole = index + 1;
                self.split(around, &best, index)
            } else if let Some(seed) = self.seed(around, &best, tried) {
                tried += 1;
                self.joined(around, &best, seed)
            } else {
                break;
            };
            if rival.cost < best.cost - SETTLED {
                (best, whole) = (rival, 0);
            } else if failures == FAILURES {
                break;
            } else {
                failures += 1;
            }
        }
        (best[..].into(), best.count == 1 && best.cost < expected)
    }

    fn weighed(&mut self, around: &Neighbourhood, sheets: impl IntoIterator<Item = Sheet>) -> Sheaf {
        let sheaf = Sheaf::from_iter(sheets);
        let residuals = Judge::new(&sheaf, around.noise).weigh(around, &mut self.weights);
        let sheets = sheaf.iter().map(|sheet| SHEET_COST + sheet.bend.cost);
        Sheaf { cost: residuals + sheets.sum::<f32>(), ..sheaf }
    }

    /// Refits the sheaf last weighed until it settles. Its sheets stay planes for the first `flat` rounds.
    fn refined(&mut self, around: &Neighbourhood, mut sheaf: Sheaf, flat: usize) -> Sheaf {
        for round in 0..flat + ROUNDS {
            let refit = |(sheet, weights): (&Sheet, &Vec<Row>)| sheet.refitted(around, weights, round >= flat);
            let mut next: Sheaf = sheaf.iter().zip(&self.weights).filter_map(refit).collect();
            while let Some((a, b)) =
                pairs(next.count).find(|&(a, b)| round >= flat && coincide(&next[a], &next[b], around))
            {
                next = next.without(if next[a].count < next[b].count { a } else { b }).collect();
            }
            let before = std::mem::replace(&mut sheaf, self.weighed(around, next.iter().copied()));
            if round >= flat && before.count == sheaf.count && (before.cost - sheaf.cost).abs() < SETTLED {
                break;
            }
        }
        sheaf
    }

    /// The best sheaf with a crease across one of the sheets.
    fn split(&mut self, around: &Neighbourhood, sheaf: &Sheaf, index: usize) -> Sheaf {
        let sheet = &sheaf[index];
        let [larger, smaller] = sheet.bend.curvatures().map(f32::abs);
        // A sheet that curves both ways does not show which way a crease would run, and its halves may be curved too.
        let is_round = smaller > ROUND * larger;
        let angles = &[0.0, FRAC_PI_2, FRAC_PI_4, -FRAC_PI_4][..if is_round { 4 } else { 1 }];
        let flat_rounds =
            if is_round || sheaf.iter().filter(|sheet| sheet.bend.cost > 0.0).count() > 1 { 0 } else { FLAT_ROUNDS };
        self.weighed(around, sheaf.iter().copied());
        let members = self.weights[index].clone();
        // Without much noise, a crease near the rim leaves strays, and a seed finds it.
        let (offsets, pursued) = if around.noise > QUIET { (&[0.0, 1.0, -1.0][..], PURSUED) } else { (&[0.0][..], 1) };
        let cuts = angles.iter().flat_map(|&angle| offsets.iter().map(move |&offset| (sheet.tangent(angle), offset)));
        let cut = |(across, offset): (Vec3, f32)| {
            let halves = [1.0, -1.0].map(|side| {
                let middle = across.dot(sheet.centre) + offset * sheet.spread;
                let beyond = |(block, weights): (&[Row; 3], &Row)| {
                    from_fn(|i| weights[i] * f32::from(side * (lane(block, i).dot(across) - middle) > 0.0))
                };
                self.half.clear();
                self.half.extend(around.blocks.iter().zip(&members).map(beyond));
                sheet.refitted(around, &self.half, is_round)
            });
            self.weighed(around, sheaf.without(index).chain(halves.into_iter().flatten()))
        };
        let mut starts: Vec<_> = cuts.map(cut).collect();
        starts.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        let rivals = starts.iter().take(pursued).map(|start| {
            let start = self.weighed(around, start.iter().copied());
            self.refined(around, start, flat_rounds)
        });
        rivals.min_by(|a, b| a.cost.total_cmp(&b.cost)).expect("a cut")
    }

    /// The plane through the strays nearest to one of the cell's own, if there are enough for a sheet.
    fn seed(&mut self, around: &Neighbourhood, sheaf: &Sheaf, tried: usize) -> Option<Sheet> {
        self.weighed(around, sheaf.iter().copied());
        let weight = |i: usize| self.weights[..sheaf.count].iter().map(|w| w[i / LANES][i % LANES]).sum::<f32>();
        self.strays.clear();
        self.strays.extend(
            (0..around.count)
                .filter(|&index| weight(index) < EXPLAINED * EXPLAINED * around.weights[index / LANES][index % LANES]),
        );
        let own = self.strays.partition_point(|&index| index < around.own);
        (own > tried && self.strays.len() >= SEED * 3 / 4).then(|| {
            let first = self.strays[(own / 2 + tried * SEED_STRIDE) % own];
            let patch = around.nearest(around.point(first), SEED, self.strays.iter().copied());
            Sheet::plane(patch.centroid, patch.normal)
        })
    }

    /// The sheaf with one more sheet, and without an old one that this makes needless.
    fn joined(&mut self, around: &Neighbourhood, sheaf: &Sheaf, seed: Sheet) -> Sheaf {
        let slightest = (0..sheaf.count).min_by(|&a, &b| sheaf[a].count.total_cmp(&sheaf[b].count));
        let evicted = slightest.filter(|_| sheaf.count == SHEETS).unwrap_or(SHEETS);
        let start = self.weighed(around, sheaf.without(evicted).chain([seed]));
        let rival = self.refined(around, start, 0);
        let needless = (0..rival.count.saturating_sub(1))
            .find(|&old| self.weighed(around, rival.without(old)).cost < rival.cost + SHEET_COST);
        let Some(old) = needless else { return rival };
        let start = self.weighed(around, rival.without(old));
        let leaner = self.refined(around, start, 0);
        if leaner.cost < rival.cost { leaner } else { rival }
    }
}

fn may_hide_crease(sheet: &Sheet, around: &Neighbourhood, fits: bool) -> bool {
    let is_plainly_curved = fits && sheet.turn() * sheet.spread > PLAIN_BEND * around.noise;
    !is_plainly_curved && (sheet.bend.missed > SUSPECT || sheet.turn() > SLIGHT_TURN)
}

fn coincide(a: &Sheet, b: &Sheet, around: &Neighbourhood) -> bool {
    let (ab, ba) = (a.residual(b.centre).abs(), b.residual(a.centre).abs());
    let middle = a.centre.midpoint(b.centre);
    ab.min(ba) < DISTINCT * around.noise && a.normal_at(middle).dot(b.normal_at(middle)).abs() > CROSSING
}
