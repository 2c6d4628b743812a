//! How far a region reaches, measured by how closely it keeps to its surface.

use gaussmap_core::Kind;
use gaussmap_fit::{Fit, Sample};
use gaussmap_normals::Patch;
use glam::Vec3;

use crate::region::{evenly, patch, usual_noise};

/// Places at which a region is asked whether it is a curve, and the fewest and most points that are looked at there.
const SPOTS: usize = 5;
const NEAREST: [usize; 2] = [7, 14];
/// A curve's width, over its noise. Range noise spreads a scan line along the rays, and so wider than across the surface.
const LINE_WIDTH: f32 = 3.0;
/// What bending adds to that, over its length: as much as in a twentieth of a circle, or in a fifth.
const LINE_BEND: [f32; 2] = [0.05, 0.17];
/// Length over noise beyond which points are exact.
const EXACT: f32 = 1000.0;
/// A curve's width over its length, at the most.
const LINE: f32 = 0.4;

/// Lines side by side that make a surface. Any two lie on one.
const LINES: usize = 3;

/// Standard deviations, over the RMS distance from the surface.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub length: f64,
    pub width: f64,
    /// Whether it is a scan line or a wire, which lies on any number of surfaces.
    pub is_curve: bool,
}

impl Extent {
    pub fn of(fit: &Fit, sample: &Sample) -> Self {
        let points: Vec<_> = sample.points().map(|point| point.as_vec3()).collect();
        let noise = usual_noise(sample);
        let (whole, rms) = (patch(sample), noise * fit.misfit.max(1.0) as f32);

        let radius = fit.primitive.radius as f32;
        let is_tube = matches!(fit.primitive.kind, Kind::Cylinder | Kind::Torus) && radius > LINE_WIDTH * rms;
        let (mut near, count) = (points.clone(), (points.len() / 3).clamp(NEAREST[0], NEAREST[1]).min(points.len()));
        let is_line = |spot: &&Vec3| {
            near.select_nth_unstable_by_key(count - 1, |point| point.distance_squared(**spot).to_bits());
            let Patch { length, width, .. } = Patch::of(near[..count].iter().copied());
            // Without noise, a row of points is a line however tightly it bends.
            let bend = if length > EXACT * noise && sample.weight() < 2.0 * points.len() as f64 {
                LINE_BEND[1]
            } else {
                LINE_BEND[0]
            };
            width < (LINE_WIDTH * noise + bend * length).min(LINE * length)
                && !(is_tube && radius < 4.0 * width)
                && lines_beside(&near, count, **spot, width) < LINES
        };
        let is_curve =
            whole.width < 2.0 * rms && !is_tube || 2 * evenly(&points, SPOTS).filter(is_line).count() > SPOTS;
        Self { length: f64::from(whole.length / rms), width: f64::from(whole.width / rms), is_curve }
    }
}

/// How many lines pass a spot, whose own is the first `count` of the points and has this `width`.
fn lines_beside(points: &[Vec3], count: usize, spot: Vec3, width: f32) -> usize {
    let farthest =
        points[..count].iter().map(|&point| point - spot).max_by_key(|offset| offset.length_squared().to_bits());
    let (along, reach) = farthest.unwrap_or_default().normalize_and_length();
    let mut lines = vec![Vec3::ZERO];
    for offset in
        points[count..].iter().map(|&point| point - spot).filter(|offset| offset.dot(along).abs() < reach / 2.0)
    {
        let across = offset.reject_from_normalized(along);
        if lines.iter().all(|line| line.distance(across) > (8.0 * width).max(reach / 2.0)) {
            lines.push(across);
        }
    }
    lines.len()
}
