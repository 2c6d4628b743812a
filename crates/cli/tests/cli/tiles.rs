//! `detect --max-memory`.

use std::fs;

use serde_json::Value;

use crate::{Folder, failure};

fn model(folder: &Folder, name: &str) -> Value {
    serde_json::from_slice(&folder.read(name)).unwrap()
}

/// A floor of 60,000 points, and above it a pipe of 30,000, both 30 long. Every 1,000th record is invalid.
fn corridor() -> Folder {
    let (folder, mut state) = (Folder::new(), 1u64);
    let mut random = || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 11) as f64 / (1u64 << 53) as f64
    };
    let row = |index: usize| {
        let (x, across, noise) = (30.0 * random(), random(), 0.004 * (random() + random() + random() - 1.5));
        let (sin, cos) = (across * std::f64::consts::TAU).sin_cos();
        match (index % 1000, index % 3) {
            (0, _) => "nan,nan,nan,0,0\n".into(),
            (_, 0) => format!("{x:.5},{:.5},{:.5},6,{index}\n", (0.2 + noise) * cos, 1.0 + (0.2 + noise) * sin),
            _ => format!("{x:.5},{:.5},{noise:.5},2,{index}\n", 3.0 * across),
        }
    };
    folder.write("in.csv", "x,y,z,classification,intensity\n".to_owned() + &(0..90_000).map(row).collect::<String>());
    folder
}

#[test]
fn a_floor_and_a_pipe_across_many_tiles_are_one_shape_each() {
    let folder = corridor();
    folder.run("detect in.csv --max-memory 1MB --units m -o model.json -o labels.npy -o report.html");
    let (found, labels) = (model(&folder, "model.json"), folder.labels("labels.npy"));
    let [floor, pipe] = &found["shapes"].as_array().unwrap()[..] else { panic!("{}", found["shapes"]) };
    let near = |value: &Value, truth: f64| (value.as_f64().unwrap() / truth - 1.0).abs() < 0.02;
    assert!(near(&floor["area"], 90.0) && near(&pipe["length"], 30.0) && near(&pipe["radius"], 0.2));
    assert_eq!((&found["points"], &found["units"], labels.len()), (&89_910.into(), &"m".into(), 90_000));
    let truth = |index: usize| if index.is_multiple_of(1000) { -1 } else { i32::from(index.is_multiple_of(3)) };
    assert!(labels.iter().enumerate().filter(|&(index, &label)| label != truth(index)).count() < 90);
    assert_eq!(pipe["points"], labels.iter().filter(|&&label| label == 1).count());

    folder.run("detect in.csv --max-memory 1MB --units m --threads 1 -o again.json");
    assert_eq!(folder.read("again.json"), folder.read("model.json"));
}

#[test]
fn tiles_follow_the_options() {
    let folder = corridor();
    for options in ["--classes 6", "--shapes cylinder", "--crop 0,-1,0.5,30,1,2"] {
        folder.run(&format!("detect in.csv --max-memory 1MB {options} -o model.json -o labels.npy"));
        assert_eq!(model(&folder, "model.json")["shapes"].as_array().unwrap().len(), 1, "{options}");
        assert_eq!(folder.labels("labels.npy")[..4], [-1, -1, -1, 0], "{options}");
    }
}

#[test]
fn labelled_clouds_keep_the_records_of_every_file() {
    let folder = corridor();
    for extension in ["ply", "las", "laz"] {
        folder.run(&format!("detect corner.csv in.csv -o whole.{extension}"));
        folder.run(&format!("detect corner.csv in.csv --max-memory 2MB -o tiled.{extension} -o tiled.npy"));
        let read = |name: &str| gaussmap::read(folder.path(&format!("{name}.{extension}"))).unwrap();
        let (whole, tiled) = (read("whole"), read("tiled"));
        assert_eq!(format!("{:?}", whole.cloud), format!("{:?}", tiled.cloud));
        assert_eq!(whole.attributes.fields(), tiled.attributes.fields());
        let column = |scan: &gaussmap::Scan, name: &str| {
            let field = scan.attributes.field(name).unwrap();
            (0..scan.cloud.points.len()).map(|record| scan.attributes.value(field, record)).collect::<Vec<_>>()
        };
        let kept = whole.attributes.names().filter(|name| !name.contains("shape_"));
        kept.for_each(|name| assert!(column(&whole, name) == column(&tiled, name), "{name} in {extension}"));
        let labels = folder.labels("tiled.npy").into_iter().filter(|&label| label >= 0).map(f64::from);
        assert!(column(&tiled, "shape_id").into_iter().filter(|&label| label >= 0.0).eq(labels));
    }
}

#[test]
fn tiles_leave_nothing_behind_and_name_a_folder_that_cannot_take_them() {
    let folder = corridor();
    let run = || folder.command("detect in.csv --max-memory 1MB").env("TMPDIR", folder.path("tmp")).output().unwrap();
    if cfg!(unix) {
        assert!(failure(run()).contains("TMPDIR names another folder"));
    }
    fs::create_dir(folder.path("tmp")).unwrap();
    assert!(run().status.success());
    assert_eq!(fs::read_dir(folder.path("tmp")).unwrap().count(), 0);
}
