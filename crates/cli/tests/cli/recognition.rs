//! `train`, `classify`, `evaluate` and `describe`, on clouds from `generate`.

use std::fs;

use serde_json::{Value, json};

use crate::Folder;

/// A folder that also holds `things/CLASS/SEED.ply`: three samples each of `coupling` and `house`.
fn things() -> Folder {
    let folder = Folder::new();
    for class in ["coupling", "house"] {
        fs::create_dir_all(folder.path(&format!("things/{class}"))).unwrap();
        for seed in 1..=3 {
            folder.run(&format!("generate {class} --points 800 --seed {seed} -o things/{class}/{seed}.ply"));
        }
    }
    folder
}

fn parsed(text: impl AsRef<[u8]>) -> Value {
    serde_json::from_slice(text.as_ref()).unwrap()
}

fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

#[test]
fn new_clouds_in_other_formats_are_named_or_unknown() {
    let folder = things();
    folder.run("generate house --points 800 --seed 9 -o a.las");
    folder.run("generate roof -o b.xyz");
    assert!(folder.run("train things -o things.classifier").contains("Learnt 2 classes from 6 samples"));
    let answers = parsed(folder.run("classify things.classifier a.las b.xyz --json"));
    assert_eq!(
        [column(&answers, "file"), column(&answers, "class")],
        [json!(["a.las", "b.xyz"]), json!(["house", null])]
    );
    assert!(folder.run("classify things.classifier b.xyz").contains("unknown (nearest "));
    assert!(!folder.run("classify things.classifier b.xyz --threshold 0").contains("unknown"));
    assert_eq!(folder.fail("classify a.las b.xyz"), "error: a.las: not a gaussmap classifier file\n");
    assert!(folder.fail("train things -o things/house/1.ply").contains("inputs are never overwritten"));
}

/// They were trained on what [`things`] makes. If this fails, the file needs a new version, and a reader for the old.
#[test]
fn classifiers_of_version_1_give_the_same_answers() {
    let folder = Folder::new();
    folder.run("generate house --points 3000 --seed 9 -o a.ply");
    for (bytes, score) in [
        (&include_bytes!("../../../../fixtures/joint-v1.classifier")[..], 0.9932),
        (include_bytes!("../../../../fixtures/scale-free-v1.classifier"), 0.9898),
        (include_bytes!("../../../../fixtures/paper-v1.classifier"), 0.9097),
    ] {
        folder.write("old.classifier", bytes);
        let answer = &parsed(folder.run("classify old.classifier a.ply --json"))[0];
        assert!(answer["nearest"] == "house" && (answer["score"].as_f64().unwrap() - score).abs() < 0.002, "{answer}");
    }
}

#[test]
fn stated_units_are_converted() {
    let folder = Folder::new();
    let ball = |name: &str, units: &str, radius: f64, seed: u8| {
        folder.write(
            "ball.toml",
            format!("units = '{units}'\npart = [{{ kind = 'sphere', center = [0, 0, 0], radius = {radius} }}]"),
        );
        fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
        folder.run(&format!("generate ball.toml --points 800 --seed {seed} -o {name}"));
    };
    ball("balls/large/a.ply", "m", 0.2, 1);
    ball("balls/large/b.ply", "cm", 20.0, 2);
    ball("balls/small/a.ply", "mm", 100.0, 3);
    ball("balls/small/b.ply", "m", 0.1, 4);
    ball("new.ply", "in", 3.94, 5);
    assert_eq!(parsed(folder.run("evaluate balls --json"))["top1_error"], 0.0);
    folder.run("train balls -o balls.classifier");
    assert_eq!(parsed(folder.run("classify balls.classifier new.ply --json"))[0]["class"], "small");
}

#[test]
fn whatever_is_amiss_in_the_folder_is_named() {
    let folder = things();
    fs::create_dir(folder.path("things/roof")).unwrap();
    assert!(folder.fail("train things -o c").starts_with("error: things/roof: the class has no samples"));
    folder.run("generate roof -o things/roof/only.ply");
    folder.write("things/house/notes.txt", "scanned on Monday\n");
    folder.write("things/house/photo.jpg", b"\xff\xd8\xff\xe0\0\x10JFIF\0");
    folder.write("things/README", "three classes\n");
    let output = folder.command("evaluate things").output().unwrap();
    let warnings = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && warnings.lines().count() == 4, "{warnings}");
    for start in [
        "things/roof: the class has one sample",
        "things/house/notes.txt: ",
        "things/house/photo.jpg: ",
        "things/README: ",
    ] {
        assert!(warnings.contains(&format!("warning: {start}")), "{warnings}");
    }

    let folder = things();
    folder.write("things/house/2.ply", &folder.read("things/house/2.ply")[..999]);
    assert!(folder.fail("train things -o c").starts_with("error: things/house/2.ply: truncated"));
    assert!(folder.fail("train things/house -o c").contains("samples are laid out as DIR/CLASS/FILE"));
    fs::remove_dir_all(folder.path("things/house")).unwrap();
    assert!(folder.fail("train things -o c").contains("two or more classes, and there is only `coupling`"));
    assert_eq!(folder.names(), ["corner.csv", "things"]);
}

#[cfg(unix)]
#[test]
fn reports_and_histograms_keep_names_as_text() {
    let folder = things();
    fs::rename(folder.path("things/house"), folder.path("things/=<b>&")).unwrap();
    assert!(folder.run("evaluate things -o r.json -o r.html").contains("6 samples of 2 classes in 6 folds"));
    let report = parsed(folder.read("r.json"));
    assert_eq!([&report["equal_rate"], &report["confusion"]], [&json!(0.0), &json!([[3, 0], [0, 3]])]);
    let page = String::from_utf8(folder.read("r.html")).unwrap();
    assert!(page.contains("=&lt;b&gt;&amp;") && !page.contains("=<b>") && !page.contains("NaN"));

    folder.run("describe things --method paper --bins 4 -o h.csv -o h.json -o h.npy");
    let csv = String::from_utf8(folder.read("h.csv")).unwrap();
    let rows: Vec<Vec<_>> = csv.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!((rows.len(), rows[0].len(), rows[1][1]), (7, 3 + 64, "'=<b>&"));
    let shares: Vec<f32> = rows[1..].iter().flat_map(|row| &row[3..]).map(|share| share.parse().unwrap()).collect();
    let npy = folder.read("h.npy");
    assert!(String::from_utf8_lossy(&npy[..128]).contains("'<f4', 'fortran_order': False, 'shape': (6, 64)"));
    assert!(npy[128..].as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).eq(shares.iter().copied()));
    assert_eq!(
        serde_json::from_value::<Vec<Vec<f32>>>(column(&parsed(folder.read("h.json"))["objects"], "histogram"))
            .unwrap()
            .concat(),
        shares
    );
}

#[test]
fn a_scene_gives_each_object_with_its_position() {
    let folder = things();
    folder.run("train things -o things.classifier");
    folder.write(
        "yard.toml",
        "noise = 0.01\npoints = 40000\npart = [
           { kind = 'plane', corners = [[-15, -15, -0.1], [15, -15, -0.1], [15, 15, -0.1], [-15, 15, -0.1]] },
           { kind = 'prism', corners = [[0, 0, 0], [0, 4, 0], [0, 4, 3], [0, 2, 5], [0, 0, 3]], along = [5, 0, 0] },
           { kind = 'sphere', center = [-7, -7, 2], radius = 2 },
         ]",
    );
    folder.run("generate yard.toml -o yard.ply");
    let objects = parsed(folder.run("classify things.classifier yard.ply --scene --json -o ids.npy"));
    assert_eq!(column(&objects, "class"), json!(["house", null]));
    let positions: Vec<[f64; 3]> = serde_json::from_value(column(&objects, "position")).unwrap();
    assert!(
        positions.concat().iter().zip([2.5, 2.0, 2.5, -7.0, -7.0, 2.0]).all(|(a, b)| (a - b).abs() < 0.1),
        "{objects}"
    );
    assert_eq!(objects[1]["points"], folder.labels("ids.npy").iter().filter(|&&id| id == 1).count());
}
