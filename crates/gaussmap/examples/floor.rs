//! The least that any detector must do, for `cargo xtask bench`: one read, one spatial sort and one labelling pass.
//!
//! `floor CLOUD LABELS` writes a bare int32 for each record: 0 if it is near one fixed plane, and else -1.

use anyhow::{Context, Result};
use gaussmap::DVec3;
use rayon::prelude::*;

/// The bits of each coordinate in a point's place on the Z-order curve.
const BITS: u32 = 10;

fn main() -> Result<()> {
    let mut paths = std::env::args_os().skip(1);
    let (input, output) = paths.next().zip(paths.next()).context("usage: floor CLOUD LABELS")?;
    let points = gaussmap::io::read_points(input)?.cloud.points;

    let bounds = points.par_iter().map(|&point| (point, point));
    let (low, high) = bounds.reduce(|| (DVec3::MAX, DVec3::MIN), |a, b| (a.0.min(b.0), a.1.max(b.1)));
    let step = (high - low).max_element() / f64::from((1 << BITS) - 1);
    let spread: Vec<u64> =
        (0..1u64 << BITS).map(|value| (0..BITS).map(|bit| (value >> bit & 1) << (3 * bit)).sum()).collect();
    let key = |(record, &point): (usize, &DVec3)| {
        let [x, y, z] = ((point - low) / step).to_array().map(|cell| spread[cell as usize]);
        (x << 2 | y << 1 | z) << 32 | record as u64
    };
    let mut order: Vec<_> = points.par_iter().enumerate().map(key).collect();
    order.par_sort_unstable();

    let is_near: Vec<_> = order.par_iter().map(|&key| points[key as u32 as usize].z - low.z < step).collect();
    let mut labels = vec![[0; 4]; points.len()];
    for (key, is_near) in order.into_iter().zip(is_near) {
        labels[key as u32 as usize] = (i32::from(is_near) - 1).to_le_bytes();
    }
    Ok(std::fs::write(output, labels.as_flattened())?)
}
