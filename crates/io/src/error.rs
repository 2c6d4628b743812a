use std::io;
use std::path::PathBuf;

/// A file that could not be read or written. It displays as one line: the file, then the cause.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// What went wrong.
    pub cause: Cause,
}

/// Why a file could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum Cause {
    /// The operating system refused.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The content or the request is wrong. The text gives the position in the file, where there is one.
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    /// An error about the file at `path`.
    pub fn new(path: impl Into<PathBuf>, cause: impl Into<Cause>) -> Self {
        Self { path: path.into(), cause: cause.into() }
    }
}

impl From<String> for Cause {
    fn from(message: String) -> Self {
        Self::Invalid(message)
    }
}

impl From<&str> for Cause {
    fn from(message: &str) -> Self {
        Self::Invalid(message.into())
    }
}

pub(crate) type Result<T, E = Cause> = std::result::Result<T, E>;

/// Returns early with a formatted message as the error.
macro_rules! bail {
    ($($message:tt)*) => { return Err(format!($($message)*).into()) };
}
pub(crate) use bail;

/// Text from a file, cut short and made safe to show in a one-line message.
pub(crate) fn quoted(text: impl AsRef<[u8]>) -> String {
    const LONGEST: usize = 40;
    let text = text.as_ref().trim_ascii();
    let shown = String::from_utf8_lossy(&text[..text.len().min(LONGEST)]).replace(char::is_control, " ");
    format!("`{shown}{}`", if text.len() > LONGEST { "..." } else { "" })
}
