use crate::{Detection, Format, Needs, write_json};

pub(super) const FORMAT: Format<Detection> = Format {
    extension: "json",
    content: "the model",
    needs: Needs::Nothing,
    write: |detection, out| write_json(&detection.model, out),
};
