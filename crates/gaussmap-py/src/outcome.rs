//! The result of a job.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gaussmap::io::Staged;
use gaussmap::{ClusteredScan, Detection, Error, Keep, Normals, Save, SavedModel, TiledDetection};
use numpy::{IntoPyArray, PyArray1, PyArray2};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::arrays::matrix;
use crate::error::{exception, warn};
use crate::scan::Scan;
use crate::worker::Worker;

/// Any result that can be saved, with the scan that it describes.
#[pyclass(frozen, module = "gaussmap._native")]
pub struct Outcome {
    value: Arc<Value>,
    scan: Scan,
}

#[derive(Clone)]
pub enum Value {
    Model(SavedModel),
    Detection(Detection),
    /// Its points stay in their files, so the scan of its [`Outcome`] is empty.
    Tiled(Arc<TiledDetection>),
    Clusters(ClusteredScan),
    Normals(Normals),
}

/// Evaluates `$body` with `$result` standing for what a [`Value`] holds.
macro_rules! each {
    ($value:expr, $result:ident => $body:expr) => {
        match $value {
            Value::Model($result) => $body,
            Value::Detection($result) => $body,
            Value::Tiled(tiled) => {
                let $result = &**tiled;
                $body
            }
            Value::Clusters($result) => $body,
            Value::Normals($result) => $body,
        }
    };
}

impl Outcome {
    /// `partial` says whether the scan of the value is [`Scan::partial`].
    pub fn new(mut value: Value, partial: bool) -> Self {
        let inner = value.scan_mut().cloned().unwrap_or_default();
        Self { value: value.into(), scan: Scan { inner, partial } }
    }

    fn stage<T: Save>(&self, result: &T, paths: &[PathBuf]) -> Result<(Staged, Vec<String>), Error> {
        let staged = if T::check(paths, result.inputs())? == Keep::Attributes && self.scan.partial {
            let (whole, mut value) = (self.scan.read_again()?, Value::clone(&self.value));
            if let Some(scan) = value.scan_mut() {
                *scan = whole.into();
            }
            each!(&value, result => result.stage(paths))
        } else {
            result.stage(paths)
        };
        Ok((staged?, result.warnings(paths)))
    }
}

#[pymethods]
impl Outcome {
    /// The records that the result describes. Those of a cloud in tiles are read again.
    fn scan(&self, py: Python) -> PyResult<Scan> {
        let Value::Tiled(tiled) = &*self.value else { return Ok(self.scan.clone()) };
        let mut scan = tiled.header().clone();
        scan.cloud.points = gather(py, tiled, |batch, record| batch.scan.cloud.points[record])?;
        let partial = !std::mem::take(&mut scan.attributes).fields().is_empty();
        Ok(Scan { inner: scan.into(), partial })
    }

    fn save(&self, py: Python, paths: Vec<PathBuf>) -> PyResult<()> {
        let staged = Worker::new(None)?.finish(py, || each!(&*self.value, result => self.stage(result, &paths)))?;
        let (staged, warnings) = staged.map_err(exception)?;
        staged.commit().map_err(exception)?;
        warn(py, warnings, 2)
    }

    /// The content of a text file with that extension.
    fn text(&self, py: Python, extension: &str) -> PyResult<String> {
        fn write<T: Save>(result: &T, name: &Path) -> PyResult<String> {
            let mut bytes = Vec::new();
            (T::format(name).map_err(exception)?.write)(result, &mut bytes)?;
            Ok(String::from_utf8_lossy(&bytes).into_owned())
        }
        let name = Path::new("result").with_extension(extension);
        Worker::new(None)?.finish(py, || each!(&*self.value, result => write(result, &name)))?
    }

    /// What the command prints.
    fn table(&self, py: Python) -> PyResult<String> {
        Worker::new(Some(1))?.finish(py, || each!(&*self.value, result => result.to_string()))
    }

    fn labels<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i32>>> {
        match &*self.value {
            Value::Detection(detection) => Ok(detection.labels.clone().into_pyarray(py)),
            Value::Tiled(tiled) => {
                let mut labels = Vec::with_capacity(tiled.records());
                py.detach(|| tiled.labels().try_for_each(|batch| batch.map(|batch| labels.extend(batch))))
                    .map_err(exception)?;
                Ok(labels.into_pyarray(py))
            }
            Value::Clusters(found) => Ok(found.clusters.labels.clone().into_pyarray(py)),
            _ => Err(lacks("labels")),
        }
    }

    /// Each record's signed distance from its shape.
    fn distances<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let detection = match &*self.value {
            Value::Detection(detection) => detection,
            Value::Tiled(tiled) => return Ok(gather(py, tiled, Detection::distance)?.into_pyarray(py)),
            _ => return Err(lacks("distances")),
        };
        let distances = (0..detection.labels.len()).into_par_iter().map(|record| detection.distance(record));
        Ok(Worker::new(None)?.finish(py, || distances.collect::<Vec<_>>())?.into_pyarray(py))
    }

    /// A row of [`Normals::values`] for each record.
    fn normals<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let Value::Normals(normals) = &*self.value else { return Err(lacks("normals")) };
        let rows = (0..normals.normals.len()).into_par_iter().map(|record| normals.values(record));
        let rows: Vec<_> = Worker::new(None)?.finish(py, || rows.collect())?;
        matrix(py, rows.into_flattened(), Normals::FIELDS.len())
    }

    /// Points on the surfaces of the model.
    fn sample(&self, py: Python, points: Option<usize>, seed: u64) -> PyResult<Self> {
        let model = match &*self.value {
            Value::Model(saved) => saved.model.clone(),
            Value::Detection(detection) => detection.model.clone(),
            Value::Tiled(tiled) => tiled.model.clone(),
            _ => return Err(lacks("surfaces")),
        };
        let saved = SavedModel { points, seed, ..model.into() };
        let sample =
            Worker::new(None)?.run(py, move |_| saved.sample().map_err(|why| Error::Invalid(why.to_string())))?;
        Ok(Self::new(Value::Detection(sample), false))
    }
}

impl Value {
    fn scan_mut(&mut self) -> Option<&mut Arc<gaussmap::Scan>> {
        match self {
            Self::Model(_) | Self::Tiled(_) => None,
            Self::Detection(Detection { scan, .. })
            | Self::Clusters(ClusteredScan { scan, .. })
            | Self::Normals(Normals { scan, .. }) => Some(scan),
        }
    }
}

/// A value for each record of a cloud in tiles, from its batch and its index there.
fn gather<T: Send>(py: Python, tiled: &TiledDetection, value: fn(&Detection, usize) -> T) -> PyResult<Vec<T>> {
    let mut values = Vec::with_capacity(tiled.records());
    let visit = |batch: &Detection| {
        values.extend((0..batch.labels.len()).map(|record| value(batch, record)));
        Ok(())
    };
    Worker::new(None)?.finish(py, || tiled.for_each(Keep::Points, visit))??;
    Ok(values)
}

fn lacks(what: &str) -> PyErr {
    PyTypeError::new_err(format!("this result has no {what}"))
}
