//! Which sheet each point belongs to.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use super::block::{Block, Row, chosen, dot, load, positive, squared, vector};
use super::neighbourhood::Neighbourhood;
use super::sheet::Sheet;

/// The most sheets: the faces at a pyramid's apex.
pub(super) const SHEETS: usize = 4;
/// The residual, in units of noise, at which Tukey's biweight gives a point up.
const REACH: f32 = 4.0;
/// The nats that a point on no sheet costs, by the same loss.
const STRAY_COST: f32 = REACH * REACH / 6.0;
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

    /// For each of the `N` sheets, the closeness of the points that belong to it, and 0 for the others.
    #[inline(always)]
    fn claims<S: Simd, const N: usize>(&self, block: &Block<S>) -> [f32x16<S>; N] {
        let (sheets, zero) = (&self.sheets[..N], f32x16::splat(block[0].simd, 0.0));
        let (mut residuals, mut closeness) = ([zero; N], [zero; N]);
        for a in 0..N {
            residuals[a] = sheets[a].residuals(block);
            closeness[a] = positive(1.0 - squared(residuals[a] * self.inverse_reach));
        }
        let mut claims = closeness;
        for b in 1..N {
            for a in 0..b {
                let both = closeness[a].min(closeness[b]).simd_gt(EXPLAINED);
                let inside = (residuals[b] * self.sides[a][b]).simd_gt(residuals[a] * self.sides[b][a]);
                let first = both & inside | !both & closeness[a].simd_gt(closeness[b]);
                (claims[a], claims[b]) = (first.select(claims[a], zero), first.select(zero, claims[b]));
            }
        }
        claims
    }

    /// Writes the weight of each point in the fit of each sheet, and returns the cost of the residuals.
    pub fn weigh(&self, around: &Neighbourhood, weights: &mut [Vec<Row>; SHEETS]) -> f32 {
        let kept = dispatch!(Level::new(), simd => match self.sheets.len() {
            0 => 0.0,
            1 => self.kept::<_, 1>(simd, around, weights),
            2 => self.kept::<_, 2>(simd, around, weights),
            3 => self.kept::<_, 3>(simd, around, weights),
            _ => self.kept::<_, SHEETS>(simd, around, weights),
        });
        STRAY_COST * (around.weight - kept)
    }

    #[inline(always)]
    fn kept<S: Simd, const N: usize>(&self, simd: S, around: &Neighbourhood, weights: &mut [Vec<Row>; SHEETS]) -> f32 {
        let mut kept = f32x16::splat(simd, 0.0);
        for (index, (block, weight)) in around.blocks.iter().zip(&around.weights).enumerate() {
            let claims = self.claims::<S, N>(&load(simd, block));
            for sheet in 0..N {
                let share = squared(claims[sheet]) * vector(simd, weight);
                weights[sheet][index] = share.to_array();
                kept += share * claims[sheet];
            }
        }
        kept.reduce_sum()
    }

    /// What the sheets say of some points.
    #[inline(always)]
    pub fn opinion<S: Simd>(&self, block: &Block<S>) -> Opinion<S> {
        match self.sheets.len() {
            0 => Opinion::none(block[0].simd),
            1 => self.opinion_of::<S, 1>(block),
            2 => self.opinion_of::<S, 2>(block),
            3 => self.opinion_of::<S, 3>(block),
            _ => self.opinion_of::<S, SHEETS>(block),
        }
    }

    #[inline(always)]
    fn opinion_of<S: Simd, const N: usize>(&self, block: &Block<S>) -> Opinion<S> {
        let (mut opinion, claims) = (Opinion::none(block[0].simd), self.claims::<S, N>(block));
        let mut normals = [opinion.normal; N];
        for index in 0..N {
            let (normal, variance) = self.sheets[index].normals(block);
            let is_claimed = claims[index].simd_gt(0.0);
            opinion.normal = chosen(is_claimed, &normal, &opinion.normal);
            opinion.variance = is_claimed.select(variance, opinion.variance);
            opinion.closeness += claims[index];
            normals[index] = normal;
        }
        if N > 1 {
            for (sheet, normal) in self.sheets.iter().zip(&normals) {
                let sine2 = positive(1.0 - squared(dot(normal, &opinion.normal)));
                let nearness = positive(1.0 - squared(sheet.residuals(block) * (REACH * self.inverse_reach)));
                opinion.doubt += squared(nearness) * sine2 * DOUBT;
            }
        }
        opinion
    }
}

/// The normals that a neighbourhood's sheets give some points. All is 0 for a point on no sheet.
#[derive(Clone, Copy)]
pub(super) struct Opinion<S: Simd> {
    pub normal: Block<S>,
    /// The variance of the normal, given that the point is on its sheet.
    pub variance: f32x16<S>,
    /// The variance that the chance of its being on another sheet adds.
    pub doubt: f32x16<S>,
    pub closeness: f32x16<S>,
}

impl<S: Simd> Opinion<S> {
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        let zero = f32x16::splat(simd, 0.0);
        Self { normal: [zero; 3], variance: zero, doubt: zero, closeness: zero }
    }
}

pub(super) fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (1..count).flat_map(|b| (0..b).map(move |a| (a, b)))
}
