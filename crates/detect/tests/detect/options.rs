//! What users can ask for.

use std::ops::ControlFlow;

use gaussmap_core::{Cancelled, Kind, Progress, UNLABELLED};
use gaussmap_detect::{Method, Options, detect};

use crate::score::{faults, find, generate};

#[test]
fn kinds_and_sizes_choose_among_the_same_shapes() {
    let cloud = generate("demo").cloud;
    let all = find(&cloud).model.shapes;
    let (shapes, fewest) = (vec![Kind::Plane, Kind::Sphere], all[all.len() / 2].points);
    let found =
        detect(&cloud, &Options { shapes: shapes.clone(), min_points: Some(fewest), ..Options::default() }).unwrap();
    let wanted = all.iter().filter(|shape| shapes.contains(&shape.surface.kind()) && shape.points >= fewest);
    assert!(found.model.shapes.iter().map(|shape| shape.surface).eq(wanted.map(|shape| shape.surface)));
    for (id, shape) in found.model.shapes.iter().enumerate() {
        assert_eq!((shape.id, shape.points), (id, found.labels.iter().filter(|&&label| label == id as i32).count()));
    }
}

#[test]
fn a_tolerance_bounds_the_distances_and_hides_finer_detail() {
    let cloud = generate(
        "points = 30000\nnoise = 0.001
        part = [{ kind = 'plane', corners = [[0, 0, 0], [2, 0, 0], [2, 2, 0], [0, 2, 0]] },
                { kind = 'plane', corners = [[2, 0, 0.02], [4, 0, 0.02], [4, 2, 0.02], [2, 2, 0.02]] }]",
    )
    .cloud;
    for (tolerance, planes, share) in [(0.001, 2, 0.683), (0.1, 1, 1.0)] {
        let found = detect(&cloud, &Options { tolerance: Some(tolerance), ..Options::default() }).unwrap();
        let labelled = || found.labels.iter().zip(&cloud.points).filter(|(label, _)| **label != UNLABELLED);
        assert!(found.model.shapes.iter().map(|shape| shape.surface.kind()).eq(vec![Kind::Plane; planes]));
        assert!(
            labelled().all(|(&id, &point)| found.model.shapes[id as usize].surface.distance(point).abs() <= tolerance)
        );
        assert!((labelled().count() as f64 / 30_000.0 - share).abs() < 0.02);
    }
}

#[test]
fn the_sampler_finds_the_same_shapes() {
    let scene = generate("demo");
    let found = detect(&scene.cloud, &Options { method: Method::Mcmc, ..Options::default() }).unwrap();
    assert_eq!(faults(&scene.truth, &found, 1), [""; 0]);
}

#[test]
fn progress_can_cancel() {
    let progress = Progress::new(|_, done| if done > 0.4 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) });
    assert_eq!(detect(&generate("demo").cloud, &Options { progress, ..Options::default() }), Err(Cancelled));
}
