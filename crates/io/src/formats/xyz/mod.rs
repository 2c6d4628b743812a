//! Columns of numbers in text, as programs, people and spreadsheets save them.

mod columns;
mod dialect;
mod write;

use std::ops::Range;

use glam::DVec3;

use self::columns::Columns;
use self::dialect::Dialect;
pub use self::write::write;
use super::Format;
use crate::error::{Result, bail, quoted};
use crate::records::{Layout, Role};
use crate::rows::{Rows, error_at, lines};
use crate::source::{LONGEST_TEXT, Source};
use crate::{Keep, Scan};

pub(crate) const FORMAT: Format = Format {
    name: "text",
    extensions: &["xyz", "txt", "csv", "tsv", "asc", "pwn", "xyzn", "xyzrgb", "neu"],
    recognises: |_, _| false,
    read,
};

/// The lines from which the layout is worked out. A title and a header must end within them.
const SAMPLE_LINES: usize = 1000;

/// Whether a line is other than a comment, a rule, or a spreadsheet's row of empty cells.
pub(super) fn is_row(line: &[u8]) -> bool {
    match line.iter().position(|byte| !b" \t,;|\"'".contains(byte)).map(|first| &line[first..]) {
        Some([b'0'..=b'9', ..] | [b'#', b'N', b'/', b'A', ..]) => true,
        None | Some([b'#' | b'%' | b'!', ..] | [b'/', b'/', ..] | [b'-', b'-', b'-', ..] | [b'=', b'=', ..]) => false,
        Some(_) => true,
    }
}

fn read(source: &Source, keep: Keep) -> Result<Scan> {
    let table = Table::sniff(source, keep)?;
    // Files that were joined end to end repeat their header.
    let is_point = |line: &[u8]| is_row(line) && line != table.columns.header;
    let rows = Rows::index(source, table.start, &is_point)?;
    table.finish(source, table.scan(&rows, 0..rows.len())?)
}

/// How a file's rows are laid out.
pub(super) struct Table {
    dialect: Dialect,
    columns: Columns,
    layout: Layout,
    /// The offset of the first row of numbers.
    start: u64,
    /// The rows of numbers at the top of the file.
    sample: Vec<Vec<u8>>,
}

impl Table {
    pub fn sniff(source: &Source, keep: Keep) -> Result<Self> {
        let head = source.head(LONGEST_TEXT)?;
        let whole = head.len() as u64 == source.len();
        let top: Vec<_> = lines(&head).filter(|(_, end)| whole || *end < head.len()).take(SAMPLE_LINES).collect();
        if top.iter().take(4).any(|(line, _)| line.contains(&0)) {
            bail!("this is not text, or it is UTF-16 without a byte-order mark; save it as UTF-8");
        }
        let texts: Vec<&[u8]> = top.iter().map(|(line, _)| *line).collect();
        let candidates: Vec<&[u8]> = texts.iter().copied().filter(|line| is_row(line)).collect();
        let dialect = Dialect::sniff(&candidates)?;
        let Some(first) = dialect.first_row(&texts) else {
            bail!("not a point cloud: no row of x, y and z in its first {} lines", texts.len());
        };
        let sample: Vec<&[u8]> = texts[first..].iter().copied().filter(|line| dialect.holds_point(line)).collect();
        let columns = Columns::find(dialect, &texts[..first], &sample)?;
        // Rows above that one may be points with missing values, or damaged ones, which must not pass for a title.
        let first = first - texts[..first].iter().rev().take_while(|line| columns.could_be_row(dialect, line)).count();
        let start = (top[first].1 - top[first].0.len()) as u64;
        let layout = Layout::new(&columns.fields, keep)?;
        Ok(Self { dialect, columns, layout, start, sample: sample.into_iter().map(Vec::from).collect() })
    }

    pub fn scan(&self, rows: &Rows, range: Range<usize>) -> Result<Scan> {
        let fields = &self.layout.fields;
        let last = |wanted: fn(&Role) -> bool| fields.iter().rposition(|(_, role)| wanted(role)).unwrap_or(0);
        let (needed, wanted) =
            (last(|role| matches!(role, Role::Coordinate(_))), last(|role| !matches!(role, Role::Skipped)));
        rows.scan(range, &self.layout.attributes, |line, record| {
            let (mut point, mut cells) = (DVec3::ZERO, self.dialect.cells(line));
            for (column, (_, role)) in fields[..=wanted].iter().enumerate() {
                match (role, cells.next_number()) {
                    (_, None) if column <= needed => bail!("the row {} has too few columns", quoted(line)),
                    (Role::Coordinate(_), Some(Err(cell))) => return Err(self.dialect.complaint(cell)),
                    (_, value) => role.assign(value.and_then(Result::ok).unwrap_or(f64::NAN), &mut point, record),
                }
            }
            Ok(point)
        })
    }

    /// Checks the end of the file, and adds what the header says to the scan.
    pub fn finish(&self, source: &Source, mut scan: Scan) -> Result<Scan> {
        let tail_len = source.len().min(4096);
        let tail = source.bytes(source.len() - tail_len, tail_len)?;
        if let Some((last, end)) = lines(&tail).last()
            && end == tail.len()
            && self.is_cut_short(last)
        {
            return Err(error_at(
                source,
                source.len(),
                format!("truncated: the file ends within the row {}", quoted(last)),
            ));
        }
        scan.cloud.units = self.columns.units.map(String::from);
        scan.geographic = self.columns.geographic;
        scan.warnings.extend(self.columns.warning.clone());
        Ok(scan)
    }

    /// Whether a last line with no line break stops short of the pattern that all other rows follow: their number of
    /// cells, and their number of decimals.
    fn is_cut_short(&self, last: &[u8]) -> bool {
        /// Fewer rows make no pattern.
        const FEWEST: usize = 8;
        let decimals =
            |cell: &[u8]| cell.iter().rposition(|byte| b".,".contains(byte)).map_or(0, |mark| cell.len() - mark);
        let pattern = |line| self.dialect.cells(line).map(decimals).collect::<Vec<_>>();
        let others: Vec<_> = self.sample.iter().filter(|row| *row != last).map(|row| pattern(row)).collect();
        let own = pattern(last);
        if others.len() < FEWEST || !is_row(last) || others.iter().any(|other| other.len() != others[0].len()) {
            return false;
        }
        let usual = &others[0];
        let regular = others.iter().all(|other| other == usual);
        own.len() < usual.len()
            || (regular && own[..own.len() - 1] == usual[..usual.len() - 1] && own.last() < usual.last())
    }
}
