//! What scanners see, and how they err.

use std::collections::BTreeSet;

use gaussmap_core::{DVec3, UNLABELLED};
use gaussmap_synth::{Part, Scanner, Scene};

/// A wall at x = `depth` that fills the view of a camera at the origin.
fn wall(depth: f64, camera: Scanner) -> Scene {
    Scene::new([Part::rectangle([depth, -9.0, -9.0], 18.0 * DVec3::Y, 18.0 * DVec3::Z)]).scanner(camera)
}

fn camera() -> Scanner {
    Scanner::camera(DVec3::ZERO, DVec3::X)
}

#[test]
fn a_ball_hides_its_own_back_and_a_cone_of_the_wall() {
    let made = wall(8.0, camera()).part(Part::sphere(4.0 * DVec3::X, 1.0)).generate().unwrap();
    for (point, &label) in made.cloud.points.iter().zip(&made.truth.labels) {
        let in_shadow = point.angle_between(DVec3::X) < 0.25f64.asin();
        assert_eq!(label == 1, in_shadow);
        assert!(!in_shadow || point.x <= 3.75);
    }
}

#[test]
fn no_ray_passes_through_a_torus_or_a_cone() {
    let center = 4.0 * DVec3::X;
    let ring = Part::torus(center, [1.0, 0.0, 2.0], 1.0, 0.3);
    let made = wall(8.0, camera()).part(ring).points(3_000).generate().unwrap();
    let torus = made.truth.model.shapes[1].surface;
    let clear = |point: DVec3| (0..400).all(|step| torus.distance(point * f64::from(step) / 400.0) > -1e-3);
    assert!(made.cloud.points.iter().all(|&point| clear(point)));

    let made = wall(8.0, camera()).part(Part::cone(center, 2.0 * DVec3::X, 1.0, 0.0)).generate().unwrap();
    let mut seen = made.cloud.points.iter().zip(&made.truth.labels);
    assert!(seen.all(|(point, &label)| (label == 1) == (point.angle_between(DVec3::X) < 0.25f64.atan())));
}

#[test]
fn a_lump_hides_the_wall_and_is_no_shape() {
    let made = wall(8.0, camera()).part(Part::lump(4.0 * DVec3::X, 1.0)).generate().unwrap();
    assert_eq!(made.truth.model.shapes.len(), 1);
    let mut middle = made.cloud.points.iter().zip(&made.truth.labels).filter(|(p, _)| p.angle_between(DVec3::X) < 0.15);
    assert!(middle.clone().count() > 500 && middle.all(|(point, &label)| label == UNLABELLED && point.x < 4.0));
}

#[test]
fn noise_lies_along_the_ray_and_grows_with_range() {
    let scene = wall(3.0, Scanner { noise_power: 2.0, ..camera() });
    let (exact, noisy) = (scene.generate().unwrap().cloud.points, scene.noise(0.001).generate().unwrap().cloud.points);
    assert!(exact.iter().zip(&noisy).all(|(a, b)| a.cross(*b).length() < 1e-12));
    let squares: f64 = exact.iter().zip(&noisy).map(|(a, b)| (a.distance(*b) / a.length_squared()).powi(2)).sum();
    assert!(((squares / 10_000.0).sqrt() / 0.001 - 1.0).abs() < 0.03);
}

#[test]
fn depth_comes_in_steps_that_grow_with_its_square() {
    let made = wall(2.0, Scanner { depth_step: 0.002, ..camera() }).noise(0.004).generate().unwrap();
    let depths = Vec::from_iter(made.cloud.points.iter().map(|p| (p.x * 1e6).round() as i64).collect::<BTreeSet<_>>());
    assert!(depths.len() >= 3 && depths.windows(2).all(|pair| (pair[1] - pair[0]).abs_diff(8_000) < 200), "{depths:?}");
}

#[test]
fn a_lidar_has_its_scan_lines_and_each_station_its_records() {
    let lidar = Scanner { lines: Some(16), elevation_deg: [-16.0, 16.0], ..Scanner::tripod(DVec3::Z) };
    let room =
        Scene::new([Part::cuboid(DVec3::ZERO, [8.0, 6.0, 3.0])]).scanner(lidar).scanner(Scanner::tripod(DVec3::ONE));
    let cloud = room.pose([0.0, 0.0, 90.0], DVec3::X).generate().unwrap().cloud;
    assert_eq!(cloud.stations[1].records, 5_000..10_000);
    assert!(cloud.stations[1].position.abs_diff_eq([0.0, 1.0, 1.0].into(), 1e-12));
    let elevation = |point: &DVec3| (point - cloud.stations[0].position).normalize().z.asin().to_degrees();
    let lines: BTreeSet<_> =
        cloud.points[..5_000].iter().map(|point| (elevation(point) * 1e3).round() as i32).collect();
    assert_eq!(lines, (-15..=15).step_by(2).map(|degrees| degrees * 1_000).collect());
}

#[test]
fn a_scanner_that_sees_nothing_is_named() {
    let message = wall(-3.0, camera()).generate().unwrap_err().to_string();
    assert!(message.starts_with("scanner 1: under 0.1% of its rays"), "{message}");
}

#[test]
fn a_scan_is_the_same_on_any_number_of_threads() {
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Scene::preset("demo").unwrap().generate().unwrap())
    };
    assert_eq!(on(1), on(3));
}
