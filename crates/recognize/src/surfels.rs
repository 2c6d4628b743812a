//! Thinned points with their unoriented normals, laid out for vector code.

use glam::{DMat3, DVec3};

use crate::thin::{principal_axes, thin};
use crate::{Error, vectorised};

/// Fewer distinct points have no surface to speak of.
pub(crate) const FEWEST_POINTS: usize = 5;
/// The radius of a normal's neighbourhood, over the mean distance between points: wide enough to span scan lines.
const RADIUS: f32 = 0.3;
/// A neighbourhood grows by this factor until it holds [`FEWEST_NEIGHBOURS`].
const GROWTH: f32 = 1.4;
/// A plane needs three points, its own among them.
const FEWEST_NEIGHBOURS: f64 = 3.0;
/// Sums run in this many lanes on every processor, so that their order is always the same.
const LANES: usize = 8;

/// Lengths are in units of `size`.
pub(crate) struct Surfels {
    /// x, y and z, ascending in x.
    pub points: [Vec<f32>; 3],
    pub normals: [Vec<f32>; 3],
    /// The mean distance between two of the points, in the cloud's unit.
    pub size: f64,
}

impl Surfels {
    pub fn new(cloud: &[DVec3]) -> Result<Self, Error> {
        let kept = thin(cloud);
        if kept.len() < FEWEST_POINTS {
            return Err(Error::TooFewPoints(kept.len()));
        }
        let size = size_of_thinned(&kept);
        if !(size * size).is_normal() {
            return Err(Error::Invalid("the coordinates are too large or too small to measure".into()));
        }
        let points = in_units_of(&kept, size);
        Ok(Self { normals: normals(&points), points, size })
    }

    pub fn len(&self) -> usize {
        self.points[0].len()
    }
}

/// The mean distance between the points of a cloud once it is thinned; 0 if it has no extent.
pub(crate) fn size(cloud: &[DVec3]) -> f64 {
    size_of_thinned(&thin(cloud))
}

fn size_of_thinned(points: &[DVec3]) -> f64 {
    let extent = points.iter().map(|point| point.abs().max_element()).fold(0.0, f64::max);
    if extent > 0.0 { extent * mean_distance(&in_units_of(points, extent)) } else { 0.0 }
}

fn in_units_of(points: &[DVec3], unit: f64) -> [Vec<f32>; 3] {
    [0, 1, 2].map(|axis| points.iter().map(|point| (point[axis] / unit) as f32).collect())
}

/// Coordinates in blocks of [`LANES`]. NaN fills the last block, and fails every comparison.
fn blocks(points: &[Vec<f32>; 3]) -> Vec<[[f32; LANES]; 3]> {
    let lanes = |axis: &[f32], first: usize| std::array::from_fn(|lane| *axis.get(first + lane).unwrap_or(&f32::NAN));
    (0..points[0].len()).step_by(LANES).map(|first| points.each_ref().map(|axis| lanes(axis, first))).collect()
}

#[inline(always)]
fn total(lanes: [f32; LANES]) -> f64 {
    lanes.into_iter().map(f64::from).sum()
}

fn mean_distance(points: &[Vec<f32>; 3]) -> f64 {
    let (blocks, count) = (blocks(points), points[0].len());
    let mut sum = 0.0;
    for index in 0..count {
        let [x, y, z] = points.each_ref().map(|axis| axis[index]);
        let to_all = |blocks: &[[[f32; LANES]; 3]]| {
            vectorised(
                #[inline(always)]
                || {
                    let mut sums = [0.0; LANES];
                    for [xs, ys, zs] in blocks {
                        for lane in 0..LANES {
                            let (dx, dy, dz) = (xs[lane] - x, ys[lane] - y, zs[lane] - z);
                            let distance = (dx * dx + dy * dy + dz * dz).sqrt();
                            sums[lane] += if distance > 0.0 { distance } else { 0.0 };
                        }
                    }
                    sums
                },
            )
        };
        // Pairs within a block are met from both ends.
        let (own, later) = blocks[index / LANES..].split_at(1);
        sum += total(to_all(own)) + 2.0 * total(to_all(later));
    }
    sum / (count * (count - 1)) as f64
}

/// For each point, the direction in which its neighbours spread least.
fn normals(points: &[Vec<f32>; 3]) -> [Vec<f32>; 3] {
    let blocks = blocks(points);
    let normal = |index: usize| {
        let centre = points.each_ref().map(|axis| axis[index]);
        let mut radius = RADIUS;
        loop {
            let [first, end] = [-radius, radius].map(|offset| points[0].partition_point(|&x| x <= centre[0] + offset));
            let [count, x, y, z, xx, xy, xz, yy, yz, zz] =
                moments(&blocks[first / LANES..end.div_ceil(LANES)], centre, radius);
            if count >= FEWEST_NEIGHBOURS {
                let sum = DVec3::new(x, y, z);
                let about_centre = DMat3::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz]);
                let scatter = about_centre - DMat3::from_cols(sum * x, sum * y, sum * z) / count;
                return principal_axes(scatter).map_or(DVec3::Z, |(_, axes)| axes.x_axis).as_vec3();
            }
            radius *= GROWTH;
        }
    };
    let normals: Vec<_> = (0..points[0].len()).map(normal).collect();
    [0, 1, 2].map(|axis| normals.iter().map(|normal| normal[axis]).collect())
}

/// The sums of 1, x, y, z, xx, xy, xz, yy, yz and zz, about `centre`, over the points within `radius` of it.
fn moments(blocks: &[[[f32; LANES]; 3]], [cx, cy, cz]: [f32; 3], radius: f32) -> [f64; 10] {
    let sums = vectorised(
        #[inline(always)]
        || {
            let mut sums = [[0.0; LANES]; 10];
            for [xs, ys, zs] in blocks {
                for lane in 0..LANES {
                    let (x, y, z) = (xs[lane] - cx, ys[lane] - cy, zs[lane] - cz);
                    let near = x * x + y * y + z * z < radius * radius;
                    let (one, x, y, z) = if near { (1.0, x, y, z) } else { (0.0, 0.0, 0.0, 0.0) };
                    let terms = [one, x, y, z, x * x, x * y, x * z, y * y, y * z, z * z];
                    for term in 0..terms.len() {
                        sums[term][lane] += terms[term];
                    }
                }
            }
            sums
        },
    );
    sums.map(total)
}
