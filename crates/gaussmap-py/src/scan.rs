//! The input of a job.

use std::path::PathBuf;
use std::sync::Arc;

use gaussmap::{Error, Keep};
use numpy::{PyArray2, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::arrays::{Points, from_points};
use crate::cloud::{Details, Parts, assemble, read_scan, take_apart};
use crate::error::{exception, warn};

/// A scan that Python cannot change.
#[pyclass(frozen, module = "gaussmap._native")]
#[derive(Clone)]
pub struct Scan {
    pub inner: Arc<gaussmap::Scan>,
    /// Whether its files have attributes that it lacks. Few outputs need them, so they are read only for those.
    #[pyo3(get)]
    pub partial: bool,
}

#[pymethods]
impl Scan {
    #[new]
    fn new(
        points: Points,
        attributes: PyReadonlyArray1<u8>,
        details: Details,
        partial: bool,
        units: Option<&str>,
        threads: Option<i64>,
    ) -> PyResult<Self> {
        let py = attributes.py();
        Self::in_units(py, assemble(threads, points, attributes, details)?, partial, units)
    }

    #[staticmethod]
    fn read(
        py: Python,
        paths: Vec<PathBuf>,
        attributes: bool,
        units: Option<&str>,
        threads: Option<i64>,
    ) -> PyResult<Self> {
        let keep = if attributes { Keep::Attributes } else { Self::least_to_keep(&paths) };
        Self::from_files(py, read_scan(py, paths, keep, threads)?, units)
    }

    fn points<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f64>>> {
        from_points(py, py.detach(|| self.inner.cloud.points.clone()))
    }

    fn parts<'py>(&self, py: Python<'py>) -> PyResult<Parts<'py>> {
        take_apart(py, py.detach(|| gaussmap::Scan::clone(&self.inner)))
    }
}

impl Scan {
    fn in_units(py: Python, mut scan: gaussmap::Scan, partial: bool, units: Option<&str>) -> PyResult<Self> {
        accept(py, &mut scan, units)?;
        Ok(Self { inner: scan.into(), partial })
    }

    /// Attributes can wait until an output needs them, unless they come through a pipe, which cannot be read again.
    pub fn least_to_keep(paths: &[PathBuf]) -> Keep {
        if paths.iter().all(|path| path.is_file()) { Keep::Points } else { Keep::Attributes }
    }

    pub fn from_files(py: Python, scan: gaussmap::Scan, units: Option<&str>) -> PyResult<Self> {
        let partial = scan.attributes.names().count() > scan.attributes.fields().len();
        Self::in_units(py, scan, partial, units)
    }

    /// The scan with its attributes, from its files once more.
    pub fn read_again(&self) -> Result<gaussmap::Scan, Error> {
        const ADVICE: &str =
            "this output holds the input's attributes, which `gaussmap.read` would have kept in memory";
        let again = gaussmap::io::read_all(&self.inner.paths, Keep::Attributes);
        let mut again = again.map_err(|error| Error::Invalid(format!("{error}; {ADVICE}")))?;
        let bits = bytemuck::cast_slice::<_, u64>;
        if bits(&again.cloud.points) != bits(&self.inner.cloud.points) {
            return Err(Error::Invalid(format!("the input has changed since it was read; {ADVICE}")));
        }
        again.cloud.units.clone_from(&self.inner.cloud.units);
        Ok(again)
    }
}

/// Gives a scan the user's unit, and passes on its warnings, for the line two calls above the one that is running.
pub fn accept(py: Python, scan: &mut gaussmap::Scan, units: Option<&str>) -> PyResult<()> {
    let restated = units.map(|units| gaussmap::restate_units(&mut scan.cloud.units, units));
    let warnings = std::mem::take(&mut scan.warnings);
    warn(py, warnings.into_iter().chain(restated.transpose().map_err(exception)?.flatten()), 3)
}
