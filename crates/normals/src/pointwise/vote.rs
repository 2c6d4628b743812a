//! The normal of a point, by a vote of the neighbourhoods that hold it.
//!
//! One neighbourhood may misread a crease as a bend, or a bend as a crease. Its neighbours see the place from other
//! sides and outvote it, and how far they disagree is part of the standard error.

use gaussmap_lanes::{LANES, Lanes, vectorised};
use glam::Vec3;

use super::Bearing;
use super::block::{Block, Lens, added, dot, lane, scaled};
use super::judge::{Judge, Opinion};
use super::neighbourhood::CELLS;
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
    pub sheets: Vec<Sheet>,
    /// In the units of the lens.
    pub noise: f32,
    /// In the units of the survey.
    pub spacing: f32,
    /// The other cells whose charts vote on its points: none where its own leaves no doubt.
    pub voters: Vec<u32>,
}

impl Chart {
    /// Appends the bearing of each point of its `cell`; a zero direction for a point on no sheet of any voter.
    #[inline(always)]
    pub fn vote(&self, charts: &[Self], points: &Points, cell: &Cell, bearings: &mut Vec<Bearing>) {
        let mut append = |start: usize, (normal, variance): (Block, Lanes)| {
            let sigma = variance.sqrt();
            bearings.extend((0..LANES.min(cell.range.end - start)).map(|i| (lane(&normal, i), sigma.0[i])));
        };
        if self.voters.is_empty() {
            let judge = Judge::new(&self.sheets, self.noise);
            for start in cell.range.clone().step_by(LANES) {
                let opinion = judge.opinion(&self.lens.block(points, start));
                append(start, (opinion.normal, opinion.variance + opinion.doubt));
            }
            return;
        }
        let voters = std::iter::once(self).chain(self.voters.iter().map(|&voter| &charts[voter as usize]));
        let voters: Vec<_> = voters.map(|chart| (chart.lens, Judge::new(&chart.sheets, chart.noise))).collect();
        let mut ballots = [(Opinion::default(), Lanes::default()); CELLS];
        for start in cell.range.clone().step_by(LANES) {
            for ((lens, judge), ballot) in voters.iter().zip(&mut ballots) {
                let block = lens.block(points, start);
                let opinion = judge.opinion(&block);
                let nearness = (1.0 - dot(&block, &block) * HORIZON.recip()).at_least(0.05).squared();
                *ballot = (opinion, opinion.closeness.squared() * nearness / (opinion.variance + LEAST_VARIANCE));
            }
            append(
                start,
                vectorised(
                    #[inline(always)]
                    || count(&ballots[..voters.len()]),
                ),
            );
        }
    }
}

/// How far two normals agree: from 1 down to 0.
#[inline(always)]
fn agreement(cosine: Lanes) -> Lanes {
    (1.0 - (1.0 - cosine.squared()) * DISAGREEMENT.recip()).at_least(0.0).squared()
}

/// The mean of the normals that agree with the best supported one, and its variance.
#[inline(always)]
fn count(ballots: &[(Opinion, Lanes)]) -> (Block, Lanes) {
    let (mut most, mut mean) = (Lanes::default(), Block::default());
    for (leader, weight) in ballots {
        let (mut support, mut sum) = (Lanes::default(), Block::default());
        for ballot in ballots {
            let (other, weight) = std::hint::black_box(ballot);
            let cosine = dot(&leader.normal, &other.normal);
            let share = agreement(cosine) * *weight;
            support += share;
            sum = added(&sum, &other.normal, share * cosine);
        }
        let leads = support.exceeds(most) * weight.exceeds(Lanes::default());
        most = most * (1.0 - leads) + support * leads;
        mean = added(&scaled(&mean, 1.0 - leads), &sum, leads);
    }
    let inverse = dot(&mean, &mean).at_least(1e-30).sqrt().recip();
    let normal = scaled(&mean, inverse);
    let [mut total, mut agreed, mut variance] = [Lanes::splat(1e-30); 3];
    for ballot in ballots {
        let &(Opinion { normal: other, variance: own, doubt, .. }, weight) = std::hint::black_box(ballot);
        let cosine = dot(&normal, &other);
        let (sine2, share) = ((1.0 - cosine.squared()).at_least(0.0), agreement(cosine) * weight);
        variance += (own * WITHIN + doubt + sine2 * BETWEEN) * share;
        (total, agreed) = (total + weight, agreed + share);
    }
    // A few dissenters mean little; half of the vote leaves an error of 10°.
    (normal, variance / agreed + (1.0 - agreed / total).squared().squared() * 0.5)
}

/// Whether a bearing is that of a point on no sheet.
pub(super) fn is_stray(bearing: &Bearing) -> bool {
    bearing.0 == Vec3::ZERO
}
