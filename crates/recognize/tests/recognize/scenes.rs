//! Whole scenes, given their true shapes.

use gaussmap_core::{DVec3, Progress};
use gaussmap_recognize::{Classifier, Method, Object, Samples};
use gaussmap_synth::{Part, Scanner, Scene};

use crate::{parts, sample, samples, trained};

const PLACES: [(&str, [f64; 2]); 5] = [
    ("ball", [-0.3, -0.15]),
    ("box", [-0.22, 0.2]),
    ("can", [0.02, -0.05]),
    ("cone", [0.3, 0.2]),
    ("ring", [0.3, -0.2]),
];

fn objects(method: Method, scene: Scene) -> Vec<Object> {
    let made = scene.generate().unwrap();
    trained(method).classify_scene(&made.cloud.points, &made.truth, 1.0, &Progress::default()).unwrap()
}

/// Things on a table, whose top is at z = 0.
fn table() -> Scene {
    let things = PLACES.iter().flat_map(|(class, [x, y])| parts(class, DVec3::new(*x, *y, 0.0)));
    let top = Part::rectangle([-0.55, -0.4, 0.0], 1.1 * DVec3::X, 0.8 * DVec3::Y);
    Scene::new(things).part(top).scanner(Scanner::camera([0.5, -1.2, 1.0], DVec3::ZERO)).noise(0.0007)
}

fn check(objects: &[Object]) {
    let found: Vec<_> =
        objects.iter().map(|object| (&object.verdict.class, object.position, object.records.len())).collect();
    assert_eq!(objects.len(), PLACES.len(), "{found:?}");
    for (class, place) in PLACES {
        let object =
            objects.iter().find(|object| object.position.truncate().distance(place.into()) < 0.03).expect(class);
        assert_eq!(object.verdict.class.as_deref(), (class != "ring").then_some(class), "{found:?}");
    }
}

#[test]
fn things_on_a_table_are_named_where_they_stand() {
    for method in [Method::Joint, Method::ScaleFree] {
        check(&objects(method, table().points(40_000).outliers(0.002)));
    }
}

#[test]
fn a_floor_and_a_wall_behind_the_table_are_no_objects() {
    let floor = Part::rectangle([-3.0, -2.0, -0.7], 6.0 * DVec3::X, 3.5 * DVec3::Y);
    let wall = Part::rectangle([-3.0, 1.5, -0.7], 6.0 * DVec3::X, 2.5 * DVec3::Z);
    check(&objects(Method::Joint, table().part(floor).part(wall).points(120_000)));
}

#[test]
fn a_box_alone_keeps_its_faces() {
    for method in [Method::Joint, Method::ScaleFree] {
        let objects = objects(method, Scene::new(parts("box", DVec3::ZERO)).noise(0.0007));
        assert_eq!(objects.iter().map(|object| object.records.len()).collect::<Vec<_>>(), [10_000]);
    }
}

#[test]
fn an_object_in_two_pieces_is_one_but_two_neighbours_stay_two() {
    let bookends = |x: f64| [0.0, 0.07].map(|y| Part::rectangle([x, y, 0.0], 0.12 * DVec3::X, 0.12 * DVec3::Z));
    let alone = |seed| Scene::new(bookends(0.0)).points(900).noise(0.0007).seed(seed).generate().unwrap().cloud.points;
    let mut all = samples(Method::Joint).all().to_vec();
    all.extend((0..8).map(|seed| sample(Method::Joint, "bookends", &alone(seed))));
    let classifier = Classifier::train(&Samples::new(all, None).unwrap(), &Progress::default()).unwrap();

    let top = Part::rectangle([-0.4, -0.3, 0.0], 0.8 * DVec3::X, 0.6 * DVec3::Y);
    let made = Scene::new([bookends(-0.15), bookends(0.03)].concat())
        .part(top)
        .points(20_000)
        .noise(0.0007)
        .generate()
        .unwrap();
    let objects = classifier.classify_scene(&made.cloud.points, &made.truth, 1.0, &Progress::default()).unwrap();
    assert_eq!(objects.iter().map(|object| object.verdict.class.as_deref()).collect::<Vec<_>>(), [Some("bookends"); 2]);
}
