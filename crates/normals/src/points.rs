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

    /// Adds a value for each lane in a fixed tree, which vectorises, and gives the same bits at any vector width.
    #[inline(always)]
    pub fn sum(mut values: [f32; Self::LANES]) -> f32 {
        for half in [16, 8, 4, 2, 1] {
            for i in 0..half {
                values[i] += values[i + half];
            }
        }
        values[0]
    }
}

impl FromIterator<Vec3> for Points {
    fn from_iter<I: IntoIterator<Item = Vec3>>(points: I) -> Self {
        let (x, y, z) = points.into_iter().map(|p| (p.x, p.y, p.z)).collect();
        Self::from_columns([x, y, z])
    }
}
