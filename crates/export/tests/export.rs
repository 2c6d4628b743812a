//! Saving, loading and sampling. Other programs' readers judge the CAD files, in the command's tests.

use std::io::sink;
use std::path::{Path, PathBuf};

use gaussmap_core::{Kind, Model, Relation};
use gaussmap_export::{
    ShapeReport, decode, gmap_size, load, sample, write_csv, write_dxf, write_gmap, write_obj, write_step,
};
use gaussmap_synth::{Scene, Synthetic};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn bounded(scene: Scene) -> Model {
    let Synthetic { cloud, mut truth } = scene.generate().unwrap();
    gaussmap_outline::outline(&cloud, &mut truth);
    truth.model
}

fn fixture() -> Model {
    load(in_project("fixtures/model-v1.json")).unwrap()
}

fn gmap(model: &Model) -> Vec<u8> {
    let mut bytes = Vec::new();
    write_gmap(model, &mut bytes).unwrap();
    bytes
}

/// The refusal of the fixture, with the value at a JSON pointer replaced.
fn refusal(pointer: &str, value: Value) -> String {
    let mut json = serde_json::to_value(fixture()).unwrap();
    *json.pointer_mut(pointer).unwrap() = value;
    decode(json.to_string().as_bytes()).unwrap_err().to_string()
}

/// These files were written by the first release. They are never made again: a new format gets new ones.
#[test]
fn version_1_opens_in_both_forms() {
    let model = fixture();
    assert_eq!(load(in_project("fixtures/model-v1.gmap")).unwrap(), model);
    assert_eq!((model.units.as_deref(), model.crs.as_deref()), (Some("m"), Some("EPSG:25832")));
    assert!(Kind::ALL.iter().all(|&kind| model.shapes.iter().any(|shape| shape.surface.kind() == kind)));
    let relations = [Relation::Parallel, Relation::Coplanar, Relation::Coaxial];
    assert!(relations.iter().all(|&relation| model.families.iter().any(|family| family.relation == relation)));
    assert!(model.families.iter().any(|family| !family.perpendicular_to.is_empty()));
    assert!((model.shapes[0].area.unwrap() - 2.8).abs() < 0.1);
}

#[test]
fn gmap_loses_nothing_and_is_200_times_smaller_than_a_scan() {
    let plant = bounded(Scene::preset("pipe-rack").unwrap());
    for model in [&plant, &fixture()] {
        assert_eq!(decode(&gmap(model)).unwrap(), *model);
    }
    assert!(200 * gmap_size(&plant).unwrap() < 12 * plant.points);
}

#[test]
fn a_newer_version_is_refused_by_its_number() {
    let mut newer = gmap(&fixture());
    newer[8] = 2;
    for bytes in [&newer[..], br#"{"format": 2, "surfaces": {}}"#] {
        assert!(decode(bytes).unwrap_err().to_string().contains("format version 2, and this release"));
    }
}

#[test]
fn json_opens_as_editors_save_it() {
    let text = format!("\u{feff}\r\n{}", serde_json::to_string_pretty(&fixture()).unwrap().replace('\n', "\r\n"));
    let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!([text.as_bytes(), &utf16].map(|bytes| decode(bytes).unwrap()), [fixture(), fixture()]);
}

#[test]
fn nonsense_is_refused_by_its_cause() {
    assert!(decode(b"ply\n").unwrap_err().to_string().contains("gaussmap detect"));
    assert!(decode(br#"{"format": 1, "clusters": []}"#).unwrap_err().to_string().contains("missing field"));
    assert_eq!(refusal("/shapes/0/normal", json!([0, 0, 2])), "shape 0: its normal or axis is not a unit vector");
    assert_eq!(refusal("/shapes/0/boundary/x_axis", json!([0, 0, 1])), "shape 0: its boundary's axes do not fit it");
    assert!(refusal("/shapes/0/boundary/patches/0/outer", json!([[0, 0]])).contains("fewer than 3 corners"));
    assert!(refusal("/shapes/1/id", json!(0)).contains("out of order"));
}

#[test]
fn a_shape_without_a_boundary_is_never_dropped_in_silence() {
    let mut model = fixture();
    model.shapes[3].boundary = None;
    for write in [write_step, write_dxf, write_obj] {
        assert_eq!(write(&model, &mut sink()).unwrap_err().to_string(), "shape 3 has no boundary to draw");
    }
}

#[test]
fn a_sample_lies_on_the_surfaces_and_covers_them_evenly() {
    let model = bounded(Scene::preset("demo").unwrap());
    let (cloud, labels) = sample(&model, 100_000, 1).unwrap();
    let total: f64 = model.shapes.iter().filter_map(|shape| shape.area).sum();
    for shape in &model.shapes {
        let points: Vec<_> =
            cloud.points.iter().zip(&labels).filter(|(_, id)| **id == shape.id as i32).map(|(p, _)| *p).collect();
        assert!((points.len() as f64 / 1e5 / (shape.area.unwrap() / total) - 1.0).abs() < 0.01, "{shape:?}");
        assert!(points.iter().all(|&point| shape.surface.distance(point).abs() < 1e-12));
        if shape.surface.kind() == Kind::Cone {
            // The upper half of a cone has a quarter of its area.
            let upper = points.iter().filter(|point| point.z > 0.3).count();
            assert!((upper as f64 / points.len() as f64 - 0.25).abs() < 0.025, "{upper} of {}", points.len());
        }
    }
}

#[test]
fn a_report_finds_the_shapes_of_points_by_their_ids() {
    let points_of = |model: &Model| {
        let ((cloud, labels), mut page) = (sample(model, 500, 1).unwrap(), Vec::new());
        ShapeReport { model, points: &cloud.points, labels: &labels, sources: &[] }.write(&mut page).unwrap();
        String::from_utf8(page).unwrap().lines().find(|line| line.contains("id=\"points\"")).unwrap().to_owned()
    };
    let mut renumbered = fixture();
    renumbered.shapes.iter_mut().for_each(|shape| shape.id = 2 * shape.id + 1);
    assert_eq!(points_of(&renumbered), points_of(&fixture()));
}

#[test]
fn the_published_schema_is_that_of_the_model() {
    let path = in_project("docs/model.schema.json");
    let schema = serde_json::to_string_pretty(&schemars::schema_for!(Model)).unwrap() + "\n";
    if !std::fs::read_to_string(&path).is_ok_and(|published| published.lines().eq(schema.lines())) {
        std::fs::write(path, schema).unwrap();
        panic!("the schema was out of date, and has been written again: review and commit it");
    }
}

/// Every number in a JSON value.
fn numbers(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(numbers).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(numbers).collect(),
        number if number.is_number() => vec![number],
        _ => Vec::new(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn an_edited_model_is_refused_or_written_without_a_bad_number(
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..7usize), 1..4),
    ) {
        let mut json = serde_json::to_value(fixture()).unwrap();
        let mut numbers = numbers(&mut json);
        for (place, value) in edits {
            let odd = [json!(0), json!(-1), json!(90), json!(360), json!(1e-300), json!(1e17), json!(u64::MAX)];
            **place.get_mut(&mut numbers) = odd[value].clone();
        }
        if let Ok(model) = decode(json.to_string().as_bytes()) {
            let mut text = Vec::new();
            [write_csv, write_step, write_dxf, write_obj].iter().try_for_each(|write| write(&model, &mut text)).unwrap();
            let text = String::from_utf8(text).unwrap();
            prop_assert!(!text.contains("NaN") && !text.contains("inf"));
            ShapeReport { model: &model, points: &[], labels: &[], sources: &[] }.write(&mut sink()).unwrap();
            prop_assert!(sample(&model, 100, 0).unwrap().0.points.iter().all(|point| point.is_finite()));
        }
    }
}
