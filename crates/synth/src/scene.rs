use std::str::FromStr;

use glam::DVec3;
use serde::Deserialize;
use serde::de::{IntoDeserializer, value};

use crate::error::{Error, finite, not_negative, positive, require};
use crate::{Part, Scanner};

/// The most points of a cloud: generating takes about 64 bytes for each.
const MAX_POINTS: usize = 200_000_000;
/// The most parts, and the most scanners: every ray is tried against every face's box.
const MAX_TABLES: usize = 10_000;

/// Parts, and how they are measured. Its serde form is the TOML scene file.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scene {
    /// What there is.
    #[serde(rename = "part")]
    pub parts: Vec<Part>,
    /// Where a scan is taken from. Each gives an equal share of the points.
    #[serde(rename = "scanner")]
    pub scanners: Vec<Scanner>,
    /// How points are placed. By default, a scan if there are scanners, and otherwise at random.
    pub sampling: Option<Sampling>,
    /// The size of the cloud, outliers included. A grid only comes near to it.
    pub points: usize,
    /// The standard deviation of Gaussian noise: along the ray in a scan, and otherwise in each coordinate.
    pub noise: f64,
    /// The share of the points that is scattered through the bounding box.
    pub outliers: f64,
    /// The root mean square, in each coordinate, of a smooth distortion that bows walls and bends pipes.
    pub warp: f64,
    /// The wavelength of that distortion. By default, half the diagonal of the bounding box.
    pub warp_length: Option<f64>,
    /// Coordinates are rounded to multiples of this, unless it is 0.
    pub rounding: f64,
    /// Turns of the finished scene about x, then y, then z.
    pub turn_deg: DVec3,
    /// A shift of the scene after it is turned.
    pub offset: DVec3,
    /// The unit of length that the cloud and its model state.
    pub units: Option<String>,
    /// The same seed gives the same cloud.
    pub seed: u64,
}

/// How points are placed on the surfaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sampling {
    /// Uniformly by area, on hidden faces too.
    #[serde(alias = "Random", alias = "RANDOM")]
    Random,
    /// At one spacing on every face.
    #[serde(alias = "Grid", alias = "GRID")]
    Grid,
    /// Where the scanners' rays first meet a face. A scene without scanners gets one camera that has it all in view.
    #[serde(alias = "Scan", alias = "SCAN")]
    Scan,
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            parts: Vec::new(),
            scanners: Vec::new(),
            sampling: None,
            points: 10_000,
            noise: 0.0,
            outliers: 0.0,
            warp: 0.0,
            warp_length: None,
            rounding: 0.0,
            turn_deg: DVec3::ZERO,
            offset: DVec3::ZERO,
            units: None,
            seed: 0,
        }
    }
}

impl FromStr for Scene {
    type Err = Error;

    fn from_str(toml: &str) -> Result<Self, Error> {
        toml::from_str(toml).map_err(|error| {
            let before = &toml.as_bytes()[..error.span().map_or(0, |span| span.start)];
            let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
            Error::Toml { line, message: error.message().to_owned() }
        })
    }
}

impl FromStr for Sampling {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::deserialize(name.into_deserializer()).map_err(|error: value::Error| Error::Invalid(error.to_string()))
    }
}

impl Scene {
    /// 10,000 exact points, at random on these parts.
    pub fn new(parts: impl IntoIterator<Item = Part>) -> Self {
        Self { parts: parts.into_iter().collect(), ..Self::default() }
    }

    /// Adds a part.
    pub fn part(mut self, part: Part) -> Self {
        self.parts.push(part);
        self
    }

    /// Adds a scanner.
    pub fn scanner(mut self, scanner: Scanner) -> Self {
        self.scanners.push(scanner);
        self
    }

    /// Sets how points are placed.
    pub fn sampling(self, sampling: Sampling) -> Self {
        Self { sampling: Some(sampling), ..self }
    }

    /// Sets the size of the cloud.
    pub fn points(self, points: usize) -> Self {
        Self { points, ..self }
    }

    /// Sets the standard deviation of the noise.
    pub fn noise(self, noise: f64) -> Self {
        Self { noise, ..self }
    }

    /// Sets the share of outliers.
    pub fn outliers(self, outliers: f64) -> Self {
        Self { outliers, ..self }
    }

    /// Sets the size of the smooth distortion.
    pub fn warp(self, warp: f64) -> Self {
        Self { warp, ..self }
    }

    /// Sets the step that coordinates are rounded to.
    pub fn rounding(self, rounding: f64) -> Self {
        Self { rounding, ..self }
    }

    /// Sets the turns, in degrees, and the shift of the finished scene.
    pub fn pose(self, turn_deg: impl Into<DVec3>, offset: impl Into<DVec3>) -> Self {
        Self { turn_deg: turn_deg.into(), offset: offset.into(), ..self }
    }

    /// Sets the seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        require(!self.parts.is_empty(), "the scene has no [[part]]")?;
        require(
            self.parts.len().max(self.scanners.len()) <= MAX_TABLES,
            &format!("a scene holds at most {MAX_TABLES} parts and {MAX_TABLES} scanners"),
        )?;
        require((1..=MAX_POINTS).contains(&self.points), &format!("`points` must be from 1 to {MAX_POINTS}"))?;
        require((0.0..=1.0).contains(&self.outliers), "`outliers` is a share, from 0 to 1")?;
        not_negative("noise", self.noise)?;
        not_negative("warp", self.warp)?;
        positive("warp_length", self.warp_length.unwrap_or(1.0))?;
        not_negative("rounding", self.rounding)?;
        finite("turn_deg", self.turn_deg)?;
        finite("offset", self.offset)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_may_have_capitals() {
        let scene: Scene =
            "sampling = 'GRID'\npart = [{ kind = 'Sphere', center = [0, 0, 0], radius = 1 }]".parse().unwrap();
        assert_eq!(scene, Scene::new([Part::sphere(DVec3::ZERO, 1.0)]).sampling(Sampling::Grid));
    }

    #[test]
    fn a_misspelt_key_is_named_with_its_line() {
        let message = "points = 5\n\nnoice = 1".parse::<Scene>().unwrap_err().to_string();
        assert!(message.starts_with("line 3: unknown field `noice`"), "{message}");
    }
}
