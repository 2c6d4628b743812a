//! A reversible-jump sampler over mixtures of planes, cylinders and cones.
//!
//! ```
//! use gaussmap_em::Normal;
//! use gaussmap_mcmc::Options;
//! use glam::Vec3;
//!
//! let roof = (0..60).map(|i| Vec3::Z.rotate_x(if i % 2 == 0 { 0.1 } else { -0.1 }));
//! let normals: Vec<_> = roof.map(|direction| Normal { direction, sigma: 0.01, weight: 1.0 }).collect();
//! let (found, posterior) = gaussmap_mcmc::cluster(&normals, &Options::default());
//! assert_eq!(found.clusters.len(), 2);
//! assert!(posterior.counts[2] > 0.95);
//! ```

mod chain;
mod jumps;
mod near;
mod posterior;
mod prior;
mod proposal;
mod run;
mod updates;

pub use chain::{Chain, Move};
use gaussmap_likelihood::{Bins, Clustering, Normal};
pub use posterior::{Acceptance, Interval, Posterior, Trace};
pub use proposal::Proposal;
pub use run::sample;

/// What to look for, and how long.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// The floor on sigma, the most clusters and the seed; and the restarts of the EM search that starts each chain.
    pub em: gaussmap_em::Options,
    /// The number of chains, which run in parallel. A single one stays on the calling thread.
    pub chains: usize,
    /// The sweeps that each chain keeps, after half as many to settle.
    pub sweeps: usize,
}

impl Default for Options {
    /// Suits one region of a scan: one chain of 100 sweeps.
    fn default() -> Self {
        Self { em: gaussmap_em::Options::default(), chains: 1, sweeps: 100 }
    }
}

impl Options {
    /// Suits the normals of a whole cloud, from [`gaussmap_em::bin_cloud`]: four chains of 400 sweeps.
    pub fn for_cloud(seed: u64) -> Self {
        Self {
            em: gaussmap_em::Options { restarts: 1, ..gaussmap_em::Options::for_cloud(seed) },
            chains: 4,
            sweeps: 400,
        }
    }
}

/// The posterior mean of the most probable kinds of clusters among `normals`, and how sure it is.
pub fn cluster(normals: &[Normal], options: &Options) -> (Clustering, Posterior) {
    let bins = Bins::new(normals, options.em.sigma_floor);
    let (mixture, posterior) = sample(&bins, options);
    (Clustering::from(&mixture), posterior)
}
