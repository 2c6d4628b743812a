//! Thinned points with their unoriented normals, laid out for vector code.

use gaussmap_core::median;
use gaussmap_lanes::{LANES, Lanes, vectorised};
use glam::{DMat3, DVec3};

use crate::Error;
use crate::thin::{principal_axes, thin};

/// Fewer distinct points have no surface to speak of.
pub(crate) const FEWEST_POINTS: usize = 5;
/// The radius of a normal's neighbourhood, over the mean distance between points: wide enough to span scan lines.
const RADIUS: f32 = 0.3;
/// A neighbourhood grows by this factor until it holds [`FEWEST_NEIGHBOURS`].
const GROWTH: f32 = 1.4;
/// A point with under this share of the median point's neighbours is a stray. A wire has about a sixth.
const LONELY: f64 = 1.0 / 12.0;
/// A plane needs three points, its own among them.
const FEWEST_NEIGHBOURS: f64 = 3.0;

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
        let (mut points, mut size) = measured(&kept)?;
        let counts = crowding(&points);
        let fewest = LONELY * median(counts.iter().copied());
        if counts.iter().any(|&count| count < fewest) {
            let company = kept.iter().zip(counts).filter(|(_, count)| *count >= fewest);
            (points, size) = measured(&company.map(|(&point, _)| point).collect::<Vec<_>>())?;
        }
        Ok(Self { normals: normals(&points), points, size })
    }

    pub fn len(&self) -> usize {
        self.points[0].len()
    }
}

/// Thinned points in units of their size, and that size.
fn measured(points: &[DVec3]) -> Result<([Vec<f32>; 3], f64), Error> {
    if points.len() < FEWEST_POINTS {
        return Err(Error::TooFewPoints(points.len()));
    }
    let size = size_of_thinned(points);
    if !(size * size).is_normal() {
        return Err(Error::Invalid("the coordinates are too large or too small to measure".into()));
    }
    Ok((in_units_of(points, size), size))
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

#[inline(always)]
fn at([x, y, z]: &[Vec<f32>; 3], index: usize) -> [f32; 3] {
    [x[index], y[index], z[index]]
}

/// x, y, z and a weight, which is 0 in the lanes that fill the last block.
type Block = [Lanes; 4];

fn blocks(points: &[Vec<f32>; 3]) -> Vec<Block> {
    let weights = vec![1.0; points[0].len()];
    let lanes = |values: &[f32]| Lanes(std::array::from_fn(|lane| values.get(lane).copied().unwrap_or(0.0)));
    let block = |first| [&points[0], &points[1], &points[2], &weights].map(|values| lanes(&values[first..]));
    (0..weights.len()).step_by(LANES).map(block).collect()
}

fn mean_distance(points: &[Vec<f32>; 3]) -> f64 {
    let (blocks, count) = (blocks(points), points[0].len());
    let from_point = |index: usize| {
        let (own, later) = blocks[index / LANES..].split_at(1);
        let point = at(points, index);
        // Pairs within a block are met from both ends.
        distances(own, point) + 2.0 * distances(later, point)
    };
    (0..count).map(from_point).sum::<f64>() / (count * (count - 1)) as f64
}

/// The sum of the distances from a point to those of `blocks`.
fn distances(blocks: &[Block], [cx, cy, cz]: [f32; 3]) -> f64 {
    let sum = vectorised(
        #[inline(always)]
        move || {
            let mut sum = Lanes::default();
            for &[x, y, z, weight] in blocks {
                sum += weight * ((x - cx).squared() + (y - cy).squared() + (z - cz).squared()).sqrt();
            }
            sum
        },
    );
    sum.sum()
}

/// The blocks that hold every point within `radius` of `x`.
fn slab<'a>(blocks: &'a [Block], xs: &[f32], x: f32, radius: f32) -> &'a [Block] {
    let (first, end) = (xs.partition_point(|&at| at <= x - radius), xs.partition_point(|&at| at <= x + radius));
    &blocks[first / LANES..end.div_ceil(LANES)]
}

/// For each point, the number of points within [`RADIUS`] of it.
fn crowding(points: &[Vec<f32>; 3]) -> Vec<f64> {
    let blocks = blocks(points);
    let count = |index: usize| {
        let centre = at(points, index);
        moments::<1>(slab(&blocks, &points[0], centre[0], RADIUS), centre, RADIUS)[0]
    };
    (0..points[0].len()).map(count).collect()
}

/// For each point, the direction in which its neighbours spread least.
fn normals(points: &[Vec<f32>; 3]) -> [Vec<f32>; 3] {
    let blocks = blocks(points);
    let normal = |index: usize| {
        let centre = at(points, index);
        let mut radius = RADIUS;
        loop {
            let [count, x, y, z, xx, xy, xz, yy, yz, zz] =
                moments(slab(&blocks, &points[0], centre[0], radius), centre, radius);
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

/// The first `N` sums of 1, x, y, z, xx, xy, xz, yy, yz and zz, about `centre`, over the points within `radius` of it.
fn moments<const N: usize>(blocks: &[Block], [cx, cy, cz]: [f32; 3], radius: f32) -> [f64; N] {
    let sums = vectorised(
        #[inline(always)]
        move || {
            let mut sums = [Lanes::default(); N];
            for &[x, y, z, weight] in blocks {
                let (x, y, z) = (x - cx, y - cy, z - cz);
                let near = weight * Lanes::splat(radius * radius).exceeds(x * x + y * y + z * z);
                let (x, y, z) = (near * x, near * y, near * z);
                for (sum, term) in sums.iter_mut().zip([near, x, y, z, x * x, x * y, x * z, y * y, y * z, z * z]) {
                    *sum += term;
                }
            }
            sums
        },
    );
    sums.map(Lanes::sum)
}
