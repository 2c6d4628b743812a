use gaussmap_core::Cancelled;

/// Why a job could not be done. It displays as one line.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] gaussmap_io::Error),
    /// The request makes no sense for this data.
    #[error("{0}")]
    Invalid(String),
    /// The progress callback asked for the work to stop.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}
