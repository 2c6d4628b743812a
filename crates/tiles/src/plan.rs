//! The tiles: boxes that share out all space, each with a margin that it sees but does not own.

use gaussmap_core::{DVec3, median};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Census;

/// The owner of a record that is not finite.
pub const NO_TILE: u32 = u32::MAX;

/// A margin has this many times the root of a tile's points, as a band some 100 points wide on each side of a square
/// floor would, but at most this share of them.
const MARGIN: f64 = 400.0;
const MOST_MARGIN: f64 = 0.5;
/// A cut may move by these shares of a tile to find a sparse place, and is judged by this share on either side.
const SHIFTS: [f64; 5] = [0.0, -0.05, 0.05, -0.1, 0.1];
const BESIDE: f64 = 0.04;
/// The quantiles between which a side is measured, so that strays do not lengthen it.
const BULK: [f64; 2] = [0.02, 0.98];
/// A tile of fewer points than this may show too few faces to judge its noise by. So many such tiles show enough.
const WHOLE_SCENE: usize = 1_000_000;
const GAUGES: usize = 16;
/// Fewer points of the sample cannot place a cut.
const FEWEST: usize = 16;

/// A box with its lower faces and without its upper ones. They may be infinitely far.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Bounds([DVec3; 2]);

impl Bounds {
    pub fn contains(&self, point: DVec3) -> bool {
        point.cmpge(self.0[0]).all() && point.cmplt(self.0[1]).all()
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.0[0].cmple(other.0[1]).all() && other.0[0].cmplt(self.0[1]).all()
    }

    fn with(mut self, side: usize, axis: usize, at: f64) -> Self {
        self.0[side][axis] = at;
        self
    }

    /// Moves each finite face outwards in turn, so that together they pass `count` points of the sample.
    fn widened(mut self, sample: &[DVec3], count: usize) -> Self {
        let faces = (0..6).map(|face| (face % 2, face / 2)).filter(|&(side, axis)| self.0[side][axis].is_finite());
        let faces: Vec<_> = faces.collect();
        for &(side, axis) in &faces {
            let (outward, share) = ([-1.0, 1.0][side], count / faces.len());
            let open = self.with(side, axis, outward * f64::INFINITY);
            let beyond = sample.iter().filter(|&&point| open.contains(point) && !self.contains(point));
            let mut heights: Vec<_> = beyond.map(|point| outward * point[axis]).collect();
            if heights.len() > share {
                self = self.with(side, axis, outward * *heights.select_nth_unstable_by(share, f64::total_cmp).1);
            } else {
                self = open;
            }
        }
        self
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Tile {
    /// The points that it labels.
    pub core: Bounds,
    /// The points that it sees.
    pub outer: Bounds,
}

/// How a cloud is cut into tiles.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    pub(crate) tiles: Vec<Tile>,
    pub(crate) capacity: usize,
    pub(crate) points: usize,
    pub(crate) usual_noise: Option<f64>,
}

/// A batch of records, shared out.
pub struct Split {
    /// For each record, the tile that labels it, or [`NO_TILE`].
    pub owners: Vec<u32>,
    /// For each tile, the points that it sees, in order. A tile's cloud is its parts of all batches, in order.
    pub parts: Vec<Vec<DVec3>>,
}

impl Plan {
    /// Cuts space until no tile has more points than its capacity, as far as the census can tell.
    pub fn new(Census { capacity, points, sample }: Census) -> Self {
        let mut sample: Vec<_> = sample.into_iter().map(|(_, point)| point).collect();
        let (rate, room) = (sample.len() as f64 / points.max(1) as f64, capacity as f64);
        let margin = (MARGIN * room.sqrt()).min(MOST_MARGIN * room);
        let mut cores = Vec::new();
        divide(Bounds([DVec3::NEG_INFINITY, DVec3::INFINITY]), &mut sample, (room - margin) * rate, &mut cores);
        let tile = |core: Bounds| Tile { core, outer: core.widened(&sample, (margin * rate) as usize) };
        Self { tiles: cores.into_par_iter().map(tile).collect(), capacity, points, usual_noise: None }
    }

    /// The number of tiles: at least one.
    pub fn tiles(&self) -> usize {
        self.tiles.len()
    }

    /// The tiles whose [`usual_noise`](crate::usual_noise) it should be told before any is detected: none, if they are large.
    pub fn gauges(&self) -> Vec<usize> {
        let tiles = if self.capacity < WHOLE_SCENE { self.tiles() } else { 0 };
        (0..tiles).step_by(tiles.div_ceil(GAUGES).max(1)).collect()
    }

    /// Takes the median of those for the noise of the whole cloud, unless most have none.
    pub fn with_noise(self, noises: &[Option<f64>]) -> Self {
        let usual = median(noises.iter().map(|noise| noise.unwrap_or(0.0)));
        Self { usual_noise: (usual > 0.0).then_some(usual), ..self }
    }

    /// The tiles that see some of the box from `min` to `max`, ascending.
    pub fn tiles_within(&self, min: DVec3, max: DVec3) -> Vec<usize> {
        (0..self.tiles()).filter(|&tile| self.tiles[tile].outer.meets(&Bounds([min, max]))).collect()
    }

    /// Shares out a batch.
    pub fn split(&self, points: &[DVec3]) -> Split {
        /// Records that follow each other mostly lie together, so that a run of them meets few tiles.
        const RUN: usize = 1 << 12;
        let mut owners = vec![NO_TILE; points.len()];
        let split = |(points, owners): (&[DVec3], &mut [u32])| {
            let finite = || points.iter().enumerate().filter(|(_, point)| point.is_finite());
            let grow = |(min, max): (DVec3, DVec3), (_, &point)| (min.min(point), max.max(point));
            let (min, max) = finite().fold((DVec3::INFINITY, DVec3::NEG_INFINITY), grow);
            let part = |tile: usize| {
                let Tile { core, outer } = self.tiles[tile];
                let seen: Vec<_> =
                    finite().filter(|(_, point)| outer.contains(**point)).map(|(i, _)| i as u16).collect();
                let owned = seen.iter().map(|&i| usize::from(i)).filter(|&i| core.contains(points[i]));
                owned.for_each(|i| owners[i] = tile as u32);
                (tile, seen)
            };
            self.tiles_within(min, max).into_iter().map(part).collect::<Vec<_>>()
        };
        let runs: Vec<_> = points.par_chunks(RUN).zip(owners.par_chunks_mut(RUN)).map(split).collect();
        let mut sizes = vec![0; self.tiles()];
        runs.iter().flatten().for_each(|(tile, seen)| sizes[*tile] += seen.len());
        let mut parts: Vec<_> = sizes.into_iter().map(Vec::with_capacity).collect();
        for (points, run) in points.chunks(RUN).zip(runs) {
            run.into_iter().for_each(|(tile, seen)| parts[tile].extend(seen.iter().map(|&i| points[usize::from(i)])));
        }
        Split { owners, parts }
    }
}

/// Cuts `bounds` into cores that hold at most `most` of its points of the sample.
fn divide(bounds: Bounds, sample: &mut [DVec3], most: f64, cores: &mut Vec<Bounds>) {
    let Some((axis, at)) = cut(sample, most) else { return cores.push(bounds) };
    sample.sort_unstable_by_key(|point| point[axis] >= at);
    let (below, above) = sample.split_at_mut(sample.partition_point(|point| point[axis] < at));
    divide(bounds.with(1, axis, at), below, most, cores);
    divide(bounds.with(0, axis, at), above, most, cores);
}

/// Of the cuts that leave about whole tiles on each side, one across a long side and through no dense place. A cut along
/// a wall would split its noise, and one that parts a rack from its floor would leave no plain face to measure noise on.
fn cut(sample: &[DVec3], most: f64) -> Option<(usize, f64)> {
    let count = sample.len() as f64;
    if count <= most || sample.len() < FEWEST {
        return None;
    }
    let tiles = (count / most).ceil();
    let (tile, mut best) = (count / tiles, None);
    for axis in 0..3 {
        let mut heights: Vec<_> = sample.iter().map(|point| point[axis]).collect();
        heights.sort_unstable_by(f64::total_cmp);
        let height = |rank: f64| heights[(rank as usize).min(heights.len() - 1)];
        let length = height(BULK[1] * count) - height(BULK[0] * count);
        for shift in SHIFTS {
            let (rank, beside) = (((tiles / 2.0).floor() + shift) * tile, (BESIDE * tile).max(2.0));
            let at = height(rank);
            let thickness = (at - height(rank - beside)).min(height(rank + beside) - at);
            // Where the place is among equal heights, any cut that parts the points is better than none.
            let at = if at > heights[0] { at } else { heights[0].next_up() };
            let merit = length * thickness.min(length * beside / count) * (1.0 - 5.0 * shift.abs());
            if at <= heights[heights.len() - 1] && best.is_none_or(|(best, _)| merit > best) {
                best = Some((merit, (axis, at)));
            }
        }
    }
    best.map(|(_, cut)| cut)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plan(points: &[DVec3], batch: usize) -> Plan {
        let mut census = Census::new(10_000);
        points.chunks(batch).enumerate().for_each(|(index, points)| census.count(index * batch, points));
        Plan::new(census)
    }

    /// A floor, with half of all points on a wall across its middle.
    fn room() -> Vec<DVec3> {
        let random = |i: u64, axis| crate::hash(DVec3::splat(axis), i) as f64 / u64::MAX as f64;
        let point = |i| {
            let [a, b, noise] = [0.0, 1.0, 2.0].map(|axis| random(i, axis));
            if i % 2 == 0 { DVec3::new(9.0 * a, b, noise / 1e3) } else { DVec3::new(4.5 + noise / 1e3, a, b) }
        };
        (0..60_000).map(point).chain([DVec3::NAN, DVec3::NEG_INFINITY]).collect()
    }

    #[test]
    fn each_finite_point_has_one_owner_and_no_tile_is_overfull() {
        let points = room();
        let plan = plan(&points, 7000);
        let Split { owners, parts } = plan.split(&points);
        for (&point, &owner) in points.iter().zip(&owners) {
            let cores = (0..plan.tiles()).filter(|&tile| point.is_finite() && plan.tiles[tile].core.contains(point));
            assert!(cores.eq((owner != NO_TILE).then_some(owner as usize)));
        }
        assert!(parts.iter().all(|part| part.len() < 11_000));
    }

    #[test]
    fn no_cut_runs_along_a_wall() {
        let along = |tile: &Tile| tile.core.0.iter().any(|corner| (4.5..4.501).contains(&corner.x));
        assert!(!plan(&room(), 7000).tiles.iter().any(along));
    }

    #[test]
    fn small_tiles_tell_the_noise_of_the_whole() {
        let plan = plan(&room(), 7000);
        let parts = plan.split(&room()).parts;
        let noises: Vec<_> =
            plan.gauges().into_iter().map(|tile| crate::usual_noise(&parts[tile].clone().into())).collect();
        // The noise is uniform over a thousandth.
        let ratio = plan.with_noise(&noises).usual_noise.unwrap() * 1e3 * 12f64.sqrt();
        assert!((0.8..1.2).contains(&ratio), "{ratio}");
        assert!(Plan::new(Census::new(WHOLE_SCENE)).gauges().is_empty());
    }

    #[test]
    fn batches_do_not_matter() {
        assert_eq!(format!("{:?}", plan(&room(), 999)), format!("{:?}", plan(&room(), 60_002)));
    }

    #[test]
    fn points_that_cannot_be_parted_make_one_tile() {
        assert_eq!([plan(&[], 1).tiles(), plan(&[DVec3::ONE; 30_000], 30_000).tiles()], [1, 1]);
    }
}
