//! Joins the pieces into which an object's own shadow has cut it, such as the near and the far wall of a cup.

use gaussmap_core::Cancelled;

use super::{Object, Scene};

/// The pieces of one object are no farther apart than this share of the diagonal of the larger.
const REACH: f64 = 0.5;
/// So many neighbours of each piece are tried, nearest first.
const TRIED: usize = 6;

impl Scene<'_> {
    /// Joins neighbouring pieces where together they are a known object, and fit it better than each fits anything.
    pub(super) fn reunited(&self, mut pieces: Vec<Object>) -> Result<Vec<Object>, Cancelled> {
        pieces.sort_by_key(|piece| piece.records.len());
        let mut objects = Vec::new();
        while let Some(mut object) = pieces.pop() {
            self.progress.report("naming objects", 0.99)?;
            let gap = |other: &Object| (other.min - object.max).max(object.min - other.max).max_element();
            let gaps = pieces.iter().map(gap).enumerate();
            let mut near: Vec<_> = gaps.filter(|(_, gap)| *gap < REACH * object.diagonal()).collect();
            near.sort_by(|a, b| a.1.total_cmp(&b.1));

            let (mut whole, mut joined) = (object.clone(), Vec::new());
            for &(index, _) in near.iter().take(TRIED) {
                let mut records = [&whole.records[..], &pieces[index].records].concat();
                records.sort_unstable();
                let to_beat = whole.verdict.score.max(pieces[index].verdict.score);
                if let Some(better) = self.object(&records).filter(|both| both.verdict.score > to_beat) {
                    whole = better;
                    joined.push(index);
                }
            }
            if whole.is_known() {
                object = whole;
                joined.sort_unstable();
                for &index in joined.iter().rev() {
                    pieces.remove(index);
                }
            }
            objects.push(object);
        }
        Ok(objects)
    }
}
