//! Columns of numbers in text, as programs, people and spreadsheets save them.

mod columns;
mod dialect;
mod header;
mod values;
mod write;

use std::ops::Range;

use glam::DVec3;

use self::columns::Columns;
use self::dialect::Dialect;
pub use self::write::write;
use super::Format;
use crate::error::{Result, bail, quoted};
use crate::number::{count, starts_with_spreadsheet_error};
use crate::records::{Layout, Role};
use crate::rows::{Rows, TOO_LONG, error_at, lines};
use crate::source::{GLIMPSE, LONGEST_TEXT, Source};
use crate::{Keep, Scan};

pub(crate) const FORMAT: Format = Format {
    name: "text",
    extensions: &["xyz", "txt", "csv", "tsv", "asc", "pwn", "xyzn", "xyzrgb", "neu"],
    recognises: |_, _| false,
    read,
};

/// The layout is worked out from this many lines with digits in them. A title and a header must end within them.
const SAMPLE_LINES: usize = 256;
/// How much of a file is searched for those lines. A camera's grid may start with megabytes of `nan nan nan`.
const HEADS: [usize; 3] = [1 << 16, 1 << 21, 1 << 25];

/// Whether a line is other than a comment, a rule, or a spreadsheet's row of empty cells or of totals.
#[inline]
pub(super) fn is_row(line: &[u8]) -> bool {
    match line.iter().position(|byte| !b" \t,;|\"'".contains(byte)).map(|first| &line[first..]) {
        Some([b'0'..=b'9', ..]) => true,
        Some(text @ [b'#', ..]) => starts_with_spreadsheet_error(text),
        None | Some([b'%' | b'!' | b'`', ..] | [b'/', b'/', ..] | [b'-', b'-', b'-', ..] | [b'=', b'=', ..]) => false,
        Some(text) => !is_total(text),
    }
}

/// Whether a row's label says that it sums up the others. Under a column of point names it would pass for a point.
fn is_total(row: &[u8]) -> bool {
    let label = row.split(|byte| b"\t,;|:\"'".contains(byte)).next().unwrap_or_default().trim_ascii_end();
    ["total", "totals", "subtotal", "grand total", "sum"].iter().any(|word| label.eq_ignore_ascii_case(word.as_bytes()))
}

fn has_digit(text: &[u8]) -> bool {
    text.iter().any(u8::is_ascii_digit)
}

fn read(source: &Source, keep: Keep) -> Result<Scan> {
    let table = Table::sniff(source, keep)?;
    // Files that were joined end to end repeat their header.
    let is_point = |line: &[u8]| is_row(line) && line != table.header;
    let rows = Rows::index(source, table.start, &is_point)?;
    rows.require(0, table.declared, "points")?;
    table.check_end(source)?;
    Ok(table.annotate(table.scan(&rows, 0..rows.len())?))
}

/// The whole lines at the top of a file, up to the last of its sample.
fn top(source: &Source) -> Result<Vec<u8>> {
    let mut head = Vec::new();
    for len in HEADS {
        head = source.head(len)?;
        if head.len() as u64 == source.len() {
            head.push(b'\n');
        }
        let end =
            lines(&head).filter(|(line, _)| has_digit(line)).nth(SAMPLE_LINES).map(|(line, end)| end - line.len());
        if end.is_some() || head.len() as u64 > source.len() || head.contains(&0) {
            head.truncate(end.unwrap_or(head.len()));
            break;
        }
    }
    head.truncate(memchr::memrchr2(b'\n', b'\r', &head).unwrap_or(0));
    if let Some((_, end)) = lines(&head).find(|(line, _)| line.len() > LONGEST_TEXT) {
        return Err(error_at(source, end as u64, TOO_LONG));
    }
    Ok(head)
}

/// How a file's rows are laid out.
pub(super) struct Table {
    dialect: Dialect,
    columns: Columns,
    layout: Layout,
    /// The line that names the columns; empty if there is none.
    header: Vec<u8>,
    /// The number of points, if it stands alone on the only line above them; otherwise 0.
    declared: u64,
    /// The offset of the first row of numbers.
    start: u64,
    /// The rows of numbers at the top of the file.
    sample: Vec<Vec<u8>>,
}

impl Table {
    pub fn sniff(source: &Source, keep: Keep) -> Result<Self> {
        if source.head(16)?.contains(&0) {
            bail!("this is not text, or it is UTF-16 without a byte-order mark; save it as UTF-8");
        }
        let head = top(source)?;
        let (texts, ends): (Vec<_>, Vec<_>) = lines(&head).unzip();
        let Some((dialect, first)) = Dialect::sniff(&texts)? else {
            bail!("not a point cloud: there is no row of x, y and z up to line {}", texts.len().max(1));
        };
        let sample: Vec<&[u8]> = texts[first..].iter().copied().filter(|line| dialect.holds_point(line)).collect();
        let columns = Columns::find(dialect, &texts[..first], &sample)?;
        let first = first - columns.rows_among(dialect, &texts[..first]);
        let first = first + texts[first..].iter().take_while(|line| !is_row(line)).count();
        let above: Vec<_> = texts[..first].iter().copied().filter(|line| is_row(line)).collect();
        Ok(Self {
            layout: Layout::new(&columns.fields, keep)?,
            header: columns.header.map(|line| texts[line]).or(above.last().copied()).unwrap_or_default().into(),
            declared: if let [line] = above[..] { count(line).unwrap_or(0) } else { 0 },
            start: ends.get(first).map_or(source.len(), |end| (end - texts[first].len()) as u64),
            sample: sample.into_iter().map(Vec::from).collect(),
            dialect,
            columns,
        })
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

    /// Refuses a file that ends within a row.
    pub fn check_end(&self, source: &Source) -> Result<()> {
        let tail = source.tail(GLIMPSE)?;
        if let Some((last, end)) = lines(&tail).last()
            && end == tail.len()
            && self.is_cut_short(last)
        {
            let message = format!("truncated: the file ends within the row {}", quoted(last));
            return Err(error_at(source, source.len(), message));
        }
        Ok(())
    }

    /// Adds what the header says to the scan.
    pub fn annotate(&self, mut scan: Scan) -> Scan {
        scan.cloud.units = self.columns.units.map(String::from);
        scan.geographic = self.columns.geographic;
        scan.warnings.extend(self.columns.warning.clone());
        scan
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
