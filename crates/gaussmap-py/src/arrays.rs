//! Points to and from NumPy.

use gaussmap::DVec3;
use numpy::ndarray::ArrayView2;
use numpy::{IntoPyArray, PyArray2, PyArrayMethods, PyReadonlyArray2};
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::worker::Worker;

/// The rows that one thread copies at a time.
const RUN: usize = 1 << 14;
/// No more rows than this are copied on one thread, since starting others would take longer.
const FEW_ROWS: usize = 4 * RUN;

/// An aligned N × 3 array, in any order and with any strides.
#[derive(FromPyObject)]
pub enum Points<'py> {
    Double(PyReadonlyArray2<'py, f64>),
    Single(PyReadonlyArray2<'py, f32>),
}

impl Points<'_> {
    /// Applies `each` to every point.
    pub fn map<T: Send>(&self, threads: Option<i64>, each: impl Fn(DVec3) -> T + Send + Sync) -> PyResult<Vec<T>> {
        match self {
            Self::Double(array) => map_rows(array.py(), threads, array.as_array(), each),
            Self::Single(array) => map_rows(array.py(), threads, array.as_array(), each),
        }
    }
}

fn map_rows<S: Copy + Into<f64> + Sync, T: Send>(
    py: Python,
    threads: Option<i64>,
    array: ArrayView2<S>,
    each: impl Fn(DVec3) -> T + Send + Sync,
) -> PyResult<Vec<T>> {
    let (rows, 3) = array.dim() else { return Err(PyValueError::new_err("points must be an N × 3 array")) };
    let mut values = Vec::new();
    values
        .try_reserve_exact(rows)
        .map_err(|_| PyMemoryError::new_err(format!("not enough memory for {rows} points")))?;
    let point = |row: usize| DVec3::new(array[[row, 0]].into(), array[[row, 1]].into(), array[[row, 2]].into());
    let worker = Worker::new(if rows > FEW_ROWS { threads } else { Some(1) })?;
    worker.finish(py, || values.par_extend((0..rows).into_par_iter().with_min_len(RUN).map(point).map(each)))?;
    Ok(values)
}

/// Hands `values` over to an array with so many `columns`, without copying them.
pub fn matrix<T: numpy::Element>(py: Python<'_>, values: Vec<T>, columns: usize) -> PyResult<Bound<'_, PyArray2<T>>> {
    let rows = values.len() / columns;
    values.into_pyarray(py).reshape([rows, columns])
}

/// Hands `points` over to an N × 3 array, without copying them.
pub fn from_points(py: Python<'_>, points: Vec<DVec3>) -> PyResult<Bound<'_, PyArray2<f64>>> {
    matrix(py, bytemuck::cast_vec(points), 3)
}
