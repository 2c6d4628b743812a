//! The meshes of a report, as coarse as its size calls for.

use gaussmap_core::Shape;
use gaussmap_outline::Mesh;
use glam::DVec3;
use rayon::prelude::*;

use super::frame::Frame;
use crate::faces::{Face, step_for};

/// Meshes are made coarser until curved shapes have about this many vertices in all.
const VERTICES: f64 = 120_000.0;

pub struct Surfaces(Vec<(Mesh, Vec<DVec3>)>);

impl Surfaces {
    /// A shape without a boundary has an empty mesh.
    pub fn new(shapes: &[Shape]) -> Self {
        let step = step_for(shapes, VERTICES);
        Self(shapes.par_iter().map(|shape| Face::new(shape).map(|face| face.mesh(step)).unwrap_or_default()).collect())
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
