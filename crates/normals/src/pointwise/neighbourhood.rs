//! The points around one cell.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use glam::Vec3;

use super::Bearing;
use super::atlas::Atlas;
use super::block::{LANES, Lens, Row, dot, lane, load, scaled, shifted, store, vector};
use crate::{Cell, Patch, Points, Survey};

/// Gathering stops at this many points for each cell asked for. No cell counts for more than `FULL_CELL`.
const USUAL_POINTS: usize = 16;
const FULL_CELL: usize = 26;
/// Larger neighbourhoods are thinned to about this many points.
const MOST_POINTS: usize = 800;
/// Departures from a sheet that are smaller than this, over the neighbourhood's radius, hardly turn its normal.
const FORM: f32 = 0.004;
/// The factor by which the survey may underrate the noise.
const NOISE_SLACK: f32 = 1.3;
/// The least weight of a point. Weights fall towards the rim, where a crease could tilt a sheet unseen.
const RIM: f32 = 0.05;
/// The nearest points that give a normal to a point on no sheet.
const STRAY_NEIGHBOURS: usize = 12;
/// A plane through so few points is thinner than their scatter, by about this factor.
const THINNING: f32 = 1.5;

/// Points of a cell and of the cells nearest to it, moved to the origin and scaled to a root-mean-square radius of 1.
#[derive(Default)]
pub(super) struct Neighbourhood {
    pub lens: Lens,
    /// The other cells, nearest first.
    others: Vec<u32>,
    /// The cell's own points come first.
    pub blocks: Vec<[Row; 3]>,
    /// The weight of each point, or 0 for an empty lane; and their sum.
    pub weights: Vec<Row>,
    pub weight: f32,
    /// The number of points, and how many of them are the cell's own.
    pub count: usize,
    pub own: usize,
    /// The standard deviation of points about a sheet, in these units.
    pub noise: f32,
    /// The part of it that shows within single cells, and so averages out.
    pub roughness: f32,
    /// The usual distance between points, in the survey's units.
    pub spacing: f32,
    columns: [Vec<f32>; 3],
    /// Of each cell, as bits, which sort as positive floats do.
    roughnesses: Vec<u32>,
    areas: Vec<u32>,
}

impl Neighbourhood {
    /// Gathers around the cell of the given index.
    pub fn gather(&mut self, survey: &Survey, atlas: &Atlas, index: usize) {
        let (cell, cells) = (&survey.cells[index], atlas.around(index, &mut self.others));
        self.fill(survey, cell, cells);
        dispatch!(Level::new(), simd => self.pack(simd, cell.patch.centroid));
        // Most cells here may straddle an edge, so the median of their roughness may raise the noise only a little.
        let [low, middle] = quantiles(&mut self.roughnesses, [0.25, 0.5]);
        let least = cell.noise.max(low);
        self.noise = ((middle.clamp(least, NOISE_SLACK * least) * self.lens.scale).powi(2) + FORM * FORM).sqrt();
        self.roughness = middle * self.lens.scale;
        self.spacing = quantiles(&mut self.areas, [0.5])[0].sqrt();
    }

    /// Takes the points of `cell`, and of as many others as make up for `cells` cells of a usual size.
    fn fill(&mut self, survey: &Survey, cell: &Cell, cells: usize) {
        self.columns.iter_mut().for_each(|column| column.resize(MOST_POINTS + Points::LANES, 0.0));
        self.roughnesses.clear();
        self.areas.clear();
        let (mut wanted, sample) = (cells * USUAL_POINTS, MOST_POINTS / cells.max(self.others.len() + 1));
        (self.count, self.own) = (0, cell.range.len().min(sample));
        for taken in 0..=self.others.len() {
            let near = if taken == 0 { cell } else { &survey.cells[self.others[taken - 1] as usize] };
            self.add(&survey.points, near, sample);
            wanted = wanted.saturating_sub(near.range.len().min(FULL_CELL));
            if wanted == 0 {
                break;
            }
        }
    }

    /// Adds the points of a cell, or an even sample of them.
    fn add(&mut self, points: &Points, Cell { range, patch, .. }: &Cell, sample: usize) {
        let count = range.len().min(sample);
        if range.len() <= sample.min(Points::LANES) {
            for (column, values) in self.columns.iter_mut().zip(points.lanes(range.start)) {
                column[self.count..][..Points::LANES].copy_from_slice(values);
            }
        } else {
            for i in 0..count {
                let point = points.get(range.start + (2 * i + 1) * range.len() / (2 * count));
                (0..3).for_each(|axis| self.columns[axis][self.count + i] = point[axis]);
            }
        }
        self.count += count;
        self.roughnesses.extend(patch.roughness.is_finite().then_some(patch.roughness.to_bits()));
        // Points spread evenly over a rectangle have standard deviations of 1/√12 of its sides.
        self.areas.push((12.0 * patch.length * patch.width / range.len() as f32).to_bits());
    }

    #[inline(always)]
    fn pack<S: Simd>(&mut self, simd: S, centre: Vec3) {
        let blocks = self.count.div_ceil(LANES);
        (0..3).for_each(|axis| self.columns[axis][self.count..][..LANES].fill(centre[axis]));
        self.blocks.resize(blocks, Default::default());
        self.weights.resize(blocks, Row::default());
        let ([x, y, z], zero) = (self.columns.each_ref().map(|c| c.as_chunks().0), f32x16::splat(simd, 0.0));
        let (mut squares, mut total) = (zero, zero);
        for (i, stored) in self.blocks.iter_mut().enumerate() {
            let block = shifted(&[vector(simd, &x[i]), vector(simd, &y[i]), vector(simd, &z[i])], centre);
            squares += dot(&block, &block);
            *stored = store(block);
        }
        self.lens = Lens { centre, scale: (self.count as f32 / squares.reduce_sum().max(1e-30)).sqrt() };
        let mut places = f32x16::from_fn(simd, |lane| lane as f32);
        for (stored, weights) in self.blocks.iter_mut().zip(&mut self.weights) {
            let block = scaled(&load(simd, stored), f32x16::splat(simd, self.lens.scale));
            // 1 out to a squared radius of ½, and then falling, to reach 0 at 2½.
            let weight = (1.25 - dot(&block, &block) * 0.5).max(RIM).min(1.0);
            let weight = places.simd_lt(self.count as f32).select(weight, zero);
            (*stored, *weights) = (store(block), weight.to_array());
            (total, places) = (total + weight, places + LANES as f32);
        }
        self.weight = total.reduce_sum();
    }

    pub fn point(&self, index: usize) -> Vec3 {
        lane(&self.blocks[index / LANES], index % LANES)
    }

    /// The bearing of one of the survey's points that is on no sheet, from its nearest neighbours.
    pub fn stray(&self, point: Vec3) -> Bearing {
        let point = (point - self.lens.centre) * self.lens.scale;
        let patch = self.nearest(point, STRAY_NEIGHBOURS, 0..self.count);
        let error = self.noise.max(THINNING * patch.thickness).max((point - patch.centroid).dot(patch.normal).abs());
        (patch.normal, if patch.width > FORM * patch.length { patch.normal_sigma(error) } else { f32::NAN })
    }

    /// The patch of the `count` points nearest to `to`, among some of them.
    pub fn nearest(&self, to: Vec3, count: usize, among: impl Iterator<Item = usize>) -> Patch {
        let key = |index: usize| u64::from(self.point(index).distance_squared(to).to_bits()) << 32 | index as u64;
        let mut keys: Vec<_> = among.map(key).collect();
        if keys.len() > count {
            keys.select_nth_unstable(count);
        }
        Patch::of(keys.iter().take(count).map(|&key| self.point(key as u32 as usize)))
    }
}

/// Zero if there are no values.
fn quantiles<const N: usize>(bits: &mut [u32], shares: [f32; N]) -> [f32; N] {
    bits.sort_unstable();
    shares.map(|share| bits.get((share * bits.len() as f32) as usize).map_or(0.0, |&bits| f32::from_bits(bits)))
}
