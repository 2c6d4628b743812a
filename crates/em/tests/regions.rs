//! Small sets of normals drawn from known shapes.

use std::f64::consts::PI;

use gaussmap_core::Kind;
use gaussmap_em::{Bins, Cluster, Normal, Options, cluster, step};
use gaussmap_likelihood::Mixture;
use glam::{DQuat, DVec3};
use rand::{Rng, SeedableRng};
use rand_distr::{StandardNormal, UnitSphere};
use rand_xoshiro::Xoshiro256PlusPlus;

/// An arc about z, in degrees.
fn arc(polar_angle: f64, extent: f64) -> Cluster {
    let half_extent = (extent / 360.0) * PI;
    Cluster { half_extent, meridian: DVec3::X, ..Cluster::ring(DVec3::Z, (polar_angle / 180.0) * PI, 0.0) }
}

fn plane(tilt: f64) -> Cluster {
    Cluster::plane(DVec3::Z.rotate_x(tilt.to_radians()), 0.0)
}

/// `count` normals shared among the shapes, with errors near 0.7° and one stray in forty, all turned at random.
fn draw(shapes: &[Cluster], count: usize, seed: u64) -> (Vec<Normal>, DQuat) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let turn = DQuat::from_scaled_axis(DVec3::from(rng.sample::<[f64; 3], _>(UnitSphere)) * 2.0);
    let normal = |index: usize| {
        let (shape, sigma) = (&shapes[index % shapes.len()], rng.random_range(0.4..1.0f64).to_radians());
        let along = (index as f64 + rng.random::<f64>()) / count as f64;
        let error = DVec3::from_array(std::array::from_fn(|_| rng.sample(StandardNormal))) * sigma;
        let exact = if index % 40 == 39 {
            rng.sample::<[f64; 3], _>(UnitSphere).into()
        } else {
            shape.point((2.0 * along - 1.0) * shape.half_extent)
        };
        let sign = if rng.random() { 1.0 } else { -1.0 };
        Normal { direction: (turn * (exact + error) * sign).normalize().as_vec3(), sigma: sigma as f32, weight: 1.0 }
    };
    ((0..count).map(normal).collect(), turn)
}

/// In how many of 100 runs just these shapes are found.
fn right_runs(shapes: &[Cluster], count: usize) -> usize {
    let is_right = |&seed: &u64| {
        let (normals, turn) = draw(shapes, count, seed);
        let found = cluster(&normals, &Options::default()).clusters;
        let is_found = |shape: &Cluster| {
            let ends = [-0.8, 0.0, 0.8].map(|share| turn * shape.point(share * shape.half_extent));
            found.iter().any(|f| f.kind() == shape.kind() && ends.iter().all(|&end| f.arc_length(end) < 0.02))
        };
        found.len() == shapes.len() && shapes.iter().all(is_found)
    };
    (0..100).filter(is_right).count()
}

fn check(shapes: &[Cluster], counts: &[usize]) {
    for &count in counts {
        let right = right_runs(shapes, count);
        assert!(right >= 95, "{right} of 100 right for {count} normals of {shapes:?}");
    }
}

#[test]
fn a_plane_is_one_plane() {
    check(&[plane(0.0)], &[10, 60, 300]);
}

#[test]
fn arcs_of_any_length_are_one_cylinder() {
    for extent in [15.0, 29.0, 90.0, 180.0, 360.0] {
        check(&[arc(90.0, extent)], &[12, 60, 300]);
    }
}

#[test]
fn whole_and_partial_cones_are_one_cone() {
    for (polar_angle, extent) in [(20.0, 360.0), (45.0, 120.0), (60.0, 180.0), (80.0, 180.0), (75.0, 360.0)] {
        check(&[arc(polar_angle, extent)], &[60, 300]);
    }
}

#[test]
fn roof_faces_are_separate_planes() {
    check(&[plane(0.0), plane(10.0)], &[20, 60, 300]);
    check(&[plane(0.0), plane(70.0)], &[12, 60, 300]);
    check(&[plane(0.0), plane(15.0), plane(30.0)], &[60, 300]);
}

#[test]
fn a_slight_taper_is_parted_from_its_cylinder() {
    check(&[arc(90.0, 360.0), arc(87.0, 360.0)], &[300]);
    // Seen from one side, their normals lie within 0.7° of a single whole cone.
    assert!(right_runs(&[arc(90.0, 180.0), arc(87.0, 180.0)], 300) >= 75);
}

#[test]
fn a_fillet_is_parted_from_its_face() {
    check(&[arc(90.0, 90.0), Cluster::plane(DVec3::X.rotate_z(PI / 4.0), 0.0)], &[120, 300]);
}

#[test]
fn scattered_normals_and_no_normals_give_no_cluster() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    for count in [0, 1, 10, 100, 300] {
        let normal = |_| Normal { direction: rng.sample::<[f32; 3], _>(UnitSphere).into(), sigma: 0.01, weight: 1.0 };
        let found = cluster(&(0..count).map(normal).collect::<Vec<_>>(), &Options::default());
        assert_eq!((found.clusters, found.labels), (vec![], vec![None; count]));
    }
}

#[test]
fn labels_follow_the_shapes() {
    let (normals, _) = draw(&[plane(0.0), arc(90.0, 90.0)], 38, 0);
    let labels = cluster(&normals, &Options::default()).labels;
    assert!(labels[0].is_some() && labels[1].is_some() && labels[0] != labels[1]);
    assert!(labels.chunks(2).all(|pair| pair == &labels[..2]));
}

#[test]
fn steps_climb_to_the_true_ring_and_never_fall() {
    for shape in [plane(0.0), arc(90.0, 360.0), arc(50.0, 140.0), arc(30.0, 360.0)] {
        let (normals, turn) = draw(&[shape], 2000, 1);
        let bins = Bins::new(&normals, 0.002);
        let off = turn * DQuat::from_rotation_y(0.08);
        let start =
            Cluster { axis: off * shape.axis, meridian: off * shape.meridian, sigma: 0.1, weight: 0.5, ..shape };
        let mut mixture = Mixture::new(&bins, vec![start]);
        for _ in 0..30 {
            let next = step(&mixture, 0..1);
            assert!(next.log_likelihood() >= mixture.log_likelihood());
            mixture = next;
        }
        let found = mixture.clusters()[0];
        assert!(found.axis.angle_between(turn * shape.axis) < 0.004, "{found:?}");
        assert!((found.polar_angle - shape.polar_angle).abs() < 0.004 && (found.weight - 0.975).abs() < 0.01);
        assert_eq!(found.kind() == Kind::Cone, shape.kind() == Kind::Cone);
    }
}

#[test]
fn gaussians_find_the_number_and_directions_of_planes() {
    let shapes = [plane(0.0), plane(12.0), plane(90.0), Cluster::plane(DVec3::X, 0.0)];
    for (count, seed) in (1..=4).flat_map(|count| (0..5).map(move |seed| (count, seed))) {
        let (normals, turn) = draw(&shapes[..count], 600, seed);
        let fit = gaussmap_em::gaussian::fit(&Bins::new(&normals, 0.01), 20);
        assert_eq!(fit.clustering.clusters.len(), count);
        assert_eq!(fit.curve[count], Some(fit.clustering.description_length));
        for (shape, label) in shapes[..count].iter().zip(&fit.clustering.labels) {
            assert!(fit.clustering.clusters[usize::from(label.unwrap())].arc_length(turn * shape.axis) < 0.005);
        }
    }
}
