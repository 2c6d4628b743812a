//! Several files as one cloud, which may be read whole, or batch by batch and more than once.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::error::{Cause, Error, bail};
use crate::read::read_source;
use crate::source::Source;
use crate::{Attributes, Keep, Scan, crs};

/// The files of one cloud, in order. `-` is standard input.
pub struct Inputs {
    /// Each name, with the content of a pipe, which cannot be read again.
    files: Vec<(PathBuf, Option<Source>)>,
    /// When each file had last been changed, as it was opened.
    versions: Vec<Option<SystemTime>>,
}

fn version(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}

impl Inputs {
    /// Checks that the files open, and takes in what comes through pipes.
    pub fn open(paths: &[impl AsRef<Path>]) -> Result<Self, Error> {
        let open = |path: &Path| {
            let (name, source) = match path {
                _ if path == "-" => (Path::new("standard input"), Source::drain(std::io::stdin().lock())),
                _ => (path, Source::open(path)),
            };
            Ok((name.into(), Some(source.map_err(|cause| Error::new(name, cause))?).filter(Source::is_in_memory)))
        };
        let versions = paths.iter().map(|path| version(path.as_ref())).collect();
        Ok(Self { files: paths.iter().map(|path| open(path.as_ref())).collect::<Result<_, Error>>()?, versions })
    }

    /// The same files, under names that survive a change of the working directory.
    pub fn anchored(mut self) -> Result<Self, Error> {
        for (name, _) in self.files.iter_mut().filter(|(_, content)| content.is_none()) {
            *name = std::path::absolute(&name).map_err(|cause| Error::new(&name, cause))?;
        }
        Ok(self)
    }

    /// The whole cloud, unless it has more than `most` records.
    pub fn read_within(&self, mut most: usize, keep: Keep) -> Result<Option<Scan>, Error> {
        let mut scans = Vec::new();
        for file in 0..self.files.len() {
            match self.read(file, 0..most, keep)? {
                (scan, false) if scan.cloud.points.len() <= most => {
                    most -= scan.cloud.points.len();
                    scans.push(scan);
                }
                _ => return Ok(None),
            }
        }
        self.join(scans).map(Some)
    }

    /// The cloud without its records: its fields, its reference system and unit, and its warnings.
    pub fn header(&self) -> Result<Scan, Error> {
        let header = |file| {
            // Some warnings come from the first points.
            let (mut scan, _) = self.read(file, 0..1, Keep::Attributes)?;
            (scan.cloud.points, scan.cloud.stations, scan.attributes.bytes) = Default::default();
            Ok(scan)
        };
        self.join((0..self.files.len()).map(header).collect::<Result<_, Error>>()?)
    }

    /// The records in order, about `size` at a time, without their stations. Each batch lies within one file, and comes
    /// with the index that its first record has there. It has the fields and the description of `header`.
    pub fn batches<'a>(
        &'a self,
        header: &'a Scan,
        size: usize,
        keep: Keep,
    ) -> impl Iterator<Item = Result<(usize, Scan), Error>> + 'a {
        (0..self.files.len()).flat_map(move |file| {
            let (mut start, mut first) = (Some(0), 0);
            std::iter::from_fn(move || {
                let window = start.take().map(|start| start..start + size.max(1))?;
                Some(self.read(file, window.clone(), keep).and_then(|(scan, has_more)| {
                    let records = scan.cloud.points.len();
                    let batch =
                        in_likeness(header, scan, keep).map_err(|cause| Error::new(&self.files[file].0, cause))?;
                    (start, first) = (has_more.then_some(window.end), first + records);
                    Ok((first - records, batch))
                }))
            })
        })
    }

    /// About the records of a `window` of one file, and whether it has more.
    fn read(&self, file: usize, window: Range<usize>, keep: Keep) -> Result<(Scan, bool), Error> {
        let (name, content) = &self.files[file];
        let read = || {
            let mut source = match content {
                Some(content) => content.within(window),
                None if name.exists() && version(name) != self.versions[file] => {
                    bail!("the file has changed since it was first read")
                }
                None => Source::open(name)?.within(window),
            };
            Ok((read_source(name, &mut source, keep)?, source.has_more()))
        };
        read().map_err(|cause: Cause| Error::new(name, cause))
    }

    /// Joins a scan of each file. They must not state different reference systems or units.
    fn join(&self, scans: Vec<Scan>) -> Result<Scan, Error> {
        for (file, scan) in scans.iter().enumerate() {
            let checked = scans[..file].iter().try_for_each(|earlier| crs::check_same_frame(earlier, scan));
            checked.map_err(|cause| Error::new(&self.files[file].0, cause))?;
        }
        let last = self.files.last().map(|(name, _)| name.clone()).unwrap_or_default();
        Scan::concatenate(scans).map_err(|cause| Error::new(last, cause))
    }
}

/// The records of `scan`, with the fields and the description of `header`.
fn in_likeness(header: &Scan, scan: Scan, keep: Keep) -> Result<Scan, Cause> {
    let mut batch = header.clone();
    batch.attributes = if keep == Keep::Points || scan.attributes.fields() == header.attributes.fields() {
        scan.attributes
    } else {
        Attributes::concatenate(&[(&header.attributes, 0), (&scan.attributes, scan.cloud.points.len())])?
    };
    batch.cloud.points = scan.cloud.points;
    Ok(batch)
}
