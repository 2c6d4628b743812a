//! Fits against surfaces whose points are made here, in closed form.

use std::f64::consts::TAU;

use gaussmap_core::{Cone, Cylinder, Kind, Plane, Sphere, Surface, Torus};
use gaussmap_fit::{Error, Loss, Primitive, Sample, fit, refine};
use glam::{DQuat, DVec3};
use rand::prelude::*;
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

/// A surface in a random pose, and points on a share `arc` of its turn.
fn patch(kind: Kind, arc: f64, count: usize, noise: f64, seed: u64) -> (Surface, Vec<DVec3>) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let turn = DQuat::from_array([(); 4].map(|()| rng.sample(StandardNormal))).normalize();
    let (origin, axis) = (DVec3::from(rng.random::<[f64; 3]>()) * 100.0, turn * DVec3::Z);
    let surface = match kind {
        Kind::Plane => Surface::Plane(Plane { point: origin, normal: axis }),
        Kind::Sphere => Surface::Sphere(Sphere { center: origin, radius: 1.0 }),
        Kind::Cylinder => Surface::Cylinder(Cylinder { point: origin, axis, radius: 1.0 }),
        Kind::Cone => Surface::Cone(Cone { apex: origin, axis, half_angle_deg: 0.5f64.atan().to_degrees() }),
        Kind::Torus => Surface::Torus(Torus { center: origin, axis, major_radius: 3.0, minor_radius: 1.0 }),
    };
    let point = |_| {
        let [azimuth, t] = rng.random::<[f64; 2]>();
        let (rho, z) = match kind {
            Kind::Plane => (1.0 + t, 0.0),
            Kind::Sphere => (t.sin(), t.cos()),
            Kind::Cylinder => (1.0, 2.0 * t),
            Kind::Cone => (1.0 + t, 2.0 + 2.0 * t),
            Kind::Torus => (3.0 + (3.0 * t).cos(), (3.0 * t).sin()),
        };
        let error = DVec3::from([(); 3].map(|()| rng.sample::<f64, _>(StandardNormal))) * noise;
        origin + turn * DVec3::new(rho, 0.0, z).rotate_z(TAU * arc * azimuth) + error
    };
    (surface, (0..count).map(point).collect())
}

fn squares(surface: &Surface, points: &[DVec3]) -> f64 {
    points.iter().map(|&point| surface.distance(point).powi(2)).sum()
}

#[test]
fn exact_points_give_their_surface_from_no_start() {
    for (kind, arc) in Kind::ALL.into_iter().flat_map(|kind| [0.15, 0.5, 1.0].map(|arc| (kind, arc))) {
        for seed in 0..3 {
            let (truth, points) = patch(kind, arc, 60, 0.0, seed);
            let (found, whole) = (fit(kind, &points, None).unwrap().surface, patch(kind, 1.0, 60, 0.0, seed).1);
            assert!(squares(&found, &whole) < 1e-16, "{truth:?} became {found:?} on {arc} of a turn");
        }
    }
}

#[test]
fn no_small_change_lowers_the_sum_of_squares() {
    for kind in Kind::ALL {
        let points = patch(kind, 0.4, 200, 0.02, 1).1;
        let shape = fit(kind, &points, None).unwrap();
        let (best, least) = (Primitive::from(shape.surface), squares(&shape.surface, &points));
        assert!((shape.rms - (least / 200.0).sqrt()).abs() < 1e-12);
        for step in [-1e-5, 1e-5] {
            let mut others =
                vec![Primitive { radius: best.radius + step, ..best }, Primitive { flare: best.flare + step, ..best }];
            for way in DVec3::AXES {
                others.push(Primitive { origin: best.origin + step * way, ..best });
                others.push(Primitive { axis: (best.axis + step * way).normalize(), ..best });
            }
            assert!(others.iter().all(|other| squares(&other.surface(), &points) > least - 1e-12), "{kind}");
        }
    }
}

#[test]
fn a_known_radius_is_held_and_steadies_the_centre() {
    let (truth, points) = patch(Kind::Sphere, 0.3, 300, 0.01, 2);
    let [free, held] = [None, Some(1.0)].map(|radius| fit(Kind::Sphere, &points, radius).unwrap());
    assert!(matches!(held.surface, Surface::Sphere(Sphere { radius: 1.0, .. })) && held.sigma.radius == Some(0.0));
    assert!(held.sigma.position < free.sigma.position / 2.0);
    assert!(held.surface.origin().distance(truth.origin()) < 3.0 * held.sigma.position);
}

#[test]
fn the_truth_is_within_two_sigma_in_90_to_99_percent_of_fits() {
    let is_within = |&seed: &u64| {
        let points = patch(Kind::Sphere, [0.2, 1.0][seed as usize % 2], 100, 0.002, seed).1;
        let shape = fit(Kind::Sphere, &points, None).unwrap();
        (Primitive::from(shape.surface).radius - 1.0).abs() < 2.0 * shape.sigma.radius.unwrap()
    };
    assert!((360..=396).contains(&(0..400).filter(is_within).count()));
}

#[test]
fn a_robust_fit_ignores_a_tenth_of_strays() {
    for kind in Kind::ALL {
        let (truth, points) = patch(kind, 0.5, 500, 0.005, 3);
        let stray = |i: usize, point: DVec3| point + truth.normal(point) * if i.is_multiple_of(10) { 0.3 } else { 0.0 };
        let sample: Sample = points.iter().enumerate().map(|(i, &point)| (stray(i, point), 0.005, 1.0)).collect();
        let start = Primitive { origin: truth.origin() + 0.02, ..truth.into() };
        let found = refine(start, &sample, Loss::Robust(20)).primitive.surface();
        assert!(squares(&found, &points) < 1.05 * squares(&truth, &points), "{kind}");
    }
}

#[test]
fn points_that_fix_nothing_are_refused() {
    let line: Vec<_> = (0..20).map(|i| DVec3::X * f64::from(i)).collect();
    assert_eq!(fit(Kind::Cone, &line[..5], None), Err(Error::TooFewPoints(Kind::Cone, 6)));
    assert_eq!(fit(Kind::Plane, &line, Some(1.0)), Err(Error::NoRadius(Kind::Plane)));
    assert_eq!(fit(Kind::Sphere, &line, Some(-1.0)), Err(Error::BadRadius(-1.0)));
    for kind in Kind::ALL {
        assert_eq!(fit(kind, &line, None), Err(Error::Degenerate(kind)));
        assert_eq!(fit(kind, &[DVec3::ONE; 20], None), Err(Error::Degenerate(kind)));
    }
}
