//! From a boundary to faces, loops, edges and vertices.

use std::collections::HashMap;
use std::io;

use gaussmap_core::{Patch, Ring, Surface};
use gaussmap_outline::{Chart, roundel};
use glam::{DVec2, Vec2};

use super::curve;
use super::entities::{Entities, Id, List};
use crate::faces::Face;
use crate::number::Real;

/// A plane's vertices stand off it by this share of their coordinates: a few roundings. OpenCascade takes that as their
/// tolerance. With less, it fails on about one face in two thousand in survey coordinates.
const LIFT: f64 = 8.0 * f64::EPSILON;

/// A shape as one body, with a shell of one face for each patch.
pub fn body(file: &mut Entities, face: &Face) -> io::Result<Id> {
    let (surface, name) = (surface(file, face)?, face.name());
    let mut shells = Vec::new();
    for patch in &face.boundary.patches {
        let bounds =
            Topology { file, chart: &face.chart, vertices: HashMap::new(), edges: HashMap::new() }.bounds(patch)?;
        let face = file.add(format_args!("ADVANCED_FACE('{name}',{},{surface},.T.)", List(&bounds)))?;
        shells.push(file.add(format_args!("OPEN_SHELL('{name}',({face}))"))?);
    }
    file.add(format_args!("SHELL_BASED_SURFACE_MODEL('{name}',{})", List(&shells)))
}

fn surface(file: &mut Entities, face: &Face) -> io::Result<Id> {
    let chart = &face.chart;
    // A cone is placed by its widest section, since the apex of a slight taper lies far away.
    let widest =
        face.boundary.patches.iter().flat_map(|patch| &patch.outer).map(|corner| corner[1]).fold(0.0, f32::max);
    let section = if let Surface::Cone(_) = chart.surface { chart.circle(widest.into()) } else { DVec2::ZERO };
    let at = file.placement(chart.surface.origin() + chart.z * section.y, chart.z, chart.x)?;
    match chart.surface {
        Surface::Plane(_) => file.add(format_args!("PLANE('',{at})")),
        Surface::Sphere(sphere) => file.add(format_args!("SPHERICAL_SURFACE('',{at},{})", Real(sphere.radius))),
        Surface::Cylinder(cylinder) => file.add(format_args!("CYLINDRICAL_SURFACE('',{at},{})", Real(cylinder.radius))),
        Surface::Cone(cone) => {
            let [radius, angle] = [section.x, cone.half_angle_deg.to_radians()].map(Real);
            file.add(format_args!("CONICAL_SURFACE('',{at},{radius},{angle})"))
        }
        Surface::Torus(torus) => {
            let [major, minor] = [torus.major_radius, torus.minor_radius].map(Real);
            if major.0 < minor.0 {
                file.add(format_args!("DEGENERATE_TOROIDAL_SURFACE('',{at},{major},{minor},.T.)"))
            } else {
                file.add(format_args!("TOROIDAL_SURFACE('',{at},{major},{minor})"))
            }
        }
    }
}

/// The same for all parameters that give one point.
type Place = [u64; 2];

/// The vertices and edges of one face. The two banks of a seam share theirs.
struct Topology<'a, 'b> {
    file: &'a mut Entities<'b>,
    chart: &'a Chart,
    vertices: HashMap<Place, Id>,
    /// By their middles.
    edges: HashMap<Place, Id>,
}

impl Topology<'_, '_> {
    fn bounds(&mut self, patch: &Patch) -> io::Result<Vec<Id>> {
        let mut bounds = Vec::new();
        for (index, ring) in patch.rings().enumerate() {
            let edges = match roundel(self.chart, patch, index) {
                Some((center, radius)) => {
                    let start = center + DVec2::X * radius;
                    let circle =
                        curve::circle(self.file, self.chart, center, start, if index == 0 { 1.0 } else { -1.0 })?;
                    let edge = self.edge(start, start, circle)?;
                    vec![self.oriented(edge, true)?]
                }
                None => self.polygon(ring)?,
            };
            let edges = self.file.add(format_args!("EDGE_LOOP('',{})", List(&edges)))?;
            let kind = if index == 0 { "FACE_OUTER_BOUND" } else { "FACE_BOUND" };
            bounds.push(self.file.add(format_args!("{kind}('',{edges},.T.)"))?);
        }
        Ok(bounds)
    }

    fn polygon(&mut self, ring: &Ring) -> io::Result<Vec<Id>> {
        let mut corners: Vec<_> = ring.iter().map(|&corner| Vec2::from(corner).as_dvec2()).collect();
        // A reader tells the banks of a seam apart more surely if the loop starts from a pole.
        let start = corners.iter().position(|corner| self.chart.poles().contains(&corner.y));
        corners.rotate_left(start.unwrap_or(0));
        let mut edges = Vec::new();
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            if from == to || (from.y == to.y && self.chart.poles().contains(&from.y)) {
                continue;
            }
            let middle = self.place(from.midpoint(to));
            edges.push(match self.edges.get(&middle) {
                Some(&edge) => self.oriented(edge, false)?,
                None => {
                    let curve = curve::between(self.file, self.chart, from, to)?;
                    let edge = self.edge(from, to, curve)?;
                    self.edges.insert(middle, edge);
                    self.oriented(edge, true)?
                }
            });
        }
        Ok(edges)
    }

    fn oriented(&mut self, edge: Id, forward: bool) -> io::Result<Id> {
        self.file.add(format_args!("ORIENTED_EDGE('',*,*,{edge},{})", if forward { ".T." } else { ".F." }))
    }

    fn edge(&mut self, from: DVec2, to: DVec2, curve: Id) -> io::Result<Id> {
        let (from, to) = (self.vertex(from)?, self.vertex(to)?);
        self.file.add(format_args!("EDGE_CURVE('',{from},{to},{curve},.T.)"))
    }

    fn vertex(&mut self, uv: DVec2) -> io::Result<Id> {
        let place = self.place(uv);
        if let Some(&vertex) = self.vertices.get(&place) {
            return Ok(vertex);
        }
        let point = self.chart.point(uv);
        let lift = if self.chart.angular()[0] { 0.0 } else { LIFT * point.abs().max_element() };
        let point = self.file.point(point + lift * self.chart.z)?;
        let vertex = self.file.add(format_args!("VERTEX_POINT('',{point})"))?;
        self.vertices.insert(place, vertex);
        Ok(vertex)
    }

    fn place(&self, uv: DVec2) -> Place {
        let uv = if self.chart.poles().contains(&uv.y) { uv.with_x(0.0) } else { uv };
        let angular = self.chart.angular();
        [0, 1].map(|axis| (if angular[axis] { uv[axis].rem_euclid(360.0) } else { uv[axis] } + 0.0).to_bits())
    }
}
