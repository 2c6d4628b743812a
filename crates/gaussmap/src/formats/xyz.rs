use gaussmap_io::{Attributes, Scalar, write_text};

use crate::{Detection, Format, Needs};

pub(super) const FORMAT: Format<Detection> = Format {
    extension: "xyz",
    content: "a line of text for each point: x, y, z and shape id",
    needs: Needs::Points,
    write: |Detection { labels, scan, .. }, out| {
        let ids = Attributes::from_fn([("shape_id", Scalar::I32)], labels.len(), |record| [labels[record].into()]);
        write_text(out, &scan.cloud.points, &ids, b' ', false)
    },
};
