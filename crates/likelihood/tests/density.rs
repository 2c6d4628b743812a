//! The density against quadrature and its definition, and bins against the normals that they stand for.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use gaussmap_likelihood::{Bins, Cluster, Column, MAX_BINS, MAX_SIGMA, Mixture, Normal};
use glam::{DVec3, Vec3};
use proptest::prelude::*;

fn normal(direction: DVec3, sigma: f64, weight: f64) -> Normal {
    Normal { direction: direction.as_vec3(), sigma: sigma as f32, weight: weight as f32 }
}

/// The mean of the density over the sphere, by the midpoint rule on a grid that resolves the ring.
fn integral(cluster: &Cluster, own_sigma: f64) -> f64 {
    let (rows, columns) = ((8.0 / cluster.sigma.hypot(own_sigma)) as usize + 100, 360);
    let mut nodes = Vec::new();
    for row in 0..rows {
        let polar_angle = (row as f64 + 0.5) * FRAC_PI_2 / rows as f64;
        let area = polar_angle.sin() * FRAC_PI_2 / (rows * columns) as f64;
        let circle = Cluster { polar_angle, ..*cluster };
        nodes.extend((0..columns).map(|i| normal(circle.point(i as f64 * TAU / columns as f64), own_sigma, area)));
    }
    let column = Column::at(cluster, &nodes);
    nodes.iter().enumerate().map(|(i, node)| f64::from(node.weight * column.get(i))).sum()
}

fn spiral(count: usize) -> impl Iterator<Item = DVec3> {
    (0..count).map(move |i| {
        let z = 1.0 - (2 * i + 1) as f64 / count as f64;
        DVec3::new((1.0 - z * z).sqrt(), 0.0, z).rotate_z(2.399_963 * i as f64)
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_density_integrates_to_one(
        polar_angle in prop_oneof![Just(0.0), Just(FRAC_PI_2), 0.0..0.05, 0.0..FRAC_PI_2],
        log_sigma in -5.5..MAX_SIGMA.ln(),
        own_sigma in prop_oneof![Just(0.0), 0.0..1.0],
        half_extent in prop_oneof![Just(PI), 0.2..PI],
    ) {
        let ring = Cluster::ring(DVec3::new(2.0, -3.0, 6.0) / 7.0, polar_angle, log_sigma.exp());
        let integral = integral(&Cluster { half_extent, ..ring }, own_sigma);
        prop_assert!((integral - 1.0).abs() < 3e-3, "{integral}");
    }

    #[test]
    fn the_kernel_is_students_t_in_the_arc_length(polar_angle in 0.3..1.2, arc in -0.05..0.05f64, azimuth in 0.0..TAU) {
        let ring = Cluster::ring(DVec3::Y, polar_angle, 0.01);
        let off = Cluster { polar_angle: polar_angle + arc, ..ring }.point(azimuth);
        let column = Column::at(&ring, &[ring.point(1.0), off, -off].map(|y| normal(y, 0.0, 1.0)));
        let expected = (1.0 + (arc / 0.01).powi(2) / 6.0).powf(-3.5);
        prop_assert!((f64::from(column.get(1) / column.get(0)) / expected - 1.0).abs() < 2e-3);
        prop_assert_eq!(column.get(1), column.get(2));
        prop_assert!((ring.arc_length(-off) - arc.abs()).abs() < 1e-9);
    }
}

#[test]
fn any_number_of_normals_makes_few_bins_with_nearly_their_likelihood() {
    let normals: Vec<_> = spiral(100_000).map(|y| normal(y, 0.005, 0.01)).collect();
    let bins = Bins::new(&normals, 0.005);
    assert!(bins.means().len() <= MAX_BINS);
    assert!((bins.weight() - 1000.0).abs() < 1e-2);
    let cone = Cluster { weight: 0.5, ..Cluster::ring(DVec3::X, 1.0, 0.15) };
    let column = Column::at(&cone, &normals);
    let exact: f64 = (0..normals.len()).map(|i| 0.01 * (0.5 + 0.5 * f64::from(column.get(i))).ln()).sum();
    let binned = Mixture::new(&bins, vec![cone]).log_likelihood();
    assert!((binned / exact - 1.0).abs() < 0.02, "{binned} for {exact}");
}

#[test]
fn unusable_normals_keep_their_place_and_get_no_label() {
    let good = normal(DVec3::Z, 0.01, 1.0);
    let bad = [Normal { direction: Vec3::NAN, ..good }, Normal { weight: 0.0, ..good }];
    let bins = Bins::new(&[good, bad[0], normal(DVec3::NEG_Z, 0.01, 1.0), bad[1]], 0.01);
    assert_eq!(bins.spread(&[Some(7)]), [Some(7), None, Some(7), None]);
}

#[test]
fn the_gradient_matches_finite_differences() {
    let truth = Cluster::ring(DVec3::new(0.02, 0.01, 1.0).normalize(), 0.8, 0.03);
    let normals: Vec<_> = (0..50).map(|i| normal(truth.point(0.07 * f64::from(i)), 0.01, 1.0)).collect();
    let bins = Bins::new(&normals, 0.01);
    let start = Cluster { weight: 0.9, ..Cluster::ring(DVec3::Z, 0.81, 0.03) };
    let gradient = Mixture::new(&bins, vec![start]).statistics(0).gradient;
    for (towards, slope) in [(start.radial(0.0), gradient.x), (start.radial(FRAC_PI_2), gradient.y)] {
        let at = |tilt: f64| {
            let tilted = Cluster::ring((start.axis + towards * tilt).normalize(), 0.81, 0.03);
            Mixture::new(&bins, vec![Cluster { weight: 0.9, ..tilted }]).log_likelihood()
        };
        assert!(((at(1e-3) - at(-1e-3)) / 2e-3 / slope - 1.0).abs() < 0.01);
    }
}
