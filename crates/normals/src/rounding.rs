//! Coordinates that were saved as multiples of a step, as those of every LAS file and most text files are.
//!
//! The step may be far too fine to show as [levels](crate::steps) of the whole cloud. It still puts a good share of the
//! points of a level floor on one exact plane.

use gaussmap_core::quantile;
use glam::DVec3;

/// Runs of neighbouring points that are examined, and their length. Neighbours differ by few steps.
const RUNS: usize = 16;
const RUN: usize = 256;
/// The share of the gaps between values that are taken to be one step, or less by accident.
const SHORTEST: f64 = 0.01;
/// Gaps are examined up to so many steps, beyond which the error of the first would add up.
const MOST_STEPS: f64 = 8.5;
/// A gap is whole within this many steps, since rounded values are often stored as f32.
const WHOLE: f64 = 0.15;
/// The share of those gaps that must be whole, three times what chance gives, and their least number.
const SHARE: f64 = 0.9;
const FEWEST_GAPS: usize = 24;

/// The step of each coordinate, or zero. The `records` are in spatial order.
pub(crate) fn of(cloud: &[DVec3], records: &[u32]) -> DVec3 {
    let runs = records.chunks(RUN).step_by(records.len().div_ceil(RUN * RUNS).max(1));
    let along = |axis: usize| {
        let mut gaps = Vec::new();
        for run in runs.clone() {
            let mut values: Vec<_> = run.iter().map(|&record| cloud[record as usize][axis]).collect();
            values.sort_unstable_by(f64::total_cmp);
            gaps.extend(values.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0.0));
        }
        common_step(&gaps).unwrap_or(0.0)
    };
    DVec3::from([0, 1, 2].map(along))
}

fn common_step(gaps: &[f64]) -> Option<f64> {
    let step = quantile(gaps.iter().copied(), SHORTEST)?;
    let short: Vec<_> = gaps.iter().map(|gap| gap / step).filter(|&steps| steps < MOST_STEPS).collect();
    let whole = short.iter().filter(|steps| (*steps - steps.round().max(1.0)).abs() < WHOLE).count();
    (whole >= FEWEST_GAPS && whole as f64 >= SHARE * short.len() as f64).then_some(step)
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn each_axis_has_its_own_step_or_none() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut point = |_| {
            let [x, y, z] = rng.random::<[f64; 3]>();
            DVec3::new(652_000.3 + (x * 1e2).round() / 1e2, y, f64::from((40.0 + (z * 1e3).round() / 1e3) as f32))
        };
        let (cloud, records): (Vec<_>, Vec<_>) = (0..9000).map(|record| (point(record), record)).unzip();
        assert!(of(&cloud, &records).abs_diff_eq(DVec3::new(0.01, 0.0, 0.001), 1e-5));
    }
}
