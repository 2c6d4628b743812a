/// Why a scene cannot be read or sampled.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is not a scene.
    #[error("line {line}: {message}")]
    Toml {
        /// Where the fault is, counted from 1.
        line: usize,
        /// What it is.
        message: String,
    },
    /// No preset has this name.
    #[error("no preset is named `{0}`; the presets are {names}", names = crate::PRESETS.join(", "))]
    UnknownPreset(String),
    /// A value is impossible, or past a limit.
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    /// Names the table, counted from 1, that holds the fault.
    pub(crate) fn within(self, table: &str, index: usize) -> Self {
        Self::Invalid(format!("{table} {}: {self}", index + 1))
    }
}

/// Lengths stay below this so that their fourth powers are finite with room to spare.
const MAX_LENGTH: f64 = 1e12;

pub(crate) fn require(holds: bool, rule: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Invalid(rule.to_owned())) }
}

pub(crate) fn positive(name: &str, value: f64) -> Result<(), Error> {
    require(value > 0.0 && value <= MAX_LENGTH, &format!("`{name}` must be above 0 and at most 1e12, not {value}"))
}

pub(crate) fn not_negative(name: &str, value: f64) -> Result<(), Error> {
    require((0.0..=MAX_LENGTH).contains(&value), &format!("`{name}` must be from 0 to 1e12, not {value}"))
}

pub(crate) fn finite(name: &str, value: glam::DVec3) -> Result<(), Error> {
    require(value.abs().cmple(glam::DVec3::splat(MAX_LENGTH)).all(), &format!("`{name}` must be within ±1e12"))
}
