//! What the formats that hold bounded surfaces share.

use std::io::{self, Write};

use gaussmap_core::{Boundary, Kind, Model, Shape};
use gaussmap_outline::{Chart, Mesh};
use glam::DVec3;
use rayon::prelude::*;

/// Shapes are spelled on all threads, this many at a time.
const BATCH: usize = 256;
/// The steps of meshes, in degrees, from fine to coarse.
const STEPS: [f64; 6] = [Mesh::FINE, 10.0, 15.0, 22.5, 30.0, 45.0];
/// A file's curved meshes have a vertex for this many points of the scan, but may always have this many.
const POINTS_PER_VERTEX: f64 = 10.0;
const LEAST_VERTICES: f64 = 100_000.0;

/// A shape that has a boundary.
pub struct Face<'a> {
    pub shape: &'a Shape,
    pub boundary: &'a Boundary,
    pub chart: Chart,
}

impl<'a> Face<'a> {
    pub fn new(shape: &'a Shape) -> Option<Self> {
        shape.boundary.as_ref().map(|boundary| Self { shape, boundary, chart: Chart::new(shape.surface, boundary) })
    }

    /// Every shape of a model. One without a boundary is an error, since leaving it out would lose it.
    pub fn all(model: &'a Model) -> io::Result<Vec<Self>> {
        let unbounded = |shape: &Shape| io::Error::other(format!("shape {} has no boundary to draw", shape.id));
        model.shapes.iter().map(|shape| Self::new(shape).ok_or_else(|| unbounded(shape))).collect()
    }

    /// Such as `cylinder_12`.
    pub fn name(&self) -> String {
        format!("{}_{}", self.shape.surface.kind(), self.shape.id)
    }

    /// A mesh whose edges span at most about `step` degrees, and the point of each vertex.
    pub fn mesh(&self, step: f64) -> (Mesh, Vec<DVec3>) {
        let mesh = Mesh::new(&self.chart, self.boundary, step);
        let points = mesh.vertices.iter().map(|&uv| self.chart.point(uv)).collect();
        (mesh, points)
    }
}

/// The step of the meshes in a model's files. They stay far smaller than the scan, however many shapes it has.
pub fn file_step(model: &Model) -> f64 {
    step_for(&model.shapes, LEAST_VERTICES.max(model.points as f64 / POINTS_PER_VERTEX))
}

/// The finest step at which the curved shapes have about so many vertices at most.
pub fn step_for(shapes: &[Shape], most_vertices: f64) -> f64 {
    let vertices = |shape: &Shape, step: f64| {
        let around = shape.arc_deg.unwrap_or(360.0) / step;
        match shape.surface.kind() {
            Kind::Plane => 0.0,
            Kind::Cylinder | Kind::Cone => around * 2.0,
            Kind::Sphere => around * 180.0 / step,
            Kind::Torus => around * 360.0 / step,
        }
    };
    let fits = |&step: &f64| shapes.iter().map(|shape| vertices(shape, step)).sum::<f64>() <= most_vertices;
    STEPS.into_iter().find(fits).unwrap_or(STEPS[STEPS.len() - 1])
}

/// Each kind, in the order of [`Kind::ALL`], with its colour in sRGB and as the nearest of AutoCAD's numbered colours.
pub const KINDS: [(Kind, [u8; 3], u8); 5] = [
    (Kind::Plane, [122, 160, 205], 153),
    (Kind::Sphere, [214, 86, 122], 231),
    (Kind::Cylinder, [240, 150, 50], 30),
    (Kind::Cone, [70, 175, 125], 113),
    (Kind::Torus, [150, 110, 205], 193),
];

/// Writes the text of each item, in order.
pub fn write_each<T: Sync>(
    items: &[T],
    out: &mut dyn Write,
    spell: impl Fn(&T, &mut Vec<u8>) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let text = |item| {
        let mut text = Vec::new();
        spell(item, &mut text).map(|()| text)
    };
    for batch in items.chunks(BATCH) {
        let texts: Vec<_> = batch.par_iter().map(text).collect::<io::Result<_>>()?;
        texts.iter().try_for_each(|text| out.write_all(text))?;
    }
    Ok(())
}
