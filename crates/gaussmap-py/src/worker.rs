//! Work that lets other Python threads run, gives way to Ctrl-C, and never unwinds into the interpreter.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use gaussmap::{Error, Progress};
use gaussmap_cli::catch_fault;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::exception;

/// How often the waiting thread looks for signals.
const POLL: Duration = Duration::from_millis(20);
/// The same limit as the command's `--threads`.
const MOST_THREADS: i64 = 1024;

/// Threads for one call. A pool that outlived its call would hang a process that is forked, as `multiprocessing` does.
pub struct Worker(ThreadPool);

impl Worker {
    /// So many `threads`, or one for each core.
    pub fn new(threads: Option<i64>) -> PyResult<Self> {
        if let Some(threads) = threads.filter(|threads| !(1..=MOST_THREADS).contains(threads)) {
            return Err(PyValueError::new_err(format!("threads must be from 1 to {MOST_THREADS}, not {threads}")));
        }
        let pool = ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0) as usize).build();
        pool.map(Self).map_err(|error| PyRuntimeError::new_err(format!("cannot start the threads: {error}")))
    }

    /// Runs a long job. Ctrl-C returns at once, and the job stops at its next report of progress.
    pub fn run<T: Send + 'static>(
        &self,
        py: Python,
        job: impl FnOnce(Progress) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let (sender, receiver) = mpsc::channel();
        let receiver = Arc::new(Mutex::new(receiver));
        // The job goes on for as long as this call holds the receiver.
        let waiting = Arc::downgrade(&receiver);
        let progress = Progress::new(move |_, _| match waiting.strong_count() {
            0 => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        });
        self.0.spawn(move || drop(sender.send(catch_fault(|| job(progress)))));
        loop {
            if let Ok(outcome) = py.detach(|| receiver.lock().expect("no other user").recv_timeout(POLL)) {
                return outcome.map_err(PyRuntimeError::new_err)?.map_err(exception);
            }
            py.check_signals()?;
        }
    }

    /// Runs a job that borrows from the caller to its end. After Ctrl-C, its result is dropped.
    pub fn finish<T: Send>(&self, py: Python, job: impl FnOnce() -> T + Send) -> PyResult<T> {
        let outcome = py.detach(|| catch_fault(|| self.0.install(job))).map_err(PyRuntimeError::new_err)?;
        py.check_signals().map(|()| outcome)
    }
}
