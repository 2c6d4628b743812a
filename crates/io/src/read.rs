use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use crate::error::{Error, Result, bail};
use crate::source::Source;
use crate::{Inputs, Scan, formats, precision};

/// How much of each record to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// Only the coordinates, which is quicker and takes less memory.
    Points,
    /// The coordinates and all other fields.
    Attributes,
}

/// Reads a cloud with its attributes. The content decides the format, and then the extension. `-` is standard input.
pub fn read(path: impl AsRef<Path>) -> Result<Scan, Error> {
    read_all(&[path], Keep::Attributes)
}

/// Reads a cloud without its attributes.
pub fn read_points(path: impl AsRef<Path>) -> Result<Scan, Error> {
    read_all(&[path], Keep::Points)
}

/// Reads several files as one cloud, in the order given. They must not state different reference systems or units.
pub fn read_all(paths: &[impl AsRef<Path>], keep: Keep) -> Result<Scan, Error> {
    Ok(Inputs::open(paths)?.read_within(usize::MAX, keep)?.expect("no cloud has more records"))
}

/// Reads a cloud from memory, as if it were a file called `name`.
pub fn read_bytes(name: impl AsRef<Path>, bytes: Vec<u8>, keep: Keep) -> Result<Scan, Error> {
    read_source(name.as_ref(), &mut Source::memory(bytes), keep).map_err(|cause| Error::new(name.as_ref(), cause))
}

pub(crate) fn read_source(name: &Path, source: &mut Source, keep: Keep) -> Result<Scan> {
    if encoding_rs::Encoding::for_bom(&source.head(3)?).is_some() {
        let text = encoding_rs::UTF_8.decode(&source.bytes(0, source.len())?).0.into_owned();
        *source = Source::memory(text.into()).within(source.window());
    }
    if source.len() == 0 {
        bail!("the file is empty");
    }
    let format = formats::identify(name, source)?;
    // The LAZ and E57 libraries panic on some damaged files.
    let Ok(scan) = catch_unwind(AssertUnwindSafe(|| (format.read)(source, keep))) else {
        bail!("the {} data is damaged and cannot be decoded", format.name);
    };
    let mut scan = scan?;
    if scan.format.is_empty() {
        scan.format = format.name.into();
    }
    scan.warnings.extend(precision::warning(&scan.cloud.points).filter(|_| !scan.geographic));
    scan.warnings.iter_mut().for_each(|warning| *warning = format!("{}: {warning}", name.display()));
    scan.paths = vec![name.into()];
    Ok(scan)
}
