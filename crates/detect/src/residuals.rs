//! The vector kernel that compares a run of points with a surface.

use std::ops::Range;

use gaussmap_fit::Ruler;
use gaussmap_normals::Points;

pub(crate) const LANES: usize = Points::LANES;

/// A point is on a surface within this many times the noise.
pub(crate) const TOLERANCE: f32 = 3.5;

/// How a run of points lies about an expected offset from a surface.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Agreement {
    /// How many are within [`TOLERANCE`] of it.
    pub inliers: f32,
    /// The mean distance of those from the surface.
    pub mean: f32,
    /// The mean square distance of all from the offset, in units of the noise, each cut off at [`TOLERANCE`].
    pub cost: f32,
}

impl Agreement {
    pub fn of(points: &Points, range: Range<usize>, ruler: &Ruler, offset: f32, noise: f32) -> Self {
        let precision = noise.recip();
        let [inliers, sum, squares] = if range.len() == 1 {
            terms((ruler.probe(points.get(range.start).as_dvec3()).0 as f32 - offset) * precision)
        } else {
            gaussmap_lanes::vectorised(
                #[inline(always)]
                || {
                    let mut sums = [[0.0; LANES]; 3];
                    for start in range.clone().step_by(LANES) {
                        let (distances, used) = (ruler.distances(points.lanes(start)), (range.end - start) as u32);
                        for (i, distance) in distances.into_iter().enumerate() {
                            let terms = terms((distance - offset) * precision);
                            for k in 0..3 {
                                sums[k][i] += if (i as u32) < used { terms[k] } else { 0.0 };
                            }
                        }
                    }
                    [Points::sum(sums[0]), Points::sum(sums[1]), Points::sum(sums[2])]
                },
            )
        };
        Self { inliers, mean: offset + noise * sum / inliers.max(1.0), cost: squares / range.len() as f32 }
    }
}

#[inline(always)]
fn terms(residual: f32) -> [f32; 3] {
    let inside = residual.abs() < TOLERANCE;
    [
        f32::from(inside),
        if inside { residual } else { 0.0 },
        if inside { residual * residual } else { TOLERANCE * TOLERANCE },
    ]
}

/// The signed distances of the points from `start` on.
pub(crate) fn distances(points: &Points, start: usize, ruler: &Ruler) -> [f32; LANES] {
    gaussmap_lanes::vectorised(
        #[inline(always)]
        || ruler.distances(points.lanes(start)),
    )
}
