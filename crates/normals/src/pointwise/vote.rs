//! The normal of a point, by a vote of the neighbourhoods that hold it.
//!
//! One neighbourhood may misread a crease as a bend, or a bend as a crease. Its neighbours see the place from other
//! sides and outvote it, and how far they disagree is part of the standard error.

use std::iter::once;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use glam::Vec3;
use smallvec::SmallVec;

use super::Bearing;
use super::atlas::CELLS;
use super::block::{Block, LANES, Lens, added, chosen, dot, lane, normalised, positive, squared, store};
use super::judge::{Judge, Opinion};
use super::sheet::Sheet;
use crate::{Cell, Points};

/// A voter's say falls with the squared distance, in its own units, to almost nothing at this one.
const HORIZON: f32 = 2.5;
/// No voter is trusted beyond this variance: about half a degree.
const LEAST_VARIANCE: f32 = 1e-4;
/// The squared sine at which two normals cease to agree: about 25°.
const DISAGREEMENT: f32 = 1.0 / 6.0;
/// The variance of the result, over the mean of the voters' own, and over that between them. They share many points.
const WITHIN: f32 = 0.3;
const BETWEEN: f32 = 0.2;

/// What was found around one cell.
pub(super) struct Chart {
    pub lens: Lens,
    pub sheets: SmallVec<[Sheet; 1]>,
    /// In the units of the lens.
    pub noise: f32,
    /// In the units of the survey.
    pub spacing: f32,
    /// Whether it leaves no doubt, so that no other chart need vote on its points.
    pub is_sure: bool,
}

impl Chart {
    /// Appends the bearing of each point of its `cell`; a zero direction for a point on no sheet of any voter.
    pub fn vote(&self, charts: &[Self], voters: &[u32], points: &Points, cell: &Cell, bearings: &mut Vec<Bearing>) {
        let others = voters.iter().filter(|_| !self.is_sure).map(|&voter| &charts[voter as usize]);
        let mut voters = SmallVec::<[_; CELLS]>::new();
        voters.extend(once(self).chain(others).map(|chart| (chart.lens, Judge::new(&chart.sheets, chart.noise))));
        for start in cell.range.clone().step_by(LANES) {
            let (normals, sigmas) = dispatch!(Level::new(), simd => {
                let (normal, variance) = poll(simd, &voters, points, start);
                (store(normal), variance.sqrt().to_array())
            });
            bearings.extend((0..LANES.min(cell.range.end - start)).map(|i| (lane(&normals, i), sigmas[i])));
        }
    }
}

/// The normals of the points from `start` on, and their variances.
#[inline(always)]
fn poll<S: Simd>(simd: S, voters: &[(Lens, Judge)], points: &Points, start: usize) -> (Block<S>, f32x16<S>) {
    if let [(lens, judge)] = voters {
        let opinion = judge.opinion(&lens.block(simd, points, start));
        return (opinion.normal, opinion.variance + opinion.doubt);
    }
    let mut ballots = [(Opinion::none(simd), f32x16::splat(simd, 0.0)); CELLS];
    for ((lens, judge), ballot) in voters.iter().zip(&mut ballots) {
        let block = lens.block(simd, points, start);
        let opinion = judge.opinion(&block);
        let nearness = squared((1.0 - dot(&block, &block) * HORIZON.recip()).max(0.05));
        *ballot = (opinion, squared(opinion.closeness) * nearness / (opinion.variance + LEAST_VARIANCE));
    }
    count(simd, &ballots[..voters.len()])
}

/// How far two normals agree: from 1 down to 0.
#[inline(always)]
fn agreement<S: Simd>(cosine: f32x16<S>) -> f32x16<S> {
    squared(positive(1.0 - (1.0 - squared(cosine)) * DISAGREEMENT.recip()))
}

/// The mean of the normals that agree with the best supported one, and its variance.
#[inline(always)]
fn count<S: Simd>(simd: S, ballots: &[(Opinion<S>, f32x16<S>)]) -> (Block<S>, f32x16<S>) {
    let zero = f32x16::splat(simd, 0.0);
    let (mut most, mut mean) = (zero, [zero; 3]);
    for (leader, weight) in ballots {
        let (mut support, mut sum) = (zero, [zero; 3]);
        for (other, weight) in ballots {
            let cosine = dot(&leader.normal, &other.normal);
            let share = agreement(cosine) * *weight;
            support += share;
            sum = added(&sum, &other.normal, share * cosine);
        }
        let leads = support.simd_gt(most) & weight.simd_gt(0.0);
        (most, mean) = (leads.select(support, most), chosen(leads, &sum, &mean));
    }
    let normal = normalised(&mean);
    let [mut total, mut agreed, mut variance] = [f32x16::splat(simd, 1e-30); 3];
    for &(Opinion { normal: other, variance: own, doubt, .. }, weight) in ballots {
        let cosine = dot(&normal, &other);
        let (sine2, share) = (positive(1.0 - squared(cosine)), agreement(cosine) * weight);
        variance += (own * WITHIN + doubt + sine2 * BETWEEN) * share;
        (total, agreed) = (total + weight, agreed + share);
    }
    // A few dissenters mean little; half of the vote leaves an error of 10°.
    (normal, variance / agreed + squared(squared(1.0 - agreed / total)) * 0.5)
}

/// Whether a bearing is that of a point on no sheet.
pub(super) fn is_stray(bearing: &Bearing) -> bool {
    bearing.0 == Vec3::ZERO
}
