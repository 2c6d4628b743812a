//! A chart placed to suit a shape's points, and stretched so that both of its coordinates are lengths.

use gaussmap_core::Surface;
use glam::{DVec2, DVec3, Vec2};
use rayon::prelude::*;

use crate::chart::{Chart, TURN};
use crate::planar::long_axis;

/// Points this near a seam, in degrees, are repeated beyond the other, so that a seam is not taken for an edge.
const OVERLAP: f64 = 45.0;
/// A gap in the angles that is wider than chance leaves among a few hundred, in degrees.
const OPENING: f64 = 12.0;
/// A piece of a sphere that stays within 60° of its middle fits on the equator, clear of both poles.
const SMALL_CAP_COS: f64 = 0.5;
/// A pole is clear if no point lies within 45° of it.
const CLEAR_POLE_COS: f64 = 0.7;
/// So many directions, each turned from the last by the golden angle, lie about 20° apart.
const AXES_TRIED: u32 = 100;
const GOLDEN_ANGLE: f64 = 2.399_963;

pub struct Sheet {
    pub chart: Chart,
    /// The length of a unit of u and of v, on average over the shape.
    pub scale: DVec2,
    /// For each parameter that comes round again, where its turn starts.
    pub seams: [Option<f64>; 2],
}

impl Sheet {
    /// `sample` is a few hundred of the shape's points, and at least one.
    pub fn new(surface: Surface, sample: &[DVec3]) -> Self {
        let z = surface.direction().unwrap_or_else(|| polar_axis(surface.origin(), sample));
        let trial = Chart::about(surface, z, z.any_orthonormal_vector());
        let uvs: Vec<_> = sample.iter().copied().map(trial.projection()).collect();
        let [round, tubular] = trial.angular();
        let turn = if round { seam(uvs.iter().map(|uv| uv.x)).to_radians() } else { long_axis(&uvs).to_angle() };
        let chart = Chart::about(surface, z, trial.x * turn.cos() + trial.y * turn.sin());

        let stretch = |uv: &DVec2| DVec2::from(trial.tangents(*uv).map(DVec3::length));
        let scale = uvs.iter().map(stretch).sum::<DVec2>() / uvs.len() as f64;
        let tube_seam =
            (tubular && chart.range_of_v().is_none()).then(|| seam(uvs.iter().map(|uv| uv.y)).round() - TURN);
        let scale = DVec2::select(scale.cmpgt(DVec2::ZERO), scale, DVec2::ONE);
        Self { chart, scale, seams: [round.then_some(0.0), tube_seam] }
    }

    /// Where the records lie on the sheet, followed by their repeats beyond the seams.
    pub fn flatten(&self, points: &[DVec3], records: &[u32]) -> Vec<Vec2> {
        let project = self.chart.projection();
        let place = |&record: &u32| (self.between_seams(project(points[record as usize])) * self.scale).as_vec2();
        let mut spots: Vec<_> = records.par_iter().with_min_len(1 << 14).map(place).collect();
        spots.retain(|spot| spot.is_finite());
        for (axis, start) in self.seams.iter().enumerate() {
            let Some(start) = start else { continue };
            let [low, high, turn] =
                [start + OVERLAP, start + TURN - OVERLAP, TURN].map(|a| (a * self.scale[axis]) as f32);
            for index in 0..spots.len() {
                let mut spot = spots[index];
                if spot[axis] < low || spot[axis] > high {
                    spot[axis] += if spot[axis] < low { turn } else { -turn };
                    spots.push(spot);
                }
            }
        }
        spots
    }

    /// The point in space at a place on the sheet, and its derivatives by the sheet's coordinates.
    pub fn lift(&self, at: DVec2) -> (DVec3, [DVec3; 2]) {
        let (offset, [by_u, by_v]) = self.chart.offset_and_tangents(at / self.scale);
        (self.chart.surface.origin() + offset, [by_u / self.scale.x, by_v / self.scale.y])
    }

    /// The place on the sheet of the foot of a point.
    pub fn place(&self, point: DVec3) -> DVec2 {
        self.between_seams(self.chart.projection()(point)) * self.scale
    }

    pub fn is_flat(&self) -> bool {
        self.seams[0].is_none()
    }

    fn between_seams(&self, uv: DVec2) -> DVec2 {
        self.seams[1].map_or(uv, |start| uv.with_y(start + (uv.y - start).rem_euclid(TURN)))
    }
}

/// The best angle at which to cut, from 0 to 360: in the widest opening, or else where holes are least likely.
fn seam(angles: impl Iterator<Item = f64>) -> f64 {
    let mut angles: Vec<_> = angles.map(|angle| angle.rem_euclid(TURN)).collect();
    angles.sort_unstable_by(f64::total_cmp);
    let count = angles.len();
    let spans = |skip: usize| {
        let angles = &angles;
        (0..count)
            .map(move |i| (angles[i], angles[(i + skip) % count] + TURN * ((i + skip) / count) as f64 - angles[i]))
    };
    let widest = spans(1).max_by(|a, b| a.1.total_cmp(&b.1)).filter(|&(_, width)| width > OPENING);
    // Without an opening, it is the narrowest span that holds an eighth of the points.
    let (start, width) = widest.or_else(|| spans(count / 8).min_by(|a, b| a.1.total_cmp(&b.1))).unwrap_or_default();
    (start + width / 2.0) % TURN
}

/// An axis for a sphere. It runs through the middle of a large cap, whose rim then runs along a parallel. If points lie
/// opposite that middle too, it runs through the widest opening instead, so that only one pole is covered.
fn polar_axis(center: DVec3, sample: &[DVec3]) -> DVec3 {
    let directions: Vec<_> = sample.iter().map(|point| (point - center).normalize_or_zero()).collect();
    let middle = directions.iter().sum::<DVec3>().normalize_or(DVec3::Z);
    let lowest = |axis: &DVec3| directions.iter().map(|direction| direction.dot(*axis)).fold(1.0, f64::min);
    match lowest(&middle) {
        height if height > SMALL_CAP_COS => middle.any_orthonormal_vector(),
        height if height > -CLEAR_POLE_COS => middle,
        _ => {
            let spiral = (0..AXES_TRIED).map(|k| {
                let z = 1.0 - (2.0 * f64::from(k) + 1.0) / f64::from(AXES_TRIED);
                (DVec2::from_angle(GOLDEN_ANGLE * f64::from(k)) * (1.0 - z * z).sqrt()).extend(z)
            });
            spiral.map(|axis| (lowest(&axis), axis)).max_by(|a, b| a.0.total_cmp(&b.0)).map_or(middle, |best| best.1)
        }
    }
}
