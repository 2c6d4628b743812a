//! The nearest neighbours of every one of some positions that come in spatial order.
//!
//! Consecutive positions have much the same neighbours, so a run of them searches together, one in each vector lane.
//! This is several times faster than a query for each. In any other order the result is the same, but slow.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, u32x16};
use glam::Vec3;
use rayon::prelude::*;

const RUN: usize = 16;
/// The most neighbours that can be asked for.
pub(crate) const MOST: usize = 16;

/// For each position in turn, the indices of the `count` nearest others, nearest first. There must be so many.
pub(crate) fn of_all(positions: &[Vec3], count: usize) -> Vec<u32> {
    assert!(count <= MOST && (count < positions.len() || count == 0));
    // A binary heap of boxes, whose leaves hold a run each.
    let leaves = positions.len().div_ceil(RUN).next_power_of_two();
    let mut boxes = vec![[Vec3::INFINITY, Vec3::NEG_INFINITY]; 2 * leaves];
    for (bounds, run) in boxes[leaves..].iter_mut().zip(positions.chunks(RUN)) {
        *bounds = run.iter().fold(*bounds, |[low, high], &position| [low.min(position), high.max(position)]);
    }
    for node in (1..leaves).rev() {
        let ([a, b], [c, d]) = (boxes[2 * node], boxes[2 * node + 1]);
        boxes[node] = [a.min(c), b.max(d)];
    }
    let mut nearest = vec![0; positions.len() * count];
    nearest.par_chunks_mut((RUN * count).max(1)).enumerate().with_min_len(16).for_each(|(run, slots)| {
        let found = dispatch!(Level::new(), simd => search(simd, positions, &boxes, run, count));
        for (lane, slots) in slots.chunks_mut(count).enumerate() {
            slots.iter_mut().zip(&found).for_each(|(slot, rank)| *slot = rank[lane]);
        }
    });
    nearest
}

/// The neighbours of one run, by rank and lane.
#[inline(always)]
fn search<S: Simd>(simd: S, positions: &[Vec3], boxes: &[[Vec3; 2]], run: usize, count: usize) -> [[u32; RUN]; MOST] {
    let (leaves, first) = (boxes.len() / 2, run * RUN);
    let at = |lane: usize| positions[(first + lane).min(positions.len() - 1)];
    let [x, y, z] =
        [f32x16::from_fn(simd, |i| at(i).x), f32x16::from_fn(simd, |i| at(i).y), f32x16::from_fn(simd, |i| at(i).z)];
    let (own, never) = (u32x16::from_fn(simd, |lane| (first + lane) as u32), f32x16::splat(simd, f32::INFINITY));
    let (mut squares, mut indices) = ([never; MOST], [own; MOST]);
    // From the run's own leaf outwards: the siblings of its ancestors, and what lies under each.
    let (mut open, mut depth) = ([0; 2 * usize::BITS as usize], 0);
    for level in (0..leaves.ilog2()).rev() {
        (open[depth], depth) = (((leaves + run) >> level) ^ 1, depth + 1);
    }
    (open[depth], depth) = (leaves + run, depth + 1);
    while depth > 0 {
        depth -= 1;
        let (node, [low, high]) = (open[depth], boxes[open[depth]]);
        let [dx, dy, dz] = [gap(x, low.x, high.x), gap(y, low.y, high.y), gap(z, low.z, high.z)];
        if !(dx * dx + dy * dy + dz * dz).simd_lt(squares[count - 1]).any_true() {
            continue;
        }
        if node < leaves {
            let nearer = 2 * node + usize::from((leaves + run) >> (leaves.ilog2() - node.ilog2()) > node);
            (open[depth], open[depth + 1], depth) = (nearer ^ 1, nearer, depth + 2);
            continue;
        }
        let start = (node - leaves) * RUN;
        for (other, index) in positions[start..].iter().take(RUN).zip(start as u32..) {
            let (dx, dy, dz, mut who) = (x - other.x, y - other.y, z - other.z, u32x16::splat(simd, index));
            let mut square = who.simd_eq(own).select(never, dx * dx + dy * dy + dz * dz);
            if !square.simd_lt(squares[count - 1]).any_true() {
                continue;
            }
            for (ranked, holder) in squares.iter_mut().zip(&mut indices).take(count) {
                let is_nearer = square.simd_lt(*ranked);
                (*ranked, square) = (square.min(*ranked), square.max(*ranked));
                (*holder, who) = (is_nearer.select(who, *holder), is_nearer.select(*holder, who));
            }
        }
    }
    indices.map(u32x16::to_array)
}

#[inline(always)]
fn gap<S: Simd>(at: f32x16<S>, low: f32, high: f32) -> f32x16<S> {
    (-(at - low)).max(at - high).max(0.0)
}
