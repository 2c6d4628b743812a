//! The files that a [`Detection`] is saved as. A new format is a module here and a line in [`ALL`].

mod json;
mod labelled;
mod npy;
mod xyz;

use crate::{Detection, Format};

#[rustfmt::skip]
pub(crate) const ALL: &[Format<Detection>] = &[
    json::FORMAT,
    npy::FORMAT,
    labelled::PLY,
    labelled::LAS,
    labelled::LAZ,
    xyz::FORMAT,
];
