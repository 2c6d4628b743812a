//! Triangles and polylines that follow a bounded surface, for viewers and for sampling.

use gaussmap_core::{Boundary, Patch, Ring};
use glam::{DVec2, DVec3};
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use crate::chart::Chart;
use crate::measure::extent;
use crate::planar::{edges, widen};

/// Triangles whose corners lie on a shape's surface, and which fill its boundary.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    /// The parameters of each vertex, which [`Chart::point`] turns into a point.
    pub vertices: Vec<DVec2>,
    /// None has two corners at a pole.
    pub triangles: Vec<Triangle>,
}

/// One triangle of a [`Mesh`].
#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    /// Anticlockwise, seen from outside or from the side of a plane's normal.
    pub corners: [usize; 3],
    /// For each corner, whether the edge to the next is part of the boundary.
    pub outline: [bool; 3],
}

impl Mesh {
    /// A step in degrees whose chord is 0.07% short.
    pub const FINE: f64 = 7.5;

    /// The mesh whose edges span at most about `step` degrees.
    pub fn new(chart: &Chart, boundary: &Boundary, step: f64) -> Self {
        let mut mesh = Self::default();
        for patch in &boundary.patches {
            mesh.fill(chart, patch, step);
        }
        mesh
    }

    /// A constrained Delaunay triangulation, on a scale where a step of either parameter is about one unit.
    fn fill(&mut self, chart: &Chart, patch: &Patch, step: f64) -> Option<()> {
        let [(u_low, u_high), (v_low, v_high)] = [0, 1].map(|axis| extent([patch], axis));
        let unit = match chart.angular() {
            [false, _] => DVec2::ONE,
            // A cylinder or cone is straight along v, so its triangles should reach from end to end.
            [true, false] => DVec2::new(step, 4.0 * (v_high - v_low)),
            [true, true] => DVec2::splat(step),
        };
        let mut cdt = ConstrainedDelaunayTriangulation::<Point2<f64>>::new();
        let mut insert = |uv: DVec2| cdt.insert(spade::mitigate_underflow((uv / unit).to_array().into())).ok();
        let rings = patch.rings().map(|ring| divided(chart, ring, step).map(&mut insert).collect());
        let rings: Vec<Vec<_>> = rings.collect::<Option<_>>()?;
        if chart.angular()[1] {
            let grid =
                |low: f64, high: f64| (0..((high - low) / step) as u32).map(move |k| low + (k as f64 + 0.5) * step);
            for uv in grid(u_low, u_high).flat_map(|u| grid(v_low, v_high).map(move |v| DVec2::new(u, v))) {
                insert(uv)?;
            }
        }
        let mut pending = Vec::new();
        for (&from, &to) in rings.iter().flat_map(|ring| edges(ring)) {
            pending.extend(cdt.try_add_constraint(from, to));
        }

        let mut reached = vec![false; cdt.num_all_faces()];
        let mut numbers = vec![None; cdt.num_vertices()];
        while let Some(edge) = pending.pop() {
            let Some(face) = cdt.directed_edge(edge).face().as_inner() else { continue };
            if std::mem::replace(&mut reached[face.index()], true) {
                continue;
            }
            pending.extend(face.adjacent_edges().iter().filter(|e| !e.is_constraint_edge()).map(|e| e.rev().fix()));
            let sides = face.adjacent_edges();
            let uvs = sides.map(|side| DVec2::new(side.from().position().x, side.from().position().y) * unit);
            let at_pole = |uv: &&DVec2| chart.poles().iter().any(|pole| (uv.y - pole).abs() <= 1e-9 * unit.y);
            if uvs.iter().filter(at_pole).count() < 2 {
                let corners = [0, 1, 2].map(|corner| {
                    *numbers[sides[corner].from().index()].get_or_insert_with(|| {
                        self.vertices.push(uvs[corner]);
                        self.vertices.len() - 1
                    })
                });
                self.triangles.push(Triangle { corners, outline: sides.map(|side| side.is_constraint_edge()) });
            }
        }
        Some(())
    }
}

/// A ring as a closed polyline in space, its first point not repeated. Its edges span at most `step` degrees.
pub fn polyline(chart: &Chart, ring: &Ring, step: f64) -> Vec<DVec3> {
    divided(chart, ring, step).map(|uv| chart.point(uv)).collect()
}

/// The corners of a ring, with more between them wherever an edge spans more than a step.
fn divided(chart: &Chart, ring: &Ring, step: f64) -> impl Iterator<Item = DVec2> {
    let angular = DVec2::from(chart.angular().map(f64::from));
    edges(ring).flat_map(move |(from, to)| {
        let (from, span) = (widen(from), widen(to) - widen(from));
        let pieces = ((span.abs() * angular).max_element() / step).ceil().max(1.0);
        (0..pieces as u32).map(move |piece| from + span * (piece as f64 / pieces))
    })
}
