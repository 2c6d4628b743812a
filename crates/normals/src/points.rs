use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use glam::Vec3;

/// Points stored by coordinate, for vector kernels.
#[derive(Clone, Debug)]
pub struct Points {
    /// Each is padded, so that a whole vector can be read from any index.
    columns: [Vec<f32>; 3],
}

impl Points {
    /// The number of points that [`lanes`](Self::lanes) returns.
    pub const LANES: usize = 32;

    pub(crate) fn from_columns(mut columns: [Vec<f32>; 3]) -> Self {
        columns.iter_mut().for_each(|column| column.extend([0.0; Self::LANES]));
        Self { columns }
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.columns[0].len() - Self::LANES
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One point.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Vec3 {
        let [x, y, z] = &self.columns;
        Vec3::new(x[index], y[index], z[index])
    }

    /// The x, y and z of the points from `start` on. Past the last point they are zero.
    #[inline(always)]
    pub fn lanes(&self, start: usize) -> [&[f32; Self::LANES]; 3] {
        let [x, y, z] = &self.columns;
        let padded = "the columns are padded";
        [
            x[start..].first_chunk().expect(padded),
            y[start..].first_chunk().expect(padded),
            z[start..].first_chunk().expect(padded),
        ]
    }

    /// The same for one vector of points.
    #[inline(always)]
    pub fn vector<S: Simd>(&self, simd: S, start: usize) -> [f32x16<S>; 3] {
        let [x, y, z] = self.lanes(start);
        [f32x16::from_slice(simd, &x[..16]), f32x16::from_slice(simd, &y[..16]), f32x16::from_slice(simd, &z[..16])]
    }
}

impl FromIterator<Vec3> for Points {
    fn from_iter<I: IntoIterator<Item = Vec3>>(points: I) -> Self {
        let (x, y, z) = points.into_iter().map(|p| (p.x, p.y, p.z)).collect();
        Self::from_columns([x, y, z])
    }
}
