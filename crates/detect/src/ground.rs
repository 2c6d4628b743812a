//! What regions lie on, and so where they meet.

use crate::piece::Piece;
use crate::region::{Hold, Region, SAMPLE, evenly};
use crate::sites::{RING_LINKS, Sites};

/// The points of a hold that show a region to be there, though it wins none clearly, as where two pieces of one surface meet.
const TELLING: u32 = 4;

/// The cells of one survey, or the overlaps between tiles.
pub(crate) trait Ground: Sync {
    /// Whether the points have no noise.
    fn is_exact(&self) -> bool;

    /// Whether pieces that do not meet may be one. A sample of a CAD model has no shadows.
    fn has_shadows(&self) -> bool {
        !self.is_exact()
    }

    /// Brings a region's `form` and `noise` up to date.
    fn measure(&self, region: &mut Region);

    /// Pairs of holds, one of each piece, where they meet.
    fn seam<'a>(&self, large: &'a Piece, small: &'a Piece) -> Vec<[&'a Hold; 2]>;
}

impl Ground for Sites<'_> {
    fn is_exact(&self) -> bool {
        self.survey.is_exact
    }

    fn measure(&self, region: &mut Region) {
        region.measure(&self.sites);
    }

    /// They meet on the same or linked cells.
    fn seam<'a>(&self, large: &'a Piece, small: &'a Piece) -> Vec<[&'a Hold; 2]> {
        let is_telling = |hold: &&Hold| hold.firm || hold.count >= TELLING;
        let beside = |cell: usize| {
            let mut near = std::iter::once(cell).chain(self.graph.links(cell).take(RING_LINKS));
            near.find_map(|cell| large.region.hold_on(cell).filter(is_telling))
        };
        let near = |hold: &&Hold| is_telling(hold) && hold.spot.as_dvec3().distance(large.center) < 2.0 * large.reach;
        let pairs = evenly(&small.region.holds, SAMPLE).filter(near);
        pairs.filter_map(|hold| Some([beside(hold.cell as usize)?, hold])).collect()
    }
}
