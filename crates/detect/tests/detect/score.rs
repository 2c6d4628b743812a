//! Matches found shapes with true ones.

use std::collections::HashMap;

use gaussmap_core::{Cloud, Segmentation, Shape, Surface};
use gaussmap_detect::{Options, detect};
use gaussmap_synth::{Scene, Synthetic};

pub fn generate(scene: &str) -> Synthetic {
    Scene::preset(scene).or_else(|_| scene.parse::<Scene>()).unwrap().generate().unwrap()
}

pub fn find(cloud: &Cloud) -> Segmentation {
    detect(cloud, &Options::default()).unwrap()
}

pub fn radius(surface: &Surface) -> Option<f64> {
    match surface {
        Surface::Sphere(sphere) => Some(sphere.radius),
        Surface::Cylinder(cylinder) => Some(cylinder.radius),
        Surface::Torus(torus) => Some(torus.minor_radius),
        _ => None,
    }
}

fn agrees(a: &Surface, b: &Surface) -> bool {
    a.kind() == b.kind()
        && a.direction().zip(b.direction()).is_none_or(|(a, b)| a.cross(b).length() < 5f64.to_radians())
        && radius(a).zip(radius(b)).is_none_or(|(a, b)| (a / b - 1.0).abs() < 0.1)
}

/// The true and found shapes that agree, and share more than half of their points.
pub fn pairs<'a>(truth: &'a Segmentation, found: &'a Segmentation) -> Vec<(&'a Shape, &'a Shape)> {
    let mut shared = HashMap::<_, usize>::new();
    truth.labels.iter().zip(&found.labels).for_each(|(&a, &b)| *shared.entry((a, b)).or_default() += 1);
    let pair = |((a, b), both): ((i32, i32), usize)| {
        let (a, b) = (truth.model.shapes.get(a as usize)?, found.model.shapes.get(b as usize)?);
        (3 * both > a.points + b.points && agrees(&a.surface, &b.surface)).then_some((a, b))
    };
    shared.into_iter().filter_map(pair).collect()
}

/// The true shapes of at least `fewest` points that were missed, and the found shapes that are false.
pub fn faults(truth: &Segmentation, found: &Segmentation, fewest: usize) -> Vec<String> {
    let pairs = pairs(truth, found);
    let missed =
        truth.model.shapes.iter().filter(|shape| shape.points >= fewest && pairs.iter().all(|(a, _)| a.id != shape.id));
    let is_on_small_shape = |shape: &Shape| {
        let owners = truth.labels.iter().zip(&found.labels).filter(|(_, label)| **label as usize == shape.id);
        let is_small = |(owner, _): &(&i32, _)| {
            truth.model.shapes.get(**owner as usize).is_some_and(|owner| owner.points < fewest)
        };
        2 * owners.filter(is_small).count() > shape.points
    };
    let invented = found
        .model
        .shapes
        .iter()
        .filter(|shape| pairs.iter().all(|(_, b)| b.id != shape.id) && !is_on_small_shape(shape));
    let describe = |verdict: &str, shape: &Shape| format!("{verdict} {} points of {:.3?}", shape.points, shape.surface);
    missed.map(|shape| describe("missed", shape)).chain(invented.map(|shape| describe("false", shape))).collect()
}

#[track_caller]
pub fn assert_found(Synthetic { cloud, truth }: &Synthetic, fewest: usize) {
    assert_eq!(faults(truth, &find(cloud), fewest), [""; 0]);
}
