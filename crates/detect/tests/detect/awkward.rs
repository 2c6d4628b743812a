//! Clouds that break the usual assumptions.

use gaussmap_core::{Cloud, DVec3, UNLABELLED};
use gaussmap_synth::{Part, Sampling, Scene, Synthetic};
use rand::prelude::*;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::score::{assert_found, find, generate};

fn yard() -> Scene {
    let (pipe, ball) = (Part::cylinder([2.0, 0.0, 0.0], [2.0, 0.0, 1.5], 0.3), Part::sphere([0.0, 2.0, 0.5], 0.5));
    Scene::new([Part::cuboid([0.0; 3], [1.0, 1.2, 0.8]), pipe, ball]).points(20_000).noise(0.002)
}

/// Adds records that belong to no shape.
fn with_strays(mut scene: Synthetic, strays: &[DVec3]) -> Synthetic {
    for (i, &stray) in strays.iter().enumerate() {
        scene.cloud.points.insert(i * 1000, stray);
        scene.truth.labels.insert(i * 1000, UNLABELLED);
    }
    scene
}

#[test]
fn exact_grids() {
    for turn in [[0.0; 3], [20.0, 30.0, 40.0]] {
        assert_found(&yard().noise(0.0).sampling(Sampling::Grid).pose(turn, [0.0; 3]).generate().unwrap(), 1);
    }
}

#[test]
fn coordinates_rounded_to_a_millimetre() {
    for (noise, turn) in [(0.0, 0.0), (0.0, 1.0), (0.0002, 0.0), (0.0002, 30.0)] {
        assert_found(&yard().noise(noise).rounding(0.001).pose([turn; 3], [0.0; 3]).generate().unwrap(), 1);
    }
}

#[test]
fn a_level_floor_rounded_far_more_finely_than_the_site_is_large() {
    // Four tenths of the floor's points have one and the same height.
    let site = yard().part(Part::rectangle([-60.0, -60.0, -1.0], [120.0, 0.0, 0.0], [0.0, 120.0, 0.0])).points(4000);
    let near = Scene::new([Part::rectangle([-2.0, -2.0, -3.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0])]).points(40_000);
    let [site, near] = [site, near].map(|scene| scene.noise(0.001).rounding(0.001).generate().unwrap().cloud.points);
    let shapes = find(&[near, site].concat().into()).model.shapes;
    assert!(shapes.len() == 2 && shapes[0].points > 39_900, "{} shapes", shapes.len());
}

#[test]
fn any_crop_of_a_depth_frame_has_no_steps_for_planes() {
    let Synthetic { cloud, truth } =
        Scene::preset("tabletop").unwrap().pose([20.0, 30.0, 40.0], [0.0; 3]).generate().unwrap();
    for rows in cloud.points.chunks(cloud.points.len() / 8 + 1) {
        assert!(find(&rows.to_vec().into()).model.shapes.len() <= truth.model.shapes.len());
    }
}

#[test]
fn duplicates_share_a_label_and_are_counted() {
    let cloud = yard().generate().unwrap().cloud;
    let (once, thrice) = (find(&cloud), find(&Cloud::from(cloud.points.repeat(3))));
    assert!(thrice.labels.chunks(cloud.points.len()).all(|labels| labels == &thrice.labels[..labels.len()]));
    assert_eq!(thrice.model.shapes.len(), once.model.shapes.len());
    let labelled = thrice.labels.iter().filter(|&&label| label != UNLABELLED).count();
    assert_eq!(thrice.model.shapes.iter().map(|shape| shape.points).sum::<usize>(), labelled);
}

#[test]
fn rows_that_are_not_finite_keep_their_place() {
    let scene = with_strays(yard().generate().unwrap(), &[DVec3::NAN, DVec3::INFINITY, DVec3::new(0.0, f64::NAN, 1.0)]);
    assert_found(&scene, 1);
    let found = find(&scene.cloud);
    assert_eq!((found.model.points, [0, 1000, 2000].map(|row| found.labels[row])), (20_000, [UNLABELLED; 3]));
}

#[test]
fn a_stray_point_very_far_away() {
    for distance in [1e4, 1e8, 1e30, 1e300] {
        let scene = with_strays(yard().generate().unwrap(), &[DVec3::splat(distance)]);
        assert_found(&scene, 1);
        let found = find(&scene.cloud);
        assert_eq!((found.model.points, found.labels[0]), (20_001, UNLABELLED));
    }
}

#[test]
fn both_faces_of_a_thin_plate() {
    // Ten times the noise thick: first twice the spacing, and then half of it.
    for points in [100_000, 8_000] {
        let plate = Scene::new([Part::cuboid([0.0; 3], [1.0, 1.0, 0.008])]).noise(0.0008).points(points);
        assert_found(&plate.pose([10.0, 20.0, 30.0], [0.0; 3]).generate().unwrap(), 1000);
    }
}

#[test]
fn points_in_sparse_rings() {
    let room =
        "points = 50000\nnoise = 0.01\nscanner = [{ position = [0.5, 0, 1.2], lines = 24, elevation_deg = [-35, 35] }]
        part = [{ kind = 'box', base = [0, 0, 0], size = [9, 7, 3] },
                { kind = 'cylinder', from = [2, 2, 0], to = [2, 2, 3], radius = 0.3 }]";
    assert_found(&generate(room), 200);
}

#[test]
fn noise_larger_than_the_spacing() {
    assert_found(&yard().points(300_000).noise(0.015).generate().unwrap(), 1);
}

#[test]
fn two_hundred_small_pipes_on_a_large_floor() {
    let foot = |i: i32| DVec3::new(f64::from(i % 20), f64::from(i / 20), 0.0) + DVec3::new(0.5, 0.5, 0.0);
    let pipes = (0..200).map(|i| Part::cylinder(foot(i), foot(i) + DVec3::Z * 0.8, 0.05));
    let scene = Scene::new(pipes).part(Part::rectangle([0.0; 3], [20.0, 0.0, 0.0], [0.0, 10.0, 0.0]));
    assert_found(&scene.points(400_000).noise(0.002).generate().unwrap(), 1);
}

#[test]
fn no_surface_gives_no_shape() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut random =
        |count: usize, extent: DVec3| (0..count).map(|_| DVec3::from(rng.random::<[f64; 3]>()) * extent).collect();
    let line = |i: i32| DVec3::new(1.0, 2.0, 3.0) * f64::from(i);
    let clouds: [Vec<_>; 9] = [
        Vec::new(),
        vec![DVec3::ONE],
        vec![DVec3::ONE, DVec3::X],
        vec![DVec3::ONE; 500],
        vec![DVec3::NAN; 500],
        (0..2000).map(line).collect(),
        random(3000, DVec3::new(100.0, 0.1, 0.1)),
        random(300, DVec3::ONE),
        random(50_000, DVec3::ONE),
    ];
    for points in clouds {
        let (count, found) = (points.len(), find(&points.into()));
        assert_eq!((found.model.shapes, found.labels), (Vec::new(), vec![UNLABELLED; count]));
    }
}
