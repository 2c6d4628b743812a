//! The compact model file.
//!
//! What is stored is not [`Model`], which may change, but a layout that never does once it is released.
//! A new layout is a new module beside `v1`, which stays to read the old files.

mod v1;

use std::io::{self, Write};

use gaussmap_core::Model;
use gaussmap_io::{Cause, Container};

pub const CONTAINER: Container = Container { name: "model", magic: *b"GAUSSMAP", version: 1 };

/// Writes a model in full, in a fraction of the room that its JSON takes.
pub fn write_gmap(model: &Model, out: &mut dyn Write) -> io::Result<()> {
    CONTAINER.write(out, &v1::Stored::from(model))
}

/// The number of bytes that [`write_gmap`] writes.
pub fn gmap_size(model: &Model) -> io::Result<usize> {
    let mut bytes = Vec::new();
    write_gmap(model, &mut bytes).map(|()| bytes.len())
}

pub fn decode(bytes: &[u8]) -> Result<Model, Cause> {
    CONTAINER.decode::<v1::Stored>(bytes).map(Model::from)
}
