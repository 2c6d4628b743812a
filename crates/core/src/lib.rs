//! Clouds, surfaces and models: the vocabulary that the gaussmap crates share.
//!
//! ```
//! use gaussmap_core::{Cylinder, DVec3, Surface};
//!
//! let pipe = Surface::Cylinder(Cylinder { point: DVec3::ZERO, axis: DVec3::Z, radius: 0.5 });
//! assert_eq!(pipe.distance(DVec3::new(2.0, 0.0, 7.0)), 1.5);
//! ```

mod boundary;
mod cloud;
mod family;
mod model;
mod progress;
mod quantile;
mod sigma;
mod surface;

pub use boundary::{Boundary, End, Patch, Ring};
pub use cloud::{Cloud, Station};
pub use family::{Family, Relation};
pub use glam::DVec3;
pub use model::{Model, Segmentation, Shape, UNLABELLED};
pub use progress::{Cancelled, Progress};
pub use quantile::{median, quantile};
pub use sigma::Sigma;
pub use surface::{Cone, Cylinder, Kind, Plane, Sphere, Surface, Torus};
