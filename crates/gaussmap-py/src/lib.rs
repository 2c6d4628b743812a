//! The compiled part of the Python package. `python/gaussmap/_native.pyi` declares it, and the modules beside that
//! file give it its public face.

mod arrays;
mod classifier;
mod cloud;
mod error;
mod jobs;
mod outcome;
mod scan;
mod tiles;
mod worker;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::classifier::Classifier;
    #[pymodule_export]
    use crate::cloud::read;
    #[pymodule_export]
    use crate::jobs::{cluster, command, decode, detect, distances, fit, generate, load, normals, restore};
    #[pymodule_export]
    use crate::outcome::Outcome;
    #[pymodule_export]
    use crate::scan::Scan;
    #[pymodule_export]
    use crate::tiles::Tiling;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
