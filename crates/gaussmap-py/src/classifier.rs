//! Recognition of whole objects.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use gaussmap::recognition::{self, Folder, Method, Verdict};
use gaussmap::{Cloud, Error, Selection};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::error::{exception, invalid, warn};
use crate::jobs::Input;
use crate::scan::Scan;
use crate::worker::Worker;

/// What has been learnt.
#[pyclass(frozen, module = "gaussmap._native")]
pub struct Classifier(Arc<recognition::Classifier>);

/// The cloud of one object. Files are read on all threads.
enum Object {
    File(PathBuf),
    Scan(Arc<gaussmap::Scan>),
}

impl FromPyObject<'_, '_> for Object {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        object
            .cast::<Scan>()
            .map(|scan| Self::Scan(scan.get().inner.clone()))
            .or_else(|_| object.extract().map(Self::File))
    }
}

impl Object {
    /// Its cloud and its warnings.
    fn read(&self) -> Result<(Cow<'_, Cloud>, Vec<String>), Error> {
        match self {
            Self::Scan(scan) => Ok((Selection::default().apply(scan)?, Vec::new())),
            Self::File(path) => {
                let scan = gaussmap::io::read_points(path)?;
                Selection::default().apply(&scan)?;
                Ok((Cow::Owned(scan.cloud), scan.warnings))
            }
        }
    }
}

/// Does `work` on each object, on all threads. Gives the results and warnings, or the error of the first that fails.
fn each<'a, T: Send>(
    objects: &'a [Object],
    work: impl Fn(usize, Cow<'a, Cloud>) -> Result<T, Error> + Sync,
) -> Result<(Vec<T>, Vec<String>), Error> {
    let one = |(index, object): (usize, &'a Object)| {
        let (cloud, warnings) = object.read()?;
        Ok((work(index, cloud)?, warnings))
    };
    let results: Vec<Result<_, Error>> = objects.par_iter().enumerate().map(one).collect();
    let (values, warnings): (_, Vec<_>) = results.into_iter().collect::<Result<_, _>>()?;
    Ok((values, warnings.concat()))
}

/// A folder that is laid out as `DIR/CLASS/FILE`, or objects and the names of their classes.
#[derive(FromPyObject)]
enum Lesson {
    Folder(PathBuf),
    Objects(Vec<Object>, Vec<String>),
}

/// The nearest class, the score, and the output for each class.
type Answer = (String, f64, Vec<f64>);

fn answer(Verdict { nearest, score, outputs, .. }: Verdict) -> Answer {
    (nearest, score, outputs)
}

/// An object of a scene: what it is, its position, its least and greatest corners, and its rows.
type Found<'py> = (Answer, [[f64; 3]; 3], Bound<'py, PyArray1<isize>>);

#[pymethods]
impl Classifier {
    #[new]
    fn decode(py: Python, content: &[u8]) -> PyResult<Self> {
        py.detach(|| recognition::decode(content)).map(|learnt| Self(learnt.into())).map_err(exception)
    }

    fn encode(&self, py: Python) -> PyResult<Vec<u8>> {
        py.detach(|| recognition::encode(&self.0)).map_err(exception)
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        Ok(Self(Worker::new(Some(1))?.run(py, move |_| recognition::load(path))?.into()))
    }

    fn save(&self, py: Python, path: PathBuf, threshold: f64) -> PyResult<()> {
        let save = || {
            let mut learnt = recognition::Classifier::clone(&self.0);
            learnt.set_threshold(threshold)?;
            recognition::save(&learnt, path)
        };
        py.detach(save).map_err(exception)
    }

    #[staticmethod]
    fn train(
        py: Python,
        lesson: Lesson,
        method: &str,
        scale_free: bool,
        bins: Option<usize>,
        threads: Option<i64>,
    ) -> PyResult<Self> {
        let method = match (method, bins) {
            ("paper", bins) => bins.map_or(Method::PAPER, |bins| Method::Paper { bins }),
            ("joint", None) if scale_free => Method::ScaleFree,
            ("joint", None) => Method::Joint,
            ("joint", Some(_)) => return Err(invalid("bins is only for the method \"paper\"")),
            _ => return Err(invalid(format!("the method must be joint or paper, not {method:?}"))),
        };
        let (learnt, warnings) = Worker::new(threads)?.run(py, move |progress| {
            let (samples, warnings) = match lesson {
                Lesson::Folder(path) => {
                    let mut folder = Folder::new(path)?;
                    (folder.samples(method, &progress)?, folder.warnings)
                }
                Lesson::Objects(objects, classes) => {
                    let (clouds, warnings) = each(&objects, |_, cloud| Ok(cloud))?;
                    (recognition::samples(&clouds, &classes, method, &progress)?, warnings)
                }
            };
            Ok((recognition::Classifier::train(&samples, &progress)?, warnings))
        })?;
        warn(py, warnings, 2).map(|()| Self(learnt.into()))
    }

    fn classify(&self, py: Python, objects: Vec<Object>, threads: Option<i64>) -> PyResult<Vec<Answer>> {
        let learnt = self.0.clone();
        let (answers, warnings) = Worker::new(threads)?.run(py, move |progress| {
            each(&objects, |index, cloud| {
                progress.report("classifying", index as f32 / objects.len() as f32)?;
                recognition::classify(&learnt, &cloud).map(answer).map_err(|error| match &objects[index] {
                    Object::File(path) => gaussmap::io::Error::new(path, error.to_string()).into(),
                    Object::Scan(_) => Error::Invalid(format!("sample {index}: {error}")),
                })
            })
        })?;
        warn(py, warnings, 3).map(|()| answers)
    }

    fn classify_scene<'py>(&self, py: Python<'py>, input: Input, threshold: f64) -> PyResult<Vec<Found<'py>>> {
        let learnt = self.0.clone();
        let objects = input.work(move |cloud, _, progress| {
            let mut learnt = Cow::Borrowed(&*learnt);
            if threshold != learnt.threshold() {
                learnt.to_mut().set_threshold(threshold)?;
            }
            recognition::classify_scene(&learnt, cloud, &progress)
        })?;
        let found = |object: recognition::Object| {
            let rows: Vec<_> = object.records.iter().map(|&record| record as isize).collect();
            (answer(object.verdict), [object.position, object.min, object.max].map(Into::into), rows.into_pyarray(py))
        };
        Ok(objects.into_iter().map(found).collect())
    }

    #[getter]
    fn classes(&self) -> &[String] {
        self.0.classes()
    }

    #[getter]
    fn threshold(&self) -> f64 {
        self.0.threshold()
    }

    /// The method's name, whether it is free of scale, and its bins, as `train` takes them.
    #[getter]
    fn method(&self) -> (&str, bool, Option<usize>) {
        match self.0.method() {
            Method::Paper { bins } => ("paper", false, Some(bins)),
            method => ("joint", method == Method::ScaleFree, None),
        }
    }
}
