//! The learner. It sees only the distances between its training samples, and chooses its own settings from them.

use gaussmap_core::{Cancelled, quantile};
use nalgebra::DMatrix;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Method;
use crate::kernel::Kernel;
use crate::ridge::Ridge;
use crate::samples::{Fold, members, stratified};
use crate::svr::Svr;

/// The kernel widths that are tried, over the mean distance between samples. The first is the start.
const WIDTHS: [f64; 3] = [0.5, 2.0, 0.125];
/// A floor on that mean, above the rounding of a distance, for samples that are all the same.
const LEAST_MEAN: f64 = 1e-3;
/// The ridges that are tried: for classes that overlap, that nearly part, and that part cleanly.
const RIDGES: [f64; 3] = [0.3, 0.03, 0.003];
/// The ε of each SVR.
const EPSILON: f64 = 0.1;
/// An SVR's cost is this over the ridge that suits the samples, which gives the usual 1, 10 and 100.
const COST_TIMES_RIDGE: f64 = 0.3;
/// An SVR has no closed form for samples left out, so its threshold comes from so many folds.
const INNER_FOLDS: usize = 3;
/// The threshold turns away at most this share of known objects, which leaves room for chance below one in twenty.
const KNOWN_REFUSED: f64 = 0.03;
/// It is lower if it can still turn away this share of the objects of other classes.
const UNKNOWN_REFUSED: f64 = 0.99;
/// An object like nothing that was learnt scores about 0, so no threshold is lower than this.
const LEAST_THRESHOLD: f64 = 0.05;

/// Labelled samples, known by the distances between them.
pub(crate) struct Problem {
    pub method: Method,
    pub distances: DMatrix<f32>,
    pub labels: Vec<usize>,
    pub classes: usize,
}

/// For each class, a weighted sum of kernels about the training samples.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Machine {
    pub method: Method,
    kernel: Kernel,
    /// For each class, its bias and a weight for each training sample.
    sums: Vec<(f64, Vec<f32>)>,
    /// The least score that is accepted.
    pub threshold: f64,
}

/// A kernel and a ridge, with the regression that they give and its error on samples left out.
struct Settings {
    kernel: Kernel,
    ridge: f64,
    fit: Ridge,
    error: f64,
}

impl Settings {
    fn or_better(self, other: Self) -> Self {
        if other.error < self.error { other } else { self }
    }
}

impl Problem {
    /// Learns from all samples. `proceed` is asked between the long steps.
    pub fn learn(&self, proceed: &(dyn Fn() -> Result<(), Cancelled> + Sync)) -> Result<Machine, Cancelled> {
        let Settings { kernel, ridge, fit, .. } = self.settings(proceed)?;
        if !matches!(self.method, Method::Paper { .. }) {
            let sums = fit.weights.column_iter().map(|weights| (0.0, narrowed(weights.as_slice()))).collect();
            return Ok(Machine { method: self.method, kernel, sums, threshold: self.ridge_threshold(&fit) });
        }
        let mut known = Vec::new();
        for fold in stratified(&self.labels, self.classes, INNER_FOLDS, 0) {
            proceed()?;
            let machine = self.only(&fold.training).svrs(kernel, ridge);
            known.extend(self.test(&machine, &fold).map(|(_, score)| score));
        }
        Ok(Machine { threshold: threshold(known, Vec::new()), ..self.svrs(kernel, ridge) })
    }

    /// The same problem with only these samples.
    pub fn only(&self, samples: &[usize]) -> Self {
        let distances = DMatrix::from_fn(samples.len(), samples.len(), |a, b| self.distances[(samples[a], samples[b])]);
        Self { distances, labels: samples.iter().map(|&sample| self.labels[sample]).collect(), ..*self }
    }

    /// The best class and the score of each test sample of a fold, by the machine that its training samples gave.
    pub fn test(&self, machine: &Machine, fold: &Fold) -> impl Iterator<Item = (usize, f64)> {
        let distances = move |sample: usize| fold.training.iter().map(move |&known| self.distances[(known, sample)]);
        fold.test.iter().map(move |&sample| best(self.method, &machine.outputs(distances(sample))))
    }

    /// The ridge, and then the width, with which ridge regression best predicts each sample from the others.
    fn settings(&self, proceed: &dyn Fn() -> Result<(), Cancelled>) -> Result<Settings, Cancelled> {
        let sum: f64 = self.distances.iter().map(|&distance| f64::from(distance)).sum();
        let mean = (sum / self.distances.len() as f64).max(LEAST_MEAN);
        let attempt = |width: f64, ridge: f64| {
            let kernel = match self.method {
                Method::Paper { .. } => Kernel::Exponential { width: width * mean },
                Method::Joint | Method::ScaleFree => Kernel::Cauchy { width: width * mean },
            };
            let fit = Ridge::fit(self.distances.map(|distance| kernel.at(distance)), ridge, &self.labels, self.classes);
            Settings { kernel, ridge, error: fit.leave_one_out_error(), fit }
        };
        let mut best = attempt(WIDTHS[0], RIDGES[0]);
        for &ridge in &RIDGES[1..] {
            proceed()?;
            best = best.or_better(attempt(WIDTHS[0], ridge));
        }
        let ridge = best.ridge;
        for &width in &WIDTHS[1..] {
            proceed()?;
            best = best.or_better(attempt(width, ridge));
        }
        Ok(best)
    }

    /// Each sample left out stands for a known object, and each class left out for unknown ones.
    fn ridge_threshold(&self, fit: &Ridge) -> f64 {
        let scores = |samples: &[usize]| -> Vec<f64> {
            fit.without(samples)
                .transpose()
                .column_iter()
                .map(|outputs| best(self.method, outputs.as_slice()).1)
                .collect()
        };
        let classes = members(&self.labels, self.classes);
        let known = classes.par_iter().filter(|class| class.len() > 1).flat_map_iter(|class| class.chunks(1));
        threshold(
            known.flat_map_iter(scores).collect(),
            classes.par_iter().flat_map_iter(|class| scores(class)).collect(),
        )
    }

    fn svrs(&self, kernel: Kernel, ridge: f64) -> Machine {
        let alike = self.distances.map(|distance| kernel.at(distance));
        let sum = |class: usize| {
            let targets: Vec<_> = self.labels.iter().map(|&label| f64::from(label == class)).collect();
            let Svr { weights, bias } = Svr::fit(&alike, &targets, COST_TIMES_RIDGE / ridge, EPSILON);
            (bias, narrowed(&weights))
        };
        let sums = (0..self.classes).into_par_iter().with_max_len(1).map(sum).collect();
        Machine { method: self.method, kernel, sums, threshold: 0.0 }
    }
}

impl Machine {
    /// For each class, about 1 if an object at these distances from the training samples is of it, and otherwise 0.
    pub fn outputs(&self, distances: impl Iterator<Item = f32>) -> Vec<f64> {
        let alike: Vec<_> = distances.map(|distance| self.kernel.at(distance)).collect();
        let weighted = |weights: &[f32]| weights.iter().zip(&alike).map(|(&w, k)| f64::from(w) * k).sum::<f64>();
        self.sums.iter().map(|(bias, weights)| bias + weighted(weights)).collect()
    }

    /// Whether it has a sum for so many classes over so many samples.
    pub fn fits(&self, classes: usize, samples: usize) -> bool {
        self.sums.len() == classes && self.sums.iter().all(|(_, weights)| weights.len() == samples)
    }
}

/// The class with the highest output, and a score from 0 to 1. The paper's score is that output. Ours is 1 less the
/// distance of all outputs from what a sure answer would give, so it also falls when another class responds.
pub(crate) fn best(method: Method, outputs: &[f64]) -> (usize, f64) {
    let class = (0..outputs.len()).fold(0, |best, class| if outputs[class] > outputs[best] { class } else { best });
    let miss = |(other, output): (usize, &f64)| (output - f64::from(other == class)).powi(2);
    let score = match method {
        Method::Paper { .. } => outputs[class],
        Method::Joint | Method::ScaleFree => 1.0 - outputs.iter().enumerate().map(miss).sum::<f64>().sqrt(),
    };
    (class, score.clamp(0.0, 1.0))
}

/// Midway between the scores of nearly all known objects and nearly all unknown ones. Where they overlap, the known win.
fn threshold(known: Vec<f64>, unknown: Vec<f64>) -> f64 {
    let threshold = match (quantile(known, KNOWN_REFUSED), quantile(unknown, UNKNOWN_REFUSED)) {
        (Some(known), Some(unknown)) => known.min(known.midpoint(unknown)),
        (Some(known), None) => known,
        // No class has a second sample to show how its objects vary.
        (None, unknown) => unknown.unwrap_or(0.0).midpoint(1.0),
    };
    threshold.max(LEAST_THRESHOLD)
}

fn narrowed(weights: &[f64]) -> Vec<f32> {
    weights.iter().map(|&weight| weight as f32).collect()
}
