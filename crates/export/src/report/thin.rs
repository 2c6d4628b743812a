//! Which points of a large cloud a report shows.

use glam::{DVec3, U64Vec3};
use rand::{RngCore, SeedableRng};
use rand_xoshiro::SplitMix64;
use rayon::prelude::*;

use super::frame::Frame;

/// Dense places are thinned from among this many times the points that are wanted.
const CANDIDATES: usize = 4;
/// Density is counted in this many cubes along the frame.
const CUBES: f64 = 256.0;
/// The cubes are hashed into a table of 2 to this power.
const TABLE_BITS: u32 = 20;

/// About `wanted` records at most, ascending, spread over the surfaces more evenly than a scanner spreads them.
pub fn thin(points: &[DVec3], frame: &Frame, wanted: usize) -> Vec<u32> {
    let inside = picks(points.len(), CANDIDATES * wanted).filter(|&record| frame.holds(points[record]));
    let cube = |point: DVec3| {
        let key = (frame.local(point) * CUBES).as_u64vec3().dot(U64Vec3::new(1, 1 << 16, 1 << 32));
        (scramble(key) >> (64 - TABLE_BITS)) as u32
    };
    let candidates: Vec<_> = inside.map(|record| (record as u32, cube(points[record]))).collect();
    if candidates.len() <= wanted {
        return candidates.iter().map(|&(record, _)| record).collect();
    }
    let mut counts = vec![0u32; 1 << TABLE_BITS];
    candidates.iter().for_each(|&(_, cube)| counts[cube as usize] += 1);
    let quota = quota(counts.iter().copied().filter(|&count| count > 0).collect(), wanted);
    let kept = |&&(record, cube): &&(u32, u32)| {
        f64::from(scramble(!u64::from(record)) as u32) * f64::from(counts[cube as usize]) < quota * f64::from(u32::MAX)
    };
    candidates.par_iter().filter(kept).map(|&(record, _)| record).collect()
}

/// At most `most` of the indices below `count`, ascending. A pick at random from each stride does not beat against
/// the rows of a scan.
pub fn picks(count: usize, most: usize) -> impl IndexedParallelIterator<Item = usize> {
    let stride = count.div_ceil(most).max(1);
    (0..count / stride).into_par_iter().map(move |run| run * stride + scramble(run as u64) as usize % stride)
}

/// The most points that each cube may keep, for `wanted` in all.
fn quota(mut counts: Vec<u32>, mut wanted: usize) -> f64 {
    counts.sort_unstable();
    for (index, &count) in counts.iter().enumerate() {
        let even = wanted as f64 / (counts.len() - index) as f64;
        if f64::from(count) >= even {
            return even;
        }
        wanted -= count as usize;
    }
    f64::INFINITY
}

/// Bits that look random, and follow from `value` alone.
pub fn scramble(value: u64) -> u64 {
    SplitMix64::seed_from_u64(value).next_u64()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sparse_floor_survives_beside_a_dense_spot_and_a_far_stray() {
        let grid = |side: u32, size: f64| {
            (0..side * side)
                .map(move |i| DVec3::new((i % side).into(), (i / side).into(), 0.0) * size / f64::from(side))
        };
        let points: Vec<_> = grid(50, 10.0).chain(grid(190, 0.1)).chain([DVec3::splat(1e9), DVec3::NAN]).collect();
        let shown = thin(&points, &Frame::new(&points, [].into_iter()), 10_000);
        assert!(shown.len().abs_diff(10_000) < 300, "{}", shown.len());
        assert!(shown.partition_point(|&record| record < 2500) >= 2499);
        assert!(shown.iter().all(|&record| points[record as usize].length() < 20.0));
    }
}
