//! Leica's PTS: scans one after another, each a count and then that many rows. Many files have the rows alone.

use super::{Format, xyz};
use crate::error::Result;
use crate::number::count;
use crate::rows::{Rows, lines};
use crate::source::{GLIMPSE, Source};
use crate::{Keep, Scan};

pub(crate) const FORMAT: Format = Format { name: "PTS", extensions: &["pts"], recognises: |_, _| false, read };

fn read(source: &Source, keep: Keep) -> Result<Scan> {
    let head = source.head(GLIMPSE)?;
    let starts_with_count =
        lines(&head).find(|(line, _)| xyz::is_row(line)).is_some_and(|(line, _)| count(line).is_ok());
    if !starts_with_count {
        return (xyz::FORMAT.read)(source, keep);
    }
    let rows = Rows::index(source, 0, &xyz::is_row)?;
    let (mut ranges, mut next) = (Vec::new(), 0);
    while next < rows.len() {
        let declared =
            rows.map(next..next + 1, |line| count(line).map_err(|why| format!("after the declared points, {why}")))?;
        let range = rows.require(next + 1, declared[0], "points")?;
        next = range.end;
        ranges.extend((!range.is_empty()).then_some(range));
    }
    if ranges.is_empty() {
        return Ok(Scan::default());
    }
    let table = xyz::Table::sniff(source, keep)?;
    table.check_end(source)?;
    let scans = ranges.into_iter().map(|range| table.scan(&rows, range)).collect::<Result<_>>()?;
    Ok(table.annotate(Scan::concatenate(scans)?))
}
