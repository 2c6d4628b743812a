//! A limit on memory, and the numbers of points that follow from it.

use std::str::FromStr;

use crate::Error;

/// Bytes for each point of a cloud that is worked on whole.
const WHOLE: usize = 64;
/// For each point of a tile, whose count is only estimated, and beside which the other tiles' findings wait.
const TILE: usize = 96;
/// For each record of a batch, with its attributes and its copies on their way to the tiles or to a file.
const BATCH: usize = 256;
/// Less would make tiles too small to measure the noise in.
const LEAST: f64 = 1e6;

const UNITS: [(&str, f64); 5] = [("", 1.0), ("k", 1e3), ("m", 1e6), ("g", 1e9), ("t", 1e12)];

/// The bytes that detection may take. It parses from texts such as `2GB`, `1.5 GiB` and `500m`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory(usize);

impl Memory {
    /// The same on every machine, so that results are too. It holds 125 million points.
    pub const DEFAULT: &str = "8GB";

    /// The most records that are worked on whole.
    pub fn whole(self) -> usize {
        self.0 / WHOLE
    }

    pub(super) fn tile(self) -> usize {
        self.0 / TILE
    }

    pub(super) fn batch(self) -> usize {
        self.0 / BATCH
    }
}

impl FromStr for Memory {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let lower = text.trim().to_lowercase();
        let number = lower.trim_end_matches(char::is_alphabetic);
        let unit = &lower[number.len()..];
        let unit = unit.strip_suffix('b').unwrap_or(unit);
        let factor =
            (UNITS.into_iter().zip(0..)).find_map(|((prefix, decimal), power)| match unit.strip_prefix(prefix)? {
                "" => Some(decimal),
                "i" => Some(1024f64.powi(power)),
                _ => None,
            });
        match number.trim().parse::<f64>().ok().zip(factor).map(|(number, factor)| number * factor) {
            Some(bytes) if bytes >= LEAST => Ok(Self(bytes as usize)),
            _ => Err(Error::Invalid(format!("the memory must be a size from 1MB up, such as 2GB, not `{text}`"))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_people_write_them() {
        let bytes = |text: &str| text.parse().ok().map(|Memory(bytes)| bytes);
        assert_eq!(
            ["2GB", "1.5 GiB", "500m", "3000000"].map(bytes),
            [2_000_000_000, 3 << 29, 500_000_000, 3_000_000].map(Some)
        );
        assert_eq!(["", "GB", "2", "-1GB", "2 apples", "nan", "inf"].map(bytes), [None; 7]);
    }
}
