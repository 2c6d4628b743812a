use gaussmap_io::{Attributes, write_npy};

use crate::{Detection, Format, Needs};

pub(super) const FORMAT: Format<Detection> = Format {
    extension: "npy",
    content: "a shape id, or -1, for each input record",
    needs: Needs::Points,
    write: |Detection { labels, .. }, out| write_npy(out, &Attributes::ids("shape_id", labels)),
};
