//! About a thousand evenly spread points that stand for a cloud of any size.

use foldhash::HashMap;
use gaussmap_core::median;
use glam::{DMat3, DVec3};
use glamx::DSymmetricEigen3;

/// The paper's number of points. Time grows with its square.
const TARGET: f64 = 1000.0;
/// A grid that gives within this share of the target is taken.
const SLACK: f64 = 0.05;
/// A surface needs two or three grids. A cloud with too few distinct points uses them all.
const GRIDS: usize = 12;
/// A cube with under this share of a cube's due of points holds strays, which thinning must not make a crowd of.
const SPARSE: f64 = 1.0 / 8.0;
/// But sparse cubes that together hold more than this share of the cloud are the object, seen from afar.
const MOST_STRAYS: f64 = 0.1;
/// As they are if the full cubes number less than this share of the target.
const LEAST_FULL: f64 = 0.25;
/// A point this many times as far from the middle as the median point is not part of the object.
const REMOTE: f64 = 20.0;

/// The centroids of the finite points in the cubes of a grid, distinct and ascending in x.
///
/// They are given along the cloud's principal axes, the longest as x. The grid follows those axes and is its own
/// mirror image, so it moves with the cloud.
pub(crate) fn thin(points: &[DVec3]) -> Vec<DVec3> {
    let mut points: Vec<_> = points.iter().copied().filter(|point| point.is_finite()).collect();
    let spread = align(&mut points);
    if points.len() as f64 > TARGET * (1.0 + SLACK) && spread.x > 0.0 {
        // As if the cloud were a rectangle, or else a line.
        points = on_best_grid(&points, (12.0 * spread.x * spread.y / TARGET).sqrt().max(3.0 * spread.x / TARGET));
    }
    points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)).then(a.z.total_cmp(&b.z)));
    points.dedup();
    drop_remote(&mut points);
    points
}

/// Moves points to their centroid and principal axes. Gives their standard deviation along each.
fn align(points: &mut [DVec3]) -> DVec3 {
    let count = points.len() as f64;
    let centroid = points.iter().sum::<DVec3>() / count;
    let scatter: DMat3 =
        points.iter().map(|point| point - centroid).map(|p| DMat3::from_cols(p * p.x, p * p.y, p * p.z)).sum();
    let Some((variances, axes)) = principal_axes(scatter / count) else { return DVec3::ZERO };
    let turn = DMat3::from_cols(axes.z_axis, axes.y_axis, axes.x_axis).transpose();
    points.iter_mut().for_each(|point| *point = turn * (*point - centroid));
    DVec3::new(variances.z, variances.y, variances.x).max(DVec3::ZERO).map(f64::sqrt)
}

/// The eigenvalues of a covariance, ascending, and its eigenvectors. `None` if it is zero or not finite.
pub(crate) fn principal_axes(covariance: DMat3) -> Option<(DVec3, DMat3)> {
    let trace = covariance.diagonal().element_sum();
    let eigen = trace.is_normal().then(|| DSymmetricEigen3::new(covariance / trace))?;
    Some((eigen.eigenvalues * trace, eigen.eigenvectors))
}

fn on_best_grid(points: &[DVec3], mut step: f64) -> Vec<DVec3> {
    let mut best: Vec<DVec3> = Vec::new();
    let miss = |kept: &[DVec3]| (kept.len() as f64 / TARGET).ln().abs();
    for _ in 0..GRIDS {
        let kept = on_grid(points, step);
        step *= (kept.len() as f64 / TARGET).sqrt();
        if miss(&kept) < miss(&best) {
            best = kept;
        }
        if miss(&best) < SLACK {
            break;
        }
    }
    best
}

fn on_grid(points: &[DVec3], step: f64) -> Vec<DVec3> {
    let mut cubes = HashMap::<[i32; 3], (DVec3, f64)>::with_capacity_and_hasher(2 * TARGET as usize, <_>::default());
    let per_step = step.recip();
    for &point in points {
        let nearest = (point * per_step + DVec3::splat(0.5).copysign(point)).as_ivec3();
        let (sum, count) = cubes.entry(nearest.to_array()).or_default();
        (*sum, *count) = (*sum + point, *count + 1.0);
    }
    let fewest = SPARSE * points.len() as f64 / TARGET;
    let full = || cubes.values().map(|&(_, count)| count).filter(|&count| count >= fewest);
    let holds_nearly_all = full().sum::<f64>() >= (1.0 - MOST_STRAYS) * points.len() as f64;
    let strays = holds_nearly_all && full().count() as f64 >= LEAST_FULL * TARGET;
    cubes.values().filter(|(_, count)| !strays || *count >= fewest).map(|&(sum, count)| sum / count).collect()
}

fn drop_remote(points: &mut Vec<DVec3>) {
    let middle = DVec3::from([0, 1, 2].map(|axis| median(points.iter().map(|point| point[axis]))));
    let reach = REMOTE * median(points.iter().map(|point| point.distance(middle)));
    points.retain(|point| point.distance(middle) <= reach);
    points.iter_mut().for_each(|point| *point -= middle);
}
