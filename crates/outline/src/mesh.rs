//! Triangles and polylines that follow a bounded surface, for viewers and for sampling.

use gaussmap_core::{Patch, Ring, Shape};
use glam::{DVec2, DVec3};
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use crate::chart::{Chart, edges, widen};
use crate::measure::extent;

/// The angle that one edge spans at most, in degrees. Its chord is 0.07% short.
const STEP: f64 = 7.5;

/// Triangles whose corners lie on a shape's surface, and which fill its boundary.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    /// The parameters of each vertex, which [`Chart::point`] turns into a point.
    pub vertices: Vec<DVec2>,
    /// Anticlockwise, seen from outside or from the side of a plane's normal.
    pub triangles: Vec<[usize; 3]>,
}

impl Mesh {
    /// The mesh of a shape, with its chart. `None` if the shape has no boundary.
    pub fn new(shape: &Shape) -> Option<(Self, Chart)> {
        let boundary = shape.boundary.as_ref()?;
        let chart = Chart::new(shape.surface, boundary);
        let mut mesh = Self::default();
        for patch in &boundary.patches {
            mesh.fill(&chart, patch);
        }
        Some((mesh, chart))
    }

    /// A constrained Delaunay triangulation, on a scale where a step of either parameter is about one unit.
    fn fill(&mut self, chart: &Chart, patch: &Patch) -> Option<()> {
        let [(u_low, u_high), (v_low, v_high)] = [0, 1].map(|axis| extent([patch], axis));
        let unit = match chart.angular() {
            [false, _] => DVec2::ONE,
            [true, false] => DVec2::new(STEP, 4.0 * (v_high - v_low)),
            [true, true] => DVec2::splat(STEP),
        };
        let mut cdt = ConstrainedDelaunayTriangulation::<Point2<f64>>::new();
        let mut insert = |uv: DVec2| cdt.insert(spade::mitigate_underflow((uv / unit).to_array().into())).ok();
        let rings = patch.rings().map(|ring| divided(chart, ring).map(&mut insert).collect());
        let rings: Vec<Vec<_>> = rings.collect::<Option<_>>()?;
        if chart.angular()[1] {
            let grid =
                |low: f64, high: f64| (0..((high - low) / STEP) as u32).map(move |k| low + (k as f64 + 0.5) * STEP);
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
            self.triangles.push(face.vertices().map(|vertex| {
                *numbers[vertex.index()].get_or_insert_with(|| {
                    self.vertices.push(DVec2::new(vertex.position().x, vertex.position().y) * unit);
                    self.vertices.len() - 1
                })
            }));
        }
        Some(())
    }
}

/// A ring as a closed polyline in space, its first point not repeated.
pub fn polyline(chart: &Chart, ring: &Ring) -> Vec<DVec3> {
    divided(chart, ring).map(|uv| chart.point(uv)).collect()
}

/// The corners of a ring, with more between them wherever an edge spans more than a step.
fn divided(chart: &Chart, ring: &Ring) -> impl Iterator<Item = DVec2> {
    let angular = DVec2::from(chart.angular().map(f64::from));
    edges(ring).flat_map(move |(from, to)| {
        let (from, span) = (widen(from), widen(to) - widen(from));
        let pieces = ((span.abs() * angular).max_element() / STEP).ceil().max(1.0);
        (0..pieces as u32).map(move |piece| from + span * (piece as f64 / pieces))
    })
}
