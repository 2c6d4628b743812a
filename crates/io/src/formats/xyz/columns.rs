//! What each column means: from the header if there is one, otherwise from the values.

use super::dialect::Dialect;
use super::{has_digit, is_row};
use crate::Scalar;
use crate::attributes::{COLOURS, NORMALS};
use crate::error::{Result, bail, quoted};

/// The names of the three coordinates, in lower case without punctuation. An earlier set is preferred.
const AXES: [[&[&str]; 3]; 5] = [
    [&["x"], &["y"], &["z"]],
    [&["points0"], &["points1"], &["points2"]],
    [
        &["x", "easting", "east", "e", "rechtswert", "ost"],
        &["y", "northing", "north", "n", "hochwert", "nord"],
        HEIGHTS,
    ],
    [&["px"], &["py"], &["pz"]],
    [&["longitude", "lon", "long", "lng"], &["latitude", "lat"], HEIGHTS],
];
const GEOGRAPHIC: usize = 4;
const HEIGHTS: &[&str] =
    &["z", "elevation", "elev", "height", "h", "altitude", "alt", "level", "rl", "up", "höhe", "hoehe"];
/// Words that may stand beside a coordinate's name, as in `position.x` or `X coordinate`.
const FILLERS: [&str; 12] = [
    "pos",
    "position",
    "point",
    "coord",
    "coords",
    "coordinate",
    "coordinates",
    "location",
    "loc",
    "utm",
    "vertex",
    "deg",
];
const UNITS: [&str; 6] = ["m", "mm", "cm", "km", "ft", "in"];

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
            let line = above.iter().rev().find(|line| is_row(line) && dialect.cells(line).count() == values.0.len());
            line.map_or(Ok(()), |line| check_no_coordinate_is_missing(dialect, line))?;
            values.guess_names(&mut columns.warning)?
        };
        names.resize(values.0.len().max(names.len()), String::new());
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

/// Refuses a header that names some coordinates but not all, since another column would be taken for the missing one.
fn check_no_coordinate_is_missing(dialect: Dialect, line: &[u8]) -> Result<()> {
    let names: Vec<_> = dialect.cells(line).map(|cell| key(&String::from_utf8_lossy(cell)).0).collect();
    let position = |axis: &str| names.iter().position(|name| name == axis);
    if position("x").is_some() && position("y").is_some() {
        bail!("the header {} names no z column; call one of the columns `z`", quoted(line));
    }
    Ok(())
}

/// A line that names the columns.
struct Header {
    names: Vec<String>,
    units: Option<&'static str>,
    geographic: bool,
}

impl Header {
    fn parse(dialect: Dialect, line: &[u8], values: &Values) -> Option<Self> {
        let text = String::from_utf8_lossy(line);
        let text = text.trim_start_matches(['#', '/', '%', '!', ' ']);
        let own = dialect.cells(text.as_bytes()).map(|cell| String::from_utf8_lossy(cell).into_owned()).collect();
        // A header need not have the separator of the rows.
        let loose = text.split([' ', '\t', ',', ';']).filter(|word| !word.is_empty()).map(String::from).collect();
        [own, loose].into_iter().find_map(|names| Self::from_names(names, values))
    }

    fn from_names(cells: Vec<String>, values: &Values) -> Option<Self> {
        // With blanks as separators, `x [m]` arrives as two cells, and `columns: x y z` has a label in front.
        let mut names: Vec<String> = Vec::new();
        for cell in cells {
            match names.last_mut() {
                Some(name) if cell.starts_with(['[', '(']) => name.push_str(&cell),
                _ if cell.ends_with(':') => names.clear(),
                _ => names.push(cell),
            }
        }
        while names.last().is_some_and(String::is_empty) {
            names.pop();
        }
        // R gives its column of row names no name.
        if names.len() + 1 == values.0.len() && (!values.is_numeric(0) || values.counts_rows(0)) {
            names.insert(0, String::new());
        }
        let keys: Vec<_> = names.iter().map(|name| key(name)).collect();
        let find = |known: &[&str]| known.iter().find_map(|known| keys.iter().position(|(key, _)| key == known));
        let (set, axes) =
            AXES.iter().enumerate().find_map(|(set, [x, y, z])| Some((set, [find(x)?, find(y)?, find(z)?])))?;
        // A sentence may mention x, y and z without being a header.
        let heads_table = values.0.is_empty() || names.len() == values.0.len();
        if !heads_table && !axes.iter().all(|&column| values.is_numeric(column)) {
            return None;
        }
        for (column, axis) in axes.into_iter().zip(["x", "y", "z"]) {
            names[column] = axis.into();
        }
        Some(Self { names, units: keys[axes[0]].1, geographic: set == GEOGRAPHIC })
    }
}

/// A column's name without case, punctuation and fillers, and the unit that it mentions.
fn key(name: &str) -> (String, Option<&'static str>) {
    let lower = name.to_lowercase();
    let (plain, bracketed) = lower.split_once(['[', '(']).unwrap_or((&lower, ""));
    let split = |text: &str| text.split(|c: char| !c.is_alphanumeric()).map(String::from).collect::<Vec<_>>();
    let mut words = split(plain);
    let units = UNITS.into_iter().find(|unit| words.iter().chain(&split(bracketed)).any(|word| word == unit));
    words.retain(|word| !FILLERS.contains(&word.as_str()) && Some(word.as_str()) != units);
    (words.concat(), units)
}

/// The values of the first rows, column by column; `None` for text.
struct Values(Vec<Vec<Option<f64>>>);

impl Values {
    fn new(dialect: Dialect, rows: &[&[u8]]) -> Self {
        let mut columns: Vec<Vec<_>> = Vec::new();
        for row in rows {
            for (column, cell) in dialect.cells(row).enumerate().take(crate::records::MOST_FIELDS + 1) {
                columns.resize(columns.len().max(column + 1), Vec::new());
                columns[column].extend((!cell.is_empty()).then(|| dialect.number(cell)));
            }
        }
        while columns.last().is_some_and(Vec::is_empty) {
            columns.pop();
        }
        Self(columns)
    }

    fn numbers(&self, column: usize) -> impl Iterator<Item = f64> {
        self.0.get(column).into_iter().flatten().flatten().copied()
    }

    fn is_numeric(&self, column: usize) -> bool {
        self.0.get(column).is_some_and(|values| 2 * self.numbers(column).count() > values.len())
    }

    /// Whether a column holds whole numbers that rise from each row to the next, as point numbers do.
    fn counts_rows(&self, column: usize) -> bool {
        self.numbers(column).all(|value| value.fract() == 0.0)
            && self.numbers(column).is_sorted_by(|a, b| a < b)
            && self.numbers(column).count() > 1
    }

    fn guess_names(&self, warning: &mut Option<String>) -> Result<Vec<String>> {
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
        let vectors: Vec<_> =
            vectors.map(|((x, y), z)| glam::DVec3::new(x, y, z)).filter(|v| v.length() > 0.0).collect();
        let units = vectors.iter().filter(|vector| (vector.length() - 1.0).abs() < 0.02).count();
        10 * units > 9 * vectors.len()
            && vectors.iter().any(|v| v.min_element() < 0.0 || v.fract() != glam::DVec3::ZERO)
    }
}
