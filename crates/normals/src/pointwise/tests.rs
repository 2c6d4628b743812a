//! Normals against those of the surfaces that were sampled.

use std::ops::ControlFlow;

use gaussmap_synth::{Part, Scanner, Scene, Synthetic};
use glam::DVec3;

use super::*;

fn normals(cloud: &Cloud) -> Vec<Option<PointNormal>> {
    estimate(cloud, &Progress::default()).unwrap()
}

fn generate(scene: Scene, noise: f64) -> Synthetic {
    scene.noise(noise).pose([20.0, 50.0, 70.0], [5e5, 4e6, 100.0]).generate().unwrap()
}

/// The error in degrees of each normal on a true shape, with the normal.
fn errors(Synthetic { cloud, truth }: &Synthetic, normals: &[Option<PointNormal>]) -> Vec<(f32, PointNormal)> {
    let error = |record: usize| {
        let (shape, normal) = (truth.model.shapes.get(truth.labels[record] as usize)?, normals[record]?);
        let sine = shape.surface.normal(cloud.points[record]).as_vec3().cross(normal.direction).length();
        Some((sine.min(1.0).asin().to_degrees(), normal))
    };
    (0..normals.len()).filter_map(error).collect()
}

fn share(errors: &[(f32, PointNormal)], test: impl Fn(f32, &PointNormal) -> bool) -> f32 {
    errors.iter().filter(|(error, normal)| test(*error, normal)).count() as f32 / errors.len() as f32
}

#[test]
fn edges_stay_sharp_where_a_fixed_neighbourhood_smears_them() {
    for name in ["cube", "three-planes", "pyramid", "house"] {
        let scene = generate(Scene::preset(name).unwrap().points(5000), 0.005);
        let smeared = |normals: &[_]| share(&errors(&scene, normals), |error, _| (3.0..30.0).contains(&error));
        let fixed = FixedNeighbourhood { least_condition: 1.0, ..Default::default() }.estimate(&scene.cloud);
        let (ours, fixed) = (smeared(&normals(&scene.cloud)), smeared(&fixed));
        assert!(ours < 0.01 && fixed > 0.05, "{name}: {ours} and {fixed}");
    }
}

#[test]
fn exact_spheres_and_cylinders_get_exact_normals() {
    for part in ["kind = 'sphere', center = [0, 0, 0]", "kind = 'cylinder', from = [0, 0, 0], to = [0, 0, 3]"] {
        let scene = generate(format!("points = 3000\npart = [{{ radius = 1, {part} }}]").parse().unwrap(), 0.0);
        let errors = errors(&scene, &normals(&scene.cloud));
        assert_eq!(errors.len(), 3000);
        assert!(share(&errors, |error, _| error < 0.1) > 0.97, "{part}");
    }
}

#[test]
fn sigma_covers_the_errors_at_any_noise() {
    for noise in [0.003, 0.02, 0.07] {
        let scene = generate(Scene::preset("house-silo").unwrap(), noise);
        let errors = errors(&scene, &normals(&scene.cloud));
        // A round Gaussian error is within 2.45 sigma 95% of the time, and within half a sigma 12% of the time.
        let [wide, narrow] = [2.45, 0.5].map(|sigmas| share(&errors, |error, n| error < sigmas * n.sigma.to_degrees()));
        assert!(wide > 0.88 && narrow < 0.4, "{wide} and {narrow} at {noise}");
        let spacing = (185.0f32 / 10_000.0).sqrt();
        assert!(share(&errors, |_, normal| (normal.spacing / spacing - 1.0).abs() < 0.35) > 0.9);
    }
}

#[test]
fn the_neighbourhood_grows_with_the_noise() {
    let scene = generate(Scene::preset("roof").unwrap().points(40_000), 0.05);
    assert!(share(&errors(&scene, &normals(&scene.cloud)), |error, _| error < 3.0) > 0.9);
}

#[test]
fn outliers_do_not_turn_the_normals_of_a_surface() {
    let scene = generate(Scene::preset("house-silo").unwrap().outliers(0.1), 0.005);
    assert!(share(&errors(&scene, &normals(&scene.cloud)), |error, _| error < 2.0) > 0.93);
}

#[test]
fn normals_reach_across_scan_lines() {
    let rows = (0..6000).map(|i| DVec3::new(0.002 * f64::from(i % 600), 0.3 * f64::from(i / 600), 0.0).rotate_x(0.5));
    let up = Vec3::Z.rotate_x(0.5);
    assert!(normals(&rows.collect::<Vec<_>>().into()).iter().all(|n| n.unwrap().direction.dot(up).abs() > 0.9999));
}

#[test]
fn normals_face_the_sensor() {
    let pipe = Scene::new([Part::cylinder([0.0, 0.0, 0.0], [0.0, 0.0, 2.0], 0.5)]);
    let cloud = pipe.scanner(Scanner::camera([4.0, 0.0, 1.0], [0.0, 0.0, 1.0])).noise(0.001).generate().unwrap().cloud;
    for (point, normal) in cloud.points.iter().zip(normals(&cloud)).filter(|(point, _)| point.x > 0.2) {
        assert!(normal.unwrap().direction.as_dvec3().dot(point.with_z(0.0).normalize()) > 0.99);
    }
}

#[test]
fn points_that_span_no_plane_get_no_normal() {
    let line: Vec<_> = (0..500).map(|i| DVec3::new(1.0, 2.0, 3.0) * f64::from(i)).collect();
    for points in [vec![], vec![DVec3::NAN; 3], vec![DVec3::ONE; 100], vec![DVec3::X, DVec3::Y], line] {
        let cloud = Cloud::from(points);
        assert_eq!(normals(&cloud), vec![None; cloud.points.len()]);
        assert_eq!(FixedNeighbourhood::default().estimate(&cloud), vec![None; cloud.points.len()]);
    }
    let triangle = normals(&vec![DVec3::ZERO, DVec3::X, DVec3::NAN, DVec3::Y, DVec3::X].into());
    let heights: Vec<_> = triangle.iter().map(|normal| Some((*normal)?.direction.z.abs().round())).collect();
    assert_eq!(heights, [Some(1.0), Some(1.0), None, Some(1.0), Some(1.0)]);
}

#[test]
fn the_condition_number_filters_out_edges() {
    let scene = generate(Scene::preset("cube").unwrap().points(5000), 0.005);
    let kept = errors(&scene, &FixedNeighbourhood::default().estimate(&scene.cloud));
    assert!((3500..4800).contains(&kept.len()) && share(&kept, |error, _| error > 15.0) < 0.01, "{}", kept.len());
}

#[test]
fn threads_change_nothing_and_the_work_can_be_cancelled() {
    let cloud = generate(Scene::preset("coupling").unwrap(), 0.03).cloud;
    let on =
        |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| normals(&cloud));
    assert_eq!(on(1), on(3));
    for limit in [0.1, 0.5] {
        let stop =
            move |_: &str, done: f32| if done > limit { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        assert_eq!(estimate(&cloud, &Progress::new(stop)), Err(Cancelled));
    }
}
