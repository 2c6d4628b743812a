//! Labelled histograms to learn from.

use nalgebra::DMatrix;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use crate::machine::Problem;
use crate::{Error, Histogram, Method};

/// One object whose class is known.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// What reports call it, such as its file.
    pub name: String,
    /// The name of its class.
    pub class: String,
    /// Its description.
    pub histogram: Histogram,
}

/// Samples of at least two classes, all described by one method.
#[derive(Clone, Debug)]
pub struct Samples {
    pub(crate) all: Vec<Sample>,
    /// Ascending.
    pub(crate) classes: Vec<String>,
    /// Each sample's index into `classes`.
    pub(crate) labels: Vec<usize>,
    pub(crate) units: Option<String>,
}

impl Samples {
    /// The most samples. Learning takes about 32 n² bytes, and time that grows with n³.
    pub const MOST: usize = 16_000;
    /// The most classes.
    pub const MOST_CLASSES: usize = 2_000;

    /// `units` is the unit of length of all the clouds, if it is known.
    pub fn new(all: Vec<Sample>, units: Option<String>) -> Result<Self, Error> {
        let mut classes: Vec<_> = all.iter().map(|sample| sample.class.clone()).collect();
        classes.sort();
        classes.dedup();
        Self::check_size(all.len(), classes.len())?;
        if classes.len() < 2 {
            let found = classes.first().map_or("none".into(), |only| format!("only `{only}`"));
            return Err(Error::Invalid(format!("learning needs samples of two or more classes, and there is {found}")));
        }
        if let Some(odd) = all.iter().find(|sample| sample.histogram.method() != all[0].histogram.method()) {
            return Err(Error::Invalid(format!("{} and {} are described by different methods", all[0].name, odd.name)));
        }
        let labels = all.iter().map(|sample| classes.partition_point(|class| *class < sample.class)).collect();
        Ok(Self { all, classes, labels, units })
    }

    /// Refuses more samples or classes than can be learnt.
    pub fn check_size(samples: usize, classes: usize) -> Result<(), Error> {
        for (count, most, what) in [(samples, Self::MOST, "samples"), (classes, Self::MOST_CLASSES, "classes")] {
            if count > most {
                return Err(Error::Invalid(format!("there are {count} {what}; at most {most} can be learnt")));
            }
        }
        Ok(())
    }

    /// The samples, in the order given.
    pub fn all(&self) -> &[Sample] {
        &self.all
    }

    /// The method that describes them.
    pub fn method(&self) -> Method {
        self.all[0].histogram.method()
    }

    /// Measures the distance between every two samples.
    pub(crate) fn problem(&self) -> Problem {
        /// So many histograms stay in a core's cache while all the later ones pass by.
        const BLOCK: usize = 32;
        let count = self.all.len();
        let mut distances = DMatrix::zeros(count, count);
        distances.as_mut_slice().par_chunks_mut(BLOCK * count).enumerate().with_max_len(1).for_each(
            |(block, columns)| {
                let first = block * BLOCK;
                for (row, later) in self.all.iter().enumerate().skip(first) {
                    for (column, earlier) in columns.chunks_mut(count).zip(&self.all[first..row]) {
                        column[row] = earlier.histogram.distance(&later.histogram);
                    }
                }
            },
        );
        distances.fill_upper_triangle_with_lower_triangle();
        Problem { method: self.method(), distances, labels: self.labels.clone(), classes: self.classes.len() }
    }
}

/// The indices that have each label.
pub(crate) fn members(labels: &[usize], classes: usize) -> Vec<Vec<usize>> {
    let mut members = vec![Vec::new(); classes];
    labels.iter().enumerate().for_each(|(index, &label)| members[label].push(index));
    members
}

/// The indices to learn from, and those to test.
pub(crate) struct Fold {
    pub training: Vec<usize>,
    pub test: Vec<usize>,
}

/// Deals each class out evenly, at random, to at most `count` folds. The only sample of a class is never tested.
pub(crate) fn stratified(labels: &[usize], classes: usize, count: usize, seed: u64) -> Vec<Fold> {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut members = members(labels, classes);
    members.retain(|class| class.len() > 1);
    members.iter_mut().for_each(|class| class.shuffle(random));
    let deck = members.concat();
    let fold = |first: usize| {
        let mut test: Vec<_> = deck[first..].iter().copied().step_by(count).collect();
        test.sort_unstable();
        Fold { training: (0..labels.len()).filter(|index| test.binary_search(index).is_err()).collect(), test }
    };
    (0..count.min(deck.len())).map(fold).collect()
}

#[cfg(test)]
proptest::proptest! {
    #[test]
    fn folds_test_each_sample_once_and_share_each_class_evenly(
        labels in proptest::collection::vec(0..5usize, 0..60), count in 2..10usize, seed: u64,
    ) {
        let folds = stratified(&labels, 5, count, seed);
        for class in members(&labels, 5) {
            for index in &class {
                assert_eq!(folds.iter().filter(|fold| fold.test.contains(index)).count(), usize::from(class.len() > 1));
                assert!(folds.iter().all(|fold| fold.test.contains(index) != fold.training.contains(index)));
            }
            let tested = |fold: &Fold| class.iter().filter(|index| fold.test.contains(index)).count();
            assert!(folds.iter().all(|fold| tested(fold) <= class.len().div_ceil(count)));
        }
    }
}
