use std::path::PathBuf;
use std::sync::Arc;

use gaussmap_core::{Model, Segmentation, Shape};
use gaussmap_io::{Attributes, Scalar, Scan};

use crate::formats::labelled::Labelled;

use crate::{Format, Save, formats};

/// A model with the scan that it describes: all that any output needs. It displays as a table of its shapes.
#[derive(Clone, Debug)]
pub struct Detection {
    /// The shapes.
    pub model: Model,
    /// For each record of the scan, a shape's id or [`UNLABELLED`](crate::UNLABELLED).
    pub labels: Vec<i32>,
    /// The records.
    pub scan: Arc<Scan>,
}

impl Detection {
    /// Pairs a segmentation with the scan whose records it labels.
    pub fn new(scan: impl Into<Arc<Scan>>, Segmentation { model, labels }: Segmentation) -> Self {
        Self { model, labels, scan: scan.into() }
    }

    /// The signed distance from a record to its shape; NaN if it has none.
    pub fn distance(&self, record: usize) -> f64 {
        let shape = usize::try_from(self.labels[record]).ok().and_then(|id| self.shape(id));
        shape.map_or(f64::NAN, |shape| shape.surface.distance(self.scan.cloud.points[record]))
    }

    /// A shape stands at the index of its id, unless others were deleted from a saved model.
    fn shape(&self, id: usize) -> Option<&Shape> {
        let shapes = &self.model.shapes;
        let search = || shapes.get(shapes.binary_search_by_key(&id, |shape| shape.id).ok()?);
        shapes.get(id).filter(|shape| shape.id == id).or_else(search)
    }
}

impl AsRef<Model> for Detection {
    fn as_ref(&self) -> &Model {
        &self.model
    }
}

impl Labelled for Detection {
    const CONTENT: &str = "the points with their attributes, shape ids and distances";

    fn scan(&self) -> &Scan {
        &self.scan
    }

    fn added(&self) -> Attributes {
        let fields = [("shape_id", Scalar::I32), ("shape_distance", Scalar::F32)];
        Attributes::from_fn(fields, self.labels.len(), |record| [self.labels[record].into(), self.distance(record)])
    }
}

impl Save for Detection {
    const FORMATS: &[Format<Self>] = formats::ALL;

    fn inputs(&self) -> &[PathBuf] {
        &self.scan.paths
    }

    fn warning(&self, format: &Format<Self>) -> Option<String> {
        format.guess(self)
    }
}
