use glam::DVec3;

/// Points in a block: one AVX-512 vector of f64. Sums run lane by lane, so their bits do not depend on the processor.
pub(crate) const LANES: usize = 8;
pub(crate) type Lanes = [f64; LANES];

/// Unused lanes have no weight.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Block {
    pub x: Lanes,
    pub y: Lanes,
    pub z: Lanes,
    /// One over the noise.
    pub precision: Lanes,
    pub weight: Lanes,
}

/// Points to fit, each with its noise and its weight.
#[derive(Clone, Debug, Default)]
pub struct Sample {
    pub(crate) blocks: Vec<Block>,
    len: usize,
    weight: f64,
    moment: DVec3,
}

impl Sample {
    /// An empty sample with room for so many points.
    pub fn with_capacity(points: usize) -> Self {
        Self { blocks: Vec::with_capacity(points.div_ceil(LANES)), ..Self::default() }
    }

    /// Adds a point whose distance from the surface has the standard deviation `noise`, and which stands for `weight`
    /// points.
    #[inline]
    pub fn push(&mut self, point: DVec3, noise: f64, weight: f64) {
        let lane = self.len % LANES;
        if lane == 0 {
            self.blocks.push(Block::default());
        }
        let block = &mut self.blocks[self.len / LANES];
        [block.x[lane], block.y[lane], block.z[lane]] = point.to_array();
        (block.precision[lane], block.weight[lane]) = (noise.recip(), weight);
        self.len += 1;
        self.weight += weight;
        self.moment += weight * point;
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The sum of the weights.
    pub fn weight(&self) -> f64 {
        self.weight
    }

    /// The weighted mean of the points.
    pub fn centroid(&self) -> DVec3 {
        self.moment / self.weight
    }

    /// A point, its noise and its weight.
    #[inline]
    pub fn get(&self, index: usize) -> (DVec3, f64, f64) {
        let (block, lane) = (&self.blocks[index / LANES], index % LANES);
        (DVec3::new(block.x[lane], block.y[lane], block.z[lane]), block.precision[lane].recip(), block.weight[lane])
    }

    /// The points, without noise or weight.
    pub fn points(&self) -> impl ExactSizeIterator<Item = DVec3> + Clone + '_ {
        (0..self.len).map(|index| self.get(index).0)
    }

    /// An even choice of at most `most` points, with weights raised to make up for the rest.
    pub fn thinned(&self, most: usize) -> impl ExactSizeIterator<Item = (DVec3, f64, f64)> + Clone + '_ {
        let share = self.len as f64 / self.len.min(most) as f64;
        spread(self.len, most).map(move |index| {
            let (point, noise, weight) = self.get(index);
            (point, noise, weight * share)
        })
    }
}

/// At most `most` indices below `count`, evenly spread.
#[inline]
pub fn spread(count: usize, most: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
    let stride = count as f64 / count.min(most) as f64;
    (0..count.min(most)).map(move |i| ((i as f64 + 0.5) * stride) as usize)
}

impl FromIterator<(DVec3, f64, f64)> for Sample {
    fn from_iter<I: IntoIterator<Item = (DVec3, f64, f64)>>(points: I) -> Self {
        let points = points.into_iter();
        let mut sample = Self::with_capacity(points.size_hint().0);
        points.for_each(|(point, noise, weight)| sample.push(point, noise, weight));
        sample
    }
}
