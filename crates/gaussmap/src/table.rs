use std::fmt;

/// The side of its column that a cell keeps to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    /// For words.
    Left,
    /// For numbers.
    Right,
}

/// Plain text in aligned columns. A column whose cells are all empty is left out, as is a row of empty titles.
#[derive(Clone, Debug)]
pub struct Table<const N: usize> {
    columns: [(&'static str, Align); N],
    rows: Vec<[String; N]>,
}

impl<const N: usize> Table<N> {
    /// A table with these titles, and no rows yet.
    pub fn new(columns: [(&'static str, Align); N]) -> Self {
        Self { columns, rows: Vec::new() }
    }

    /// Adds a row. Control characters, which text from a file could use to command the terminal, become spaces.
    pub fn row(&mut self, cells: [String; N]) {
        self.rows.push(cells.map(|cell| cell.replace(char::is_control, " ")));
    }
}

impl<const N: usize> fmt::Display for Table<N> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let titles = self.columns.map(|(title, _)| title.to_owned());
        let widths: [usize; N] =
            std::array::from_fn(|column| self.rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
        for row in std::iter::once(&titles).chain(&self.rows) {
            let mut line = String::new();
            let shown = row.iter().zip(self.columns).zip(widths).filter(|(_, width)| *width > 0);
            for ((cell, (title, align)), width) in shown {
                let padding = " ".repeat(width.max(title.chars().count()) - cell.chars().count());
                line += &match align {
                    Align::Left => format!("{cell}{padding}  "),
                    Align::Right => format!("{padding}{cell}  "),
                };
            }
            if !line.trim_end().is_empty() {
                writeln!(f, "{}", line.trim_end())?;
            }
        }
        Ok(())
    }
}
