//! Recognises whole objects in point clouds, from histograms of the angles between pairs of normals.
//!
//! A [`Method`] turns a cloud into a [`Histogram`]. A [`Classifier`] learns from [`Samples`] of them, and [`evaluate`]
//! tells how well it does so.
//!
//! ```
//! use gaussmap_core::Progress;
//! use gaussmap_recognize::{Classifier, Method, Sample, Samples};
//! use gaussmap_synth::Scene;
//!
//! let cloud = |name, seed| Scene::preset(name).unwrap().points(500).seed(seed).generate().unwrap().cloud.points;
//! let mut samples = Vec::new();
//! for (class, seed) in [("house", 1), ("house", 2), ("coupling", 3), ("coupling", 4)] {
//!     let histogram = Method::default().describe(&cloud(class, seed))?;
//!     samples.push(Sample { name: format!("{class} {seed}"), class: class.into(), histogram });
//! }
//! let classifier = Classifier::train(&Samples::new(samples, None)?, &Progress::default())?;
//! assert_eq!(classifier.classify(&cloud("house", 5))?.class.as_deref(), Some("house"));
//! assert_eq!(classifier.classify(&cloud("roof", 6))?.class, None);
//! # Ok::<(), gaussmap_recognize::Error>(())
//! ```

mod classifier;
mod curve;
mod error;
mod evaluation;
mod histogram;
mod kernel;
mod machine;
mod pairs;

mod ridge;
mod samples;
mod scene;
mod surfels;
mod svr;
mod thin;

pub use classifier::{Classifier, Verdict};
pub use curve::Rates;
pub use error::Error;
pub use evaluation::{Confusion, Evaluation, Prediction, Similarity, evaluate};
pub use histogram::{Histogram, Method};
pub use samples::{Sample, Samples};
pub use scene::Object;
