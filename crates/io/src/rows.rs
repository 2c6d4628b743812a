//! Text files as numbered rows, parsed on all threads without holding the file in memory.

use std::ops::Range;

use glam::DVec3;
use rayon::prelude::*;

use crate::error::{Cause, Result, bail, quoted};
use crate::number::next_number;
use crate::pieces::decode;
use crate::records::{Layout, Role};
use crate::source::{BLOCK, LONGEST_TEXT, Source};
use crate::{Attributes, Scan};

pub(crate) const TOO_LONG: &str = "this line is longer than the limit of 1 MB";

/// The lines of a text that hold data.
pub(crate) struct Rows<'a> {
    source: &'a Source,
    is_row: &'a (dyn Fn(&[u8]) -> bool + Sync),
    blocks: Vec<Block>,
}

/// A run of whole lines.
struct Block {
    bytes: Range<u64>,
    rows: Range<usize>,
}

/// The lines of `text` that are not blank, each with the offset of its end. CR, LF and CRLF all end a line.
pub(crate) fn lines(text: &[u8]) -> impl Iterator<Item = (&[u8], usize)> {
    let mut start = 0;
    memchr::memchr2_iter(b'\n', b'\r', text).chain([text.len()]).filter_map(move |end| {
        let line = &text[std::mem::replace(&mut start, end + 1)..end];
        (!line.iter().all(|&byte| byte <= b' ')).then_some((line, end))
    })
}

/// Whether a line is other than a `#` comment.
pub(crate) fn is_not_comment(line: &[u8]) -> bool {
    !line.trim_ascii_start().starts_with(b"#")
}

/// An error about the line that holds byte `offset`.
pub(crate) fn error_at(source: &Source, offset: u64, message: impl std::fmt::Display) -> Cause {
    let (mut feeds, mut returns, mut buffer) = (0, 0, Vec::new());
    for start in (0..offset).step_by(BLOCK) {
        if let Err(cause) = source.fill(start..offset.min(start + BLOCK as u64), &mut buffer) {
            return cause;
        }
        feeds += memchr::memchr_iter(b'\n', &buffer).count();
        returns += memchr::memchr_iter(b'\r', &buffer).count();
    }
    format!("line {}: {message}", 1 + if feeds > 0 { feeds } else { returns }).into()
}

impl<'a> Rows<'a> {
    /// Finds the lines from byte `start` on that are not blank and that `is_row` accepts.
    pub fn index(source: &'a Source, start: u64, is_row: &'a (dyn Fn(&[u8]) -> bool + Sync)) -> Result<Self> {
        let mut ranges = Vec::new();
        let mut start = start;
        while start < source.len() {
            let end = line_end(source, start + BLOCK as u64)?;
            ranges.push(start..end);
            start = end;
        }
        let count = |buffer: &mut Vec<u8>, range: &Range<u64>| {
            source.fill(range.clone(), buffer)?;
            Ok(lines(buffer).filter(|(line, _)| is_row(line)).count())
        };
        let counts: Vec<usize> = ranges.par_iter().map_init(Vec::new, count).collect::<Result<_>>()?;
        let mut total = 0;
        let blocks = ranges.into_iter().zip(counts).map(|(bytes, count)| {
            total += count;
            Block { bytes, rows: total - count..total }
        });
        Ok(Self { source, is_row, blocks: blocks.collect() })
    }

    pub fn len(&self) -> usize {
        self.blocks.last().map_or(0, |block| block.rows.end)
    }

    /// The `count` rows from `first` on, or an error if the file ends before they do.
    pub fn require(&self, first: usize, count: u64, items: &str) -> Result<Range<usize>> {
        let held = self.len().saturating_sub(first);
        if count > held as u64 {
            let message = format!("truncated: the file ends here, after {held} of {count} {items}");
            return Err(error_at(self.source, self.source.len().saturating_sub(1), message));
        }
        Ok(first..first + count as usize)
    }

    /// Parses a few rows in order.
    pub fn map<T>(&self, rows: Range<usize>, mut parse: impl FnMut(&[u8]) -> Result<T, String>) -> Result<Vec<T>> {
        let (mut values, mut buffer) = (Vec::new(), Vec::new());
        for block in self.holding(&rows) {
            self.visit(block, &rows, &mut buffer, |_, line| parse(line).map(|value| values.push(value)))?;
        }
        Ok(values)
    }

    /// Makes a record of each of `rows`. `parse` gives a row's point, and writes its attributes.
    pub fn scan(
        &self,
        rows: Range<usize>,
        attributes: &Attributes,
        parse: impl Fn(&[u8], &mut [u8]) -> Result<DVec3, String> + Sync,
    ) -> Result<Scan> {
        let (blocks, stride) = (self.holding(&rows), attributes.stride());
        let pieces: Vec<_> = blocks.iter().map(|b| b.rows.end.min(rows.end) - b.rows.start.max(rows.start)).collect();
        decode(self.source, attributes, &pieces, |piece, _, buffer, points, bytes| {
            self.visit(&blocks[piece], &rows, buffer, |index, line| {
                points[index] = parse(line, &mut bytes[index * stride..][..stride])?;
                Ok(())
            })
        })
    }

    /// Makes a record of each of `rows`, which give the fields of `layout` with blanks between them.
    pub fn table(&self, rows: Range<usize>, layout: &Layout) -> Result<Scan> {
        // Fields past the last one wanted go unparsed, but a file that is cut short ends in a row that lacks some.
        if let Some(last) = rows.clone().last() {
            self.map(last..last + 1, |line| {
                parse_fields(line, &layout.fields, &mut vec![0; layout.attributes.stride()])
            })?;
        }
        let wanted = layout.fields.iter().rposition(|(_, role)| !matches!(role, Role::Skipped)).unwrap_or(0);
        self.scan(rows, &layout.attributes, |line, record| parse_fields(line, &layout.fields[..=wanted], record))
    }

    fn holding(&self, rows: &Range<usize>) -> &[Block] {
        let first = self.blocks.partition_point(|block| block.rows.end <= rows.start);
        let rest = &self.blocks[first..];
        &rest[..rest.partition_point(|block| block.rows.start < rows.end)]
    }

    /// Calls `each` with the block's share of `rows`, numbered from 0.
    #[inline]
    fn visit(
        &self,
        block: &Block,
        rows: &Range<usize>,
        buffer: &mut Vec<u8>,
        mut each: impl FnMut(usize, &[u8]) -> Result<(), String>,
    ) -> Result<()> {
        self.source.fill(block.bytes.clone(), buffer)?;
        let share = lines(buffer).filter(|(line, _)| (self.is_row)(line));
        let share = share.take(rows.end.min(block.rows.end) - block.rows.start);
        for (index, (line, end)) in share.skip(rows.start.saturating_sub(block.rows.start)).enumerate() {
            each(index, line).map_err(|message| error_at(self.source, block.bytes.start + end as u64, message))?;
        }
        Ok(())
    }
}

/// Parses numbers with blanks between them into a point and its attribute `record`.
#[inline]
fn parse_fields(line: &[u8], fields: &[(crate::Scalar, Role)], record: &mut [u8]) -> Result<DVec3, String> {
    let (mut point, mut rest) = (DVec3::ZERO, line);
    for (_, role) in fields {
        let Some(value) = next_number(&mut rest)? else {
            bail!("the row {} ends too soon", quoted(line));
        };
        role.assign(value, &mut point, record);
    }
    Ok(point)
}

/// The offset just past the first line break at or after `from`, or the end of the file.
fn line_end(source: &Source, from: u64) -> Result<u64> {
    /// A few lines of numbers, so that one read mostly finds a break.
    const STEP: usize = 512;
    let mut buffer = Vec::new();
    for start in (from..source.len()).step_by(STEP) {
        if start - from > LONGEST_TEXT as u64 {
            return Err(error_at(source, from, TOO_LONG));
        }
        source.fill(start..source.len().min(start + STEP as u64), &mut buffer)?;
        if let Some(index) = memchr::memchr2(b'\n', b'\r', &buffer) {
            return Ok(start + index as u64 + 1);
        }
    }
    Ok(source.len())
}
