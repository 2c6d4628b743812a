//! Where a cloud's points are, from one pass over it in any order.

use gaussmap_core::DVec3;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::hash;

/// The sample is an eighth of a tile, within these bounds. The upper gives each of a thousand tiles its count to 5%.
const SAMPLE: [usize; 2] = [1 << 14, 1 << 19];

/// The number of finite points, and a random sample of them: those with the least hashes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Census {
    pub(crate) capacity: usize,
    pub(crate) points: usize,
    /// By ascending hash.
    pub(crate) sample: Vec<(u64, DVec3)>,
}

impl Census {
    /// A census of nothing yet, for tiles of at most about `capacity` points.
    pub fn new(capacity: usize) -> Self {
        Self { capacity, points: 0, sample: Vec::new() }
    }

    /// Counts a batch whose first record has the index `first` in its file.
    pub fn count(&mut self, first: usize, points: &[DVec3]) {
        for (run, points) in points.chunks(self.size()).enumerate() {
            let first = first + run * self.size();
            let bar = self.sample.get(self.size() - 1).map_or(u64::MAX, |last| last.0);
            let finite = points.par_iter().enumerate().with_min_len(4096).filter(|(_, point)| point.is_finite());
            let drawn =
                finite.clone().map(|(record, &point)| (hash(point, hash(DVec3::ZERO, (first + record) as u64)), point));
            self.join(Self { points: finite.count(), sample: drawn.filter(|entry| entry.0 < bar).collect(), ..*self });
        }
    }

    /// Adds the census of other files.
    pub fn join(&mut self, other: Self) {
        self.points += other.points;
        self.sample.extend(other.sample);
        self.sample.sort_by_key(|entry| entry.0);
        self.sample.truncate(self.size());
    }

    /// The number of finite points so far.
    pub fn points(&self) -> usize {
        self.points
    }

    fn size(&self) -> usize {
        (self.capacity / 8).clamp(SAMPLE[0], SAMPLE[1])
    }
}
