//! Faces of an exact model that are so narrow that a single row of points lies inside them: rims and chamfers.
//!
//! A row fixes no surface. But the face's edges, whose points its neighbours have taken, run beside the row, and seen
//! along the row all three lie on one line.

use gaussmap_core::Kind;
use gaussmap_fit::{Fit, Hints, Loss, Primitive, Ruler, Sample, refine};
use glam::{DVec2, DVec3};
use rayon::prelude::*;

use crate::criterion::{Gain, simplest};
use crate::grow::Grown;
use crate::region::Region;
use crate::sites::Sites;

/// Points around a row among which its edges are sought.
const AROUND: usize = 40;
/// The fewest points of the row, and of each edge.
const FEWEST: [usize; 2] = [4, 2];
/// A point is on the row or the line within this many times the noise.
const ON: f64 = 4.0;

/// The narrow faces that some leftover `points` lie on.
pub(crate) fn of(cells: &Sites, points: &Sites) -> Vec<Region> {
    let found: Vec<_> = (0..points.sites.len()).into_par_iter().map(|site| surface(cells, points, site)).collect();
    let (mut taken, mut regions) = (vec![false; found.len()], Vec::new());
    for (site, (fit, support)) in found.into_iter().enumerate().filter_map(|(site, found)| Some((site, found?))) {
        if std::mem::replace(&mut taken[site], true) {
            continue;
        }
        let ruler = Ruler::new(&fit.primitive);
        let enters = |near: usize| {
            let other = &points.sites[near];
            let is_on = ruler.probe(other.patch.centroid.as_dvec3()).0.abs() < ON * f64::from(other.noise);
            is_on && !std::mem::replace(&mut taken[near], true)
        };
        let members = points.graph.flood(site, enters).into_iter().map(|member| member as u32).collect();
        regions.push(Region { sample: support, ..Grown { members, fit }.into_region(points) });
    }
    regions
}

/// The surface through the row that a site is in and two edges, and their points nearby.
fn surface(cells: &Sites, points: &Sites, site: usize) -> Option<(Fit, Sample)> {
    let at = |site: usize| points.sites[site].patch.centroid.as_dvec3();
    let (spot, noise, home) = (at(site), f64::from(points.sites[site].noise), points.homes[site] as usize);
    let mut links = points.graph.links(site).map(at);
    let row = Row::through(spot, links.next()?, links.next()?, noise);
    if 3 + links.filter(|&point| row.across(point).length() < ON * noise).count() < FEWEST[0] {
        return None;
    }
    let ranges = std::iter::once(home).chain(cells.graph.links(home)).flat_map(|cell| cells.sites[cell].range.clone());
    let mut around: Vec<_> = ranges.map(|index| cells.points().get(index).as_dvec3()).collect();
    around.sort_by_cached_key(|point| point.distance_squared(spot).to_bits());
    let around: Vec<_> = around.into_iter().take(AROUND).map(|point| (point, row.across(point))).collect();

    let on_line = |line: DVec2| around.iter().filter(move |(_, across)| across.perp_dot(line).abs() < ON * noise);
    let support = |line: DVec2| {
        let side = |sign: f64| on_line(line).filter(|(_, across)| sign * across.dot(line) > ON * noise).count();
        side(1.0).min(side(-1.0))
    };
    let lines =
        around.iter().filter(|(_, across)| across.length() > 100.0 * noise).map(|(_, across)| across.normalize());
    let line = lines.max_by_key(|&line| support(line)).filter(|&line| support(line) >= FEWEST[1])?;
    let sample: Sample = on_line(line).map(|&(point, _)| (point, noise, 1.0)).collect();
    let near = refine(row.swept(line), &sample, Loss::Robust(4)).primitive;
    let hints = Hints { normals: &[], axis: Some(near.axis), near: Some(near) };
    let fit = simplest(&sample, hints, 1.0, Gain::is_significant).filter(|fit| fit.misfit < 1.0)?;
    Some((fit, sample))
}

/// A straight or circular row of points.
struct Row {
    spot: DVec3,
    /// Along a straight row, or along a circle's axis.
    direction: DVec3,
    center: Option<DVec3>,
}

impl Row {
    fn through(spot: DVec3, a: DVec3, b: DVec3, noise: f64) -> Self {
        let (a, b) = (a - spot, b - spot);
        let normal = a.cross(b);
        if normal.length() < noise * a.distance(b) {
            return Self { spot, direction: (a - b).normalize(), center: None };
        }
        let center =
            spot + (a.length_squared() * b - b.length_squared() * a).cross(normal) / (2.0 * normal.length_squared());
        Self { spot, direction: normal.normalize(), center: Some(center) }
    }

    /// Where a point lies as seen along the row, which is at the origin.
    fn across(&self, point: DVec3) -> DVec2 {
        let (u, v) = self.direction.any_orthonormal_pair();
        let Some(center) = self.center else {
            return DVec2::new((point - self.spot).dot(u), (point - self.spot).dot(v));
        };
        let outward = (point - center).reject_from_normalized(self.direction).length() - self.spot.distance(center);
        DVec2::new(outward, (point - center).dot(self.direction))
    }

    /// The surface that a line across the row sweeps along it.
    fn swept(&self, line: DVec2) -> Primitive {
        let (axis, (u, v)) = (self.direction, self.direction.any_orthonormal_pair());
        let Some(origin) = self.center else { return Primitive::plane(self.spot, line.y * u - line.x * v) };
        if line.y.abs() < 1e-3 {
            return Primitive::plane(self.spot, axis);
        }
        let flare = (line.x / line.y).atan();
        let kind = if flare.abs() < 1e-3 { Kind::Cylinder } else { Kind::Cone };
        let flare = if kind == Kind::Cone { flare } else { 0.0 };
        Primitive { kind, origin, axis, radius: self.spot.distance(origin) * flare.cos(), flare }
    }
}
