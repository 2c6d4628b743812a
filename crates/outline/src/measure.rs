//! The area, ends and arc that follow from a boundary.

use gaussmap_core::{Boundary, End, Patch, Shape, Surface};
use glam::DVec2;

use crate::chart::{Chart, TURN};
use crate::planar::{band, edges, widen};

/// A rectangle is tried along this many of the longest edges.
const EDGES_TRIED: usize = 8;

/// Gives a shape its boundary, and everything that follows from it. An empty boundary changes nothing.
pub fn bound(shape: &mut Shape, mut boundary: Boundary) {
    if boundary.patches.is_empty() {
        return;
    }
    let chart = Chart::new(shape.surface, &boundary);
    let [arc, (low, high)] = [0, 1].map(|axis| extent(boundary.patches.iter(), axis));
    let section =
        |v: f64| End { point: shape.surface.origin() + chart.z * chart.circle(v).y, radius: chart.circle(v).x };
    let (arc_start, arc_deg) = covered_arc(&boundary.patches, arc);
    shape.area = Some(boundary.patches.iter().map(|patch| area(&chart, patch)).sum());
    shape.ends = match shape.surface {
        Surface::Plane(_) | Surface::Sphere(_) => None,
        Surface::Cylinder(_) | Surface::Cone(_) => Some([low, high].map(section)),
        Surface::Torus(torus) => Some([arc_start, arc_start + arc_deg].map(|u| {
            let (sin, cos) = u.to_radians().sin_cos();
            End {
                point: torus.center + (chart.x * cos + chart.y * sin) * torus.major_radius,
                radius: torus.minor_radius,
            }
        })),
    };
    shape.arc_deg = shape.ends.map(|_| arc_deg);
    if let Surface::Cylinder(cylinder) = &mut shape.surface {
        let middle = (low + high) / 2.0;
        cylinder.point += chart.z * middle;
        shape.length = Some(high - low);
        let rings =
            boundary.patches.iter_mut().flat_map(|patch| std::iter::once(&mut patch.outer).chain(&mut patch.holes));
        rings.flatten().for_each(|corner| corner[1] = (f64::from(corner[1]) - middle) as f32);
    }
    shape.boundary = Some(boundary);
}

/// The long and the short side of a small rectangle round a flat boundary.
pub fn length_and_width(boundary: &Boundary) -> Option<DVec2> {
    let rings = || boundary.patches.iter().map(|patch| &patch.outer);
    let corners: Vec<_> = rings().flatten().map(widen).collect();
    let mut chords: Vec<_> = rings().flat_map(|ring| edges(ring)).map(|(a, b)| widen(b) - widen(a)).collect();
    chords.sort_by(|a, b| b.length_squared().total_cmp(&a.length_squared()));
    let directions = chords.iter().take(EDGES_TRIED).filter_map(|chord| chord.try_normalize()).chain([DVec2::X]);
    let sides = |along: DVec2| DVec2::new(band(&corners, along.perp()), band(&corners, along));
    let least = directions.map(sides).min_by(|a, b| a.element_product().total_cmp(&b.element_product()))?;
    Some(DVec2::new(least.max_element(), least.min_element()))
}

/// The least and greatest value of one parameter.
pub fn extent<'a>(patches: impl IntoIterator<Item = &'a Patch>, axis: usize) -> (f64, f64) {
    let values = patches.into_iter().flat_map(|patch| &patch.outer).map(|corner| f64::from(corner[axis]));
    values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)))
}

/// The start and size of the shortest arc of u that holds all patches, which together span `whole`.
fn covered_arc(patches: &[Patch], whole: (f64, f64)) -> (f64, f64) {
    let mut spans: Vec<_> = patches.iter().map(|patch| extent([patch], 0)).collect();
    spans.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut reached, mut arc) = (whole.0, (whole.0, whole.1 - whole.0));
    for (start, end) in spans {
        if TURN - (start - reached) < arc.1 {
            arc = (start, TURN - (start - reached));
        }
        reached = reached.max(end);
    }
    arc
}

/// By Green's theorem: the sum over the edges of −∫ G(v) du, where G′ is the area of a unit square of the chart.
fn area(chart: &Chart, patch: &Patch) -> f64 {
    let edge = |(a, b): (DVec2, DVec2)| {
        let (v, half) = ((a.y + b.y) / 2.0, (b.y - a.y) / 2.0);
        let tube = |major: f64, minor: f64| {
            let sinc = if half == 0.0 { 1.0 } else { half.to_radians().sin() / half.to_radians() };
            minor * (major * v.to_radians() + minor * v.to_radians().sin() * sinc)
        };
        let mean = match chart.surface {
            Surface::Plane(_) => return v * (a.x - b.x),
            Surface::Cylinder(cylinder) => cylinder.radius * v,
            Surface::Cone(cone) => cone.half_angle_deg.to_radians().sin() * (v * v + half * half / 3.0) / 2.0,
            Surface::Sphere(sphere) => tube(0.0, sphere.radius),
            Surface::Torus(torus) => tube(torus.major_radius, torus.minor_radius),
        };
        mean * (a.x - b.x).to_radians()
    };
    patch.rings().flat_map(|ring| edges(ring)).map(|(a, b)| edge((widen(a), widen(b)))).sum()
}
