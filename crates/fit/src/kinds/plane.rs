use super::{Evidence, Rules};
use crate::Primitive;

pub(super) const RULES: Rules = Rules { free: [false, false, true, true, true, false, false], guess };

/// The plane of the two principal axes.
fn guess(Evidence { points, .. }: &Evidence) -> Vec<Primitive> {
    Primitive::plane_through(points.iter().copied()).into_iter().collect()
}
