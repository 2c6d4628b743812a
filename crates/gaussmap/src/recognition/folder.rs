//! Samples on disk: `DIR/CLASS/*`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use gaussmap_core::Progress;
use gaussmap_io::{Error as FileError, readable_extensions};
use gaussmap_recognize::{Histogram, Method, Sample, Samples};
use rayon::prelude::*;

use super::objects::{describe, each, read_object};
use crate::Error;

/// Notes and tables have these extensions as often as clouds do.
const GENERAL_EXTENSIONS: [&str; 3] = ["txt", "csv", "tsv"];

/// A folder that holds a folder for each class, which holds a cloud for each sample.
#[derive(Clone, Debug)]
pub struct Folder {
    path: PathBuf,
    classes: Vec<PathBuf>,
    files: Vec<PathBuf>,
    /// What was left out, and what else to know, one line each.
    pub warnings: Vec<String>,
}

impl Folder {
    /// Lists a folder, without reading any file.
    pub fn new(path: impl Into<PathBuf>) -> Result<Self, Error> {
        let mut folder = Self { path: path.into(), classes: Vec::new(), files: Vec::new(), warnings: Vec::new() };
        folder.classes = folder.entries(&folder.path.clone(), Path::is_dir, "it is in no class's folder")?;
        if folder.classes.is_empty() {
            return Err(FileError::new(folder.path, "holds no classes; samples are laid out as DIR/CLASS/FILE").into());
        }
        for class in folder.classes.clone() {
            // A link to nothing is a sample that cannot be read.
            let files = folder.entries(
                &class,
                |path| path.is_file() || !path.exists(),
                "a sample is a file directly in its class's folder",
            )?;
            folder.files.extend(files);
        }
        Ok(folder)
    }

    /// The files that may be samples, by class and then by name.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Reads and describes the samples to learn from.
    ///
    /// A file that is not a cloud is left out, with a warning. A cloud that cannot be read is an error, as is a class
    /// without samples.
    pub fn samples(&mut self, method: Method, progress: &Progress) -> Result<Samples, Error> {
        let path = self.path.clone();
        let about_folder = |error: gaussmap_recognize::Error| FileError::new(&path, error.to_string());
        Samples::check_size(self.files.len(), self.classes.len()).map_err(about_folder)?;
        let Described { samples, units } = self.describe(method, progress)?;
        for (class, samples) in self.classes.iter().zip(samples.chunk_by(|a, b| a.class == b.class)) {
            if samples.len() == 1 {
                let class = class.display();
                self.warnings.push(format!(
                    "{class}: the class has one sample, so it cannot be tested and will be hard to recognise"
                ));
            }
        }
        Ok(Samples::new(samples, units).map_err(about_folder)?)
    }

    pub(super) fn describe(&mut self, method: Method, progress: &Progress) -> Result<Described, Error> {
        let (results, units) = describe_files(&self.files, method, progress)?;
        let extension = |path: &Path| path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let read = self.files.iter().zip(&results).filter(|(_, result)| result.is_ok());
        let particular = readable_extensions().filter(|known| !GENERAL_EXTENSIONS.contains(known)).map(String::from);
        let of_clouds: BTreeSet<_> = read.map(|(path, _)| extension(path)).chain(particular).collect();

        let (mut samples, mut faults) = (Vec::new(), Vec::new());
        for (path, result) in self.files.iter().zip(results) {
            match result {
                Ok((histogram, warnings)) => {
                    let class = name(path.parent().unwrap_or(path));
                    samples.push(Sample { name: path.display().to_string(), class, histogram });
                    self.warnings.extend(warnings);
                }
                Err(error) if of_clouds.contains(&extension(path)) => faults.push(error),
                Err(error) => self.warnings.push(format!("{error}; left out, as it is not a point cloud")),
            }
        }
        let present: BTreeSet<_> = samples.iter().map(|sample| &sample.class).collect();
        let empty = self.classes.iter().filter(|class| !present.contains(&name(class)));
        faults.extend(
            empty.map(|class| FileError::new(class, "the class has no samples; add some, or remove its folder").into()),
        );
        // All are named at once, so that they can be mended at once.
        let mut faults = faults.into_iter();
        let first = faults.next();
        self.warnings.extend(faults.map(|fault| fault.to_string()));
        first.map_or(Ok(Described { samples, units }), Err)
    }

    /// The `wanted` entries of a folder, by name. The others get a warning that says `why`.
    fn entries(&mut self, folder: &Path, wanted: fn(&Path) -> bool, why: &str) -> Result<Vec<PathBuf>, Error> {
        let listed = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut entries: Vec<PathBuf> = listed.map_err(|cause| FileError::new(folder, cause))?;
        entries.sort();
        entries.retain(|entry| {
            let hidden = name(entry).starts_with('.') || name(entry) == "__MACOSX";
            let why = if hidden { Some("it is hidden") } else { (!wanted(entry)).then_some(why) };
            self.warnings.extend(why.map(|why| format!("{}: left out, as {why}", entry.display())));
            why.is_none()
        });
        Ok(entries)
    }
}

/// Samples, all in one unit.
pub(super) struct Described {
    pub samples: Vec<Sample>,
    pub units: Option<String>,
}

/// A file's histogram and warnings.
type Outcome = Result<(Histogram, Vec<String>), Error>;

/// Describes each file in the unit of the first that states one, and gives that unit.
pub(super) fn describe_files(
    paths: &[PathBuf],
    method: Method,
    progress: &Progress,
) -> Result<(Vec<Outcome>, Option<String>), Error> {
    method.check()?;
    let read = |path: &Path, units: Option<&str>| {
        let (histogram, scan) = read_object(path, |cloud| describe(cloud, method, units))?;
        Ok((scan.cloud.units, (histogram, scan.warnings)))
    };
    let mut results: Vec<Result<_, Error>> = each(paths, progress, |path| read(path, None))?;
    let units = results.iter().flatten().find_map(|(units, _)| units.clone());
    results.par_iter_mut().zip(paths).for_each(|(result, path)| {
        if result.as_ref().is_ok_and(|(own, _)| own.is_some() && *own != units) {
            *result = read(path, units.as_deref());
        }
    });
    Ok((results.into_iter().map(|result| Ok(result?.1)).collect(), units))
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}
