//! Which cells lie around each cell.

use glam::{Vec3, Vec3A};

use crate::{Neighbours, Survey, nearest};

/// Cells that are gathered: enough points for three faces at a corner.
pub(super) const CELLS: usize = 9;
/// Cells that are gathered, at most, to reach from one scan line to the next.
const MOST_CELLS: usize = 81;
/// Width over length below which the centroids of cells make a line.
const LINE: f32 = 0.2;

pub(super) struct Atlas {
    centroids: Vec<Vec3>,
    /// The `degree` nearest others of each cell in turn.
    nearest: Vec<u32>,
    degree: usize,
    /// For the cells that must look farther.
    search: Neighbours,
}

impl Atlas {
    pub fn new(survey: &Survey) -> Self {
        let centroids: Vec<_> = survey.cells.iter().map(|cell| cell.patch.centroid).collect();
        let degree = CELLS.min(centroids.len()).saturating_sub(1);
        let (nearest, search) = rayon::join(|| nearest::of_all(&centroids, degree), || Neighbours::new(&centroids));
        Self { centroids, nearest, degree, search }
    }

    /// The other cells of the usual number, nearest first.
    pub fn nearest(&self, index: usize) -> &[u32] {
        &self.nearest[index * self.degree..][..self.degree]
    }

    /// Lists enough other cells to leave a line, nearest first, and returns how many cells were asked for.
    pub fn around(&self, index: usize, others: &mut Vec<u32>) -> usize {
        let (centroid, mut cells) = (self.centroids[index], CELLS);
        self.nearest(index).clone_into(others);
        while cells < MOST_CELLS
            && is_line(others.iter().map(|&near| (self.centroids[near as usize] - centroid).into()))
        {
            cells *= 3;
            others.clear();
            others.extend(self.search.nearest(centroid, cells).filter(|&near| near as usize != index));
        }
        cells
    }
}

/// Whether offsets, of which the longest comes last, all lie near one line through the origin.
fn is_line(mut offsets: impl DoubleEndedIterator<Item = Vec3A> + Clone) -> bool {
    offsets.clone().next_back().is_some_and(|last| {
        let along = last.normalize_or_zero();
        offsets.all(|offset| offset.cross(along).length_squared() < (2.0 * LINE).powi(2) * last.length_squared())
    })
}
