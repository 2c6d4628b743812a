//! Recognition of generated objects.

mod describing;
mod learning;
mod scenes;

use gaussmap_core::{DVec3, Progress};
use gaussmap_recognize::{Classifier, Method, Sample, Samples};
use gaussmap_synth::{Part, Scanner, Scene};

const METHODS: [Method; 3] = [Method::Joint, Method::ScaleFree, Method::PAPER];
const CLASSES: [&str; 4] = ["ball", "box", "can", "cone"];

/// The parts of a thing some 0.15 across that stands at `base`.
fn parts(class: &str, base: DVec3) -> Vec<Part> {
    let up = |height: f64| base + height * DVec3::Z;
    match class {
        "ball" => vec![Part::sphere(up(0.06), 0.06)],
        "box" => vec![Part::cuboid(base, [0.16, 0.08, 0.12])],
        "can" => vec![Part::cylinder(base, up(0.15), 0.045), Part::disc(up(0.15), DVec3::Z, 0.045)],
        "cone" => vec![Part::cone(base, up(0.16), 0.07, 0.0)],
        _ => vec![Part::torus(up(0.02), DVec3::Z, 0.07, 0.02)],
    }
}

/// A thing as a camera sees it, from a side and a height that follow from `view`.
fn view(class: &str, view: u64) -> Vec<DVec3> {
    let eye = DVec3::new(0.6, 0.0, 0.3 + 0.06 * (view % 7) as f64).rotate_z(2.4 * view as f64);
    let camera = Scanner { field_deg: [25.0; 2], ..Scanner::camera(eye, 0.07 * DVec3::Z) };
    Scene::new(parts(class, DVec3::ZERO))
        .scanner(camera)
        .points(600)
        .noise(0.0007)
        .seed(view)
        .generate()
        .unwrap()
        .cloud
        .points
}

fn sample(method: Method, class: &str, points: &[DVec3]) -> Sample {
    Sample { name: class.into(), class: class.into(), histogram: method.describe(points).unwrap() }
}

/// Sixteen views of each of the [`CLASSES`].
fn samples(method: Method) -> Samples {
    let views = |class| (0..16).map(move |index| sample(method, class, &view(class, index)));
    Samples::new(CLASSES.into_iter().flat_map(views).collect(), None).unwrap()
}

fn trained(method: Method) -> Classifier {
    Classifier::train(&samples(method), &Progress::default()).unwrap()
}
