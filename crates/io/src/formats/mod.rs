//! One module for each format, and the table that chooses between them.

mod e57;
pub(crate) mod las;
pub(crate) mod npy;
mod obj;
mod off;
mod pcd;
pub(crate) mod ply;
mod pts;
mod ptx;
mod stl;
pub(crate) mod xyz;

use std::path::Path;

use crate::error::{Result, bail};
use crate::source::{GLIMPSE, Source};
use crate::{Keep, Scan};

/// A format that clouds are read from.
pub(crate) struct Format {
    pub name: &'static str,
    pub extensions: &'static [&'static str],
    /// Whether a file with this start and this length is surely in the format.
    pub recognises: fn(&[u8], u64) -> bool,
    pub read: fn(&Source, Keep) -> Result<Scan>,
}

const FORMATS: &[Format] = &[
    ply::FORMAT,
    pcd::FORMAT,
    las::FORMAT,
    e57::FORMAT,
    npy::FORMAT,
    stl::FORMAT,
    off::FORMAT,
    obj::FORMAT,
    ptx::FORMAT,
    pts::FORMAT,
    xyz::FORMAT,
];

const MODEL: &str = "this is a model, not a point cloud; `gaussmap export` writes it in other formats";
/// How the files start that gaussmap writes and that are mistaken for input, with what to say of each.
const RESULTS: [(&[u8], &str); 3] = [
    (b"GAUSSMAP", MODEL),
    (b"{\"format\":", MODEL),
    (b"ISO-10303-21;", "this is STEP, which gaussmap writes but does not read"),
];

/// The extensions of the files that can be read, in lower case and without the dot.
pub fn extensions() -> impl Iterator<Item = &'static str> {
    FORMATS.iter().flat_map(|format| format.extensions).copied()
}

/// The format of a file: by its content, then by its extension. Any other text is tried as columns of numbers.
pub(crate) fn identify(name: &Path, source: &Source) -> Result<&'static Format> {
    let head = source.head(GLIMPSE)?;
    if let Some((_, refusal)) = RESULTS.iter().find(|(start, _)| head.starts_with(start)) {
        bail!("{refusal}");
    }
    let extension = name.extension().unwrap_or_default();
    let named = |format: &&Format| format.extensions.iter().any(|known| extension.eq_ignore_ascii_case(known));
    match FORMATS.iter().find(|format| (format.recognises)(&head, source.len())).or(FORMATS.iter().find(named)) {
        Some(format) => Ok(format),
        None if !head.contains(&0) => Ok(&xyz::FORMAT),
        None => bail!("unknown format; gaussmap reads {}", extensions().collect::<Vec<_>>().join(", ")),
    }
}
