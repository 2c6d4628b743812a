//! The curves in space that edges follow.

use std::io;

use gaussmap_outline::Chart;
use glam::DVec2;

use super::entities::{Entities, Id, List};
use crate::number::Real;

/// One cubic spans at most this many degrees, and strays from the surface by less than 2 × 10⁻⁷ of its radius.
const SPLINE_STEP: f64 = 5.0;

/// The image of a straight line of the chart, in its direction: a line or a circle where it is one, or else a spline.
pub fn between(file: &mut Entities, chart: &Chart, from: DVec2, to: DVec2) -> io::Result<Id> {
    let (start, span) = (chart.point(from), to - from);
    let [round, tubular] = chart.angular();
    if !round || (span.x == 0.0 && !tubular) {
        let (point, direction) = (file.point(start)?, file.direction((chart.point(to) - start).normalize())?);
        let vector = file.add(format_args!("VECTOR('',{direction},1.)"))?;
        return file.add(format_args!("LINE('',{point},{vector})"));
    }
    let [by_u, by_v] = chart.tangents(from);
    let (center, heading) = if span.y == 0.0 {
        (chart.surface.origin() + chart.z * chart.circle(from.y).y, by_u * span.x)
    } else if span.x == 0.0 {
        (start - chart.normal(from) * by_v.length().to_degrees(), by_v * span.y)
    } else {
        return spline(file, chart, from, span);
    };
    let (spoke, radius) = (start - center).normalize_and_length();
    let placement = file.placement(center, spoke.cross(heading).normalize(), spoke)?;
    file.add(format_args!("CIRCLE('',{placement},{})", Real(radius)))
}

/// A whole circle on a plane, which starts at `start` and turns anticlockwise if `sense` is 1.
pub fn circle(file: &mut Entities, chart: &Chart, center: DVec2, start: DVec2, sense: f64) -> io::Result<Id> {
    let (spoke, radius) = (chart.point(start) - chart.point(center)).normalize_and_length();
    let placement = file.placement(chart.point(center), chart.z * sense, spoke)?;
    file.add(format_args!("CIRCLE('',{placement},{})", Real(radius)))
}

/// Cubic Hermite pieces, as one B-spline with double knots.
fn spline(file: &mut Entities, chart: &Chart, from: DVec2, span: DVec2) -> io::Result<Id> {
    let turned = span.x.abs() + if chart.angular()[1] { span.y.abs() } else { 0.0 };
    let pieces = (turned / SPLINE_STEP).ceil().max(1.0) as u32;
    let step = span / f64::from(pieces);
    let mut controls = Vec::new();
    for knot in 0..=pieces {
        let uv = from + step * f64::from(knot);
        let (point, [by_u, by_v]) = (chart.point(uv), chart.tangents(uv));
        let handle = (by_u * step.x + by_v * step.y) / 3.0;
        controls.push(file.point(if knot == 0 { point } else { point - handle })?);
        controls.push(file.point(if knot == pieces { point } else { point + handle })?);
    }
    let counts: Vec<_> = (0..=pieces).map(|knot| if knot % pieces == 0 { 4 } else { 2 }).collect();
    let knots: Vec<_> = (0..=pieces).map(|knot| Real(knot.into())).collect();
    file.add(format_args!(
        "B_SPLINE_CURVE_WITH_KNOTS('',3,{},.UNSPECIFIED.,.F.,.F.,{},{},.UNSPECIFIED.)",
        List(&controls),
        List(&counts),
        List(&knots),
    ))
}
