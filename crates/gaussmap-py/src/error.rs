//! Errors and warnings, as Python's own.

use std::ffi::CString;
use std::io;

use gaussmap::Error;
use gaussmap::io::Cause;
use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyUserWarning, PyValueError};
use pyo3::prelude::*;

/// An `OSError` of the matching subclass where the system refused, and otherwise a `ValueError`.
pub fn exception(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    match &error {
        Error::File(gaussmap::io::Error { path, cause: Cause::Io(cause) }) => match cause.raw_os_error() {
            Some(code) if cfg!(unix) => {
                let reason = cause.to_string().replace(&format!(" (os error {code})"), "");
                PyOSError::new_err((code, reason, path.clone().into_os_string()))
            }
            _ => io::Error::new(cause.kind(), error.to_string()).into(),
        },
        Error::Cancelled(_) => PyKeyboardInterrupt::new_err(()),
        _ => invalid(error),
    }
}

pub fn invalid(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// Issues `UserWarning`s from the line that called the package's function, which is so many `frames` up.
pub fn warn(py: Python, messages: impl IntoIterator<Item = String>, frames: i32) -> PyResult<()> {
    for message in messages {
        PyErr::warn(py, &py.get_type::<PyUserWarning>(), &CString::new(message.replace('\0', " "))?, frames)?;
    }
    Ok(())
}
