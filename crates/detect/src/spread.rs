//! How a shape's points spread about its surface: point by point, cell by cell, and group by group.

use gaussmap_fit::{Primitive, Ruler};
use gaussmap_normals::Survey;

use crate::residuals::{LANES, distances};

/// What chance and the points along edges make groups share, over the RMS.
const SLIGHT: f64 = 0.1;

/// Sums over the distances of one compact group of points.
#[derive(Default)]
pub(crate) struct Spread {
    count: f64,
    sum: f64,
    squares: f64,
    /// Of each point times the mean of the others in its cell, and the points that have such others.
    shared: f64,
    paired: f64,
}

impl Spread {
    /// `members` holds the index and the cell of each point, in the survey's order.
    pub fn of(survey: &Survey, primitive: &Primitive, members: &[[u32; 2]]) -> Self {
        let (ruler, mut spread) = (Ruler::new(primitive), Self { count: members.len() as f64, ..Self::default() });
        let (mut end, mut lanes) = (0, [0.0; LANES]);
        for cell in members.chunk_by(|a, b| a[1] == b[1]) {
            let (mut sum, mut squares) = (0.0, 0.0);
            for point in cell.iter().map(|&[point, _]| point as usize) {
                if point >= end {
                    (end, lanes) = (point + LANES, distances(&survey.points, point, &ruler));
                }
                let distance = f64::from(lanes[point + LANES - end]);
                (sum, squares) = (sum + distance, squares + distance * distance);
            }
            (spread.sum, spread.squares) = (spread.sum + sum, spread.squares + squares);
            if cell.len() > 1 {
                spread.shared += (sum * sum - squares) / (cell.len() - 1) as f64;
                spread.paired += cell.len() as f64;
            }
        }
        spread
    }

    /// The RMS distance; the part of it that the points of a cell share; and the part that those of a group share.
    pub fn total(groups: &[Self]) -> [f64; 3] {
        let total = |term: fn(&Self) -> f64| groups.iter().map(term).sum::<f64>();
        let (count, paired) = (total(|group| group.count), total(|group| group.paired).max(1.0));
        let variance = total(|group| group.squares) / count;
        // Less twice what noise alone would share by chance, in cells of about 20 points.
        let form =
            (total(|group| group.shared) / paired - 2.0 * variance / (10.0 * paired).sqrt()).max(0.0).min(variance);
        let by_chance = variance * (2.0 * groups.len() as f64 / count + SLIGHT * SLIGHT);
        let warp = (total(|group| group.sum * group.sum / group.count) / count - by_chance).max(0.0).min(form);
        // Ripples leave a little in the groups too, but most of theirs cancels.
        [variance, form, warp * (warp / form.max(f64::MIN_POSITIVE)).powi(2)].map(f64::sqrt)
    }
}
