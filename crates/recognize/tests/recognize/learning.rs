//! Classifiers and their evaluation.

use std::ops::ControlFlow;

use gaussmap_core::Progress;
use gaussmap_recognize::{Classifier, Error, Method, Sample, Samples, evaluate};

use crate::{CLASSES, METHODS, sample, samples, trained, view};

#[test]
fn new_views_are_named() {
    for method in METHODS {
        let classifier = trained(method);
        let views = CLASSES.iter().flat_map(|&class| (100..110).map(move |index| (class, view(class, index))));
        let verdicts: Vec<_> = views.map(|(class, view)| (class, classifier.classify(&view).unwrap())).collect();
        assert!(verdicts.iter().all(|(class, verdict)| verdict.nearest == *class), "{method}");
        assert!(verdicts.iter().filter(|(_, verdict)| verdict.class.is_none()).count() <= 2, "{method}");
    }
}

#[test]
fn other_shapes_and_other_sizes_are_unknown() {
    let (joint, scale_free) = (trained(Method::Joint), trained(Method::ScaleFree));
    for index in 100..104 {
        let giant: Vec<_> = view("can", index).iter().map(|point| point * 3.0).collect();
        let [ring, giant] = [view("ring", index), giant]
            .map(|cloud| [&joint, &scale_free].map(|by| by.classify(&cloud).unwrap().class));
        assert_eq!((ring, giant), ([None, None], [None, Some("can".into())]));
    }
}

#[test]
fn a_fold_is_tested_as_by_a_classifier_that_never_saw_it() {
    for method in METHODS {
        let samples = samples(method);
        let predictions = evaluate(&samples, 4, 7, &Progress::default()).unwrap().predictions;
        let rest =
            samples.all().iter().zip(&predictions).filter(|(_, p)| p.fold != 2).map(|(sample, _)| sample.clone());
        let classifier = Classifier::train(&Samples::new(rest.collect(), None).unwrap(), &Progress::default()).unwrap();
        for (index, prediction) in (0..).zip(&predictions).filter(|(_, p)| p.fold == 2) {
            let verdict = classifier.classify(&view(&prediction.class, index % 16)).unwrap();
            assert_eq!((verdict.score, verdict.class.is_some()), (prediction.score, prediction.accepted));
        }
    }
}

#[test]
fn a_class_split_in_two_is_the_most_confused_pair() {
    let mut all = samples(Method::Joint).all().to_vec();
    all[..8].iter_mut().for_each(|ball| ball.class = "orb".into());
    all.push(sample(Method::Joint, "ring", &view("ring", 0)));
    let evaluation = evaluate(&Samples::new(all, None).unwrap(), 8, 0, &Progress::default()).unwrap();
    let [pair] = &evaluation.most_confused[..] else { panic!("{:?}", evaluation.most_confused) };
    assert!(pair.classes.iter().all(|class| class == "ball" || class == "orb"));
    assert_eq!(evaluation.top1_error, (pair.counts[0] + pair.counts[1]) as f64 / 64.0);
    let tested: Vec<usize> = evaluation.confusion.iter().map(|row| row.iter().sum()).collect();
    assert_eq!(tested, [8, 16, 16, 16, 8, 0]);
}

#[test]
fn results_do_not_depend_on_the_threads() {
    let on = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| METHODS.map(trained))
    };
    assert!(on(1) == on(3));
}

#[test]
fn one_sample_a_class_and_equal_samples_can_be_learnt() {
    for method in METHODS {
        let learn = |all: [Sample; 2]| {
            Classifier::train(&Samples::new(all.into(), None).unwrap(), &Progress::default()).unwrap()
        };
        let once = learn(["ball", "box"].map(|class| sample(method, class, &view(class, 0))));
        assert_eq!(once.classify(&view("ball", 1)).unwrap().class.as_deref(), Some("ball"), "{method}");
        let twins = learn(["a", "b"].map(|class| sample(method, class, &view("box", 0))));
        assert!(twins.classify(&view("box", 0)).unwrap().score <= 0.51);
    }
}

#[test]
fn work_can_be_cancelled() {
    let stop =
        Progress::new(
            |stage, _| if stage == "comparing samples" { ControlFlow::Continue(()) } else { ControlFlow::Break(()) },
        );
    assert!(matches!(evaluate(&samples(Method::Joint), 8, 0, &stop), Err(Error::Cancelled(_))));
}
