//! From rings on a sheet to valid polygons in a chart: untangled, and cut at the seams and poles.

use gaussmap_core::{Kind, Patch, Ring};
use glam::DVec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay::{IntOverlayOptions, Overlay};
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::core::solver::Solver;
use i_overlay::i_float::int::point::IntPoint;

use crate::chart::TURN;
use crate::footprint::{Footprint, SIZEABLE};
use crate::planar::{signed_area, widen};

/// Corners are rounded to this many binary digits, which an `f32` holds exactly, so valid polygons stay valid.
const DIGITS: f64 = 22.0;
/// Untangling leaves crumbs. Those below this share of the grain's square go.
const CRUMB: f64 = 0.1;
/// A sphere's boundary stays this many degrees from a pole that it does not surround. CAD programs misread one that touches.
const POLE_MARGIN: f64 = 1.0;

type Contour = Vec<IntPoint<i32>>;

/// The patches that `rings` enclose, largest first. Points that enclose nothing get their bounding rectangle.
pub fn patches(own: &Footprint, mut rings: Vec<Vec<DVec2>>) -> Vec<Patch> {
    let turn = TURN * own.sheet.scale.x;
    rings.retain(|ring| ring.iter().all(|corner| corner.is_finite()));
    rings.extend(own.caps.iter().map(|&[low, high]| rectangle(DVec2::new(-turn, low), DVec2::new(2.0 * turn, high))));
    let patches = untangle(own, &rings);
    if !patches.is_empty() {
        return patches;
    }
    let [low, high] = own.raster.bounds;
    let magnitude = low.abs().max(high.abs()).max_element();
    // Points in a line get a strip: wide enough to see, to outlast the rounding of its corners, and to hold the noise.
    let least_width = (1e-3 * low.distance(high)).max(1e-5 * magnitude).max(own.noise).max(1e-12);
    let margin = (least_width - (high - low)).max(DVec2::ZERO) / 2.0;
    untangle(own, &[rectangle(low - margin, high + margin)])
}

fn untangle(own: &Footprint, rings: &[Vec<DVec2>]) -> Vec<Patch> {
    let scale = own.sheet.scale;
    let largest = rings.iter().flatten().fold(DVec2::splat(1e-20), |largest, corner| largest.max(corner.abs()));
    let step = (largest / scale).map(|largest| (largest.log2().ceil() - DIGITS).exp2());
    let round = |uv: DVec2| {
        let steps = (uv / step).round().clamp_length_max((DIGITS + 2.0).exp2());
        IntPoint::new(steps.x as i32, steps.y as i32)
    };
    let [low, high] = domain(own).map(|limit| limit.clamp(-2.0 * largest / scale, 2.0 * largest / scale));
    let window: Contour = rectangle(low, high).into_iter().map(round).collect();
    let clip = |contours: &[Contour]| {
        Overlay::from_subj_and_clip_custom(contours, &window, IntOverlayOptions::ogc(), Solver::default())
            .overlay(OverlayRule::Intersect, FillRule::Positive)
    };
    let contours: Vec<Contour> = rings.iter().map(|ring| ring.iter().map(|c| round(c / scale)).collect()).collect();
    let mut shapes = clip(&contours);
    if own.sheet.seams[0].is_some() {
        let mut contours = shapes.concat();
        let (low, high, gap) = (round(low), round(high), own.raster.grain / scale / step);
        weld(&mut contours, |p| (p.x, &mut p.y), [low.x, high.x], gap.y);
        if own.sheet.seams[1].is_some() {
            weld(&mut contours, |p| (p.y, &mut p.x), [low.y, high.y], gap.x);
        }
        shapes = clip(&contours);
    }

    let ring = |contour: &Contour| -> Ring {
        contour.iter().map(|p| (DVec2::new(p.x.into(), p.y.into()) * step).as_vec2().into()).collect()
    };
    let area = |ring: &Ring| signed_area(&ring.iter().map(widen).collect::<Vec<_>>()).abs() * scale.element_product();
    let mut patches: Vec<_> = shapes
        .iter()
        .map(|shape| Patch { outer: ring(&shape[0]), holes: shape[1..].iter().map(ring).collect() })
        .collect();
    patches.sort_by(|a, b| area(&b.outer).total_cmp(&area(&a.outer)));
    let crumb =
        patches.first().map_or(0.0, |largest| (CRUMB * own.raster.grain.powi(2)).min(area(&largest.outer) / SIZEABLE));
    patches.retain(|patch| area(&patch.outer) >= crumb);
    patches.iter_mut().for_each(|patch| patch.holes.retain(|hole| area(hole) >= crumb));
    patches
}

/// The least and greatest (u, v) that the chart has.
fn domain(own: &Footprint) -> [DVec2; 2] {
    let turn = |seam: Option<f64>| seam.map_or([f64::MIN, f64::MAX], |start| [start, start + TURN]);
    let mut v = own.sheet.chart.range_of_v().unwrap_or(turn(own.sheet.seams[1]));
    if own.sheet.chart.surface.kind() == Kind::Sphere {
        let covered = |pole: f64| own.caps.iter().any(|cap| (cap[0] + cap[1]) * pole > 0.0);
        v = v.map(|pole| if covered(pole) { pole } else { pole - POLE_MARGIN * pole.signum() });
    }
    [0, 1].map(|end| DVec2::new(turn(own.sheet.seams[0])[end], v[end]))
}

/// Makes corners on the two sides of a seam coincide if they lie within `gap`.
/// `split` gives a corner's coordinates across the seam and along it.
fn weld(contours: &mut [Contour], split: fn(&mut IntPoint<i32>) -> (i32, &mut i32), seam: [i32; 2], gap: f64) {
    let mut banks = [Vec::new(), Vec::new()];
    for (across, along) in contours.iter_mut().flatten().map(split) {
        if let Some(bank) = seam.iter().position(|&edge| edge == across) {
            banks[bank].push(along);
        }
    }
    let [near, far] = banks;
    for along in far {
        let nearest = near.iter().map(|other| **other).min_by_key(|other| other.abs_diff(*along));
        *along = nearest.filter(|other| f64::from(other.abs_diff(*along)) <= gap).unwrap_or(*along);
    }
}

fn rectangle(low: DVec2, high: DVec2) -> Vec<DVec2> {
    vec![low, low.with_x(high.x), high, low.with_y(high.y)]
}
