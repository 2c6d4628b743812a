//! Clouds sampled all over, against closed forms.

use std::f64::consts::PI;

use gaussmap_core::{DVec3, Kind, Surface, UNLABELLED};
use gaussmap_synth::{PRESETS, Part, Sampling, Scene, THESIS_PRESETS};
use proptest::prelude::*;

#[test]
fn every_exact_point_of_every_preset_lies_on_its_true_shape() {
    for name in PRESETS {
        for sampling in [Sampling::Random, Sampling::Grid, Sampling::Scan] {
            let mut scene = Scene::preset(name).unwrap().points(6_000).noise(0.0).sampling(sampling);
            scene.scanners.iter_mut().for_each(|scanner| scanner.depth_step = 0.0);
            let made = scene.pose([20.0, -50.0, 110.0], [300.0, -20.0, 7.0]).generate().unwrap();
            let (shapes, labels) = (&made.truth.model.shapes, &made.truth.labels);
            let slack = if sampling == Sampling::Grid { 400 } else { 0 };
            assert!(labels.len().abs_diff(6_000) <= slack, "{name} {sampling:?} has {}", labels.len());
            for (&point, &label) in made.cloud.points.iter().zip(labels).filter(|(_, label)| **label >= 0) {
                assert!(shapes[label as usize].surface.distance(point).abs() < 1e-8, "{name} {sampling:?}");
            }
            assert!(shapes.is_sorted_by(|a, b| a.points >= b.points && a.id + 1 == b.id));
            assert!(shapes.iter().all(|s| labels.iter().filter(|&&label| label == s.id as i32).count() == s.points));
        }
    }
}

#[test]
fn the_thesis_scenes_have_its_faces_and_sizes() {
    let made = THESIS_PRESETS.iter().map(|name| Scene::preset(name).unwrap().generate().unwrap().truth.model);
    let (faces, points): (Vec<_>, Vec<_>) = made.map(|model| (model.shapes.len(), model.points)).unzip();
    assert_eq!(faces, [6, 3, 5, 8, 2, 7, 2, 2, 3, 3, 6, 9]);
    assert_eq!([points[0], points[1], points[3]], [600, 768, 1408]);
    assert!(points[2].abs_diff(836) < 30 && points[4].abs_diff(450) < 30, "{points:?}");
}

#[test]
fn the_silo_roof_has_the_offset_of_table_6_8() {
    let model = Scene::preset("house-silo").unwrap().generate().unwrap().truth.model;
    let Surface::Cone(roof) = model.shapes[8].surface else { panic!("the smallest shape is the cone") };
    assert!((roof.half_angle_deg - 60.0).abs() < 1e-8 && roof.axis == -DVec3::Z);
}

#[test]
fn points_are_spread_by_area_between_and_within_faces() {
    let (origin, up) = (DVec3::ZERO, DVec3::Z);
    let parts = [Part::sphere(origin, 1.0), Part::cone(origin, 4.0 * up, 3.0, 0.0), Part::torus(origin, up, 2.0, 1.0)];
    // Each kind with its area, and the mean of x² + y² over it.
    let expected =
        [(Kind::Sphere, 4.0 * PI, 2.0 / 3.0), (Kind::Cone, 15.0 * PI, 4.5), (Kind::Torus, 8.0 * PI * PI, 5.5)];
    let total: f64 = expected.iter().map(|(_, area, _)| area).sum();
    for sampling in [Sampling::Random, Sampling::Grid] {
        let made = Scene::new(parts.clone()).points(200_000).sampling(sampling).generate().unwrap();
        for (kind, area, moment) in expected {
            let shape = made.truth.model.shapes.iter().find(|shape| shape.surface.kind() == kind).unwrap();
            let own = made.cloud.points.iter().zip(&made.truth.labels).filter(|(_, label)| **label == shape.id as i32);
            let mean = own.map(|(point, _)| point.truncate().length_squared()).sum::<f64>() / shape.points as f64;
            assert!((shape.points as f64 / 200_000.0 - area / total).abs() < 0.004, "{kind} {sampling:?}");
            assert!((mean / moment - 1.0).abs() < 0.015, "{kind} {sampling:?}: {mean}");
        }
    }
}

#[test]
fn holes_and_arcs_hold_no_points() {
    let plate: Scene = "[[part]]\nkind = 'plane'\ncorners = [[0, 0, 0], [4, 0, 0], [4, 4, 0], [0, 4, 0]]
        holes = [{ center = [1, 2, 0], radius = 0.5 }]"
        .parse()
        .unwrap();
    let nearest =
        plate.generate().unwrap().cloud.points.iter().map(|p| p.distance([1.0, 2.0, 0.0].into())).fold(9.0, f64::min);
    assert!((0.5..0.51).contains(&nearest));
    let quarter = Scene::new([Part::cylinder(DVec3::ZERO, DVec3::Z, 1.0).arc(90.0)]).generate().unwrap();
    assert!(quarter.cloud.points.iter().all(|point| point.x >= 0.0 && point.y >= 0.0));
    assert_eq!(quarter.truth.model.shapes[0].arc_deg, Some(90.0));
}

#[test]
fn an_elbow_joins_its_cylinders() {
    let pipe = Part::pipe([[0.0, 0.0, 0.0], [5.0, 0.0, 0.0], [5.0, 4.0, 0.0]], 0.2, 1.0);
    let made = Scene::new([pipe]).generate().unwrap();
    let shapes = &made.truth.model.shapes;
    assert!((shapes[0].length.unwrap() - 4.0).abs() < 1e-12 && (shapes[1].length.unwrap() - 3.0).abs() < 1e-12);
    assert!(shapes[2].surface.origin().abs_diff_eq([4.0, 1.0, 0.0].into(), 1e-12));
    let mut elbow = made.cloud.points.iter().zip(&made.truth.labels).filter(|(_, label)| **label == 2);
    assert!(elbow.all(|(point, _)| point.x >= 4.0 - 1e-9 && point.y <= 1.0 + 1e-9));
}

#[test]
fn the_faces_of_solids_look_outwards() {
    for (name, inside) in [("cube", [2.0, 2.0, 2.0]), ("pyramid", [2.4, 1.0, 2.4]), ("house", [2.0, 2.0, 2.0])] {
        let model = Scene::preset(name).unwrap().generate().unwrap().truth.model;
        assert!(model.shapes.iter().all(|shape| shape.surface.distance(inside.into()) < 0.0), "{name}");
    }
}

#[test]
fn noise_outliers_warp_and_rounding_have_the_size_asked_for() {
    let ball = Scene::new([Part::sphere(DVec3::ZERO, 10.0)]).points(50_000);
    let noisy = ball.clone().noise(0.02).outliers(0.1).generate().unwrap().truth;
    assert_eq!(noisy.labels.iter().filter(|&&label| label == UNLABELLED).count(), 5_000);
    assert!((noisy.model.shapes[0].rms / 0.02 - 1.0).abs() < 0.02 && noisy.model.shapes[0].form_error < 1e-12);

    let warped = Scene { warp_length: Some(4.0), ..ball.clone() }.warp(0.05).generate().unwrap().truth.model;
    assert!(
        (warped.shapes[0].form_error / 0.05 - 1.0).abs() < 0.15 && warped.shapes[0].rms == warped.shapes[0].form_error
    );

    let rounded = ball.rounding(0.01).pose(DVec3::ZERO, [5e5, 0.0, 0.0]).generate().unwrap();
    assert!(rounded.cloud.points.iter().all(|point| format!("{:.2}", point.x).parse() == Ok(point.x)));
    assert!((rounded.truth.model.shapes[0].rms * 12f64.sqrt() / 0.01 - 1.0).abs() < 0.02);
}

#[test]
fn faults_are_named() {
    for (part, expected) in [
        ("kind = 'ball'", "unknown variant `ball`"),
        ("kind = 'sphere', center = [0, 0, 0], raduis = 1", "unknown field `raduis`"),
        ("kind = 'sphere', center = [0, 0, 0], radius = -1", "part 1: `radius` must be above 0"),
        ("kind = 'sphere', center = [0, nan, 0], radius = 1", "part 1: `center`"),
        ("kind = 'cylinder', from = [1, 1, 1], to = [1, 1, 1], radius = 1", "must differ"),
        ("kind = 'plane', corners = [[0, 0, 0], [1, 0, 0], [1, 1, 1], [0, 1, 0]]", "one plane"),
        ("kind = 'plane', corners = [[0, 0, 0], [3, 0, 0], [0, 1, 0], [1, 1, 0]]", "edges cross"),
        ("kind = 'plane', corners = [[0, 0, 0], [1, 0, 0], [2, 0, 0]]", "no area"),
        ("kind = 'pipe', path = [[0, 0, 0], [1, 0, 0], [1, 1, 0]], radius = 1, bend_radius = 2", "too short"),
    ] {
        let made = format!("part = [{{ {part} }}]").parse().and_then(|scene: Scene| scene.generate());
        let message = made.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    assert!(Scene::preset("castle").unwrap_err().to_string().contains("house-silo"));
    assert!(Scene::default().generate().unwrap_err().to_string().contains("no [[part]]"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_count_is_met_and_the_seed_decides_the_cloud(count in 1..3_000usize, seed: u32, scan: bool) {
        let sampling = if scan { Sampling::Scan } else { Sampling::Random };
        let scene = Scene::preset("demo").unwrap().points(count).sampling(sampling).seed(seed.into());
        let made = scene.generate().unwrap();
        prop_assert_eq!(made.cloud.points.len(), count);
        prop_assert_eq!(&made, &scene.generate().unwrap());
        prop_assert_ne!(made, scene.seed(u64::from(seed) + 1).generate().unwrap());
    }
}
