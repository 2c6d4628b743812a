//! The arc-length density of planes, cylinders and cones on the sphere of normals.
//!
//! The normals of each of these surfaces lie on a ring about an axis. A [`Cluster`] is such a ring, or an arc of one,
//! and a [`Mixture`] of clusters and a uniform background gives the likelihood of a set of [`Bins`]. Normals have no
//! sign, angles are in radians, and densities are relative to the uniform density on the sphere.
//!
//! ```
//! use gaussmap_likelihood::{Bins, Cluster, Mixture, Normal};
//! use glam::{DVec3, Vec3};
//!
//! let around_z = (0..90).map(|i| Vec3::X.rotate_z(0.07 * i as f32));
//! let normals: Vec<_> = around_z.map(|direction| Normal { direction, sigma: 0.01, weight: 1.0 }).collect();
//! let bins = Bins::new(&normals, 0.01);
//! let fit = |cluster| Mixture::new(&bins, vec![Cluster { weight: 0.99, ..cluster }]).log_likelihood();
//! assert!(fit(Cluster::cylinder(DVec3::Z, 0.01)) > fit(Cluster::plane(DVec3::X, 0.5)));
//! ```

mod bins;
mod cluster;
mod clustering;
mod column;
mod kernel;
mod mixture;
mod statistics;

pub use bins::{Bins, MAX_BINS, Normal};
pub use cluster::{Cluster, MAX_SIGMA};
pub use clustering::{Clustering, classify};
pub use column::Column;
pub use mixture::Mixture;
pub use statistics::Statistics;
