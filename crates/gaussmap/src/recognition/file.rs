//! The classifier file.

use std::path::Path;

use gaussmap_io::{Container, write_file};
use gaussmap_recognize::Classifier;

use crate::Error;

const FILE: Container = Container { name: "classifier", magic: *b"GMAPCLSF", version: 1 };

/// Reads a classifier file.
pub fn load(path: impl AsRef<Path>) -> Result<Classifier, Error> {
    let classifier: Classifier = FILE.read(&path)?;
    classifier.check().map_err(|error| gaussmap_io::Error::new(path.as_ref(), error.to_string()))?;
    Ok(classifier)
}

/// Writes a classifier file, whole or not at all. Every later release will read it.
pub fn save(classifier: &Classifier, path: impl AsRef<Path>) -> Result<(), Error> {
    Ok(write_file(path, |out| FILE.write(out, classifier))?)
}

/// The classifier in the bytes of a file.
pub fn decode(bytes: &[u8]) -> Result<Classifier, Error> {
    let classifier: Classifier = FILE.decode(bytes).map_err(|cause| Error::Invalid(cause.to_string()))?;
    classifier.check()?;
    Ok(classifier)
}

/// The bytes of a classifier's file.
pub fn encode(classifier: &Classifier) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    FILE.write(&mut bytes, classifier).map_err(|cause| Error::Invalid(cause.to_string()))?;
    Ok(bytes)
}
