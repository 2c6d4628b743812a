use gaussmap_core::Progress;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::machine::{Machine, best};
use crate::{Error, Histogram, Method, Samples};

/// Names the class of an object, or says that it is unknown.
///
/// Its serde form is version 1 of the classifier file, as is the way in which a cloud becomes a histogram.
/// Call [`Classifier::check`] on one that was deserialised.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Classifier {
    classes: Vec<String>,
    units: Option<String>,
    machine: Machine,
    /// Those of the training samples.
    histograms: Vec<Histogram>,
}

/// What a classifier says of one object.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Verdict {
    /// The object's class; `None` if its score is below the threshold.
    pub class: Option<String>,
    /// How well it fits `nearest`, from 0 to 1.
    pub score: f64,
    /// The class that it is most like, even if it is unknown.
    pub nearest: String,
    /// For each of [`Classifier::classes`], about 1 if the object is of it, and otherwise about 0.
    #[serde(skip)]
    pub outputs: Vec<f64>,
}

impl Classifier {
    /// Learns the classes. The kernel's width, its regularisation and the threshold follow from the samples.
    pub fn train(samples: &Samples, progress: &Progress) -> Result<Self, Error> {
        progress.report("comparing samples", 0.0)?;
        let machine = samples.problem().learn(&|| progress.report("learning", 0.5))?;
        let histograms = samples.all.iter().map(|sample| sample.histogram.clone()).collect();
        Ok(Self { classes: samples.classes.clone(), units: samples.units.clone(), machine, histograms })
    }

    /// Classifies the object that the finite ones among `points` show. They must be in the unit of the training samples.
    pub fn classify(&self, points: &[DVec3]) -> Result<Verdict, Error> {
        let histogram = self.method().describe(points)?;
        let outputs = self.machine.outputs(self.histograms.iter().map(|known| known.distance(&histogram)));
        let (class, score) = best(self.method(), &outputs);
        let nearest = self.classes[class].clone();
        Ok(Verdict { class: (score >= self.threshold()).then(|| nearest.clone()), score, nearest, outputs })
    }

    /// The names of the classes, ascending.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The number of samples that it has learnt from.
    pub fn samples(&self) -> usize {
        self.histograms.len()
    }

    /// The size of each of those samples.
    pub(crate) fn sizes(&self) -> impl Iterator<Item = f64> {
        self.histograms.iter().map(Histogram::size)
    }

    /// The method that describes objects.
    pub fn method(&self) -> Method {
        self.machine.method
    }

    /// The unit of length of the training samples, if they stated one.
    pub fn units(&self) -> Option<&str> {
        self.units.as_deref()
    }

    /// The least score of an object that is not unknown.
    pub fn threshold(&self) -> f64 {
        self.machine.threshold
    }

    /// Replaces the threshold that was learnt. With 0, no object is unknown.
    pub fn set_threshold(&mut self, threshold: f64) -> Result<(), Error> {
        if !(0.0..=1.0).contains(&threshold) {
            return Err(Error::Invalid(format!("a threshold is from 0 to 1, not {threshold}")));
        }
        self.machine.threshold = threshold;
        Ok(())
    }

    /// Refuses a classifier whose parts do not belong together.
    pub fn check(&self) -> Result<(), Error> {
        let whole = (1..=self.histograms.len()).contains(&self.classes.len())
            && self.machine.fits(self.classes.len(), self.histograms.len())
            && self.histograms.iter().all(|histogram| histogram.method() == self.method());
        if whole { self.method().check() } else { Err(Error::Invalid("the classifier's parts do not agree".into())) }
    }
}
