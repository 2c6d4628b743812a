use gaussmap_core::{Kind, Progress};

/// What the user wants or knows. The defaults give a good result; nothing here tunes the method.
#[derive(Clone, Debug)]
pub struct Options {
    /// The kinds to report. The points of other shapes stay unlabelled.
    pub shapes: Vec<Kind>,
    /// The farthest that a point may lie from its shape, in the cloud's units. Detail well within it is not told apart.
    /// By default it follows from the noise and from each shape's form error.
    pub tolerance: Option<f64>,
    /// The fewest points of a shape that is reported. By default it is as few as the data support.
    pub min_points: Option<usize>,
    /// How the normals of a region are clustered.
    pub method: Method,
    /// The seed of that clustering.
    pub seed: u64,
    /// Hears how far the work has come, and may cancel it.
    pub progress: Progress,
}

/// How the ring mixture is fitted to the normals of a region.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Expectation maximisation, with description length.
    #[default]
    Em,
    /// Reversible-jump sampling, which is slower.
    Mcmc,
}

impl Default for Options {
    fn default() -> Self {
        let (shapes, progress) = (Kind::ALL.to_vec(), Progress::default());
        Self { shapes, tolerance: None, min_points: None, method: Method::Em, seed: 0, progress }
    }
}
