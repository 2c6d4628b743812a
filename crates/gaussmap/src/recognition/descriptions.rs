//! Histograms for use in other programs.

use std::fmt;
use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;

use gaussmap_core::Progress;
use gaussmap_recognize::{Method, Sample};
use serde::Serialize;

use super::Folder;
use super::folder::{Described, describe_files};
use crate::Align::{Left, Right};
use crate::figures::{counted, decimals, fixed};
use crate::{Error, Format, Needs, Save, Table, write_json};

/// The histograms of some files, over the same cells. It displays as a summary.
#[derive(Clone, Debug)]
pub struct Descriptions {
    method: Method,
    /// A file that was not in a class's folder has an empty class.
    samples: Vec<Sample>,
    units: Option<String>,
    files: Vec<PathBuf>,
}

impl Descriptions {
    /// Describes each file, or the samples of one [`Folder`]. Adds to `warnings`, also when it fails.
    pub fn new(
        paths: &[PathBuf],
        method: Method,
        progress: &Progress,
        warnings: &mut Vec<String>,
    ) -> Result<Self, Error> {
        if let [path] = paths
            && path.is_dir()
        {
            let mut folder = Folder::new(path)?;
            let described = folder.describe(method, progress);
            warnings.append(&mut folder.warnings);
            let Described { samples, units } = described?;
            let files = samples.iter().map(|sample| sample.name.clone().into()).collect();
            return Ok(Self { method, samples, units, files });
        }
        let (results, units) = describe_files(paths, method, progress)?;
        let mut samples = Vec::new();
        for (path, result) in paths.iter().zip(results) {
            let (histogram, own) = result?;
            warnings.extend(own);
            samples.push(Sample { name: path.display().to_string(), class: String::new(), histogram });
        }
        Ok(Self { method, samples, units, files: paths.into() })
    }

    /// The knots of distance that hold the pairs of every sample.
    fn knots(&self) -> Range<i32> {
        let each = self.samples.iter().map(|sample| sample.histogram.knots());
        each.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
    }

    fn cells(&self) -> usize {
        self.knots().len() * self.method.cells_per_knot()
    }

    fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let knots = self.knots();
        self.samples.iter().map(move |Sample { name, class, histogram }| Row {
            file: name,
            class: Some(class.as_str()).filter(|class| !class.is_empty()),
            size: histogram.size(),
            histogram: histogram.shares(knots.clone()),
        })
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        #[derive(Serialize)]
        struct File<'a> {
            format: u32,
            method: String,
            units: Option<&'a str>,
            knots: Vec<i32>,
            objects: Vec<Row<'a>>,
        }
        let (method, units) = (self.method.to_string(), self.units.as_deref());
        write_json(
            &File { format: 1, method, units, knots: self.knots().collect(), objects: self.rows().collect() },
            out,
        )
    }

    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(out);
        let cells =
            self.knots().flat_map(|knot| (0..self.method.cells_per_knot()).map(move |cell| format!("k{knot}_{cell}")));
        csv.write_record(["file", "class", "size"].map(String::from).into_iter().chain(cells))?;
        for Row { file, class, size, histogram } in self.rows() {
            csv.serialize((as_text(file), as_text(class.unwrap_or_default()), size, histogram))?;
        }
        csv.flush()
    }

    fn write_npy(&self, out: &mut dyn Write) -> io::Result<()> {
        let histograms: Vec<_> = self.rows().map(|row| row.histogram).collect();
        gaussmap_io::write_npy_matrix(out, histograms.iter(), self.cells())
    }
}

#[derive(Serialize)]
struct Row<'a> {
    file: &'a str,
    class: Option<&'a str>,
    size: f64,
    histogram: Vec<f32>,
}

/// Keeps a spreadsheet from taking a name for a formula.
fn as_text(name: &str) -> String {
    if name.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{name}") } else { name.into() }
}

impl Save for Descriptions {
    const FORMATS: &[Format<Self>] = &[
        Format {
            extension: "csv",
            content: "a row for each object: file, class, size and the share in each cell",
            needs: Needs::Nothing,
            write: Self::write_csv,
        },
        Format {
            extension: "json",
            content: "the same, as a list of objects",
            needs: Needs::Nothing,
            write: Self::write_json,
        },
        Format {
            extension: "npy",
            content: "the shares alone, as a float32 matrix",
            needs: Needs::Nothing,
            write: Self::write_npy,
        },
    ];

    fn inputs(&self) -> &[PathBuf] {
        &self.files
    }
}

impl fmt::Display for Descriptions {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut table = Table::new([("file", Left), ("class", Left), ("size", Right)]);
        let least = self.samples.iter().map(|sample| sample.histogram.size()).fold(f64::MAX, f64::min);
        for Sample { name, class, histogram } in &self.samples {
            table.row([name.clone(), class.clone(), fixed(histogram.size(), decimals(least / 100.0))]);
        }
        let histograms = counted(self.samples.len(), "histogram");
        writeln!(
            f,
            "{table}\n{histograms} of {} cells ({}). Size is the mean distance between points.",
            self.cells(),
            self.method
        )
    }
}
