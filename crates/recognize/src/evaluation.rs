//! Stratified cross-validation.

use std::cmp::Reverse;

use gaussmap_core::Progress;
use rayon::prelude::*;
use serde::Serialize;

use crate::curve::{curve, equal_rates};
use crate::samples::{members, stratified};
use crate::{Error, Rates, Samples};

/// The similarity matrix has at most so many samples, which a picture can still show.
const COMPARED: usize = 240;

/// How well classes are told apart. Each sample is tested by a classifier that has chosen nothing by it.
/// Rates are shares of the tested samples, from 0 to 1. Its serde form is the `.json` report.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Evaluation {
    /// The version of this layout.
    pub format: u32,
    /// The method, in words.
    pub method: String,
    /// The number of folds.
    pub folds: usize,
    /// The number of samples tested: all but those that are alone in their class.
    pub samples: usize,
    /// The names of the classes, ascending.
    pub classes: Vec<String>,
    /// The share whose nearest class is wrong.
    pub top1_error: f64,
    /// The share misclassified, at the threshold where it equals the share unclassified.
    pub equal_rate: f64,
    /// That threshold.
    pub equal_threshold: f64,
    /// The rates when each fold's classifier uses the threshold that it learnt, with the mean of those thresholds.
    pub learnt: Rates,
    /// The rates at every threshold, ascending.
    pub curve: Vec<Rates>,
    /// For each true class, how many of its samples had each nearest class.
    pub confusion: Vec<Vec<usize>>,
    /// The pairs of classes that were taken for each other, most often first.
    pub most_confused: Vec<Confusion>,
    /// How alike the histograms are.
    pub similarity: Similarity,
    /// The result of each tested sample, in the order given.
    pub predictions: Vec<Prediction>,
}

/// Two classes that were taken for each other.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Confusion {
    /// Their names.
    pub classes: [String; 2],
    /// How many of the first were taken for the second, and how many of the second for the first.
    pub counts: [usize; 2],
}

/// The χ² distances between a few samples of each class.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Similarity {
    /// The name of each sample.
    pub samples: Vec<String>,
    /// The class of each, ascending.
    pub classes: Vec<String>,
    /// A row for each: 0 for equal histograms, up to 1.
    pub chi_squared: Vec<Vec<f32>>,
}

/// The test of one sample.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Prediction {
    /// The sample's name.
    pub sample: String,
    /// Its true class.
    pub class: String,
    /// The class that it was most like.
    pub nearest: String,
    /// How well it fitted that class, from 0 to 1.
    pub score: f64,
    /// Whether the score reached the threshold that its fold had learnt.
    pub accepted: bool,
    /// The fold that tested it, from 0.
    pub fold: usize,
}

/// Tests each of `folds` parts of the samples on a classifier trained on the rest. `seed` deals them out.
pub fn evaluate(samples: &Samples, folds: usize, seed: u64, progress: &Progress) -> Result<Evaluation, Error> {
    if folds < 2 {
        return Err(Error::Invalid(format!("cross-validation needs two or more folds, not {folds}")));
    }
    let Samples { all, classes, labels, .. } = samples;
    let folds = stratified(labels, classes.len(), folds, seed);
    if folds.is_empty() {
        return Err(Error::Invalid("nothing can be tested, because no class has a second sample".into()));
    }
    progress.report("comparing samples", 0.0)?;
    let problem = samples.problem();
    let mut confusion = vec![vec![0; classes.len()]; classes.len()];
    let (mut predictions, mut threshold) = (vec![None; all.len()], 0.0);
    for (number, fold) in folds.iter().enumerate() {
        let proceed = || progress.report("cross-validating", number as f32 / folds.len() as f32);
        let machine = problem.only(&fold.training).learn(&proceed)?;
        threshold += machine.threshold / folds.len() as f64;
        for (&index, (nearest, score)) in fold.test.iter().zip(problem.test(&machine, fold)) {
            confusion[labels[index]][nearest] += 1;
            predictions[index] = Some(Prediction {
                sample: all[index].name.clone(),
                class: all[index].class.clone(),
                nearest: classes[nearest].clone(),
                score,
                accepted: score >= machine.threshold,
                fold: number,
            });
        }
    }
    let predictions: Vec<_> = predictions.into_iter().flatten().collect();
    let share =
        |of: fn(&Prediction) -> bool| predictions.iter().filter(|p| of(p)).count() as f64 / predictions.len() as f64;
    let curve = curve(predictions.iter().map(|p| (p.score, p.nearest != p.class)).collect());
    let equal = equal_rates(&curve);
    Ok(Evaluation {
        format: 1,
        method: samples.method().to_string(),
        folds: folds.len(),
        samples: predictions.len(),
        classes: classes.clone(),
        top1_error: share(|p| p.nearest != p.class),
        equal_rate: equal.misclassified,
        equal_threshold: equal.threshold,
        learnt: Rates {
            threshold,
            unclassified: share(|p| !p.accepted),
            misclassified: share(|p| p.accepted && p.nearest != p.class),
        },
        curve,
        most_confused: most_confused(&confusion, classes),
        confusion,
        similarity: similarity(samples),
        predictions,
    })
}

fn most_confused(confusion: &[Vec<usize>], classes: &[String]) -> Vec<Confusion> {
    let mut pairs: Vec<_> = (0..classes.len())
        .flat_map(|a| {
            (a + 1..classes.len()).map(move |b| if confusion[a][b] < confusion[b][a] { (b, a) } else { (a, b) })
        })
        .filter(|&(a, b)| confusion[a][b] > 0)
        .map(|(a, b)| Confusion {
            classes: [a, b].map(|class| classes[class].clone()),
            counts: [confusion[a][b], confusion[b][a]],
        })
        .collect();
    pairs.sort_by_key(|pair| Reverse(pair.counts[0] + pair.counts[1]));
    pairs
}

fn similarity(samples: &Samples) -> Similarity {
    let classes = members(&samples.labels, samples.classes.len());
    let each = (COMPARED / classes.len()).max(1);
    let spread = classes.iter().flat_map(|class| class.iter().step_by(class.len().div_ceil(each)));
    let chosen: Vec<_> = spread.take(COMPARED).map(|&index| &samples.all[index]).collect();
    let row = |from: &&crate::Sample| chosen.iter().map(|to| from.histogram.chi_squared(&to.histogram)).collect();
    Similarity {
        samples: chosen.iter().map(|sample| sample.name.clone()).collect(),
        classes: chosen.iter().map(|sample| sample.class.clone()).collect(),
        chi_squared: chosen.par_iter().map(row).collect(),
    }
}
