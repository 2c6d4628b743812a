//! Turns a raw 3D scan into the bounded planes, cylinders, cones, spheres and tori that it is made of.
//!
//! This crate gathers the others behind the calls that the command line and the Python package are thin layers over.

mod cluster;
mod detection;
mod error;
mod figures;
mod formats;
mod generation;
mod info;
mod normals;
pub mod recognition;
mod save;
mod saved;
mod selection;
mod shapes;
mod summary;
mod table;
mod tiled;

pub use cluster::{
    ClusterInterval, ClusterMethod, ClusterModel, ClusterOptions, ClusteredScan, Clusters, NormalCluster, cluster,
    cluster_normals,
};
pub use detection::Detection;
pub use error::Error;
pub use gaussmap_core::*;
pub use gaussmap_detect::{Method, Options};
pub use gaussmap_export as export;
pub use gaussmap_io as io;
pub use gaussmap_io::{Keep, Scan, read};
pub use gaussmap_likelihood::Cluster as ClusterRing;
pub use gaussmap_mcmc::{Acceptance, Move, Posterior, Trace};
pub use gaussmap_normals::{PointNormal, estimate as normals};
pub use gaussmap_synth as synth;
pub use gaussmap_tiles as tiles;
pub use generation::{generate, read_scene};
pub use info::Info;
pub use normals::Normals;
pub use save::{Format, Needs, Save, write_json};
pub use saved::SavedModel;
pub use selection::{Crop, Selection, restate_units};
pub use shapes::{check_options, detect, fit};
pub use table::{Align, Table};
pub use tiled::{LargeCloud, Memory, TiledDetection};
