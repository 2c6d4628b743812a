//! Which sheet each point belongs to.

use std::hint::black_box;

use gaussmap_lanes::Lanes;

use super::block::{Block, added, dot};
use super::neighbourhood::Neighbourhood;
use super::sheet::Sheet;

/// The most sheets: the faces at a pyramid's apex.
pub(super) const SHEETS: usize = 4;
/// The residual, in units of noise, at which Tukey's biweight gives a point up.
const REACH: f32 = 4.0;
/// The nats that a point on no sheet costs, by the same loss.
pub(super) const STRAY_COST: f32 = REACH * REACH / 6.0;
/// The closeness, 1 − (residual / reach)², of a point that a sheet explains: three times the noise.
pub(super) const EXPLAINED: f32 = 1.0 - 9.0 / (REACH * REACH);
/// The share of the squared angle to a second sheet that counts as variance, for a point within the noise of both.
const DOUBT: f32 = 0.06;

/// Decides which sheet each point belongs to.
///
/// Where two sheets both explain a point, it goes by its side of the surface that bisects their crease. Going by the
/// smaller residual would sort the noise, and turn the two sheets towards each other.
pub(super) struct Judge<'a> {
    sheets: &'a [Sheet],
    /// The side of sheet b on which the centre of sheet a lies, at `[a][b]`.
    sides: [[f32; SHEETS]; SHEETS],
    inverse_reach: f32,
}

impl<'a> Judge<'a> {
    pub fn new(sheets: &'a [Sheet], noise: f32) -> Self {
        let mut sides = [[0.0; SHEETS]; SHEETS];
        for (a, b) in pairs(sheets.len()).flat_map(|(a, b)| [(a, b), (b, a)]) {
            sides[a][b] = sheets[b].residual(sheets[a].centre).signum();
        }
        Self { sheets, sides, inverse_reach: (REACH * noise).recip() }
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
    pub fn weigh<const N: usize>(&self, around: &Neighbourhood, weights: &mut [Vec<Lanes>; SHEETS]) -> f32 {
        let mut kept = Lanes::default();
        for (index, (block, &weight)) in around.blocks.iter().zip(&around.weights).enumerate() {
            let claims = self.claims::<N>(black_box(block));
            for sheet in 0..N {
                let share = claims[sheet].squared() * weight;
                *black_box(&mut weights[sheet][index]) = share;
                kept += share * claims[sheet];
            }
        }
        STRAY_COST * (around.weight - kept.sum() as f32)
    }

    /// What the sheets say of some points.
    #[inline(always)]
    pub fn opinion(&self, block: &Block) -> Opinion {
        match self.sheets.len() {
            0 => Opinion::default(),
            1 => self.opinion_of::<1>(block),
            2 => self.opinion_of::<2>(block),
            3 => self.opinion_of::<3>(block),
            _ => self.opinion_of::<SHEETS>(block),
        }
    }

    #[inline(always)]
    fn opinion_of<const N: usize>(&self, block: &Block) -> Opinion {
        let (mut opinion, mut normals) = (Opinion::default(), [Block::default(); N]);
        for (index, claim) in self.claims::<N>(block).into_iter().enumerate() {
            let (normal, variance) = self.sheets[index].normals(block);
            let is_claimed = claim.exceeds(Lanes::default());
            opinion.normal = added(&opinion.normal, &normal, is_claimed);
            opinion.variance += variance * is_claimed;
            opinion.closeness += claim;
            normals[index] = normal;
        }
        for (sheet, normal) in self.sheets.iter().zip(normals).filter(|_| N > 1) {
            let sine2 = (1.0 - dot(&normal, &opinion.normal).squared()).at_least(0.0);
            opinion.doubt +=
                (1.0 - (sheet.residuals(block) * (REACH * self.inverse_reach)).squared()).at_least(0.0).squared()
                    * sine2
                    * DOUBT;
        }
        opinion
    }
}

/// The normals that a neighbourhood's sheets give some points. All is 0 for a point on no sheet.
#[derive(Clone, Copy, Default)]
pub(super) struct Opinion {
    pub normal: Block,
    /// The variance of the normal, given that the point is on its sheet.
    pub variance: Lanes,
    /// The variance that the chance of its being on another sheet adds.
    pub doubt: Lanes,
    pub closeness: Lanes,
}

pub(super) fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (1..count).flat_map(|b| (0..b).map(move |a| (a, b)))
}
