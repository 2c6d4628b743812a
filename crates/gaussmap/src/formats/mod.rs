//! The files that a [`Detection`] is saved as. A new format is a module here and a line in [`ALL`].

mod html;
pub(crate) mod labelled;
mod model;
mod npy;
mod tiled;
mod xyz;

pub(crate) use self::tiled::TILED;
use crate::{Detection, Format};

#[rustfmt::skip]
pub(crate) const ALL: &[Format<Detection>] = &[
    Format::JSON,
    Format::GMAP,
    Format::CSV,
    Format::STEP,
    Format::STP,
    Format::DXF,
    Format::OBJ,
    html::FORMAT,
    npy::FORMAT,
    labelled::ply(),
    labelled::las(),
    labelled::laz(),
    xyz::FORMAT,
];
