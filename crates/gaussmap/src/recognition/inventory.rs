use std::path::PathBuf;
use std::sync::Arc;

use gaussmap_core::UNLABELLED;
use gaussmap_io::{Attributes, Scan, write_npy};
use gaussmap_recognize::Object;

use crate::formats::labelled::{self, Labelled};
use crate::{Format, Needs, Save};

/// The objects of a scene, with the scan that they are in. An object's id is its index.
#[derive(Clone, Debug)]
pub struct Inventory {
    /// The objects.
    pub objects: Vec<Object>,
    /// The records.
    pub scan: Arc<Scan>,
}

impl Inventory {
    /// For each record, an object's id or [`UNLABELLED`].
    pub fn labels(&self) -> Vec<i32> {
        let mut labels = vec![UNLABELLED; self.scan.cloud.points.len()];
        for (id, object) in (0..).zip(&self.objects) {
            object.records.iter().for_each(|&record| labels[record] = id);
        }
        labels
    }
}

impl Labelled for Inventory {
    const CONTENT: &str = "with --scene, the points with their attributes and object ids";

    fn scan(&self) -> &Scan {
        &self.scan
    }

    fn added(&self) -> Attributes {
        Attributes::ids("object_id", &self.labels())
    }
}

impl Save for Inventory {
    const FORMATS: &[Format<Self>] = &[
        labelled::ply(),
        labelled::las(),
        labelled::laz(),
        Format {
            extension: "npy",
            content: "with --scene, an object id, or -1, for each input record",
            needs: Needs::Points,
            write: |inventory, out| write_npy(out, &inventory.added()),
        },
    ];

    fn inputs(&self) -> &[PathBuf] {
        &self.scan.paths
    }
}
