//! Saved models, in either form.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use gaussmap_core::Model;
use gaussmap_io::{Cause, Error};
use serde::Deserialize;

use crate::{check, gmap};

/// The largest model file: that of about a million shapes.
const MAX_BYTES: u64 = 1 << 30;

/// Reads a `.gmap` or `.json` model, whatever the file is called.
pub fn load(path: impl AsRef<Path>) -> Result<Model, Error> {
    let read = || {
        let (file, mut bytes) = (File::open(&path)?, Vec::new());
        if file.metadata()?.len() > MAX_BYTES {
            return Err("too large for a model, which takes at most 1 GiB".into());
        }
        file.take(MAX_BYTES).read_to_end(&mut bytes)?;
        decode(&bytes)
    };
    read().map_err(|cause| Error::new(path.as_ref(), cause))
}

/// The model in the bytes of a `.gmap` or `.json` file. One whose geometry makes no sense is refused.
pub fn decode(bytes: &[u8]) -> Result<Model, Cause> {
    let model = if bytes.starts_with(&gmap::CONTAINER.magic) { gmap::decode(bytes)? } else { from_json(bytes)? };
    check::model(&model)?;
    Ok(model)
}

fn from_json(bytes: &[u8]) -> Result<Model, Cause> {
    #[derive(Deserialize)]
    struct Version {
        format: u64,
    }
    let text = encoding_rs::UTF_8.decode(bytes).0;
    if !text.trim_start().starts_with('{') {
        return Err("not a model; `gaussmap detect SCAN -o model.gmap` makes one, as .gmap or .json".into());
    }
    let invalid = |error| format!("not a model of shapes: {error}");
    let (Version { format }, known) = (serde_json::from_str(&text).map_err(invalid)?, Model::FORMAT);
    if format != u64::from(known) {
        let message =
            format!("the model has format version {format}, and this release of gaussmap reads version {known}");
        return Err(message.into());
    }
    Ok(serde_json::from_str(&text).map_err(invalid)?)
}
