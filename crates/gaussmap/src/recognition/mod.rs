//! Recognises whole objects: learns classes from clouds, names new clouds, and finds the objects of a scene.
//!
//! ```
//! use gaussmap::Progress;
//! use gaussmap::recognition::{self, Classifier, Method};
//!
//! let cloud = |name, seed| gaussmap::read_scene(name).unwrap().points(500).seed(seed).generate().unwrap().cloud;
//! let classes = ["house", "house", "coupling", "coupling"];
//! let clouds: Vec<_> = classes.iter().zip(1..).map(|(name, seed)| cloud(*name, seed)).collect();
//! let samples = recognition::samples(&clouds, &classes, Method::default(), &Progress::default())?;
//! let classifier = Classifier::train(&samples, &Progress::default())?;
//!
//! let classifier = recognition::decode(&recognition::encode(&classifier)?)?;
//! assert_eq!(recognition::classify(&classifier, &cloud("coupling", 9))?.class.as_deref(), Some("coupling"));
//! # Ok::<(), gaussmap::Error>(())
//! ```

mod answers;
mod descriptions;
mod file;
mod folder;
mod inventory;
mod objects;
mod report;

pub use answers::{Answer, Answers};
pub use descriptions::Descriptions;
pub use file::{decode, encode, load, save};
pub use folder::Folder;
pub use gaussmap_recognize::{
    Classifier, Confusion, Evaluation, Histogram, Method, Object, Prediction, Rates, Sample, Samples, Similarity,
    Verdict, evaluate,
};
pub use inventory::Inventory;
pub use objects::{classify, classify_scene, samples};
pub use report::Report;

impl From<gaussmap_recognize::Error> for crate::Error {
    fn from(error: gaussmap_recognize::Error) -> Self {
        match error {
            gaussmap_recognize::Error::Cancelled(cancelled) => cancelled.into(),
            error => Self::Invalid(error.to_string()),
        }
    }
}
