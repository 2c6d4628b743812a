//! Boundaries of generated scenes with their true labels, against closed forms.

use std::f64::consts::PI;

use gaussmap_core::{Cloud, Cone, Cylinder, DVec3, Kind, Model, Plane, Segmentation, Shape, Sphere, Surface, Torus};
use gaussmap_outline::{Chart, Mesh, outline, polyline};
use gaussmap_synth::{Hole, Part, Scanner, Scene, Synthetic};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn shapes(scene: Scene) -> Vec<Shape> {
    let Synthetic { cloud, mut truth, .. } = scene.generate().unwrap();
    outline(&cloud, &mut truth);
    truth.model.shapes
}

/// The number of corners of each ring of each patch.
fn corners(shape: &Shape) -> Vec<Vec<usize>> {
    shape.boundary.iter().flat_map(|b| &b.patches).map(|patch| patch.rings().map(Vec::len).collect()).collect()
}

fn outline_points(shape: &Shape) -> Vec<DVec3> {
    let boundary = shape.boundary.as_ref().unwrap();
    let chart = Chart::new(shape.surface, boundary);
    boundary
        .patches
        .iter()
        .flat_map(|patch| patch.rings())
        .flat_map(|ring| polyline(&chart, ring, Mesh::FINE))
        .collect()
}

fn mesh(shape: &Shape) -> (Mesh, Chart) {
    let boundary = shape.boundary.as_ref().unwrap();
    let chart = Chart::new(shape.surface, boundary);
    (Mesh::new(&chart, boundary, Mesh::FINE), chart)
}

fn mesh_area(shape: &Shape) -> f64 {
    let (mesh, chart) = mesh(shape);
    let corners =
        mesh.triangles.iter().map(|triangle| triangle.corners.map(|vertex| chart.point(mesh.vertices[vertex])));
    corners.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

#[track_caller]
fn assert_area(shape: &Shape, expected: f64, tolerance: f64) {
    let area = shape.area.unwrap();
    assert!((area / expected - 1.0).abs() < tolerance, "{area} for {expected}: {shape:?}");
    assert!((mesh_area(shape) / area - 1.0).abs() < 0.005, "a mesh of {} for {area}: {shape:?}", mesh_area(shape));
}

/// One shape through all the points.
fn alone(surface: Surface, points: Vec<DVec3>) -> Shape {
    let rms = (points.iter().map(|&point| surface.distance(point).powi(2)).sum::<f64>() / points.len() as f64).sqrt();
    let shapes = vec![Shape { rms, ..Shape::new(0, surface) }];
    let model = Model { format: Model::FORMAT, points: points.len(), crs: None, units: None, shapes, families: vec![] };
    let mut found = Segmentation { model, labels: vec![0; points.len()] };
    outline(&Cloud::from(points), &mut found);
    found.model.shapes.remove(0)
}

const FLOOR: Surface = Surface::Plane(Plane { point: DVec3::ZERO, normal: DVec3::Z });

/// The floor under those of some random points in a square of side 12 that `keep` accepts.
fn floor(points: usize, seed: u64, keep: impl Fn(usize, f64, f64) -> bool) -> Shape {
    let square = Scene::new([Part::rectangle([0.0; 3], [12.0, 0.0, 0.0], [0.0, 12.0, 0.0])]);
    let cloud = square.points(points).noise(0.01).seed(seed).generate().unwrap().cloud;
    alone(FLOOR, cloud.points.into_iter().enumerate().filter(|(i, p)| keep(*i, p.x, p.y)).map(|(_, p)| p).collect())
}

#[test]
fn a_noisy_cube_has_six_faces_that_share_eight_corners() {
    for (seed, points, noise) in
        [(1, 1_500, 0.01), (2, 6_000, 0.04), (3, 20_000, 0.02), (4, 300_000, 0.01), (5, 6_000, 0.0)]
    {
        let cube =
            Scene::new([Part::cuboid([0.0; 3], [2.0; 3])]).pose([20.0, 30.0, 40.0], [652_000.0, 5_411_000.0, 310.0]);
        let faces = shapes(cube.points(points).noise(noise).seed(seed));
        let all: Vec<_> = faces.iter().flat_map(outline_points).collect();
        for face in &faces {
            assert_eq!(corners(face), [[4]], "{points} points");
            assert_area(face, 4.0, 1e-4);
        }
        assert!(all.iter().all(|a| all.iter().filter(|b| a.distance(**b) < 1e-5).count() == 3));
    }
}

#[test]
fn an_l_shaped_roof_keeps_its_notch_and_skylight() {
    for (seed, points) in [(1, 5_000), (2, 10_000), (3, 20_000), (4, 200_000)] {
        let roof =
            floor(points, seed, |_, x, y| (x < 6.0 || y < 6.0) && ((x - 3.0).abs() > 1.0 || (y - 4.0).abs() > 1.5));
        assert_eq!(corners(&roof), [[6, 4]], "{points} points");
        assert_area(&roof, 102.0, 0.02);
    }
}

#[test]
fn noise_does_not_enlarge_a_face() {
    let square = Scene::new([Part::rectangle([0.0; 3], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0])]);
    assert_area(&shapes(square.points(30_000).noise(0.02))[0], 16.0, 0.015);
}

#[test]
fn a_few_strays_add_nothing_to_a_face() {
    let roof = floor(60_000, 1, |i, x, _| x < 8.0 || i % 2500 == 0);
    assert_area(&roof, 96.0, 0.02);
}

#[test]
fn a_torus_whose_tube_crosses_its_axis_stops_short_of_it() {
    let torus = Torus { center: DVec3::ZERO, axis: DVec3::Z, major_radius: 0.5, minor_radius: 1.0 };
    let on_apple = |i: i32| {
        let (sin, cos) = f64::from(i / 180 - 120).to_radians().sin_cos();
        DVec3::new(0.5 + cos, 0.0, sin).rotate_z(f64::from(2 * i).to_radians())
    };
    let apple = alone(Surface::Torus(torus), (0..180 * 241).map(on_apple).collect());
    assert_area(&apple, 2.0 * PI * (2.0 * PI / 3.0 + 3f64.sqrt()), 0.01);
}

#[test]
fn points_in_the_throat_of_a_torus_get_their_true_area_or_none() {
    let throat = |major_radius: f64| {
        let point = |i: i32| {
            let (sin, cos) = (0.02 + f64::from(i / 90) * 2e-4).sin_cos();
            DVec3::new(major_radius - 1000.0 * cos, 0.0, 1000.0 * sin).rotate_z(f64::from(4 * i).to_radians())
        };
        let torus = Torus { center: DVec3::ZERO, axis: DVec3::Z, major_radius, minor_radius: 1000.0 };
        alone(Surface::Torus(torus), (0..90 * 101).map(point).collect())
    };
    let area = 2000.0 * PI * (1002.0 * 0.02 - 1000.0 * (0.04f64.sin() - 0.02f64.sin()));
    assert!((throat(1002.0).area.unwrap() / area - 1.0).abs() < 0.02);
    assert_eq!(throat(999.9).area, None);
}

#[test]
fn a_shadow_leaves_two_patches_and_a_change_of_density_leaves_one() {
    let cut = floor(20_000, 1, |_, x, _| (x - 5.0).abs() > 1.0);
    assert_eq!(corners(&cut), [[4], [4]]);
    assert_area(&cut, 120.0, 0.02);
    let uneven = floor(100_000, 2, |i, x, _| x < 4.0 || i % 50 == 0);
    assert_eq!(corners(&uneven).concat().len(), 1, "{uneven:?}");
    assert_area(&uneven, 144.0, 0.03);
}

#[test]
fn the_space_within_a_narrow_frame_is_not_filled() {
    for seed in 1..=4 {
        let is_island =
            |x: f64, y: f64| [(4.0, 4.0), (8.0, 5.0), (5.0, 8.0)].iter().any(|at| (x - at.0).hypot(y - at.1) < 0.4);
        let frame = floor(20_000, seed, |_, x, y| x < 0.7 || y < 0.7 || is_island(x, y));
        assert_area(&frame, 144.0 - 11.3 * 11.3 + 3.0 * PI * 0.16, 0.1);
    }
}

#[test]
fn scan_lines_make_one_face() {
    let lines = floor(300_000, 1, |_, _, y| y % 0.99 < 0.04);
    assert_eq!(corners(&lines), [[4]]);
    assert_area(&lines, 143.0, 0.02);
}

#[test]
fn a_bored_plate_keeps_its_holes() {
    let centers = [[15.0, 15.0, 0.0], [105.0, 15.0, 0.0], [60.0, 60.0, 0.0]].map(DVec3::from);
    let outer = [[0.0, 0.0, 0.0], [120.0, 0.0, 0.0], [120.0, 80.0, 0.0], [0.0, 80.0, 0.0]].map(DVec3::from);
    let plate = Part::Plane { corners: outer.into(), holes: centers.map(|center| Hole { center, radius: 5.0 }).into() };
    let bores = centers.map(|center| Part::cylinder(center, center - 10.0 * DVec3::Z, 5.0));
    for (bores, error) in [(&bores[..], 1e-3), (&[], 0.3)] {
        let scene = Scene::new([plate.clone()].iter().chain(bores).cloned());
        let face = &shapes(scene.points(60_000).noise(0.03))[0];
        assert_eq!((corners(face).len(), corners(face)[0].len(), corners(face)[0][0]), (1, 4, 4));
        assert_area(face, 9600.0 - 75.0 * PI, 0.005);
        for point in &outline_points(face)[4..] {
            assert!(centers.iter().any(|center| (center.distance(*point) - 5.0).abs() < error), "{point}");
        }
    }
}

#[test]
fn curved_surfaces_have_their_true_areas() {
    let (o, z) = (DVec3::ZERO, DVec3::Z);
    let cases = [
        (Part::cylinder(o, 3.0 * z, 0.5), 3.0 * PI, Some(360.0)),
        (Part::cylinder(o, 3.0 * z, 0.5).arc(120.0), PI, Some(120.0)),
        (Part::cylinder(o, 3.0 * z, 0.5).arc(330.0), 2.75 * PI, Some(330.0)),
        (Part::cone(o, 4.0 * z, 3.0, 0.0), 15.0 * PI, Some(360.0)),
        (Part::cone(o, 2.0 * z, 3.0, 1.5).arc(180.0), 5.625 * PI, Some(180.0)),
        (Part::sphere(o, 2.0), 16.0 * PI, None),
        (Part::torus(o, z, 3.0, 1.0), 12.0 * PI * PI, Some(360.0)),
        (Part::torus(o, z, 3.0, 1.0).arc(90.0), 3.0 * PI * PI, Some(90.0)),
    ];
    for (part, area, arc) in cases {
        let shape = &shapes(Scene::new([part]).points(20_000).noise(0.002).pose([10.0, 50.0, 0.0], [5e5, 4e6, 0.0]))[0];
        assert_eq!(corners(shape), [[4]], "{shape:?}");
        assert_area(shape, area, 0.015);
        assert!((shape.arc_deg.unwrap_or(0.0) - arc.unwrap_or(0.0)).abs() < 1.5, "{shape:?}");
    }
}

#[test]
fn a_silo_s_wall_ends_on_the_ground_and_on_its_roof() {
    let (o, z) = (DVec3::ZERO, DVec3::Z);
    let ground = Part::rectangle([-3.0, -3.0, 0.0], [6.0, 0.0, 0.0], [0.0, 6.0, 0.0]);
    let parts = [ground, Part::cylinder(o, 5.0 * z, 2.0), Part::cone(5.0 * z, 6.5 * z, 2.0, 0.0)];
    let shapes = shapes(Scene::new(parts).points(10_000).noise(0.02));
    let wall = shapes.iter().find(|shape| shape.surface.kind() == Kind::Cylinder).unwrap();
    let [low, high] = wall.ends.unwrap();
    assert!(low.point.abs_diff_eq(o, 1e-4) && high.point.abs_diff_eq(5.0 * z, 1e-4) && high.radius == 2.0, "{wall:?}");
    assert!(wall.surface.origin().abs_diff_eq(2.5 * z, 1e-4) && (wall.length.unwrap() - 5.0).abs() < 1e-4);
    assert_area(shapes.iter().find(|shape| shape.surface.kind() == Kind::Cone).unwrap(), 5.0 * PI, 1e-3);
}

#[test]
fn a_slight_taper_ends_in_a_circle_though_the_labels_mingle_there() {
    let (o, z) = (DVec3::ZERO, DVec3::Z);
    let scene = Scene::new([Part::cylinder(o, 20.0 * z, 15.0), Part::cone(20.0 * z, 35.0 * z, 15.0, 14.25)]);
    let Synthetic { cloud, mut truth, .. } = scene.points(40_000).noise(0.03).generate().unwrap();
    for (label, &point) in truth.labels.iter_mut().zip(&cloud.points) {
        let [first, second] = [0, 1].map(|id| truth.model.shapes[id].surface.distance(point).abs());
        *label = i32::from(second < first);
    }
    outline(&cloud, &mut truth);
    assert_eq!(truth.model.shapes.iter().map(corners).collect::<Vec<_>>(), [[[4]], [[4]]]);
    assert!((truth.model.shapes[0].length.unwrap() - 20.0).abs() < 0.1);
}

#[test]
fn a_narrow_flange_is_not_drawn_onto_its_pipe() {
    let (o, z) = (DVec3::ZERO, DVec3::Z);
    let plate = Part::rectangle([-0.2, -0.2, 0.0], [0.4, 0.0, 0.0], [0.0, 0.4, 0.0]);
    for seed in 0..5 {
        let scene = Scene::new([plate.clone(), Part::cylinder(o, 0.3 * z, 0.115)]);
        let Synthetic { cloud, mut truth, .. } = scene.points(2500).noise(0.002).seed(seed).generate().unwrap();
        let flange = truth.model.shapes.iter().position(|shape| shape.surface.kind() == Kind::Plane).unwrap();
        for (label, point) in truth.labels.iter_mut().zip(&cloud.points) {
            let is_seen = point.y > 0.0 && (0.115..0.165).contains(&point.truncate().length());
            *label = if *label == flange as i32 && !is_seen { -1 } else { *label };
        }
        outline(&cloud, &mut truth);
        assert_area(&truth.model.shapes[flange], PI / 2.0 * (0.165f64.powi(2) - 0.115f64.powi(2)), 0.3);
    }
}

#[test]
fn a_ledge_within_the_noise_of_its_wall_keeps_its_width() {
    let wall = Part::rectangle([0.0, 0.0, -0.2], [1.5, 0.0, 0.0], [0.0, 0.0, 0.4]);
    let ledge = Part::rectangle([0.0; 3], [2.0, 0.0, 0.0], [0.0, 0.03, 0.0]);
    for seed in 0..10 {
        let Synthetic { cloud, mut truth, .. } =
            Scene::new([wall.clone(), ledge.clone()]).points(8000).noise(0.001).seed(seed).generate().unwrap();
        truth.model.shapes.iter_mut().for_each(|shape| shape.rms = 0.008);
        outline(&cloud, &mut truth);
        assert_area(&truth.model.shapes[1], 0.06, 0.35);
    }
}

#[test]
fn a_ball_seen_from_one_side_is_a_cap() {
    let scene = Scene::new([Part::sphere([0.0; 3], 1.0)]).scanner(Scanner::camera([4.0, 0.0, 0.0], [0.0; 3]));
    let cap = &shapes(scene.points(20_000).noise(0.001))[0];
    assert_eq!(corners(cap).concat().len(), 1);
    assert_area(cap, 1.5 * PI, 0.08);
}

#[test]
fn the_result_does_not_depend_on_the_threads() {
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| shapes(Scene::preset("office").unwrap().points(60_000)))
    };
    assert_eq!(on(1), on(3));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    /// A lattice makes duplicates, collinear points, and points on axes and at apexes.
    #[test]
    fn any_few_points_get_a_face(kind in 0..5usize, cells in prop::collection::vec([-3..=3, -3..=3, 0..=2], 1..40)) {
        let (point, axis) = (DVec3::ZERO, DVec3::Z);
        let surface = [
            FLOOR,
            Surface::Sphere(Sphere { center: point, radius: 2.0 }),
            Surface::Cylinder(Cylinder { point, axis, radius: 2.0 }),
            Surface::Cone(Cone { apex: point, axis, half_angle_deg: 40.0 }),
            Surface::Torus(Torus { center: point, axis, major_radius: 2.0, minor_radius: 1.0 }),
        ][kind];
        let shape = alone(surface, cells.iter().map(|cell| cell.map(f64::from).into()).collect());
        prop_assert!(shape.area.is_some_and(|area| area > 0.0 && area < 200.0), "{shape:?}");
        let mut corners = shape.boundary.iter().flat_map(|boundary| &boundary.patches).flat_map(|patch| &patch.outer);
        prop_assert!(kind != 1 || corners.all(|[u, v]| v.abs() < 90.0 || u % 360.0 == 0.0), "a pole is only touched");
        prop_assert!(!mesh(&shape).0.triangles.is_empty());
    }
}

#[test]
fn a_few_strays_do_not_make_a_gutter_a_whole_pipe() {
    let gutter = "points = 130\npart = [{ kind = 'cylinder', from = [0, 0, 0], to = [0, 0, 30], radius = 0.6, arc_deg = 60, start = [1, 0, 0] }]";
    let Synthetic { mut cloud, mut truth, .. } = gutter.parse::<Scene>().unwrap().generate().unwrap();
    cloud
        .points
        .extend((0..8).map(|i| DVec3::new(0.6, 0.0, f64::from(i * 11 % 30)).rotate_z(2.2 + 0.4 * f64::from(i))));
    truth.labels.resize(cloud.points.len(), 0);
    outline(&cloud, &mut truth);
    assert_eq!(truth.model.shapes[0].arc_deg, shapes(gutter.parse().unwrap())[0].arc_deg);
    assert!(truth.model.shapes[0].arc_deg.unwrap() < 75.0);
}
