//! The few sheets that describe a neighbourhood most briefly.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};
use std::ops::Deref;

use gaussmap_lanes::{LANES, Lanes, vectorised};
use glam::Vec3;

use super::Bearing;
use super::neighbourhood::{Block, Neighbourhood, lane};
use super::sheet::{CURVATURE_COST, Sheet};
use crate::{Cell, Points};

/// The most sheets: the faces at a pyramid's apex.
const SHEETS: usize = 4;
/// The residual, in units of noise, at which Tukey's biweight gives a point up.
const REACH: f32 = 4.0;
/// The nats that a point on no sheet costs, by the same loss.
const STRAY_COST: f32 = REACH * REACH / 6.0;
/// The nats that one more sheet must gain.
const SHEET_COST: f32 = 10.0;
/// The closeness, 1 − (residual / reach)², of a point that a sheet explains: three times the noise.
const EXPLAINED: f32 = 1.0 - 9.0 / (REACH * REACH);
/// Sheets whose centres lie this near each other's surface, in units of noise, only sort the noise, unless they cross.
const DISTINCT: f32 = 2.5;
/// The cosine of 30°, the least angle at which sheets cross.
const CROSSING: f32 = 0.866;
/// A sheet whose normals turn by less than this over a standard deviation of its points hides no crease worth a search.
const SLIGHT_TURN: f32 = 0.1;
/// A sheet that rises by this many times the noise over that distance, and fits, is truly curved.
const PLAIN_BEND: f32 = 10.0;
/// The nearest points that start a new sheet, or that give a normal to a point on none.
const SEED: usize = 10;
/// The most trials of a new sheet, and the most rounds of refitting in a trial.
const TRIALS: usize = 5;
const ROUNDS: usize = 5;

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

/// Decides which sheet each point belongs to.
///
/// Where two sheets both explain a point, it goes by its side of the surface that bisects their crease. Going by the
/// smaller residual would sort the noise, and turn the two sheets towards each other.
struct Judge<'a> {
    sheets: &'a [Sheet],
    /// The side of sheet b on which the centre of sheet a lies, at `[a][b]`.
    sides: [[f32; SHEETS]; SHEETS],
    inverse_reach: f32,
}

impl<'a> Judge<'a> {
    fn new(sheets: &'a [Sheet], around: &Neighbourhood) -> Self {
        let mut sides = [[0.0; SHEETS]; SHEETS];
        for (a, b) in pairs(sheets.len()).flat_map(|(a, b)| [(a, b), (b, a)]) {
            sides[a][b] = sheets[b].residual(sheets[a].centre).signum();
        }
        Self { sheets, sides, inverse_reach: (REACH * around.noise).recip() }
    }

    #[inline(always)]
    fn closeness(&self, residuals: Lanes) -> Lanes {
        (1.0 - (residuals * self.inverse_reach).squared()).at_least(0.0)
    }

    /// For each of the `N` sheets, the closeness of the points that belong to it, and 0 for the others.
    #[inline(always)]
    fn claims<const N: usize>(&self, block: &Block) -> [Lanes; N] {
        let (mut residuals, mut closeness) = ([Lanes::default(); N], [Lanes::default(); N]);
        for a in 0..N {
            residuals[a] = self.sheets[a].residuals(block);
            closeness[a] = self.closeness(residuals[a]);
        }
        let mut claims = closeness;
        for b in 1..N {
            for a in 0..b {
                let (explained, closer) = (Lanes::splat(EXPLAINED), closeness[a].exceeds(closeness[b]));
                let both = closeness[a].exceeds(explained) * closeness[b].exceeds(explained);
                let inside = (residuals[b] * self.sides[a][b]).exceeds(residuals[a] * self.sides[b][a]);
                let first = closer + both * (inside - closer);
                (claims[a], claims[b]) = (claims[a] * first, claims[b] * (1.0 - first));
            }
        }
        claims
    }

    /// Writes the weight of each point in the fit of each sheet, and returns the cost of the residuals.
    #[inline(always)]
    fn weigh<const N: usize>(&self, around: &Neighbourhood, weights: &mut [Vec<Lanes>; SHEETS]) -> f32 {
        let mut kept = Lanes::default();
        for (index, (block, &live)) in around.blocks.iter().zip(&around.live).enumerate() {
            for (weights, claim) in weights.iter_mut().zip(self.claims::<N>(std::hint::black_box(block))) {
                weights[index] = claim * claim * live;
                kept += claim * claim * live * claim;
            }
        }
        STRAY_COST * (around.count as f32 - kept.sum() as f32)
    }
}

fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (1..count).flat_map(|b| (0..b).map(move |a| (a, b)))
}

/// Buffers that serve one cell after another.
#[derive(Default)]
pub(super) struct Workspace {
    /// For each sheet of the sheaf last weighed, the weight of each point.
    weights: [Vec<Lanes>; SHEETS],
    half: Vec<Lanes>,
    strays: Vec<usize>,
}

impl Workspace {
    /// Appends the bearing of each point of `cell`.
    #[inline(always)]
    pub fn bearings(&mut self, around: &Neighbourhood, points: &Points, cell: &Cell, bearings: &mut Vec<Bearing>) {
        let sheaf = self.search(around, cell.patch.normal);
        let judge = Judge::new(&sheaf, around);
        for start in cell.range.clone().step_by(LANES) {
            let (block, count) = (around.block(points, start), LANES.min(cell.range.end - start));
            let found = match sheaf.count {
                0 => Default::default(),
                1 => blend::<1>(&judge, &block),
                2 => blend::<2>(&judge, &block),
                3 => blend::<3>(&judge, &block),
                _ => blend::<SHEETS>(&judge, &block),
            };
            bearings.extend((0..count).map(|i| match lane(&found.0, i) {
                Vec3::ZERO => stray(around, lane(&block, i)),
                normal => (normal, found.1.0[i]),
            }));
        }
    }

    fn search(&mut self, around: &Neighbourhood, normal: Vec3) -> Sheaf {
        self.weights.iter_mut().for_each(|weights| weights.resize(around.blocks.len(), Lanes::default()));
        let own = Sheet::plane(Vec3::ZERO, normal);
        let mut best = self.weighed(around, own.refitted(around, &around.live, true));
        // Gaussian noise costs under half a nat a point.
        let expected = 0.5 * around.count as f32 + SHEET_COST + CURVATURE_COST;
        if best.cost > 2.0 * expected {
            best = self.weighed(around, [own]);
        } else if best.cost < expected && best.iter().any(|sheet| !sheet.is_curved && sheet.normal.dot(normal) > 0.995)
        {
            return best;
        }
        best = self.refined(around, best, 0);
        let (mut tried, mut whole) = (0, 0);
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
            if rival.cost < best.cost - 1.0 {
                (best, whole) = (rival, 0);
            }
        }
        best
    }

    fn weighed(&mut self, around: &Neighbourhood, sheets: impl IntoIterator<Item = Sheet>) -> Sheaf {
        let sheaf = Sheaf::from_iter(sheets);
        let judge = Judge::new(&sheaf, around);
        let residuals = vectorised(
            #[inline(always)]
            || match sheaf.count {
                0 => STRAY_COST * around.count as f32,
                1 => judge.weigh::<1>(around, &mut self.weights),
                2 => judge.weigh::<2>(around, &mut self.weights),
                3 => judge.weigh::<3>(around, &mut self.weights),
                _ => judge.weigh::<SHEETS>(around, &mut self.weights),
            },
        );
        let sheets = sheaf.iter().map(|sheet| SHEET_COST + if sheet.is_curved { CURVATURE_COST } else { 0.0 });
        Sheaf { cost: residuals + sheets.sum::<f32>(), ..sheaf }
    }

    /// Refits the sheaf last weighed until it settles. Its sheets stay planes for the first `flat` rounds.
    fn refined(&mut self, around: &Neighbourhood, mut sheaf: Sheaf, flat: usize) -> Sheaf {
        for round in 0..flat + ROUNDS {
            let refit = |(sheet, weights): (&Sheet, &Vec<Lanes>)| sheet.refitted(around, weights, round >= flat);
            let mut next: Sheaf = sheaf.iter().zip(&self.weights).filter_map(refit).collect();
            while let Some((a, b)) = pairs(next.count).find(|&(a, b)| coincide(&next[a], &next[b], around)) {
                next = next.without(if next[a].count < next[b].count { a } else { b }).collect();
            }
            let before = std::mem::replace(&mut sheaf, self.weighed(around, next.iter().copied()));
            if round >= flat && before.count == sheaf.count && (before.cost - sheaf.cost).abs() < 1.5 {
                break;
            }
        }
        sheaf
    }

    /// The best sheaf with a crease across one of the sheets.
    fn split(&mut self, around: &Neighbourhood, sheaf: &Sheaf, index: usize) -> Sheaf {
        let sheet = &sheaf[index];
        let [larger, smaller] = sheet.curvatures().map(f32::abs);
        // A sheet that curves both ways does not show which way a crease would run.
        let angles = &[0.0, FRAC_PI_2, FRAC_PI_4, -FRAC_PI_4][..if smaller > 0.3 * larger { 4 } else { 1 }];
        let rivals = angles.iter().map(|&angle| {
            self.weighed(around, sheaf.iter().copied());
            let halves = [1.0, -1.0].map(|side| {
                let across = sheet.tangent(angle) * side;
                let middle = Lanes::splat(across.dot(sheet.centre));
                let beyond = |&[x, y, z]: &Block| (x * across.x + y * across.y + z * across.z).exceeds(middle);
                self.half.clear();
                self.half.extend(around.blocks.iter().zip(&self.weights[index]).map(|(block, &w)| beyond(block) * w));
                sheet.refitted(around, &self.half, angles.len() > 1)
            });
            let rival = self.weighed(around, sheaf.without(index).chain(halves.into_iter().flatten()));
            self.refined(around, rival, if angles.len() > 1 || sheaf.count > 1 { 0 } else { 2 })
        });
        rivals.min_by(|a, b| a.cost.total_cmp(&b.cost)).expect("an angle")
    }

    /// The plane through the strays nearest to one of the cell's own, if there are enough for a sheet.
    fn seed(&mut self, around: &Neighbourhood, sheaf: &Sheaf, tried: usize) -> Option<Sheet> {
        self.weighed(around, sheaf.iter().copied());
        let weight = |i: usize| self.weights[..sheaf.count].iter().map(|w| w[i / LANES].0[i % LANES]).sum::<f32>();
        self.strays.clear();
        self.strays.extend((0..around.count).filter(|&index| weight(index) < EXPLAINED * EXPLAINED));
        let own = self.strays.partition_point(|&index| index < around.own);
        (own > tried && self.strays.len() >= SEED * 3 / 4).then(|| {
            let first = self.strays[(own / 2 + tried * 7) % own];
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
    let turn = sheet.curvatures()[0].abs() * sheet.spread;
    turn > SLIGHT_TURN && !(fits && turn * sheet.spread > PLAIN_BEND * around.noise)
}

fn coincide(a: &Sheet, b: &Sheet, around: &Neighbourhood) -> bool {
    let (ab, ba) = (a.residual(b.centre).abs(), b.residual(a.centre).abs());
    let normal_at = |sheet: &Sheet, at: Vec3| lane(&sheet.normals(&at.to_array().map(Lanes::splat)).0, 0);
    let middle = a.centre.midpoint(b.centre);
    ab.min(ba) < DISTINCT * around.noise && normal_at(a, middle).dot(normal_at(b, middle)).abs() > CROSSING
}

/// The normal of each point's sheet, or zero, and its standard error, which counts the chance of the wrong sheet.
#[inline(always)]
fn blend<const N: usize>(judge: &Judge, block: &Block) -> (Block, Lanes) {
    let (mut normal, mut variance) = (Block::default(), Lanes::default());
    let mut candidates = [(Block::default(), Lanes::default()); N];
    for (index, claim) in judge.claims::<N>(block).into_iter().enumerate() {
        candidates[index] = judge.sheets[index].normals(block);
        for axis in 0..3 {
            let pick = |value: f32, claim: f32| if claim > 0.0 { value } else { 0.0 };
            normal[axis] += candidates[index].0[axis].zip(claim, pick);
        }
        variance += candidates[index].1 * claim.exceeds(Lanes::default());
    }
    for (sheet, ([x, y, z], _)) in judge.sheets.iter().zip(candidates).filter(|_| N > 1) {
        let sine2 = (1.0 - (x * normal[0] + y * normal[1] + z * normal[2]).squared()).at_least(0.0);
        // The eighth power of the closeness is nearly the Gaussian kernel. On the crease the chance is a half.
        variance += judge.closeness(sheet.residuals(block)).squared().squared().squared() * sine2 * 0.125;
    }
    (normal, variance.sqrt())
}

/// The bearing of a point on no sheet, from its nearest neighbours.
fn stray(around: &Neighbourhood, point: Vec3) -> Bearing {
    let patch = around.nearest(point, SEED + 2, 0..around.count);
    let error = around.noise.max(1.5 * patch.thickness).max((point - patch.centroid).dot(patch.normal).abs());
    (patch.normal, if patch.width > 1e-3 * patch.length { patch.normal_sigma(error) } else { f32::NAN })
}
