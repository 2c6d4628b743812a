//! The meshes of a report, as coarse as its size calls for.

use gaussmap_core::Shape;
use gaussmap_outline::Mesh;
use glam::DVec3;
use rayon::prelude::*;

use super::frame::Frame;
use crate::faces::Face;

/// Meshes are made coarser until curved shapes have about this many vertices in all.
const VERTICES: f64 = 120_000.0;
/// Their steps are never wider than this many degrees.
const COARSEST: f64 = 45.0;

pub struct Surfaces(Vec<(Mesh, Vec<DVec3>)>);

impl Surfaces {
    /// A shape without a boundary has an empty mesh.
    pub fn new(shapes: &[Shape]) -> Self {
        let faces: Vec<_> = shapes.iter().map(Face::new).collect();
        let vertices = |step: f64| -> f64 {
            let each = |face: &Face| match face.chart.angular() {
                [false, _] => 0.0,
                [true, false] => 2.0 * face.shape.arc_deg.unwrap_or(360.0) / step,
                [true, true] => face.shape.arc_deg.unwrap_or(360.0) / step * 180.0 / step,
            };
            faces.iter().flatten().map(each).sum()
        };
        let mut steps = (1..).map(|times| f64::from(times) * Mesh::FINE).take_while(|&step| step < COARSEST);
        let step = steps.find(|&step| vertices(step) <= VERTICES).unwrap_or(COARSEST);
        let mesh = |face: &Face| {
            let mesh = Mesh::new(&face.chart, face.boundary, step);
            let points = mesh.vertices.iter().map(|&uv| face.chart.point(uv)).collect();
            (mesh, points)
        };
        Self(faces.par_iter().map(|face| face.as_ref().map(mesh).unwrap_or_default()).collect())
    }

    pub fn points(&self) -> impl Iterator<Item = DVec3> {
        self.0.iter().flat_map(|(_, points)| points).copied()
    }

    pub fn vertices(&self, frame: &Frame) -> Vec<u8> {
        let meshes = self.0.iter().zip(1..);
        meshes.flat_map(|((_, points), slot)| points.iter().flat_map(move |&point| frame.vertex(point, slot))).collect()
    }

    /// Each corner is a LEB128 number. Its lowest bit says whether the outline runs from it to the next corner, and the
    /// rest how many vertices it lies before the first one that is still unused.
    pub fn triangles(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (mesh, _) in &self.0 {
            let mut unused = 0;
            for (corner, outline) in mesh.triangles.iter().flat_map(|t| t.corners.into_iter().zip(t.outline)) {
                let mut code = 2 * (unused - corner) + usize::from(outline);
                unused = unused.max(corner + 1);
                while code >= 0x80 {
                    bytes.push(code as u8 | 0x80);
                    code >>= 7;
                }
                bytes.push(code as u8);
            }
        }
        bytes
    }
}
