//! Mixtures of normals, fitted by expectation maximisation and sized by description length.
//!
//! ```
//! use gaussmap_core::Kind;
//! use gaussmap_em::{Normal, Options};
//! use glam::Vec3;
//!
//! let quarter_pipe = (0..90).map(|degrees| Vec3::X.rotate_z((degrees as f32).to_radians()));
//! let normals: Vec<_> = quarter_pipe.map(|direction| Normal { direction, sigma: 0.01, weight: 1.0 }).collect();
//! let found = gaussmap_em::cluster(&normals, &Options::default());
//! assert_eq!(found.clusters.len(), 1);
//! assert_eq!(found.clusters[0].kind(), Kind::Cylinder);
//! assert!(found.clusters[0].axis.z.abs() > 0.9999);
//! ```

mod births;
mod cloud;
pub mod gaussian;
mod rivals;
mod search;
mod step;

pub use cloud::bin_cloud;
pub use gaussmap_likelihood::{Bins, Cluster, Clustering, Normal};
pub use search::{Fit, fit};
pub use step::step;

/// What to look for, and how hard.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// The least sigma of a cluster, in radians: departures from a shape that are smaller than this do not count.
    pub sigma_floor: f64,
    /// The most clusters.
    pub max_clusters: usize,
    /// The number of independent searches, of which the best is kept. A single one stays on the calling thread.
    pub restarts: usize,
    /// The seed of the random proposals.
    pub seed: u64,
}

impl Default for Options {
    /// Suits one region of a scan: a floor of 0.75°, four clusters and one search.
    fn default() -> Self {
        Self { sigma_floor: 0.75f64.to_radians(), max_clusters: 4, restarts: 1, seed: 0 }
    }
}

impl Options {
    /// Suits the normals of a whole cloud, from [`bin_cloud`]: twenty clusters and four searches.
    pub fn for_cloud(seed: u64) -> Self {
        Self { max_clusters: 20, restarts: 4, seed, ..Self::default() }
    }
}

/// The mixture of planes, cylinders and cones that describes `normals` most briefly.
pub fn cluster(normals: &[Normal], options: &Options) -> Clustering {
    Clustering::from(&fit(&Bins::new(normals, options.sigma_floor), options).mixture)
}
