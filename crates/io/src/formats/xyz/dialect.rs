//! What separates the cells of a row, and how their numbers are spelled.

use super::{has_digit, is_row};
use crate::error::{Result, bail, quoted};
use crate::number::{not_a_number, number};

/// Stands for any run of spaces and tabs.
const BLANKS: u8 = b' ';
/// Of separators that explain a file equally well, the earlier is taken.
const SEPARATORS: [u8; 6] = [b';', b'|', b'\t', b',', BLANKS, b':'];

#[derive(Clone, Copy, Debug)]
pub(super) struct Dialect {
    separator: u8,
    /// The decimal mark. The other of `.` and `,` may group thousands.
    decimal: u8,
}

impl Dialect {
    /// The dialect in which most of `lines` are points, and the index of the first of these.
    pub fn sniff(lines: &[&[u8]]) -> Result<Option<(Self, usize)>> {
        let rows: Vec<&[u8]> = lines.iter().copied().filter(|line| is_row(line) && has_digit(line)).collect();
        // A coordinate with three decimals looks like a group of thousands, so plain spellings count for more.
        let score = |dialect: Self| {
            let points: Vec<_> = rows.iter().filter(|line| dialect.holds_point(line)).collect();
            let cells = points.iter().flat_map(|line| dialect.cells(line));
            (points.len(), cells.filter(|cell| dialect.is_plain(cell)).count())
        };
        let scored: Vec<_> = Self::found_in(&rows).map(|dialect| (score(dialect), dialect)).collect();
        let most = scored.iter().map(|((points, _), _)| *points).max().unwrap_or(0);
        let Some(&(_, first)) = scored.iter().find(|((points, _), _)| *points == most && most > 0) else {
            return Ok(Self::without_points(lines).map(|dialect| (dialect, lines.len())));
        };
        let rivals = scored.iter().rev().filter(|(_, dialect)| dialect.separator == first.separator);
        let best = rivals.max_by_key(|(score, _)| *score).map_or(first, |(_, dialect)| *dialect);
        best.check_unambiguous(&rows)?;
        Ok(best.first_row(lines).map(|first| (best, first)))
    }

    /// The dialect of a file that ends in its header or in a row of missing values.
    fn without_points(lines: &[&[u8]]) -> Option<Self> {
        let last = lines.last()?;
        let is_missing = |dialect: &Self, cell| dialect.number(cell).is_some_and(|value| !value.is_finite());
        Self::found_in(&[last]).find(|dialect| {
            let names = |axis: &[u8]| dialect.cells(last).any(|cell| cell.eq_ignore_ascii_case(axis));
            dialect.cells(last).filter(|cell| !cell.is_empty() && is_missing(dialect, cell)).count() >= 3
                || [b"x", b"y", b"z"].into_iter().all(|axis| names(axis))
        })
    }

    /// The dialects whose separator and decimal comma occur in `lines`.
    fn found_in(lines: &[&[u8]]) -> impl Iterator<Item = Self> {
        let occurs = |byte: u8| lines.iter().any(|line| line.contains(&byte));
        let dialects = SEPARATORS.iter().flat_map(|&separator| [b'.', b','].map(|decimal| Self { separator, decimal }));
        dialects.filter(move |&Self { separator, decimal }| {
            (occurs(separator) || (separator == BLANKS && occurs(b'\t'))) && (decimal == b'.' || occurs(b','))
        })
    }

    /// Refuses rows such as `1,500,2,250,0,125`, where commas both separate the cells and mark the decimals.
    fn check_unambiguous(self, lines: &[&[u8]]) -> Result<()> {
        let rows = || lines.iter().filter(|line| self.holds_point(line));
        let has_leading_zero = |cell: &[u8]| matches!(cell, [b'0', b'0'..=b'9', ..]);
        if self.separator == b','
            && rows().all(|row| !row.contains(&b'.') && !row.contains(&b'"') && self.cells(row).count() >= 6)
            && let Some(row) = rows().find(|row| self.cells(row).skip(1).step_by(2).any(has_leading_zero))
        {
            bail!(
                "commas seem both to separate columns and to mark decimals in {}; save it with semicolons",
                quoted(row)
            );
        }
        Ok(())
    }

    pub fn cells(self, line: &[u8]) -> Cells<'_> {
        Cells { dialect: self, rest: Some(line) }
    }

    /// Whether a line has at least three numbers.
    pub fn holds_point(self, line: &[u8]) -> bool {
        let is_value = |cell: &&[u8]| has_digit(cell) && self.number(cell).is_some();
        is_row(line) && self.cells(line).filter(is_value).nth(2).is_some()
    }

    /// The first line that is a point, and has text in no more cells than the points after it: a title may hold numbers.
    fn first_row(self, lines: &[&[u8]]) -> Option<usize> {
        let texts = |line: &[u8]| self.cells(line).filter(|cell| self.number(cell).is_none()).count();
        let points: Vec<usize> = (0..lines.len()).filter(|&index| self.holds_point(lines[index])).collect();
        let later = &points[points.len() / 2..];
        let usual = later.iter().map(|&index| texts(lines[index])).max()?;
        // A header of 0, 1, 2 is what pandas writes for columns without names.
        let numbers_columns = |line| {
            let mut cells = self.cells(line).skip_while(|cell| cell.is_empty()).enumerate();
            cells.all(|(index, cell)| cell == index.to_string().as_bytes())
                && later
                    .iter()
                    .all(|&index| self.cells(lines[index]).filter(|cell| cell.contains(&self.decimal)).count() >= 3)
        };
        points.iter().copied().find(|&index| texts(lines[index]) <= usual && !numbers_columns(lines[index]))
    }

    fn is_plain(self, cell: &[u8]) -> bool {
        !cell.contains(&self.grouping()) && self.number(cell).is_some()
    }

    fn grouping(self) -> u8 {
        if self.decimal == b'.' { b',' } else { b'.' }
    }

    /// The value of a cell; NaN if it is empty or says that the value is missing.
    pub fn number(self, cell: &[u8]) -> Option<f64> {
        const LONGEST: usize = 64;
        if cell.is_empty() {
            return Some(f64::NAN);
        }
        if cell.is_ascii() && cell.len() <= LONGEST && !cell.contains(&self.grouping()) {
            let mut dotted = [0; LONGEST];
            dotted.iter_mut().zip(cell).for_each(|(to, &from)| *to = if from == b',' { b'.' } else { from });
            if let Some(value) = number(&dotted[..cell.len()]) {
                return Some(value);
            }
        }
        self.typeset_number(&String::from_utf8_lossy(cell))
    }

    /// The value of a number with grouped thousands, a typographic minus, or Fortran's exponent.
    fn typeset_number(self, cell: &str) -> Option<f64> {
        let text = cell.trim().replace('\u{2212}', "-").replace(['D', 'd'], "e");
        let (whole, fraction) = text.split_once(char::from(self.decimal)).map_or((&*text, None), |(w, f)| (w, Some(f)));
        let groups: Vec<_> =
            whole.split([char::from(self.grouping()), ' ', '\'', '\u{a0}', '\u{202f}', '\u{2019}']).collect();
        // Without a decimal mark, `1,234` may as well be a fraction in the other spelling.
        let sure = groups.len() != 2 || fraction.is_some() || !whole.contains(char::from(self.grouping()));
        let leading = groups[0].trim_start_matches(['-', '+']);
        let grouped =
            groups.len() == 1 || ((1..=3).contains(&leading.len()) && groups[1..].iter().all(|group| group.len() == 3));
        let plain = groups.concat() + &fraction.map(|fraction| format!(".{fraction}")).unwrap_or_default();
        (sure && grouped).then(|| number(plain.as_bytes()))?
    }

    /// Why a cell is no coordinate.
    pub fn complaint(self, cell: &[u8]) -> String {
        match (Self { decimal: self.grouping(), ..self }).number(cell) {
            Some(_) => format!(
                "{} does not use the decimal mark `{}` of the other rows",
                quoted(cell),
                char::from(self.decimal)
            ),
            None => not_a_number(cell),
        }
    }
}

/// The cells of a row, without their quotes and surrounding blanks.
pub(super) struct Cells<'a> {
    dialect: Dialect,
    /// `None` after the last cell.
    rest: Option<&'a [u8]>,
}

impl<'a> Cells<'a> {
    /// The value of the next cell, or else its text.
    #[inline]
    pub fn next_number(&mut self) -> Option<Result<f64, &'a [u8]>> {
        let Dialect { separator, decimal } = self.dialect;
        let rest = self.skip_blanks(self.rest?);
        if decimal == b'.'
            && let Ok((value, len)) = fast_float2::parse_partial(rest)
            && rest.get(len).is_none_or(|&next| next == separator)
        {
            self.rest = rest.get(len + 1..);
            return Some(Ok(value));
        }
        let cell = self.next()?;
        Some(self.dialect.number(cell).ok_or(cell))
    }

    #[inline]
    fn skip_blanks(&self, text: &'a [u8]) -> &'a [u8] {
        let is_blank = |byte: u8| byte == b' ' || (byte == b'\t' && self.dialect.separator != b'\t');
        &text[text.iter().position(|&byte| !is_blank(byte)).unwrap_or(text.len())..]
    }
}

impl<'a> Iterator for Cells<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        let (separator, text) = (self.dialect.separator, self.skip_blanks(self.rest?));
        if separator == BLANKS && text.is_empty() {
            return None;
        }
        let ends_cell = |byte: u8| byte == separator || (separator == BLANKS && byte == b'\t');
        let mut quoting = false;
        let end = text.iter().position(|&byte| {
            quoting ^= byte == b'"';
            !quoting && ends_cell(byte)
        });
        self.rest = end.map(|end| &text[end + 1..]);
        Some(match text[..end.unwrap_or(text.len())].trim_ascii() {
            [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\''] | [b'=', b'"', inner @ .., b'"'] => {
                inner.trim_ascii()
            }
            cell => cell,
        })
    }
}
