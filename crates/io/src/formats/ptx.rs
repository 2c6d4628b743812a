//! Leica's PTX: scans one after another, each a grid of points in the scanner's frame behind ten lines of header.

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use super::Format;
use crate::attributes::COLOURS;
use crate::error::Result;
use crate::number::{count, numbers, words};
use crate::records::Layout;
use crate::rows::{Rows, is_not_comment, lines};
use crate::source::Source;
use crate::{Keep, Scalar, Scan};

pub(crate) const FORMAT: Format = Format { name: "PTX", extensions: &["ptx"], recognises, read };

/// The numbers on each line of a header: columns, rows, the scanner's position, its axes, and a 4 by 4 matrix.
const HEADER: [usize; 10] = [1, 1, 3, 3, 3, 3, 4, 4, 4, 4];

fn recognises(head: &[u8], _: u64) -> bool {
    lines(head).map(|(line, _)| words(line).count()).take(HEADER.len()).eq(HEADER)
}

fn read(source: &Source, keep: Keep) -> Result<Scan> {
    let rows = Rows::index(source, 0, &is_not_comment)?;
    let (mut scans, mut next) = (Vec::new(), 0);
    while next < rows.len() || scans.is_empty() {
        let header = rows.require(next, HEADER.len() as u64, "header lines")?;
        let grid = rows.map(next..next + 2, count)?;
        let vectors = rows.map(next + 2..header.end, |line| numbers(line).map(DVec3::from))?;
        let points = rows.require(header.end, grid[0].saturating_mul(grid[1]), "points")?;
        next = points.end;

        let width = rows.map(points.start..points.end.min(points.start + 1), |line| Ok(words(line).count()))?;
        let mut fields = vec![("x", Scalar::F64), ("y", Scalar::F64), ("z", Scalar::F64), ("intensity", Scalar::F32)];
        fields.extend(COLOURS.map(|name| (name, Scalar::U8)));
        fields.truncate(width.first().map_or(3, |width| *width.max(&3)));
        let mut scan = rows.table(points, &Layout::new(&fields, keep)?)?;

        // The matrix multiplies row vectors, so its rows are the images of the axes and of the origin.
        let pose = DAffine3::from_cols(vectors[4], vectors[5], vectors[6], vectors[7]);
        // A ray that hit nothing is written as the origin.
        let place = |point: DVec3| if point == DVec3::ZERO { DVec3::NAN } else { pose.transform_point3(point) };
        scan.cloud.points.par_iter_mut().for_each(|point| *point = place(*point));
        scan.measured_from(if vectors[0] == DVec3::ZERO { pose.translation } else { vectors[0] });
        scans.push(scan);
    }
    Scan::concatenate(scans)
}
