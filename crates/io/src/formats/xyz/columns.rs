//! What each column means: from the header if there is one, otherwise from the values.

use super::dialect::Dialect;
use super::header::{Header, check_no_coordinate_is_missing};
use super::values::Values;
use super::{has_digit, is_row};
use crate::Scalar;
use crate::error::Result;

pub(super) struct Columns {
    /// A name for each column: `x`, `y` and `z` for the coordinates, and none for text.
    pub fields: Vec<(String, Scalar)>,
    /// The index of the line that names the columns.
    pub header: Option<usize>,
    pub units: Option<&'static str>,
    pub geographic: bool,
    pub warning: Option<String>,
}

impl Columns {
    /// Works out the columns of `rows` from them and from the lines `above` them.
    pub fn find(dialect: Dialect, above: &[&[u8]], rows: &[&[u8]]) -> Result<Self> {
        let values = Values::new(dialect, rows);
        let mut columns = Self { fields: Vec::new(), header: None, units: None, geographic: false, warning: None };
        let titles = above.iter().enumerate().take(super::SAMPLE_LINES);
        let named = titles.rev().find_map(|(index, line)| Some((index, Header::parse(dialect, line, &values)?)));
        let mut names = if let Some((index, header)) = named {
            (columns.header, columns.units, columns.geographic) = (Some(index), header.units, header.geographic);
            header.names
        } else if rows.is_empty() {
            ["x", "y", "z"].map(String::from).into()
        } else {
            let line = above.iter().rev().find(|line| is_row(line) && dialect.cells(line).count() == values.width());
            line.map_or(Ok(()), |line| check_no_coordinate_is_missing(dialect, line))?;
            values.guess_names(&mut columns.warning)?
        };
        names.resize(values.width().max(names.len()), String::new());
        for (column, name) in names.into_iter().enumerate() {
            let is_coordinate = ["x", "y", "z"].contains(&name.as_str());
            let name = match name {
                _ if !is_coordinate && !values.is_numeric(column) => String::new(),
                name if name.is_empty() => format!("column_{}", column + 1),
                name => name,
            };
            columns.fields.push((name, Scalar::F64));
        }
        Ok(columns)
    }

    /// How many of the lines `above` the first regular row are rows too: points with a remark, a missing value or a
    /// typing error, which must not pass for a title.
    pub fn rows_among(&self, dialect: Dialect, above: &[&[u8]]) -> usize {
        let below_header = &above[self.header.map_or(0, |header| header + 1)..];
        below_header.iter().rev().take_while(|line| !is_row(line) || self.could_be_point(dialect, line)).count()
    }

    fn could_be_point(&self, dialect: Dialect, line: &[u8]) -> bool {
        let coordinates =
            dialect.cells(line).zip(&self.fields).filter(|(_, (name, _))| ["x", "y", "z"].contains(&name.as_str()));
        let cells: Vec<_> = coordinates.map(|(cell, _)| cell).collect();
        let values: Vec<_> = cells.iter().filter(|cell| !cell.is_empty() && dialect.number(cell).is_some()).collect();
        let any = |test: fn(&u8) -> bool| values.iter().any(|cell| cell.iter().any(test));
        // A title may hold numbers too, but they are whole ones. Dashes alone are a row of units that has none to give.
        let could_be_title = self.header.is_none() && dialect.holds_point(line) && !any(|byte| b".,".contains(byte));
        let is_missing = values.iter().any(|cell| !has_digit(cell));
        cells.len() == 3 && values.len() >= 2 && any(u8::is_ascii_alphanumeric) && (is_missing || !could_be_title)
    }
}
