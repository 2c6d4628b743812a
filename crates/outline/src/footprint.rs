//! What one shape's points say about its extent, before its neighbours are consulted.

use std::borrow::Cow;

use gaussmap_core::{Cylinder, Kind, Shape, Surface};
use glam::{DVec3, Vec2};

use crate::chart::TURN;
use crate::planar::{edges, signed_area};
use crate::raster::Raster;
use crate::sheet::Sheet;
use crate::trace::{Node, mean_slack, places, trace};

/// Enough points to place a chart by.
const SAMPLE: usize = 400;
/// A chart may leave out one in this many of them, at a torus's throat. With more, its area would be wrong.
const UNCHARTED: usize = 20;
/// Of so many sectors of a small cylinder, those hold strays that are this many times sparser than the fullest, as are
/// the two beside them.
const SECTORS: usize = 24;
const SPARSER: usize = 8;
/// A hole or an island whose area is below this many squares of its slack is an accident of sampling.
const SPECK: f64 = 2.5;
/// But no ring is too small to keep if it has one part in this many of the area of the largest.
pub const SIZEABLE: f64 = 20.0;
/// And an island with this many nodes is a thin strip.
const STRIP: usize = 12;
/// Allowing for the noise takes at most this share of a face's area.
const MAX_BLEED: f64 = 0.2;
/// A ring's slack is at most this share of the root of its area, or a small square would pass for a triangle.
const MAX_SLACK: f64 = 0.25;

pub struct Footprint {
    pub id: usize,
    pub sheet: Sheet,
    /// The root mean square distance of the points from the surface.
    pub noise: f64,
    /// How far the noise carries the outermost points past a free edge.
    pub bleed: f64,
    pub raster: Raster,
    /// The raw outline, with the shape on its left.
    pub rings: Vec<Vec<Node>>,
    /// The ranges of the sheet's second coordinate that lie round a pole which the points cover.
    pub caps: Vec<[f64; 2]>,
    /// The corners of a box in space that holds the shape.
    pub bounds: [DVec3; 2],
}

impl Footprint {
    /// `None` if the records have no place on the surface's chart.
    pub fn new(shape: &Shape, points: &[DVec3], records: &[u32]) -> Option<Self> {
        let records = &without_strays(shape, points, records);
        let sample = records.iter().step_by(records.len().div_ceil(SAMPLE).max(1));
        let sample: Vec<_> = sample.map(|&record| points[record as usize]).filter(|point| point.is_finite()).collect();
        let first = *sample.first()?;
        let sheet = Sheet::new(shape.surface, &sample);
        if let (Kind::Torus, Some([_, limit])) = (shape.surface.kind(), sheet.chart.range_of_v()) {
            let in_throat = sample.iter().copied().map(sheet.chart.projection()).filter(|uv| uv.y.abs() > limit);
            if in_throat.count() * UNCHARTED > sample.len() {
                return None;
            }
        }
        let spots = Some(sheet.flatten(points, records)).filter(|spots| !spots.is_empty())?;
        let (mut raster, rim) = Raster::new(&spots);
        let girth = if sheet.is_flat() { f64::INFINITY } else { TURN * sheet.scale.x };
        let rings = without_specks(trace(&mut raster, &rim, shape.rms, girth));
        let caps = sheet.chart.poles().iter().filter_map(|&pole| cap(&sheet, &raster, &spots, pole)).collect();

        let outline = rings.iter().flatten().map(|node| sheet.lift(node.at).0);
        let (low, high) = outline.chain(sample).fold((first, first), |(low, high), p| (low.min(p), high.max(p)));
        // The true edge lies within a grain or two of the outermost points, and they within three times their noise.
        let margin = 2.0 * raster.grain + 3.0 * shape.rms;
        let bleed = if sheet.is_flat() { bleed(shape, raster.grain, &rings) } else { 0.0 };
        Some(Self {
            id: shape.id,
            sheet,
            noise: shape.rms,
            bleed,
            raster,
            rings,
            caps,
            bounds: [low - margin, high + margin],
        })
    }
}

/// A cylinder that is a narrow strip, such as a gutter, also cuts the wall and the roof far round its axis. The few
/// points that it wins there must not make it a whole pipe.
fn without_strays<'a>(shape: &Shape, points: &[DVec3], records: &'a [u32]) -> Cow<'a, [u32]> {
    let Surface::Cylinder(Cylinder { point, axis, .. }) = shape.surface else { return records.into() };
    if records.len() > SAMPLE {
        return records.into();
    }
    let (u, v) = axis.any_orthonormal_pair();
    let sector = |record: u32| {
        let offset = points[record as usize] - point;
        ((offset.dot(v).atan2(offset.dot(u)).to_degrees() + TURN) / TURN * SECTORS as f64) as usize % SECTORS
    };
    let mut counts = [0; SECTORS];
    records.iter().for_each(|&record| counts[sector(record)] += 1);
    let fewest = counts.into_iter().max().unwrap_or(0) / SPARSER;
    let is_beside_strip =
        |sector: usize| [SECTORS - 1, 0, 1].iter().any(|step| counts[(sector + step) % SECTORS] > fewest);
    records.iter().copied().filter(|&record| is_beside_strip(sector(record))).collect()
}

fn without_specks(rings: Vec<Vec<Node>>) -> Vec<Vec<Node>> {
    let areas: Vec<_> = rings.iter().map(|ring| signed_area(&places(ring))).collect();
    let largest = areas.iter().copied().fold(0.0, f64::max);
    let significant = |(mut ring, area): (Vec<Node>, f64)| {
        let slack = if area < 0.0 { ring.iter().map(|node| node.slack).fold(0.0, f64::max) } else { mean_slack(&ring) };
        let kept = area.abs() >= (SPECK * slack.powi(2)).min(largest / SIZEABLE) || (area > 0.0 && ring.len() >= STRIP);
        ring.iter_mut().for_each(|node| node.slack = node.slack.min(MAX_SLACK * area.abs().sqrt()));
        kept.then_some(ring)
    };
    rings.into_iter().zip(areas).filter_map(significant).collect()
}

/// The more points lie within the noise of an edge, the further the outermost stray. The law is fitted to simulated
/// Gaussian noise, and taken at three quarters, since a scanner's noise lies along its rays and blurs edges less.
/// Curved shapes are spared it: they often end at a tangent join, where labels change sharply.
fn bleed(shape: &Shape, grain: f64, rings: &[Vec<Node>]) -> f64 {
    let noise = (shape.rms.powi(2) - shape.form_error.powi(2)).max(0.0).sqrt();
    let area: f64 = rings.iter().map(|ring| signed_area(&places(ring))).sum();
    let perimeter: f64 = rings.iter().flat_map(|ring| edges(ring)).map(|(a, b)| a.at.distance(b.at)).sum();
    let bleed = noise * (1.8 + 0.34 * (noise / grain).ln());
    if bleed > 0.0 { bleed.min(MAX_BLEED * area / perimeter) } else { 0.0 }
}

/// The band beside a pole, if points come close to the pole and surround it.
///
/// The sheet stretches a pole into a line, so the density falls linearly towards it, and chance leaves holes up to a
/// distance of the order of ∛(grain² × extent).
fn cap(sheet: &Sheet, raster: &Raster, spots: &[Vec2], pole: f64) -> Option<[f64; 2]> {
    const SIDES: usize = 6;
    let (pole, [low, high]) = (pole * sheet.scale.y, raster.bounds);
    if pole < low.y - raster.grain || pole > high.y + raster.grain {
        return None;
    }
    let depth = 1.5 * (raster.grain.powi(2) * (high.y - low.y)).cbrt();
    let mut seen = [false; SIDES];
    for spot in spots.iter().map(|spot| spot.as_dvec2()).filter(|spot| (spot.y - pole).abs() < depth) {
        seen[((spot.x / sheet.scale.x / TURN).rem_euclid(1.0) * SIDES as f64) as usize % SIDES] = true;
    }
    (seen == [true; SIDES]).then_some([pole - depth, pole + depth])
}
