//! Reading and writing, on files that the tests make.

mod binary;
mod damage;
mod labelled;
mod output;
mod samples;
mod text;

use gaussmap_io::{Keep, Scan, read_bytes};
use glam::DVec3;

fn read(name: &str, bytes: impl Into<Vec<u8>>) -> Scan {
    read_bytes(name, bytes.into(), Keep::Attributes).unwrap_or_else(|error| panic!("{error}"))
}

/// The message with which a file is refused.
fn refusal(name: &str, bytes: impl Into<Vec<u8>>) -> String {
    match read_bytes(name, bytes.into(), Keep::Attributes) {
        Ok(scan) => panic!("{name} passed, with {} records", scan.cloud.points.len()),
        Err(error) => error.to_string(),
    }
}

fn names(scan: &Scan) -> Vec<&str> {
    scan.attributes.fields().iter().map(|field| field.name.as_str()).collect()
}

fn column(scan: &Scan, name: &str) -> Vec<f64> {
    let field = scan.attributes.field(name).unwrap_or_else(|| panic!("no {name} in {:?}", names(scan)));
    (0..scan.cloud.points.len()).map(|record| scan.attributes.value(field, record)).collect()
}

/// Each record's coordinates, or `None` if it is invalid.
fn records(scan: &Scan) -> Vec<Option<[f64; 3]>> {
    scan.cloud.points.iter().map(|point| point.is_finite().then_some(point.to_array())).collect()
}

#[track_caller]
fn assert_near(found: &[DVec3], expected: &[DVec3], what: &str) {
    assert_eq!(found.len(), expected.len(), "{what}");
    for (found, expected) in found.iter().zip(expected) {
        assert!(found.abs_diff_eq(*expected, 1e-9), "{what}: {found} is not {expected}");
    }
}
