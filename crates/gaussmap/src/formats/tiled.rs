//! The files of a [`Detection`], written batch by batch for a [`TiledDetection`].

use std::io::{self, Write};

use gaussmap_export::ShapeReport;
use gaussmap_io::{Batches, Keep, Scalar, write_las_batches, write_laz_batches, write_npy_header, write_ply_batches};

use super::labelled::{self, Labelled};
use super::{html, npy, xyz};
use crate::{Detection, Format, Save, TiledDetection};

/// The records from which a report picks those that it shows.
const REPORTED: usize = 2_000_000;

pub(crate) const TILED: &[Format<TiledDetection>] = &[
    Format::JSON,
    Format::GMAP,
    Format::CSV,
    Format::STEP,
    Format::STP,
    Format::DXF,
    Format::OBJ,
    like(html::FORMAT, report),
    like(npy::FORMAT, labels),
    like(labelled::ply(), |found, out| with_attributes(found, out, write_ply_batches)),
    like(labelled::las(), |found, out| with_attributes(found, out, write_las_batches)),
    like(labelled::laz(), |found, out| with_attributes(found, out, write_laz_batches)),
    like(xyz::FORMAT, |found, out| found.for_each(Keep::Points, |batch| (xyz::FORMAT.write)(batch, out))),
];

const fn like(
    whole: Format<Detection>,
    write: fn(&TiledDetection, &mut dyn Write) -> io::Result<()>,
) -> Format<TiledDetection> {
    Format { extension: whole.extension, content: whole.content, needs: whole.needs, write }
}

fn report(found: &TiledDetection, out: &mut dyn Write) -> io::Result<()> {
    let (mut points, mut labels, mut passed) = (Vec::new(), Vec::new(), 0);
    let rate = REPORTED as f64 / found.records() as f64;
    // Steps of the golden ratio fall in with no scan pattern.
    let is_shown = |record: u64| record.wrapping_mul(0x9e37_79b9_7f4a_7c15) as f64 / u64::MAX as f64 <= rate;
    found.for_each(Keep::Points, |batch| {
        for record in (0..batch.labels.len()).filter(|record| is_shown((passed + record) as u64)) {
            points.push(batch.scan.cloud.points[record]);
            labels.push(batch.labels[record]);
        }
        passed += batch.labels.len();
        Ok(())
    })?;
    ShapeReport { model: &found.model, points: &points, labels: &labels, sources: found.inputs() }.write(out)
}

fn labels(found: &TiledDetection, out: &mut dyn Write) -> io::Result<()> {
    write_npy_header(out, Scalar::I32, found.records(), 1)?;
    found.labels().try_for_each(|labels| {
        let bytes: Vec<_> = labels.map_err(io::Error::other)?.into_iter().map(i32::to_le_bytes).collect();
        out.write_all(bytes.as_flattened())
    })
}

fn with_attributes(
    found: &TiledDetection,
    out: &mut dyn Write,
    write: fn(&mut dyn Write, Batches) -> io::Result<()>,
) -> io::Result<()> {
    write(out, &|visit| found.for_each(Keep::Attributes, |batch| visit(&batch.scan, &batch.added())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_of_a_whole_cloud_is_here() {
        assert!(
            TILED.iter().map(|format| format.extension).eq(super::super::ALL.iter().map(|format| format.extension))
        );
    }
}
