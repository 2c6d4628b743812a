//! Models of point clouds as CAD files, tables and reports, and back from a saved file.
//!
//! ```
//! let mut cube = gaussmap_synth::Scene::preset("cube")?.generate()?;
//! gaussmap_outline::outline(&cube.cloud, &mut cube.truth);
//!
//! let mut step = Vec::new();
//! gaussmap_export::write_step(&cube.truth.model, &mut step)?;
//! assert_eq!(String::from_utf8(step)?.matches("ADVANCED_FACE").count(), 6);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod check;
mod dxf;
mod faces;
mod gmap;
mod load;
mod number;
mod obj;
mod report;
mod sample;
mod step;
mod table;
mod units;

pub use dxf::write_dxf;
pub use gmap::{gmap_size, write_gmap};
pub use load::{decode, load};
pub use obj::write_obj;
pub use report::{ClusterReport, Ring, ShapeReport};
pub use sample::{MAX_SAMPLE, sample};
pub use step::write_step;
pub use table::write_csv;
pub use units::Unit;
