//! Describes and classifies clouds, in the unit of length that the samples have.

use std::borrow::{Borrow, Cow};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use gaussmap_core::{Cancelled, Cloud, DVec3, Progress};
use gaussmap_export::Unit;
use gaussmap_io::Scan;
use gaussmap_recognize::{Classifier, Histogram, Method, Object, Sample, Samples, Verdict};
use rayon::prelude::*;

use crate::{Error, Options, Selection};

/// Samples to learn from: a cloud of each object, and the name of each one's class.
pub fn samples(
    clouds: &[impl Borrow<Cloud> + Sync],
    classes: &[impl AsRef<str>],
    method: Method,
    progress: &Progress,
) -> Result<Samples, Error> {
    if clouds.len() != classes.len() {
        return Err(Error::Invalid(format!("there are {} clouds but {} class names", clouds.len(), classes.len())));
    }
    method.check()?;
    Samples::check_size(clouds.len(), 0)?;
    let units = clouds.iter().find_map(|cloud| cloud.borrow().units.clone());
    let histograms = each(clouds, progress, |cloud| describe(cloud.borrow(), method, units.as_deref()))?;
    let sample = |(index, (histogram, class)): (usize, (Result<_, Error>, &str))| {
        let histogram = histogram.map_err(|error| Error::Invalid(format!("sample {index}: {error}")))?;
        Ok::<_, Error>(Sample { name: format!("sample {index}"), class: class.into(), histogram })
    };
    let all = histograms.into_iter().zip(classes.iter().map(AsRef::as_ref)).enumerate().map(sample);
    Ok(Samples::new(all.collect::<Result<_, _>>()?, units)?)
}

/// Names the one object that a cloud shows. If it and the samples state different units, it is converted.
pub fn classify(classifier: &Classifier, cloud: &Cloud) -> Result<Verdict, Error> {
    Ok(classifier.classify(&converted(cloud, classifier.units())?)?)
}

/// Finds the objects that stand on the floors and tables of a scene, and names each. Those with most points come first.
pub fn classify_scene(classifier: &Classifier, cloud: &Cloud, progress: &Progress) -> Result<Vec<Object>, Error> {
    let scale = scale(cloud, classifier.units())?;
    let shapes = gaussmap_detect::detect(cloud, &Options { progress: progress.clone(), ..Options::default() })?;
    Ok(classifier.classify_scene(&cloud.points, &shapes, scale, progress)?)
}

/// Reads the points of a file and does `work` on them. An error names the file.
pub(super) fn read_object<T>(path: &Path, work: impl FnOnce(&Cloud) -> Result<T, Error>) -> Result<(T, Scan), Error> {
    let scan = gaussmap_io::read_points(path)?;
    match work(&*Selection::default().apply(&scan)?) {
        Err(Error::Invalid(cause)) => Err(gaussmap_io::Error::new(path, cause).into()),
        result => Ok((result?, scan)),
    }
}

pub(super) fn describe(cloud: &Cloud, method: Method, units: Option<&str>) -> Result<Histogram, Error> {
    Ok(method.describe(&converted(cloud, units)?)?)
}

/// Does `work` on each item, on all threads.
pub(super) fn each<T: Sync, U: Send>(
    items: &[T],
    progress: &Progress,
    work: impl Fn(&T) -> U + Sync,
) -> Result<Vec<U>, Cancelled> {
    let done = AtomicUsize::new(0);
    let step = |item| {
        progress.report("describing", done.fetch_add(1, Ordering::Relaxed) as f32 / items.len() as f32)?;
        Ok(work(item))
    };
    items.par_iter().map(step).collect()
}

fn converted<'a>(cloud: &'a Cloud, units: Option<&str>) -> Result<Cow<'a, [DVec3]>, Error> {
    Ok(match scale(cloud, units)? {
        1.0 => Cow::Borrowed(&cloud.points),
        scale => cloud.points.iter().map(|point| point * scale).collect(),
    })
}

/// What turns the cloud's lengths into `units`; 1 unless both units are stated.
fn scale(cloud: &Cloud, units: Option<&str>) -> Result<f64, Error> {
    let Some((from, to)) = cloud.units.as_deref().zip(units).filter(|(from, to)| from != to) else { return Ok(1.0) };
    let ratio = Unit::named(from).zip(Unit::named(to)).map(|(from, to)| from.metres / to.metres);
    ratio.ok_or_else(|| Error::Invalid(format!("its unit `{from}` cannot be converted to the samples' unit `{to}`")))
}
