//! The formats that need only the model, whether it is freshly found or was saved.

use gaussmap_core::Model;
use gaussmap_export::{Unit, write_csv, write_dxf, write_gmap, write_obj, write_step};

use crate::{Format, Needs, write_json};

impl<T: AsRef<Model>> Format<T> {
    pub(crate) const JSON: Self = Self {
        extension: "json",
        content: "the model",
        needs: Needs::Nothing,
        write: |result, out| write_json(result.as_ref(), out),
    };
    pub(crate) const GMAP: Self = Self {
        extension: "gmap",
        content: "the same model, compact",
        write: |result, out| write_gmap(result.as_ref(), out),
        ..Self::JSON
    };
    pub(crate) const CSV: Self = Self {
        extension: "csv",
        content: "a row for each shape, for spreadsheets",
        write: |result, out| write_csv(result.as_ref(), out),
        ..Self::JSON
    };
    pub(crate) const STEP: Self = Self {
        extension: "step",
        content: "trimmed analytic faces, for CAD",
        write: |result, out| write_step(result.as_ref(), out),
        ..Self::JSON
    };
    pub(crate) const STP: Self = Self { extension: "stp", ..Self::STEP };
    pub(crate) const DXF: Self = Self {
        extension: "dxf",
        content: "meshes, outlines and centre lines, on a layer for each kind",
        write: |result, out| write_dxf(result.as_ref(), out),
        ..Self::JSON
    };
    pub(crate) const OBJ: Self = Self {
        extension: "obj",
        content: "a mesh for each shape",
        write: |result, out| write_obj(result.as_ref(), out),
        ..Self::JSON
    };

    /// What a file of this format has to guess about the model.
    pub(crate) fn guess(&self, result: &T) -> Option<String> {
        let is_step = [Self::STEP.extension, Self::STP.extension].contains(&self.extension);
        (is_step && Unit::of(result.as_ref()).is_none())
            .then(|| "STEP needs a unit and the input states none, so it says metres; `--units` (in Python, `units=`) gives another".into())
    }
}
