//! Detection in files of any size: at once, or in steps for `gaussmap.dask`. What passes between the steps is bytes,
//! which only they read.

use std::collections::BTreeMap;
use std::path::PathBuf;

use gaussmap::io::{Extent, Inputs};
use gaussmap::tiles::{Census, Draft, Findings, Merger, Picks, Plan, Split, Tally, usual_noise};
use gaussmap::{
    Cloud, Crop, DVec3, Detection, Error, Keep, LargeCloud, Memory, Model, Options, Segmentation, Selection,
};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::cloud::anchored;
use crate::error::exception;
use crate::jobs;
use crate::outcome::{Outcome, Value};
use crate::scan::{Scan, accept};
use crate::worker::Worker;

type Packed = PyBackedBytes;
/// The points of one file in each tile.
type Parts = BTreeMap<usize, Vec<u8>>;
/// A model as JSON, and some labels as the bytes of an int32 array.
type Labelled = (String, Vec<u8>);

/// What every step is told.
#[derive(FromPyObject)]
pub struct Job {
    paths: Vec<PathBuf>,
    max_memory: Option<String>,
    shapes: Option<Vec<String>>,
    tolerance: Option<f64>,
    min_points: Option<usize>,
    method: String,
    seed: u64,
    crop: Option<Vec<f64>>,
    classes: Vec<u8>,
    units: Option<String>,
    threads: Option<i64>,
}

/// The steps of one job. Each may run in any process that can read the files, and run again with the same result.
#[pyclass(frozen, module = "gaussmap._native")]
#[derive(Clone)]
pub struct Tiling {
    paths: Vec<PathBuf>,
    memory: Memory,
    selection: Selection,
    options: Options,
    units: Option<String>,
    threads: Option<i64>,
}

#[pymethods]
impl Tiling {
    #[new]
    fn new(job: Job) -> PyResult<Self> {
        let Job { paths, max_memory, shapes, tolerance, min_points, method, seed, crop, classes, units, threads } = job;
        let crop = crop.as_deref().map(Crop::new).transpose().map_err(exception)?;
        let memory = max_memory.as_deref().unwrap_or(Memory::DEFAULT).parse::<Memory>().map_err(exception)?;
        let options = jobs::options(shapes, tolerance, min_points, &method, seed)?;
        gaussmap::check_options(&options).map_err(exception)?;
        Ok(Self { paths, memory, selection: Selection { crop, classes }, options, units, threads })
    }

    /// The whole job in this process, as the command does it.
    fn at_once(&self, py: Python) -> PyResult<Outcome> {
        let (worker, Self { paths, memory, selection, options, units, .. }) =
            (Worker::new(self.threads)?, self.clone());
        let keep = selection.keep(Scan::least_to_keep(&paths));
        let (inputs, whole) = worker.run(py, move |_| {
            let inputs = Inputs::open(&paths)?;
            let whole = inputs.read_within(memory.whole(), keep)?;
            Ok((inputs, whole))
        })?;
        if let Some(scan) = whole {
            let Scan { inner: scan, partial } = Scan::from_files(py, anchored(scan)?, units.as_deref())?;
            let found = worker.run(py, move |progress| {
                let found = gaussmap::detect(&*selection.apply(&scan)?, &Options { progress, ..options })?;
                Ok(Detection::new(scan, found))
            })?;
            return Ok(Outcome::new(Value::Detection(found), partial));
        }
        let mut cloud = worker.run(py, move |_| LargeCloud::new(inputs.anchored()?, selection, memory))?;
        accept(py, &mut cloud.header, units.as_deref())?;
        let found = worker.run(py, move |progress| cloud.detect(&Options { progress, ..options }))?;
        Ok(Outcome::new(Value::Tiled(found.into()), false))
    }

    /// The reference system, the unit and the warnings of all files.
    fn describe(&self, py: Python) -> PyResult<(Vec<u8>, Vec<String>)> {
        self.run(py, |job| {
            let mut header = Inputs::open(&job.paths)?.header()?;
            if let Some(units) = &job.units {
                header.warnings.extend(gaussmap::restate_units(&mut header.cloud.units, units)?);
            }
            Ok((pack(&(header.cloud.crs, header.cloud.units))?, header.warnings))
        })
    }

    /// The census of one file, its number of records, and its bounds.
    fn count(&self, py: Python, file: usize) -> PyResult<Vec<u8>> {
        self.run(py, move |job| {
            let cloud = job.open(file)?;
            let (mut census, mut records, mut extent) = (cloud.census(), 0, Extent::EMPTY);
            cloud.for_each(|first, points| {
                census.count(first, points);
                (records, extent) = (records + points.len(), extent.join(Extent::of(points)));
                Ok(())
            })?;
            pack(&(census, records, extent.min, extent.max))
        })
    }

    /// The plan, its number of tiles, and those that each file reaches. Nothing, if the cloud is worked on whole.
    #[expect(clippy::type_complexity, reason = "a Python tuple")]
    fn plan(&self, py: Python, counts: Vec<Packed>) -> PyResult<Option<(Vec<u8>, usize, Vec<Vec<usize>>)>> {
        self.run(py, move |job| {
            let (mut all, mut total, mut bounds) = (None::<Census>, 0, Vec::new());
            for count in counts {
                let (census, records, min, max): (_, usize, _, _) = unpack(&count)?;
                match &mut all {
                    Some(all) => all.join(census),
                    None => all = Some(census),
                }
                total += records;
                bounds.push((min, max));
            }
            let Some(plan) = all.filter(|_| total > job.memory.whole()).map(Plan::new) else { return Ok(None) };
            Ok(Some((
                pack(&plan)?,
                plan.tiles(),
                bounds.iter().map(|&(min, max)| plan.tiles_within(min, max)).collect(),
            )))
        })
    }

    /// The model and the labels of a cloud that fits.
    fn whole(&self, py: Python, frame: Packed) -> PyResult<Labelled> {
        self.run(py, move |job| {
            let scan = gaussmap::io::read_all(&job.paths, job.selection.keep(Keep::Points))?;
            labelled(gaussmap::detect(&*job.selection.apply(&scan)?, &job.options)?, &frame)
        })
    }

    /// The owner of each record of one file, as uint32, and its points in each tile that has any.
    fn split(&self, py: Python, plan: Packed, file: usize) -> PyResult<(Vec<u8>, Parts)> {
        self.run(py, move |job| {
            let (plan, mut all, mut tiles) = (unpack::<Plan>(&plan)?, Vec::new(), Parts::new());
            job.open(file)?.for_each(|_, points| {
                let Split { owners, parts } = plan.split(points);
                all.extend_from_slice(bytemuck::cast_slice(&owners));
                for (tile, part) in parts.iter().enumerate().filter(|(_, part)| !part.is_empty()) {
                    tiles.entry(tile).or_default().extend_from_slice(bytemuck::cast_slice(part));
                }
                Ok(())
            })?;
            Ok((all, tiles))
        })
    }

    /// The tiles whose noise the plan wants to know.
    fn gauges(&self, py: Python, plan: Packed) -> PyResult<Vec<usize>> {
        self.run(py, move |_| Ok(unpack::<Plan>(&plan)?.gauges()))
    }

    fn noise(&self, py: Python, parts: Vec<Packed>) -> PyResult<Option<f64>> {
        self.run(py, move |_| Ok(usual_noise(&Cloud::from(points(&parts)))))
    }

    fn with_noise(&self, py: Python, plan: Packed, noises: Vec<Option<f64>>) -> PyResult<Vec<u8>> {
        self.run(py, move |_| pack(&unpack::<Plan>(&plan)?.with_noise(&noises)))
    }

    /// A tile's findings and labels.
    fn detect(&self, py: Python, plan: Packed, tile: usize, parts: Vec<Packed>) -> PyResult<(Vec<u8>, Vec<u8>)> {
        self.run(py, move |job| {
            let (findings, labels) = unpack::<Plan>(&plan)?.detect(tile, &Cloud::from(points(&parts)), &job.options)?;
            Ok((pack(&findings)?, bytes(&labels)))
        })
    }

    fn merge(&self, py: Python, plan: Packed, findings: Vec<Packed>) -> PyResult<Vec<u8>> {
        self.run(py, move |job| pack(&Merger::new(&unpack(&plan)?, &unpack_all::<Findings>(&findings)?, &job.options)))
    }

    fn pick(&self, py: Python, merger: Packed, tile: usize, parts: Vec<Packed>, labels: Packed) -> PyResult<Vec<u8>> {
        self.run(py, move |_| {
            pack(&unpack::<Merger>(&merger)?.pick(tile, &points(&parts), &bytemuck::pod_collect_to_vec(&labels)))
        })
    }

    fn draft(&self, py: Python, merger: Packed, picks: Vec<Packed>) -> PyResult<Vec<u8>> {
        self.run(py, move |_| pack(&Draft::new(&unpack(&merger)?, unpack_all::<Picks>(&picks)?)))
    }

    /// The labels of the points that a tile owns, as int32, and its tally.
    fn label(
        &self,
        py: Python,
        plan: Packed,
        draft: Packed,
        tile: usize,
        parts: Vec<Packed>,
        labels: Packed,
    ) -> PyResult<(Vec<u8>, Vec<u8>)> {
        self.run(py, move |_| {
            let (draft, labels) = (unpack::<Draft>(&draft)?, bytemuck::pod_collect_to_vec(&labels));
            let (labels, tally) = draft.label(&unpack(&plan)?, tile, &points(&parts), &labels);
            Ok((bytes(&labels), pack(&tally)?))
        })
    }

    /// The model, and the final id for each label.
    fn finish(
        &self,
        py: Python,
        plan: Packed,
        draft: Packed,
        tallies: Vec<Packed>,
        frame: Packed,
    ) -> PyResult<Labelled> {
        self.run(py, move |job| {
            let tallies = unpack_all::<Tally>(&tallies)?;
            labelled(unpack::<Draft>(&draft)?.finish(&unpack(&plan)?, &tallies, &job.options), &frame)
        })
    }
}

impl Tiling {
    fn run<T: Send + 'static>(
        &self,
        py: Python,
        step: impl FnOnce(Self) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let job = self.clone();
        Worker::new(self.threads)?
            .run(py, move |progress| step(Self { options: Options { progress, ..job.options }, ..job }))
    }

    fn open(&self, file: usize) -> Result<LargeCloud, Error> {
        LargeCloud::new(Inputs::open(&self.paths[file..=file])?, self.selection.clone(), self.memory)
    }
}

fn labelled(Segmentation { model, labels }: Segmentation, frame: &[u8]) -> Result<Labelled, Error> {
    let (crs, units) = unpack(frame)?;
    Ok((serde_json::to_string(&Model { crs, units, ..model }).map_err(invalid)?, bytes(&labels)))
}

fn points(parts: &[Packed]) -> Vec<DVec3> {
    let mut points = Vec::with_capacity(parts.iter().map(|part| part.len() / size_of::<DVec3>()).sum());
    let records = parts.iter().flat_map(|part| part.chunks_exact(size_of::<DVec3>()));
    points.extend(records.map(bytemuck::pod_read_unaligned::<DVec3>));
    points
}

fn bytes(labels: &[i32]) -> Vec<u8> {
    bytemuck::cast_slice(labels).into()
}

/// MessagePack names its fields, as a model's serde form needs, and unlike JSON has infinity.
fn pack(value: &impl Serialize) -> Result<Vec<u8>, Error> {
    rmp_serde::to_vec_named(value).map_err(invalid)
}

fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    rmp_serde::from_slice(bytes).map_err(invalid)
}

fn unpack_all<T: DeserializeOwned>(values: &[Packed]) -> Result<Vec<T>, Error> {
    values.iter().map(|value| unpack(value)).collect()
}

fn invalid(error: impl ToString) -> Error {
    Error::Invalid(error.to_string())
}
