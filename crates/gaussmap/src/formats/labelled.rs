//! The input's points and attributes, with what a result says of each point.

use gaussmap_io::{Attributes, Scan, write_las, write_laz, write_ply};

use crate::{Format, Needs};

/// A result that adds attributes to the records of its scan.
pub(crate) trait Labelled {
    /// What such a file holds, for help texts.
    const CONTENT: &str;

    fn scan(&self) -> &Scan;

    fn added(&self) -> Attributes;
}

pub(crate) const fn ply<T: Labelled>() -> Format<T> {
    Format {
        extension: "ply",
        content: T::CONTENT,
        needs: Needs::Attributes,
        write: |result, out| write_ply(out, result.scan(), &result.added()),
    }
}

pub(crate) const fn las<T: Labelled>() -> Format<T> {
    Format { extension: "las", write: |result, out| write_las(out, result.scan(), &result.added()), ..ply() }
}

pub(crate) const fn laz<T: Labelled>() -> Format<T> {
    Format { extension: "laz", write: |result, out| write_laz(out, result.scan(), &result.added()), ..ply() }
}
