//! One function for each of the library's jobs.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use gaussmap::synth::Scene;
use gaussmap::{
    Cloud, ClusterOptions, ClusteredScan, Crop, Detection, Error, Kind, Method, Normals, Options, Progress, SavedModel,
    Segmentation, Selection, Surface,
};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::arrays::Points;
use crate::error::{exception, invalid};
use crate::outcome::{Outcome, Value};
use crate::scan::Scan;
use crate::worker::Worker;

/// What every job on a cloud is told.
#[derive(FromPyObject)]
pub struct Input<'py> {
    scan: Bound<'py, Scan>,
    crop: Option<Vec<f64>>,
    classes: Vec<u8>,
    threads: Option<i64>,
}

impl Input<'_> {
    /// Runs `job` on the selected points. It also gets the whole scan, to keep in its result.
    pub fn work<T: Send + 'static>(
        self,
        job: impl FnOnce(&Cloud, Arc<gaussmap::Scan>, Progress) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let crop = self.crop.as_deref().map(Crop::new).transpose().map_err(exception)?;
        let (selection, scan) = (Selection { crop, classes: self.classes }, self.scan.get().inner.clone());
        Worker::new(self.threads)?
            .run(self.scan.py(), move |progress| job(&*selection.apply(&scan)?, scan.clone(), progress))
    }

    fn run(
        self,
        job: impl FnOnce(&Cloud, Arc<gaussmap::Scan>, Progress) -> Result<Value, Error> + Send + 'static,
    ) -> PyResult<Outcome> {
        let partial = self.scan.get().partial;
        Ok(Outcome::new(self.work(job)?, partial))
    }
}

#[pyfunction]
pub fn detect(
    input: Input,
    shapes: Option<Vec<String>>,
    tolerance: Option<f64>,
    min_points: Option<usize>,
    method: &str,
    seed: u64,
) -> PyResult<Outcome> {
    let options = options(shapes, tolerance, min_points, method, seed)?;
    input.run(move |cloud, scan, progress| {
        let found = gaussmap::detect(cloud, &Options { progress, ..options })?;
        Ok(Value::Detection(Detection::new(scan, found)))
    })
}

pub fn options(
    shapes: Option<Vec<String>>,
    tolerance: Option<f64>,
    min_points: Option<usize>,
    method: &str,
    seed: u64,
) -> PyResult<Options> {
    let shapes = match shapes {
        Some(names) => names.iter().map(|name| name.parse().map_err(invalid)).collect::<PyResult<_>>()?,
        None => Kind::ALL.into(),
    };
    let method = match method.to_lowercase().as_str() {
        "em" => Method::Em,
        "mcmc" => Method::Mcmc,
        _ => return Err(invalid(format!("the method must be em or mcmc, not {method:?}"))),
    };
    Ok(Options { shapes, tolerance, min_points, method, seed, progress: Progress::default() })
}

#[pyfunction]
pub fn fit(input: Input, kind: &str, radius: Option<f64>) -> PyResult<Outcome> {
    let kind = kind.parse().map_err(invalid)?;
    input.run(move |cloud, scan, _| Ok(Value::Detection(Detection::new(scan, gaussmap::fit(kind, cloud, radius)?))))
}

#[pyfunction]
pub fn cluster(input: Input, method: &str, seed: u64) -> PyResult<Outcome> {
    let method = method.parse().map_err(invalid)?;
    input.run(move |cloud, scan, progress| {
        let clusters = gaussmap::cluster(cloud, &ClusterOptions { method, seed, progress })?;
        Ok(Value::Clusters(ClusteredScan { clusters, scan }))
    })
}

#[pyfunction]
pub fn normals(input: Input) -> PyResult<Outcome> {
    input.run(|cloud, scan, progress| {
        Ok(Value::Normals(Normals { normals: gaussmap::normals(cloud, &progress)?, scan }))
    })
}

/// What to change in a scene.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Changes {
    points: Option<usize>,
    sampling: Option<String>,
    noise: Option<f64>,
    outliers: Option<f64>,
    warp: Option<f64>,
    rounding: Option<f64>,
    seed: Option<u64>,
}

#[pyfunction]
pub fn generate(py: Python, scene: PathBuf, changes: Changes, threads: Option<i64>) -> PyResult<Outcome> {
    let sampling = changes.sampling.as_ref().map(|name| name.parse().map_err(invalid)).transpose()?;
    let truth = Worker::new(threads)?.run(py, move |_| {
        let scene = gaussmap::read_scene(scene)?;
        gaussmap::generate(&Scene {
            points: changes.points.unwrap_or(scene.points),
            sampling: sampling.or(scene.sampling),
            noise: changes.noise.unwrap_or(scene.noise),
            outliers: changes.outliers.unwrap_or(scene.outliers),
            warp: changes.warp.unwrap_or(scene.warp),
            rounding: changes.rounding.unwrap_or(scene.rounding),
            seed: changes.seed.unwrap_or(scene.seed),
            ..scene
        })
    })?;
    Ok(Outcome::new(Value::Detection(truth), false))
}

/// The model in a file.
#[pyfunction]
pub fn load(py: Python, path: PathBuf) -> PyResult<Outcome> {
    let saved = Worker::new(Some(1))?.run(py, move |_| SavedModel::load(path))?;
    // Unlike the command, Python may well save a model where it came from.
    Ok(Outcome::new(Value::Model(saved.model.into()), false))
}

/// The model in a JSON text.
#[pyfunction]
pub fn decode(json: &str) -> PyResult<Outcome> {
    Ok(Outcome::new(Value::Model(gaussmap::export::decode(json.as_bytes()).map_err(invalid)?.into()), false))
}

/// A detection from its parts.
#[pyfunction]
pub fn restore(scan: &Scan, json: &str, labels: PyReadonlyArray1<i32>) -> PyResult<Outcome> {
    let (model, labels) = (gaussmap::export::decode(json.as_bytes()).map_err(invalid)?, labels.as_array().to_vec());
    if labels.len() != scan.inner.cloud.points.len() {
        return Err(invalid("there must be a label for each point"));
    }
    let detection = Detection::new(scan.inner.clone(), Segmentation { model, labels });
    Ok(Outcome::new(Value::Detection(detection), scan.partial))
}

/// The signed distances of points from the surface in a JSON text.
#[pyfunction]
pub fn distances<'py>(py: Python<'py>, surface: &str, points: Points) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let surface: Surface = serde_json::from_str(surface).map_err(invalid)?;
    Ok(points.map(None, |point| surface.distance(point))?.into_pyarray(py))
}

/// Runs a command line, and gives its exit status.
#[pyfunction]
pub fn command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| gaussmap_cli::run(arguments))
}
