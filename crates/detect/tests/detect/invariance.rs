//! What the result does not depend on.

use gaussmap_core::{Cloud, DVec3};
use gaussmap_synth::Scene;

use crate::score::{faults, find, generate, radius};

#[test]
fn the_number_of_threads() {
    let cloud = Scene::preset("pipe-rack").unwrap().points(200_000).warp(0.004).generate().unwrap().cloud;
    let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| find(&cloud));
    let alone = on(1);
    assert!(alone.model.shapes.len() > 10 && alone == on(2) && alone == on(7));
}

#[test]
fn the_unit_of_length_and_the_origin() {
    let cloud = generate("demo").cloud;
    let here = find(&cloud);
    for (scale, shift) in
        [(1e3, DVec3::ZERO), (1e-6, DVec3::ZERO), (1e9, DVec3::ZERO), (1.0, DVec3::new(652e3, 5411e3, 310.0))]
    {
        let mut there = find(&Cloud::from(cloud.points.iter().map(|&point| point * scale + shift).collect::<Vec<_>>()));
        for shape in &mut there.model.shapes {
            shape.surface = shape.surface.scaled_and_shifted(scale.recip(), -shift / scale);
        }
        assert_eq!(faults(&here, &there, 1), [""; 0]);
        for (a, b) in crate::score::pairs(&here, &there) {
            assert!(radius(&a.surface).zip(radius(&b.surface)).is_none_or(|(a, b)| (a / b - 1.0).abs() < 1e-4));
        }
    }
}
