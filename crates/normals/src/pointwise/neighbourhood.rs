//! The points around one cell.

use gaussmap_lanes::{LANES, Lanes};
use glam::Vec3;

use crate::{Cell, Neighbours, Patch, Points, Survey};

/// Points that are gathered: enough to fit three faces at a corner, and to tell a crease from a bend through noise.
const POINTS: usize = 144;
/// Cells that are asked for them.
const CELLS: usize = 9;
/// Departures from a sheet that are smaller than this, over the neighbourhood's radius, hardly turn its normal.
const FORM: f32 = 0.004;

/// As many points as a vector has lanes.
pub(super) type Block = [Lanes; 3];

/// Points of a cell and of the cells nearest to it, moved to the origin and scaled to a root-mean-square radius of 1.
#[derive(Default)]
pub(super) struct Neighbourhood {
    /// The cell's own points come first.
    pub blocks: Vec<Block>,
    /// 1 for each lane that holds a point.
    pub live: Vec<Lanes>,
    /// The number of points, and how many of them are the cell's own.
    pub count: usize,
    pub own: usize,
    /// The standard deviation of points about a sheet, in these units.
    pub noise: f32,
    /// The usual distance between points, in the survey's units.
    pub spacing: f32,
    centre: Vec3,
    scale: f32,
    columns: [Vec<f32>; 3],
    roughnesses: Vec<f32>,
    spacings: Vec<f32>,
}

impl Neighbourhood {
    pub fn gather(&mut self, survey: &Survey, search: &Neighbours, cell: &Cell) {
        self.columns.iter_mut().for_each(Vec::clear);
        self.roughnesses.clear();
        self.spacings.clear();
        self.add(&survey.points, cell);
        self.own = self.count;
        for near in search.nearest(cell.patch.centroid, CELLS).map(|near| &survey.cells[near as usize]) {
            if self.count < POINTS && near.range != cell.range {
                self.add(&survey.points, near);
            }
        }
        self.pack(cell.patch.centroid);
        // Most cells here may straddle an edge, so a low quantile of their roughness is taken.
        let roughness = quantile(&mut self.roughnesses, 0.25).unwrap_or(0.0);
        self.noise = (cell.noise.max(roughness) * self.scale).hypot(FORM);
        self.spacing = quantile(&mut self.spacings, 0.5).unwrap_or(0.0);
    }

    /// Adds the points of a cell, or an even sample of them if noise has made the cell large.
    fn add(&mut self, points: &Points, Cell { range, patch, .. }: &Cell) {
        if range.len() <= Points::LANES {
            for (column, values) in self.columns.iter_mut().zip(points.lanes(range.start)) {
                column.extend(&values[..range.len()]);
            }
        } else {
            for i in 0..Points::LANES {
                let point = points.get(range.start + (2 * i + 1) * range.len() / (2 * Points::LANES));
                self.columns.iter_mut().zip(point.to_array()).for_each(|(column, value)| column.push(value));
            }
        }
        self.count = self.columns[0].len();
        self.roughnesses.extend(Some(patch.roughness).filter(|roughness| roughness.is_finite()));
        self.spacings.push((12.0 * patch.length * patch.width / range.len() as f32).sqrt());
    }

    fn pack(&mut self, centre: Vec3) {
        let blocks = self.count.div_ceil(LANES);
        self.columns.iter_mut().zip(centre.to_array()).for_each(|(column, pad)| column.resize(blocks * LANES, pad));
        let [x, y, z] = self.columns.each_ref().map(|column| column.as_chunks::<LANES>().0);
        self.blocks.clear();
        self.blocks
            .extend((0..blocks).map(|i| [Lanes(x[i]) - centre.x, Lanes(y[i]) - centre.y, Lanes(z[i]) - centre.z]));
        let squares = self.blocks.iter().fold(Lanes::default(), |sum, &[x, y, z]| sum + x * x + y * y + z * z);
        (self.centre, self.scale) = (centre, (self.count as f64 / squares.sum().max(1e-30)).sqrt() as f32);
        self.blocks.as_flattened_mut().iter_mut().for_each(|lanes| *lanes = *lanes * self.scale);
        self.live.clear();
        self.live.resize(blocks, Lanes::splat(1.0));
        self.live[blocks - 1].0[self.count - (blocks - 1) * LANES..].fill(0.0);
    }

    /// The survey's points from `start` on, in these units.
    #[inline(always)]
    pub fn block(&self, points: &Points, start: usize) -> Block {
        let [x, y, z] = points.lanes(start).map(|column| Lanes(std::array::from_fn(|lane| column[lane])));
        [(x - self.centre.x) * self.scale, (y - self.centre.y) * self.scale, (z - self.centre.z) * self.scale]
    }

    pub fn point(&self, index: usize) -> Vec3 {
        lane(&self.blocks[index / LANES], index % LANES)
    }

    /// The patch of the `count` points nearest to `to`, among some of them.
    pub fn nearest(&self, to: Vec3, count: usize, among: impl Iterator<Item = usize>) -> Patch {
        let mut keys: Vec<_> = among.map(|i| (self.point(i).distance_squared(to).to_bits(), i as u32)).collect();
        if keys.len() > count {
            keys.select_nth_unstable(count);
        }
        Patch::of(keys.iter().take(count).map(|&(_, index)| self.point(index as usize)))
    }
}

#[inline(always)]
pub(super) fn lane([x, y, z]: &Block, lane: usize) -> Vec3 {
    Vec3::new(x.0[lane], y.0[lane], z.0[lane])
}

fn quantile(values: &mut [f32], share: f32) -> Option<f32> {
    values.sort_unstable_by_key(|value| value.to_bits());
    values.get((share * values.len() as f32) as usize).copied()
}
