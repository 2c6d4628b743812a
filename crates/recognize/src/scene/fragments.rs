//! Joins the pieces into which an object's own shadow has cut it, such as the near and the far wall of a cup.

use gaussmap_core::Cancelled;

use super::{Object, Scene};

/// The pieces of one object are no farther apart than this share of the diagonal of the larger.
const REACH: f64 = 0.5;
/// A piece must add this to the score. Any speck changes it a little, since it shifts the thinning grid.
const GAIN: f64 = 0.03;
/// Joined pieces that score below this share of the threshold are like nothing known, and their gain is chance.
const PLAUSIBLE: f64 = 0.7;
/// So many neighbours of each piece are tried, nearest first.
const TRIED: usize = 6;

impl Scene<'_> {
    /// Joins neighbouring pieces where together they are like a known object, and more so than each is alone.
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
                let to_beat = whole.verdict.score.max(pieces[index].verdict.score) + GAIN;
                if let Some(better) = self.object(&records).filter(|both| both.verdict.score > to_beat) {
                    whole = better;
                    joined.push(index);
                }
            }
            if whole.verdict.score >= PLAUSIBLE * self.classifier.threshold() {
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
