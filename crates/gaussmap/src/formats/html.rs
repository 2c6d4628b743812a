use gaussmap_export::ShapeReport;

use crate::{Detection, Format, Needs};

pub(super) const FORMAT: Format<Detection> = Format {
    extension: "html",
    content: "a report with a 3D view, in one file that needs no network",
    needs: Needs::Points,
    write: |Detection { model, labels, scan }, out| {
        ShapeReport { model, points: &scan.cloud.points, labels, sources: &scan.paths }.write(out)
    },
};
