//! What the values of the first rows tell of their columns.

use glam::DVec3;

use super::dialect::Dialect;
use crate::attributes::{COLOURS, NORMALS};
use crate::error::{Result, bail};
use crate::records::MOST_FIELDS;

/// How far a normal that was written with two decimals may be from unit length.
const UNIT_LENGTH: f64 = 0.02;

/// The values of the first rows, column by column; `None` for text.
pub(super) struct Values(Vec<Vec<Option<f64>>>);

impl Values {
    pub fn new(dialect: Dialect, rows: &[&[u8]]) -> Self {
        let mut columns: Vec<Vec<_>> = Vec::new();
        for row in rows {
            for (column, cell) in dialect.cells(row).enumerate().take(MOST_FIELDS + 1) {
                columns.resize(columns.len().max(column + 1), Vec::new());
                columns[column].extend((!cell.is_empty()).then(|| dialect.number(cell)));
            }
        }
        while columns.last().is_some_and(Vec::is_empty) {
            columns.pop();
        }
        Self(columns)
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.0.len()
    }

    fn numbers(&self, column: usize) -> impl Iterator<Item = f64> {
        self.0.get(column).into_iter().flatten().flatten().copied()
    }

    /// Whether most cells of a column are numbers.
    pub fn is_numeric(&self, column: usize) -> bool {
        self.0.get(column).is_some_and(|values| 2 * self.numbers(column).count() > values.len())
    }

    /// Whether a column holds whole numbers that rise from each row to the next, as point numbers do.
    pub fn counts_rows(&self, column: usize) -> bool {
        self.numbers(column).all(|value| value.fract() == 0.0)
            && self.numbers(column).is_sorted_by(|a, b| a < b)
            && self.numbers(column).count() > 1
    }

    /// A name for each column of a file without a header; empty where the values suggest none.
    pub fn guess_names(&self, warning: &mut Option<String>) -> Result<Vec<String>> {
        let mut numeric: Vec<usize> = (0..self.0.len()).filter(|&column| self.is_numeric(column)).collect();
        let has_fractions = |&column: &usize| self.numbers(column).any(|value| value.fract() != 0.0);
        if numeric.len() > 3 && self.counts_rows(numeric[0]) && numeric[1..4].iter().all(has_fractions) {
            *warning = Some("the first column counts the rows, so x, y and z were taken from the next three".into());
            numeric.remove(0);
        }
        let Some((axes, others)) = numeric.split_first_chunk::<3>() else {
            bail!("not a point cloud: it has fewer than three columns of numbers");
        };
        let mut names = vec![String::new(); self.0.len()];
        let mut name = |columns: &[usize], words: [&str; 3]| {
            columns.iter().zip(words).for_each(|(&c, word)| names[c] = word.into())
        };
        name(axes, ["x", "y", "z"]);
        let normal = others.windows(3).find(|columns| self.is_normal(columns)).unwrap_or_default();
        name(normal, NORMALS);
        let others: Vec<usize> = others.iter().copied().filter(|column| !normal.contains(column)).collect();
        // Four columns are an intensity and a colour, as in PTS, unless the last is a constant opacity.
        let has_intensity = others.len() == 4 && !self.numbers(others[3]).all(|value| value == 255.0);
        let is_byte = |&column: &usize| self.numbers(column).all(|value| value == f64::from(value as u8));
        if let Some(colour) =
            others[usize::from(has_intensity)..].windows(3).find(|columns| columns.iter().all(is_byte))
        {
            name(colour, COLOURS);
        }
        if has_intensity || others.len() == 1 {
            names[others[0]] = "intensity".into();
        }
        Ok(names)
    }

    /// Whether three columns hold directions: mostly unit vectors, with a negative part or a fraction as no pure
    /// colour has.
    fn is_normal(&self, columns: &[usize]) -> bool {
        let vectors = self.numbers(columns[0]).zip(self.numbers(columns[1])).zip(self.numbers(columns[2]));
        let vectors: Vec<_> = vectors.map(|((x, y), z)| DVec3::new(x, y, z)).filter(|v| v.length() > 0.0).collect();
        let units = vectors.iter().filter(|vector| (vector.length() - 1.0).abs() < UNIT_LENGTH).count();
        10 * units > 9 * vectors.len() && vectors.iter().any(|v| v.min_element() < 0.0 || v.fract() != DVec3::ZERO)
    }
}
