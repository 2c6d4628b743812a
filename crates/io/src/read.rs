use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use crate::error::{Error, Result, bail};
use crate::source::Source;
use crate::{Scan, crs, formats, precision};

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
    let mut scans: Vec<Scan> = Vec::new();
    let mut name = Path::new("");
    for path in paths {
        let source;
        (name, source) = match path.as_ref() {
            path if path == "-" => (Path::new("standard input"), Source::drain(std::io::stdin().lock())),
            path => (path, Source::open(path)),
        };
        let scan = source.and_then(|source| read_source(name, source, keep)).and_then(|scan| {
            scans.iter().try_for_each(|earlier| crs::check_same_frame(earlier, &scan))?;
            Ok(scan)
        });
        scans.push(scan.map_err(|cause| Error::new(name, cause))?);
    }
    Scan::concatenate(scans).map_err(|cause| Error::new(name, cause))
}

/// Reads a cloud from memory, as if it were a file called `name`.
pub fn read_bytes(name: impl AsRef<Path>, bytes: Vec<u8>, keep: Keep) -> Result<Scan, Error> {
    read_source(name.as_ref(), Source::Memory(bytes), keep).map_err(|cause| Error::new(name.as_ref(), cause))
}

fn read_source(name: &Path, mut source: Source, keep: Keep) -> Result<Scan> {
    if encoding_rs::Encoding::for_bom(&source.head(3)?).is_some() {
        source = Source::Memory(encoding_rs::UTF_8.decode(&source.bytes(0, source.len())?).0.into_owned().into());
    }
    if source.len() == 0 {
        bail!("the file is empty");
    }
    let format = formats::identify(name, &source)?;
    // The LAZ and E57 libraries panic on some damaged files.
    let Ok(scan) = catch_unwind(AssertUnwindSafe(|| (format.read)(&source, keep))) else {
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
