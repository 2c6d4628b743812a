use gaussmap_core::Cancelled;

use crate::surfels::FEWEST_POINTS;

/// Why an object cannot be described, or classes cannot be learnt.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The cloud has only so many distinct finite points.
    #[error("an object needs at least {FEWEST_POINTS} distinct points, and this has {0}")]
    TooFewPoints(usize),
    /// The request makes no sense, or is past a limit.
    #[error("{0}")]
    Invalid(String),
    /// The progress callback asked for the work to stop.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}
