//! What the formats that hold bounded surfaces share.

use std::io::{self, Write};

use gaussmap_core::{Boundary, Kind, Model, Shape};
use gaussmap_outline::{Chart, Mesh};
use rayon::prelude::*;

/// Shapes are spelled on all threads, this many at a time.
const BATCH: usize = 256;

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

    pub fn mesh(&self) -> Mesh {
        Mesh::new(&self.chart, self.boundary, Mesh::FINE)
    }
}

/// Each kind with its colour, in sRGB and as the nearest of AutoCAD's numbered colours.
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
