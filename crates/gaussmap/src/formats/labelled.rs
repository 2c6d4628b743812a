//! The input's points and attributes, with each point's shape and its distance from it.

use gaussmap_io::{Attributes, Scalar, write_las, write_laz, write_ply};

use crate::{Detection, Format, Needs};

pub(super) const PLY: Format<Detection> = Format {
    extension: "ply",
    content: "the points with their attributes, shape ids and distances",
    needs: Needs::Attributes,
    write: |detection, out| write_ply(out, &detection.scan, &labels(detection)),
};
pub(super) const LAS: Format<Detection> =
    Format { extension: "las", write: |detection, out| write_las(out, &detection.scan, &labels(detection)), ..PLY };
pub(super) const LAZ: Format<Detection> =
    Format { extension: "laz", write: |detection, out| write_laz(out, &detection.scan, &labels(detection)), ..PLY };

pub(super) fn labels(detection: &Detection) -> Attributes {
    let fields = [("shape_id", Scalar::I32), ("shape_distance", Scalar::F32)];
    Attributes::from_fn(fields, detection.labels.len(), |record| {
        [detection.labels[record].into(), detection.distance(record)]
    })
}
