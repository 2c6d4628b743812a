//! Neighbours, normals, local spacing and noise of a point cloud.
//!
//! [`Survey`] cuts a cloud into cells that are just large enough to show a normal through the noise.
//! [`estimate`] gives a normal to every point.
//!
//! ```
//! use gaussmap_core::{Cloud, DVec3, Progress};
//!
//! let floor: Vec<_> = (0..900).map(|i| DVec3::new((i % 30) as f64, (i / 30) as f64, 0.0)).collect();
//! let normals = gaussmap_normals::estimate(&Cloud::from(floor), &Progress::default()).unwrap();
//! assert!(normals.iter().all(|normal| normal.unwrap().direction.z.abs() > 0.999));
//! ```

mod exact;
mod frame;
mod gauges;
mod graph;
mod nearest;
mod noise;
mod patch;
mod points;
mod pointwise;
mod rounding;
mod steps;
mod survey;
mod tree;

pub use frame::Frame;
pub use graph::{Graph, Neighbours};
pub use patch::Patch;
pub use points::Points;
pub use pointwise::{FixedNeighbourhood, PointNormal, estimate};
pub use survey::{Cell, Known, Survey};
