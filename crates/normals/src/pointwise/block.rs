//! Several points or directions at a time.

use gaussmap_lanes::Lanes;
use glam::Vec3;

use crate::Points;

/// The x, y and z of as many vectors as there are lanes.
pub(super) type Block = [Lanes; 3];

/// The shift and scale from the survey's units to a neighbourhood's.
#[derive(Clone, Copy, Default)]
pub(super) struct Lens {
    pub centre: Vec3,
    pub scale: f32,
}

impl Lens {
    /// The survey's points from `start` on.
    #[inline(always)]
    pub fn block(&self, points: &Points, start: usize) -> Block {
        let [x, y, z] = points.lanes(start);
        let first = |column: &[f32; Points::LANES]| Lanes(column.as_chunks().0[0]);
        scaled(
            &[first(x) - self.centre.x, first(y) - self.centre.y, first(z) - self.centre.z],
            Lanes::splat(self.scale),
        )
    }
}

#[inline(always)]
pub(super) fn splat(vector: Vec3) -> Block {
    [Lanes::splat(vector.x), Lanes::splat(vector.y), Lanes::splat(vector.z)]
}

#[inline(always)]
pub(super) fn lane([x, y, z]: &Block, lane: usize) -> Vec3 {
    Vec3::new(x.0[lane], y.0[lane], z.0[lane])
}

#[inline(always)]
pub(super) fn dot(a: &Block, b: &Block) -> Lanes {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
pub(super) fn scaled(&[x, y, z]: &Block, factor: Lanes) -> Block {
    [x * factor, y * factor, z * factor]
}

/// `sum` + `factor` × `term`.
#[inline(always)]
pub(super) fn added(sum: &Block, term: &Block, factor: Lanes) -> Block {
    [sum[0] + term[0] * factor, sum[1] + term[1] * factor, sum[2] + term[2] * factor]
}
