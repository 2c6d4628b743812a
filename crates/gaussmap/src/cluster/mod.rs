//! Clusters of a cloud's normals on the sphere.

mod files;
mod model;
mod summary;

use std::fmt;
use std::str::FromStr;

pub use files::ClusteredScan;
use gaussmap_core::{Cloud, Progress, UNLABELLED};
use gaussmap_likelihood::{Cluster, Normal, classify};
use gaussmap_normals::PointNormal;
pub use model::{ClusterInterval, ClusterModel, NormalCluster};
use rayon::prelude::*;
use serde::Serialize;

use crate::Error;

/// Records that are labelled at a time: few enough to stay in the cache.
const CHUNK: usize = 2048;

/// How clusters are found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ClusterMethod {
    /// A Gaussian mixture, which knows only planes.
    Gmm,
    /// A mixture of rings, by expectation maximisation.
    Em,
    /// A mixture of rings, by reversible-jump sampling, which also says how sure it is.
    #[default]
    Mcmc,
}

impl ClusterMethod {
    /// Every method.
    pub const ALL: [Self; 3] = [Self::Gmm, Self::Em, Self::Mcmc];

    /// The word for it on the command line and in files.
    pub fn name(self) -> &'static str {
        ["gmm", "em", "mcmc"][self as usize]
    }
}

impl fmt::Display for ClusterMethod {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for ClusterMethod {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let known = Self::ALL.into_iter().find(|method| name.eq_ignore_ascii_case(method.name()));
        known.ok_or_else(|| Error::Invalid(format!("the method must be gmm, em or mcmc, not {name:?}")))
    }
}

/// What to cluster with.
#[derive(Clone, Debug, Default)]
pub struct ClusterOptions {
    /// The method.
    pub method: ClusterMethod,
    /// The seed of its random proposals.
    pub seed: u64,
    /// Hears how far the work has come, and may stop it.
    pub progress: Progress,
}

/// The clusters of a cloud's normals, and the records that belong to each.
#[derive(Clone, Debug, PartialEq)]
pub struct Clusters {
    /// The clusters.
    pub model: ClusterModel,
    /// For each record, a cluster's id; [`UNLABELLED`] for the background and for a record without a normal.
    pub labels: Vec<i32>,
    /// For each record, its normal.
    pub normals: Vec<Option<PointNormal>>,
}

/// Estimates the normals of a cloud, and finds the planes, cylinders and cones whose normals they are.
///
/// ```
/// use gaussmap::{Cloud, ClusterOptions, DVec3, Kind};
///
/// let pipe: Vec<_> = (0..4000).map(|i| DVec3::X.rotate_z(2.4 * i as f64).with_z(0.001 * i as f64)).collect();
/// let found = gaussmap::cluster(&Cloud::from(pipe), &ClusterOptions::default())?.model.clusters;
/// assert_eq!((found.len(), found[0].kind), (1, Kind::Cylinder));
/// # Ok::<(), gaussmap::Error>(())
/// ```
pub fn cluster(cloud: &Cloud, options: &ClusterOptions) -> Result<Clusters, Error> {
    cluster_normals(gaussmap_normals::estimate(cloud, &options.progress)?, options)
}

/// Clusters normals that are already known, one for each record.
pub fn cluster_normals(normals: Vec<Option<PointNormal>>, options: &ClusterOptions) -> Result<Clusters, Error> {
    options.progress.report("clustering", 0.9)?;
    let bins = gaussmap_em::bin_cloud(normals.iter().flatten().map(measured));
    let em = gaussmap_em::Options::for_cloud(options.seed);
    let (rings, curve, posterior) = match options.method {
        ClusterMethod::Gmm => {
            let fit = gaussmap_em::gaussian::fit(&bins, em.max_clusters);
            (fit.clustering.clusters, fit.curve, None)
        }
        ClusterMethod::Em => {
            let fit = gaussmap_em::fit(&bins, &em);
            (gaussmap_em::Clustering::from(&fit.mixture).clusters, fit.curve, None)
        }
        ClusterMethod::Mcmc => {
            let (mixture, posterior) = gaussmap_mcmc::sample(&bins, &gaussmap_mcmc::Options::for_cloud(options.seed));
            (mixture.clusters().to_vec(), posterior.curve.clone(), Some(posterior))
        }
    };
    options.progress.report("labelling", 0.95)?;
    let mut labels = vec![UNLABELLED; normals.len()];
    labels.par_chunks_mut(CHUNK).zip(normals.par_chunks(CHUNK)).for_each(|(out, normals)| label(&rings, normals, out));
    let model = ClusterModel::new(options.method, &rings, curve, posterior, &normals, &labels);
    Ok(Clusters { model, labels, normals })
}

fn measured(normal: &PointNormal) -> Normal {
    Normal { direction: normal.direction, sigma: normal.sigma, weight: normal.weight }
}

fn label(rings: &[Cluster], normals: &[Option<PointNormal>], labels: &mut [i32]) {
    let found = classify(rings, &normals.iter().flatten().map(measured).collect::<Vec<_>>());
    let slots = labels.iter_mut().zip(normals).filter(|(_, normal)| normal.is_some());
    slots.zip(found).for_each(|((label, _), ring)| *label = ring.map_or(UNLABELLED, |ring| ring as i32));
}
