use std::f64::consts::TAU;

use glam::DVec3;
use rand::Rng;
use rand_distr::UnitSphere;

use crate::Random;

/// Enough waves that no direction or period shows.
const WAVES: usize = 8;

/// A smooth random field with a root mean square of 1.
pub(crate) struct Waves([(DVec3, f64); WAVES]);

impl Waves {
    /// Wavelengths lie within a factor of 1.5 of `wavelength`.
    pub fn new(wavelength: f64, random: &mut Random) -> Self {
        Self(std::array::from_fn(|_| {
            let direction = DVec3::from_array(random.sample(UnitSphere));
            (direction * random.random_range(1.0 / 1.5..1.5) * TAU / wavelength, random.random_range(0.0..TAU))
        }))
    }

    pub fn at(&self, point: DVec3) -> f64 {
        self.0.iter().map(|&(wave, phase)| (wave.dot(point) + phase).sin()).sum::<f64>() * (2.0 / WAVES as f64).sqrt()
    }
}
