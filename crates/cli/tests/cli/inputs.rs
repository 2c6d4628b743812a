//! Which points a command works on.

use std::fs::File;
use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::{Folder, failure};

#[test]
fn info_counts_finite_and_dropped_records() {
    let folder = Folder::new();
    folder.write("more.xyz", "nan 0 0\n-1 -2 300\n");
    let info: Value = serde_json::from_str(&folder.run("info corner.csv more.xyz --json")).unwrap();
    let found = json!([info["points"], info["dropped"], info["min"], info["max"], info["attributes"]]);
    assert_eq!(found, json!([20_001, 1, [-1.0, -2.0, 0.0], [100.0, 100.0, 300.0], ["classification"]]));
}

#[test]
fn a_pipe_and_several_files_are_read_like_one_file() {
    let folder = Folder::new();
    let text = String::from_utf8(folder.read("corner.csv")).unwrap();
    let (first, second) = text.split_at(text.find("\n1,31,0").unwrap() + 1);
    folder.write("first.csv", first);
    let mut piped = folder.command("detect first.csv - -o parts.npy");
    let mut child = piped.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(second.as_bytes()).unwrap();
    assert!(child.wait().unwrap().success());
    folder.run("detect corner.csv -o whole.npy");
    assert_eq!(folder.labels("parts.npy"), folder.labels("whole.npy"));
}

#[test]
fn a_file_on_standard_input_is_not_overwritten() {
    let folder = Folder::new();
    let output =
        folder.command("normals - -o corner.csv").stdin(File::open(folder.path("corner.csv")).unwrap()).output();
    assert!(failure(output.unwrap()).contains("inputs are never overwritten"));
}

#[test]
fn points_that_are_left_out_keep_their_rows() {
    let folder = Folder::new();
    let labelled = |options: &str| {
        folder.run(&format!("detect corner.csv {options} -o labels.npy"));
        let labels = folder.labels("labels.npy");
        assert_eq!(labels.len(), 20_000);
        (0..labels.len()).filter(|&record| labels[record] >= 0).collect::<Vec<_>>()
    };
    assert_eq!(labelled("--classes 6"), Vec::from_iter(10_000..20_000));
    assert_eq!(labelled("--crop 0.5,-9,-1,200,50,1"), Vec::from_iter(0..5_000));
    assert_eq!(labelled("--classes 2,9 --crop -1,51,200,200"), Vec::from_iter(5_000..10_000));
}
