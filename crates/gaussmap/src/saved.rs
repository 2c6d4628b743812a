//! A model without its scan.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gaussmap_core::{Model, Segmentation};
use gaussmap_export::ShapeReport;

use crate::{Detection, Error, Format, Needs, Save};

/// A sample has as many points as the shapes had, but no more than this unless more are asked for.
const USUAL_SAMPLE: usize = 10_000_000;

/// A model without its scan. It saves in every model format, and as a cloud that is sampled from its surfaces.
#[derive(Clone, Debug)]
pub struct SavedModel {
    /// The shapes.
    pub model: Model,
    /// The file that it was read from, if any.
    pub path: Option<PathBuf>,
    /// The size of a sampled cloud. By default, the number of points that the shapes explained, up to ten million.
    pub points: Option<usize>,
    /// The seed of that sample.
    pub seed: u64,
}

impl SavedModel {
    /// Reads a `.gmap` or `.json` file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self { path: Some(path.as_ref().into()), ..gaussmap_export::load(path)?.into() })
    }

    /// Points on the bounded surfaces, spread evenly by area, each labelled with its shape.
    pub fn sample(&self) -> io::Result<Detection> {
        let count = self.points.unwrap_or(self.model.explained().min(USUAL_SAMPLE));
        let (cloud, labels) = gaussmap_export::sample(&self.model, count, self.seed)?;
        Ok(Detection::new(crate::Scan::from(cloud), Segmentation { model: self.model.clone(), labels }))
    }

    fn write_sample(&self, extension: &str, out: &mut dyn Write) -> io::Result<()> {
        let format = Detection::format(&Path::new("sample").with_extension(extension)).map_err(io::Error::other)?;
        (format.write)(&self.sample()?, out)
    }
}

impl From<Model> for SavedModel {
    fn from(model: Model) -> Self {
        Self { model, path: None, points: None, seed: 0 }
    }
}

impl AsRef<Model> for SavedModel {
    fn as_ref(&self) -> &Model {
        &self.model
    }
}

const PLY: Format<SavedModel> = Format {
    extension: "ply",
    content: "points sampled from the surfaces, with their shape ids",
    needs: Needs::Nothing,
    write: |saved, out| saved.write_sample("ply", out),
};

impl Save for SavedModel {
    const FORMATS: &[Format<Self>] = &[
        Format::JSON,
        Format::GMAP,
        Format::CSV,
        Format::STEP,
        Format::STP,
        Format::DXF,
        Format::OBJ,
        Format {
            extension: "html",
            content: "a report with a 3D view of the surfaces",
            needs: Needs::Nothing,
            write: |saved, out| {
                ShapeReport { model: &saved.model, points: &[], labels: &[], sources: saved.inputs() }.write(out)
            },
        },
        PLY,
        Format { extension: "las", write: |saved, out| saved.write_sample("las", out), ..PLY },
        Format { extension: "laz", write: |saved, out| saved.write_sample("laz", out), ..PLY },
        Format { extension: "xyz", write: |saved, out| saved.write_sample("xyz", out), ..PLY },
    ];

    fn inputs(&self) -> &[PathBuf] {
        self.path.as_slice()
    }

    fn warning(&self, format: &Format<Self>) -> Option<String> {
        format.guess(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_lies_on_its_shapes_after_one_is_deleted() {
        let mut model = crate::generate(&crate::read_scene("cube").unwrap()).unwrap().model;
        model.shapes.remove(1);
        let sample = SavedModel::from(model).sample().unwrap();
        assert!(sample.labels.contains(&5) && !sample.labels.contains(&1));
        assert!((0..sample.labels.len()).all(|record| sample.distance(record).abs() < 1e-9));
    }
}
