//! The line that names the columns.

use super::dialect::Dialect;
use super::values::Values;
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
/// The index of longitude and latitude among them.
const GEOGRAPHIC: usize = AXES.len() - 1;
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

/// Refuses a header that names some coordinates but not all, since another column would be taken for the missing one.
pub(super) fn check_no_coordinate_is_missing(dialect: Dialect, line: &[u8]) -> Result<()> {
    let names: Vec<_> = dialect.cells(line).map(|cell| key(&String::from_utf8_lossy(cell)).0).collect();
    let position = |axis: &str| names.iter().position(|name| name == axis);
    if position("x").is_some() && position("y").is_some() {
        bail!("the header {} names no z column; call one of the columns `z`", quoted(line));
    }
    Ok(())
}

pub(super) struct Header {
    /// The coordinates are called `x`, `y` and `z`.
    pub names: Vec<String>,
    pub units: Option<&'static str>,
    pub geographic: bool,
}

impl Header {
    /// `None` unless the line names three coordinates.
    pub fn parse(dialect: Dialect, line: &[u8], values: &Values) -> Option<Self> {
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
        if names.len() + 1 == values.width() && (!values.is_numeric(0) || values.counts_rows(0)) {
            names.insert(0, String::new());
        }
        let keys: Vec<_> = names.iter().map(|name| key(name)).collect();
        let find = |known: &[&str]| known.iter().find_map(|known| keys.iter().position(|(key, _)| key == known));
        let (set, axes) =
            AXES.iter().enumerate().find_map(|(set, [x, y, z])| Some((set, [find(x)?, find(y)?, find(z)?])))?;
        // A sentence may mention x, y and z without being a header.
        let heads_table = values.width() == 0 || names.len() == values.width();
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
