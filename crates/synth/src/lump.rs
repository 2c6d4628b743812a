//! Free form: a surface that is none of the five kinds.

use gaussmap_core::Shape;
use glam::{DAffine3, DVec3};
use rand::SeedableRng;

use crate::Random;
use crate::patch::{Bounds, Form, LEAST_STEP, Ray};
use crate::revolved::{Profile, Revolved};
use crate::waves::Waves;

/// The most that a bump or dent changes the radius, as a share of it.
const RELIEF: f64 = 0.35;
/// The distance between bumps in radii: about four round the lump.
const BUMP_SPACING: f64 = 1.6;
/// A bound on the slope of the radial gap, which turns it into a safe step.
const STEEPNESS: f64 = 5.0;

/// A ball whose radius varies smoothly with direction. It is sampled as the ball is, so only roughly by area.
pub(crate) struct Lump {
    ball: Revolved,
    radius: f64,
    bumps: Waves,
}

impl Lump {
    pub fn new(radius: f64, seed: u64) -> Self {
        let ball = Revolved { profile: Profile::HalfCircle { radius }, arc_deg: 360.0 };
        Self { ball, radius, bumps: Waves::new(BUMP_SPACING, &mut Random::seed_from_u64(seed)) }
    }

    fn project(&self, point: DVec3) -> DVec3 {
        let direction = point.normalize_or(DVec3::Z);
        direction * self.radius * (1.0 + RELIEF * (self.bumps.at(direction) / 2.0).tanh())
    }
}

impl Form for Lump {
    fn area(&self) -> f64 {
        self.ball.area()
    }

    fn bounds(&self) -> Bounds {
        let reach = DVec3::splat(self.radius * (1.0 + RELIEF));
        Bounds { min: -reach, max: reach }
    }

    fn random(&self, random: &mut Random) -> DVec3 {
        self.project(self.ball.random(random))
    }

    fn grid(&self, spacing: f64) -> Vec<DVec3> {
        self.ball.grid(spacing).into_iter().map(|point| self.project(point)).collect()
    }

    fn hit(&self, ray: Ray) -> Option<f64> {
        let gap = |point: DVec3| (point.length() - self.project(point).length()) / STEEPNESS;
        ray.march(self.bounds(), LEAST_STEP * self.radius, gap, |_| true)
    }

    fn shape(&self, _: DAffine3) -> Option<Shape> {
        None
    }
}
