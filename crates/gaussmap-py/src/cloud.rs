//! A scan as plain Python values, and back.

use std::path::PathBuf;

use gaussmap::io::{Attributes, Scalar};
use gaussmap::{Keep, Station};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arrays::{Points, from_points};
use crate::error::{exception, invalid, warn};
use crate::worker::Worker;

/// A scan's points, the bytes of its attributes, and all else.
pub type Parts<'py> = (Bound<'py, PyArray2<f64>>, Bound<'py, PyArray1<u8>>, Details<'py>);

/// All of a scan but its records, as a `dict`.
#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct Details<'py> {
    /// Each attribute's name and NumPy type.
    fields: Vec<(String, String)>,
    /// Each sensor's position, and the start and end of its records.
    stations: Vec<([f64; 3], usize, usize)>,
    crs: Option<String>,
    units: Option<String>,
    geographic: bool,
    format: String,
    paths: Vec<PathBuf>,
    las_header: Option<Bound<'py, PyBytes>>,
}

/// Reads files with their attributes.
#[pyfunction]
pub fn read(py: Python<'_>, paths: Vec<PathBuf>, threads: Option<i64>) -> PyResult<Parts<'_>> {
    let mut scan = read_scan(py, paths, Keep::Attributes, threads)?;
    warn(py, std::mem::take(&mut scan.warnings), 2)?;
    take_apart(py, scan)
}

/// Reads files, and notes where they are.
pub fn read_scan(py: Python, paths: Vec<PathBuf>, keep: Keep, threads: Option<i64>) -> PyResult<gaussmap::Scan> {
    anchored(Worker::new(threads)?.run(py, move |_| Ok(gaussmap::io::read_all(&paths, keep)?))?)
}

/// The scan, with paths that survive a change of the working directory.
pub fn anchored(mut scan: gaussmap::Scan) -> PyResult<gaussmap::Scan> {
    scan.paths = scan.paths.iter().map(std::path::absolute).collect::<Result<_, _>>()?;
    Ok(scan)
}

pub fn take_apart(py: Python<'_>, scan: gaussmap::Scan) -> PyResult<Parts<'_>> {
    let las_header = Worker::new(Some(1))?.finish(py, || scan.las_header())?;
    let stations = scan.cloud.stations.iter().map(|s| (s.position.to_array(), s.records.start, s.records.end));
    let details = Details {
        fields: scan.attributes.fields().iter().map(|field| (field.name.clone(), field.scalar.code())).collect(),
        stations: stations.collect(),
        crs: scan.cloud.crs,
        units: scan.cloud.units,
        geographic: scan.geographic,
        format: scan.format,
        paths: scan.paths,
        las_header: las_header.map(|bytes| PyBytes::new(py, &bytes)),
    };
    Ok((from_points(py, scan.cloud.points)?, scan.attributes.into_bytes().into_pyarray(py), details))
}

pub fn assemble(
    threads: Option<i64>,
    points: Points,
    attributes: PyReadonlyArray1<u8>,
    details: Details,
) -> PyResult<gaussmap::Scan> {
    let Details { fields, stations, crs, units, geographic, format, paths, las_header } = details;
    let points = points.map(threads, |point| point)?;
    let stations: Vec<_> = stations
        .into_iter()
        .map(|(position, start, end)| Station { position: position.into(), records: start..end })
        .collect();
    if !stations.iter().flat_map(|s| [s.records.start, s.records.end]).chain([points.len()]).is_sorted() {
        return Err(invalid("the records of the stations must be ascending ranges within the points"));
    }
    let fields = fields.into_iter().map(|(name, code)| {
        let scalar = code.strip_prefix(['<', '|']).and_then(Scalar::from_code);
        let refusal = || invalid(format!("the attribute {name} is not an integer, float32 or float64"));
        Ok((name.clone(), scalar.ok_or_else(refusal)?))
    });
    let fields: Vec<_> = fields.collect::<PyResult<_>>()?;
    let (bytes, header) = (attributes.as_slice()?, las_header.as_ref().map(|header| header.as_bytes().to_vec()));
    let (table, scan) = Worker::new(Some(1))?.finish(attributes.py(), || {
        let scan = header.map(|header| gaussmap::io::read_bytes("las_header", header, Keep::Points));
        (Attributes::from_bytes(&fields, points.len(), bytes.to_vec()), scan)
    })?;
    let mut scan = scan.transpose().map_err(exception)?.unwrap_or_default();
    scan.attributes = table.ok_or_else(|| invalid("the attributes must have a row for each point"))?;
    scan.cloud = gaussmap::Cloud { points, stations, crs, units };
    (scan.geographic, scan.format, scan.paths, scan.warnings) = (geographic, format, paths, Vec::new());
    Ok(scan)
}
