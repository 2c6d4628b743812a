//! What a histogram does and does not depend on.

use gaussmap_core::DVec3;
use gaussmap_recognize::{Error, Method};
use gaussmap_synth::{Part, Scene};
use glam::{DQuat, EulerRot};
use proptest::prelude::*;

use crate::{METHODS, view};

fn house(points: usize) -> Scene {
    Scene::preset("house-silo").unwrap().points(points)
}

fn points(scene: Scene) -> Vec<DVec3> {
    scene.generate().unwrap().cloud.points
}

fn apart(method: Method, a: &[DVec3], b: &[DVec3]) -> f32 {
    method.describe(a).unwrap().chi_squared(&method.describe(b).unwrap())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..<_>::default() })]

    /// A mirror image has every normal's sign at odds with the original's.
    #[test]
    fn pose_order_and_mirroring_change_far_less_than_sampling_does(
        turn in [-3.2..3.2, -3.2..3.2, -3.2..3.2], shift in [-5e6..5e6, -5e6..5e6, -1e3..1e3], mirrored: bool, count in 300..6000usize,
    ) {
        let original = points(house(count));
        let turn = DQuat::from_euler(EulerRot::XYZ, turn[0], turn[1], turn[2]);
        let moved = |&point: &DVec3| turn * if mirrored { -point } else { point } + DVec3::from(shift);
        let moved: Vec<_> = original.iter().rev().map(moved).chain([DVec3::NAN]).collect();
        for method in METHODS {
            prop_assert!(apart(method, &original, &moved) < 0.02 * apart(method, &original, &points(house(count).seed(1))));
        }
    }

    #[test]
    fn any_cloud_gives_shares_that_sum_to_one_or_an_error(
        corners in prop::collection::vec([0..4, 0..4, 0..2], 0..3000), power in -200..200, squash in [0..2, 0..2, 0..2],
    ) {
        let gain = DVec3::from(squash.map(f64::from)) * 10f64.powi(power);
        let cloud: Vec<_> = corners.iter().map(|corner| gain * DVec3::from(corner.map(f64::from))).collect();
        for histogram in METHODS.into_iter().filter_map(|method| method.describe(&cloud).ok()) {
            prop_assert!((histogram.shares(histogram.knots()).iter().sum::<f32>() - 1.0).abs() < 1e-4);
        }
    }
}

#[test]
fn an_exact_cube_has_one_histogram_though_it_has_no_principal_axes() {
    let cube = Scene::new([Part::cuboid(DVec3::ZERO, DVec3::ONE)]).points(20_000);
    let [upright, turned, other] =
        [cube.clone(), cube.clone().seed(1).pose([20.0, 50.0, 70.0], DVec3::X), house(20_000)].map(points);
    for method in METHODS {
        assert!(apart(method, &upright, &turned) < 0.15 * apart(method, &upright, &other), "{method}");
    }
}

#[test]
fn only_the_joint_method_sees_size() {
    let small = view("can", 0);
    let large: Vec<_> = small.iter().map(|point| point * 1.5).collect();
    assert_eq!(METHODS.map(|method| apart(method, &small, &large) > 1e-3), [true, false, false]);
}

#[test]
fn a_few_strays_about_a_small_cloud_matter_less_than_another_sampling() {
    let clean = points(house(900));
    let strays = (0..9).map(|index| DVec3::new(14.0, 0.0, f64::from(index) * 3.0 - 9.0).rotate_z(f64::from(index)));
    let dirty: Vec<_> = clean.iter().copied().chain(strays).collect();
    assert!(apart(Method::Joint, &clean, &dirty) < apart(Method::Joint, &clean, &points(house(900).seed(1))) / 2.0);
}

#[test]
fn density_duplicates_and_strays_matter_little() {
    let clean = points(house(50_000));
    let far = [&clean[..], &[DVec3::splat(1e4)]].concat();
    let zeros = [clean.clone(), vec![DVec3::ZERO; 50_000]].concat();
    let unlike = apart(Method::Joint, &clean, &points(Scene::preset("house").unwrap()));
    for (index, cloud) in [points(house(8_000)), points(house(50_000).outliers(0.02)), far, zeros].iter().enumerate() {
        assert!(apart(Method::Joint, &clean, cloud) < 0.15 * unlike, "cloud {index}");
    }
}

/// On a sphere the two normals make equal angles with the chord, of 90° less half the angle between them.
#[test]
fn a_sphere_has_its_closed_form() {
    let histogram = Method::Paper { bins: 3 }.describe(&points(Scene::new([Part::sphere(DVec3::ZERO, 3.0)]))).unwrap();
    assert!((histogram.size() - 4.0).abs() < 0.03, "the mean chord is 4/3 of the radius");
    let mut expected = [0.0; 27];
    for (band, [between, chord]) in [[0, 2], [1, 2], [2, 1], [2, 1], [1, 0], [0, 0]].into_iter().enumerate() {
        let cos = |band: usize| (30.0 * band as f32).to_radians().cos();
        expected[between * 9 + chord * 4] += (cos(band) - cos(band + 1)) / 2.0;
    }
    let misplaced: f32 =
        histogram.shares(0..1).iter().zip(expected).map(|(share, expected)| (share - expected).abs() / 2.0).sum();
    assert!(misplaced < 0.05, "{misplaced}");
}

#[test]
fn chi_squared_matches_its_definition() {
    for method in METHODS {
        let large: Vec<_> = view("cone", 1).iter().map(|point| point * 2.5).collect();
        let [a, b] = [view("box", 0), large].map(|cloud| method.describe(&cloud).unwrap());
        let cells = a.shares(-40..20).into_iter().zip(b.shares(-40..20)).filter(|(p, q)| p + q > 0.0);
        let expected: f32 = cells.map(|(p, q)| (p - q).powi(2) / (p + q) / 2.0).sum();
        assert!((a.chi_squared(&b) - expected).abs() < 1e-3 && (b.chi_squared(&a) - expected).abs() < 1e-3);
        assert!(a.chi_squared(&a) < 1e-6);
    }
}

#[test]
fn too_few_distinct_points_are_counted() {
    let cloud = [DVec3::X, DVec3::Y, DVec3::Z, DVec3::INFINITY].repeat(1000);
    assert!(matches!(Method::Joint.describe(&cloud), Err(Error::TooFewPoints(3))));
    assert!(matches!(Method::Joint.describe(&[]), Err(Error::TooFewPoints(0))));
}
