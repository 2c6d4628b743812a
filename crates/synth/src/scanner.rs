//! Instruments that see the nearest surface along each ray.

use glam::{DVec2, DVec3};
use rand::Rng;
use rayon::prelude::*;
use serde::Deserialize;

use crate::Random;
use crate::error::{Error, finite, not_negative, require};
use crate::patch::{Bounds, Patch, Ray, Sample, frame};

/// The rays that first measure which share of a scanner's view holds a surface.
const PILOT_RAYS: usize = 40_000;
/// A scanner must hit something with this share of its rays, which bounds the time for each point.
const MIN_HIT_RATE: f64 = 1e-3;
/// Rays cast beyond the estimated need, so that one pass is mostly enough.
const SURPLUS: f64 = 1.01;

/// A place from which the scene is measured: a camera if it has `look_at`, and otherwise a scanner that turns about z.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scanner {
    /// Where it stands.
    pub position: DVec3,
    /// The point in the middle of a camera's picture.
    pub look_at: Option<DVec3>,
    /// A camera's field of view, across and up.
    #[serde(default = "default_field")]
    pub field_deg: [f64; 2],
    /// The lowest and highest elevation that a turning scanner covers.
    #[serde(default = "default_elevation")]
    pub elevation_deg: [f64; 2],
    /// The number of scan lines. By default, lines are as far apart as the points on them.
    pub lines: Option<u32>,
    /// The scene's noise is multiplied by the range to this power.
    #[serde(default)]
    pub noise_power: f64,
    /// The step between the depths that it can report, at a depth of 1. It grows with the square of depth.
    #[serde(default)]
    pub depth_step: f64,
}

fn default_field() -> [f64; 2] {
    [60.0, 45.0]
}

fn default_elevation() -> [f64; 2] {
    [-60.0, 90.0]
}

impl Scanner {
    /// A scanner on a tripod, which sees all round except beneath itself.
    pub fn tripod(position: impl Into<DVec3>) -> Self {
        Self {
            position: position.into(),
            look_at: None,
            field_deg: default_field(),
            elevation_deg: default_elevation(),
            lines: None,
            noise_power: 0.0,
            depth_step: 0.0,
        }
    }

    /// A pinhole camera.
    pub fn camera(position: impl Into<DVec3>, look_at: impl Into<DVec3>) -> Self {
        Self { look_at: Some(look_at.into()), ..Self::tripod(position) }
    }

    /// A camera that has all of `bounds` in view, from above one corner.
    pub(crate) fn facing(bounds: Bounds) -> Self {
        let centre = bounds.min.midpoint(bounds.max);
        Self::camera(centre + 1.4 * bounds.size().length() * DVec3::new(0.48, -0.64, 0.6), centre)
    }

    fn check(&self) -> Result<(), Error> {
        finite("position", self.position)?;
        finite("look_at", self.look_at.unwrap_or_default())?;
        require(self.look_at != Some(self.position), "`look_at` must differ from `position`")?;
        require(
            self.field_deg.iter().all(|side| (0.01..180.0).contains(side)),
            "`field_deg` must be from 0.01 to below 180",
        )?;
        let [low, high] = self.elevation_deg;
        require(-90.0 <= low && low + 0.01 <= high && high <= 90.0, "`elevation_deg` must rise, within ±90")?;
        require((1..=100_000).contains(&self.lines.unwrap_or(1)), "`lines` must be from 1 to 100000")?;
        require((0.0..=4.0).contains(&self.noise_power), "`noise_power` must be from 0 to 4")?;
        not_negative("depth_step", self.depth_step)
    }

    /// Exactly `count` hits, line by line. The few surplus hits drop out at random.
    pub(crate) fn scan(&self, patches: &[Patch], count: usize, random: &mut Random) -> Result<Vec<Sample>, Error> {
        self.check()?;
        let rate = self.cast(patches, PILOT_RAYS)?.len() as f64 / PILOT_RAYS as f64;
        require(
            rate >= MIN_HIT_RATE,
            "under 0.1% of its rays meet the scene; move it closer, or aim it with `look_at`",
        )?;
        let mut rays = (count as f64 / rate) as usize;
        let mut hits = loop {
            rays = (rays as f64 * SURPLUS) as usize + 1;
            let hits = self.cast(patches, rays)?;
            if hits.len() >= count {
                break hits;
            }
            rays = (rays as f64 * (count as f64 / hits.len() as f64).min(2.0)) as usize;
        };
        let (mut left, mut wanted) = (hits.len(), count);
        hits.retain(|_| {
            let keep = random.random_range(0..left as u64) < wanted as u64;
            (left, wanted) = (left - 1, wanted - usize::from(keep));
            keep
        });
        Ok(hits)
    }

    /// The hits of a regular pattern of about `rays` rays.
    fn cast(&self, patches: &[Patch], rays: usize) -> Result<Vec<Sample>, Error> {
        let view = self.look_at.map(|target| {
            let forward = target - self.position;
            frame(self.position, forward, forward.cross(DVec3::Z).try_normalize())
        });
        let view = view.transpose()?;
        let [low, high] = self.elevation_deg.map(f64::to_radians);
        let extent = match view {
            Some(_) => DVec2::from(self.field_deg.map(|side| 2.0 * (side.to_radians() / 2.0).tan())),
            None => DVec2::new(std::f64::consts::TAU, high - low),
        };
        let rows =
            self.lines.map_or((rays as f64 * extent.y / extent.x).sqrt().ceil() as usize, |lines| lines as usize);
        let columns = rays.div_ceil(rows);
        let hit = |index: usize| {
            let cell = DVec2::new((index % columns) as f64, (index / columns) as f64) + 0.5;
            let at = (cell / DVec2::new(columns as f64, rows as f64) - 0.5) * extent;
            let direction = match view {
                Some(view) => view.transform_vector3(at.extend(1.0).normalize()),
                None => {
                    let (sin, cos) = (low.midpoint(high) + at.y).sin_cos();
                    (cos * DVec2::from_angle(at.x)).extend(sin)
                }
            };
            nearest(patches, Ray { origin: self.position, direction })
        };
        Ok((0..rows * columns).into_par_iter().filter_map(hit).collect())
    }

    /// What it reports for a point, given an error of range that applies at a range of 1.
    pub(crate) fn measure(&self, point: DVec3, error: f64) -> DVec3 {
        let (direction, exact) = (point - self.position).normalize_and_length();
        let mut range = exact + error * exact.powf(self.noise_power);
        if self.depth_step > 0.0 {
            let cosine = self.look_at.map_or(1.0, |target| direction.dot((target - self.position).normalize()));
            let disparity = (range * cosine * self.depth_step).recip().round().max(1.0);
            range = (disparity * cosine * self.depth_step).recip();
        }
        self.position + range * direction
    }
}

fn nearest(patches: &[Patch], ray: Ray) -> Option<Sample> {
    let reciprocal = ray.direction.recip();
    let (mut best, mut owner) = (f64::INFINITY, None);
    for (index, patch) in patches.iter().enumerate() {
        if patch.bounds.span(ray.origin, reciprocal).is_some_and(|(near, _)| near < best)
            && let Some(range) = patch.hit(ray).filter(|&range| range < best)
        {
            (best, owner) = (range, Some(index));
        }
    }
    owner.map(|patch| Sample { point: ray.at(best), patch })
}
