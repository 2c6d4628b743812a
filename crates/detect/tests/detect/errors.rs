//! Error bars, form error and families.

use gaussmap_core::{Kind, Relation};
use gaussmap_synth::{Part, Scene};

use crate::score::{find, generate, pairs, radius};

#[test]
fn the_truth_is_mostly_within_two_sigma() {
    // A warp far longer than a small shape stretches it and leaves no residual, so then fewer are.
    for (warp, least) in [(0.0, 0.9), (0.002, 0.7)] {
        let mut within = Vec::new();
        for seed in 0..25 {
            let arc = |(i, degrees): (usize, f64)| {
                Part::cylinder([i as f64 * 3.0, 0.0, 0.0], [i as f64 * 3.0, 0.0, 3.0], 0.4).arc(degrees)
            };
            let parts = [45.0, 90.0, 180.0, 360.0].into_iter().enumerate().map(arc);
            let scene = Scene::new(parts).part(Part::sphere([0.0, 3.0, 0.0], 0.3)).points(20_000).noise(0.002);
            let scene = scene.warp(warp).seed(seed).generate().unwrap();
            for (truth, found) in pairs(&scene.truth, &find(&scene.cloud)) {
                let error = radius(&found.surface).unwrap() - radius(&truth.surface).unwrap();
                within.push(error.abs() < 2.0 * found.sigma.radius.unwrap());
            }
        }
        let share = within.iter().filter(|&&within| within).count() as f64 / within.len() as f64;
        assert!(within.len() > 120 && (least..0.995).contains(&share), "{share} of {} at warp {warp}", within.len());
    }
}

#[test]
fn form_error_is_what_noise_does_not_explain() {
    for warp in [0.0, 0.004] {
        let wall = Scene::new([Part::rectangle([0.0; 3], [6.0, 0.0, 0.0], [0.0, 0.0, 3.0])]).points(50_000);
        let shape = &find(&wall.noise(0.002).warp(warp).generate().unwrap().cloud).model.shapes[0];
        let noise = (shape.rms.powi(2) - shape.form_error.powi(2)).sqrt();
        assert!((noise / 0.002 - 1.0).abs() < 0.05 && (shape.form_error > 0.001) == (warp > 0.0), "{shape:?}");
    }
}

#[test]
fn families_name_what_is_aligned_and_nothing_else() {
    let model = find(
        &generate(
            "points = 60000\nnoise = 0.002
        part = [{ kind = 'box', base = [0, 0, 0], size = [1, 1, 1], bottom = false },
                { kind = 'box', base = [4, 0, 0], size = [1, 1, 1], bottom = false, turn_deg = 1 },
                { kind = 'cylinder', from = [0, 3, 0], to = [0, 3, 1], radius = 0.5 },
                { kind = 'cylinder', from = [0, 3, 1.2], to = [0, 3, 2], radius = 0.3 },
                { kind = 'cylinder', from = [4, 3, 0], to = [4, 3, 1], radius = 0.5 }]",
        )
        .cloud,
    )
    .model;
    let of = |relation| model.families.iter().filter(move |family| family.relation == relation);
    let mut parallel: Vec<_> =
        of(Relation::Parallel).map(|family| (family.shapes.len(), family.perpendicular_to.len())).collect();
    parallel.sort_unstable();
    assert_eq!(parallel, [(2, 2), (2, 2), (2, 2), (2, 2), (5, 4)]);
    for (relation, kind) in [(Relation::Coplanar, Kind::Plane), (Relation::Coaxial, Kind::Cylinder)] {
        let kinds: Vec<Vec<_>> = of(relation)
            .map(|family| family.shapes.iter().map(|&id| model.shapes[id].surface.kind()).collect())
            .collect();
        assert_eq!(kinds, [[kind; 2]]);
    }
}
