use gaussmap_io::{Attributes, write_text};

use crate::{Detection, Format, Needs};

pub(super) const FORMAT: Format<Detection> = Format {
    extension: "xyz",
    content: "a line of text for each point: x, y, z and shape id",
    needs: Needs::Points,
    write: |Detection { labels, scan, .. }, out| {
        write_text(out, &scan.cloud.points, &Attributes::ids("shape_id", labels), b' ', false)
    },
};
