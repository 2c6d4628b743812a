//! Reads point clouds as scanners and people write them, and writes files whole or not at all.
//!
//! ```
//! use gaussmap_io::{Keep, read_bytes};
//!
//! let scan = read_bytes("survey.csv", b"Z;X;Y\n0,5;1;2\n".to_vec(), Keep::Points)?;
//! assert_eq!(scan.cloud.points[0].to_array(), [1.0, 2.0, 0.5]);
//! # Ok::<(), gaussmap_io::Error>(())
//! ```

mod attributes;
mod batches;
mod container;
mod crs;
mod error;
mod formats;
mod inputs;
mod number;
mod output;
mod pieces;
mod precision;
mod read;
mod records;
mod rows;
mod scalar;
mod scan;
mod source;

pub use attributes::{Attributes, Field};
pub use batches::{Batches, Visitor};
pub use container::Container;
pub use error::{Cause, Error};
pub use formats::extensions as readable_extensions;
pub use formats::las::{write_las, write_las_batches, write_laz, write_laz_batches};
pub use formats::npy::{write as write_npy, write_header as write_npy_header, write_matrix as write_npy_matrix};
pub use formats::ply::{write as write_ply, write_batches as write_ply_batches};
pub use formats::xyz::write as write_text;
pub use inputs::Inputs;
pub use output::{Staged, check_outputs, discard_staged, write_file};
pub use read::{Keep, read, read_all, read_bytes, read_points};
pub use scalar::Scalar;
pub use scan::{Extent, Scan};
