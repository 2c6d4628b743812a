use std::path::PathBuf;
use std::sync::Arc;

use gaussmap_core::UNLABELLED;
use gaussmap_io::{Attributes, Scalar, Scan, write_las, write_laz, write_npy, write_ply};
use gaussmap_recognize::Object;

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

    fn ids(&self) -> Attributes {
        let labels = self.labels();
        Attributes::from_fn([("object_id", Scalar::I32)], labels.len(), |record| [labels[record].into()])
    }
}

const PLY: Format<Inventory> = Format {
    extension: "ply",
    content: "with --scene, the points with their attributes and object ids",
    needs: Needs::Attributes,
    write: |inventory, out| write_ply(out, &inventory.scan, &inventory.ids()),
};

impl Save for Inventory {
    const FORMATS: &[Format<Self>] = &[
        PLY,
        Format { extension: "las", write: |inventory, out| write_las(out, &inventory.scan, &inventory.ids()), ..PLY },
        Format { extension: "laz", write: |inventory, out| write_laz(out, &inventory.scan, &inventory.ids()), ..PLY },
        Format {
            extension: "npy",
            content: "with --scene, an object id, or -1, for each input record",
            needs: Needs::Points,
            write: |inventory, out| write_npy(out, &inventory.ids()),
        },
    ];

    fn inputs(&self) -> &[PathBuf] {
        &self.scan.paths
    }
}
