//! DXF of release 12, which every CAD and survey program reads. A file is pairs of lines: a group code and its value.

use std::io::{self, Write};

use gaussmap_core::{Model, Surface};
use gaussmap_outline::{Triangle, polyline};
use glam::DVec3;

use crate::Unit;
use crate::faces::{Face, KINDS, file_step, write_each};
use crate::number::Rounding;

/// A polyface mesh counts its vertices in a signed 16-bit integer, and a triangle brings at most three.
const MAX_TRIANGLES: usize = i16::MAX as usize / 3;
/// A bend's centre line is drawn in steps of at most this many degrees.
const BEND_STEP: f64 = 5.0;

// Flags of a POLYLINE.
const CLOSED: u8 = 1;
const SPATIAL: u8 = 8;
const POLYFACE: u8 = 64;

// Flags of a VERTEX: of a spatial polyline, of a polyface mesh, and one that only lists a face's corners.
const ON_POLYLINE: u8 = 32;
const ON_POLYFACE: u8 = 64 | 128;
const FACE: u8 = 128;

/// Writes a layer for each kind. A shape is a polyface mesh, its outlines, and its centre line or centre.
pub fn write_dxf(model: &Model, out: &mut dyn Write) -> io::Result<()> {
    let (faces, step) = (Face::all(model)?, file_step(model));
    let units = Unit::of(model).map_or(0, |unit| unit.dxf);
    write!(out, "0\nSECTION\n2\nHEADER\n9\n$ACADVER\n1\nAC1009\n9\n$INSUNITS\n70\n{units}\n0\nENDSEC\n")?;
    write!(out, "0\nSECTION\n2\nTABLES\n")?;
    write!(out, "0\nTABLE\n2\nLTYPE\n70\n1\n0\nLTYPE\n2\nCONTINUOUS\n70\n0\n3\nSolid\n72\n65\n73\n0\n40\n0.0\n")?;
    let used = KINDS.iter().filter(|(kind, ..)| model.shapes.iter().any(|shape| shape.surface.kind() == *kind));
    write!(out, "0\nENDTAB\n0\nTABLE\n2\nLAYER\n70\n{}\n", used.clone().count())?;
    for (kind, _, colour) in used {
        write!(out, "0\nLAYER\n2\n{}\n70\n0\n62\n{colour}\n6\nCONTINUOUS\n", kind.name().to_uppercase())?;
    }
    write!(out, "0\nENDTAB\n0\nTABLE\n2\nAPPID\n70\n1\n0\nAPPID\n2\nGAUSSMAP\n70\n0\n0\nENDTAB\n0\nENDSEC\n")?;
    write!(out, "0\nSECTION\n2\nENTITIES\n")?;
    write_each(&faces, out, |face, out| {
        let layer = face.shape.surface.kind().name().to_uppercase();
        Pen { face, layer, rounding: Rounding::of(face.shape), out }.shape(step)
    })?;
    write!(out, "0\nENDSEC\n0\nEOF\n")
}

/// Draws the entities of one shape.
struct Pen<'a> {
    face: &'a Face<'a>,
    layer: String,
    rounding: Rounding,
    out: &'a mut Vec<u8>,
}

impl Pen<'_> {
    fn shape(&mut self, step: f64) -> io::Result<()> {
        let Face { shape, boundary, chart } = self.face;
        let (mesh, points) = self.face.mesh(step);
        mesh.triangles.chunks(MAX_TRIANGLES).try_for_each(|triangles| self.polyface(&points, triangles))?;
        for ring in boundary.patches.iter().flat_map(|patch| patch.rings()) {
            self.polyline(CLOSED, &polyline(chart, ring, step))?;
        }
        match (shape.surface, shape.ends, shape.arc_deg) {
            (Surface::Torus(torus), Some([start, _]), Some(arc)) => {
                let steps = (arc / BEND_STEP).ceil().max(1.0);
                let turned = |step: u32| {
                    let angle = (arc * f64::from(step) / steps).to_radians();
                    torus.center + (start.point - torus.center).rotate_axis(torus.axis, angle)
                };
                self.polyline(0, &(0..=steps as u32).map(turned).collect::<Vec<_>>())
            }
            (_, Some([start, end]), _) => {
                self.entity("LINE", start.point)?;
                let [x, y, z] = self.rounding.point(end.point);
                write!(self.out, "11\n{x}\n21\n{y}\n31\n{z}\n")?;
                self.tag()
            }
            (Surface::Sphere(sphere), ..) => self.entity("POINT", sphere.center).and_then(|()| self.tag()),
            _ => Ok(()),
        }
    }

    /// Edges inside the shape are marked invisible, by a minus before the vertex that they start from.
    fn polyface(&mut self, points: &[DVec3], triangles: &[Triangle]) -> io::Result<()> {
        let mut used: Vec<_> = triangles.iter().flat_map(|triangle| triangle.corners).collect();
        used.sort_unstable();
        used.dedup();
        self.entity("POLYLINE", DVec3::ZERO)?;
        write!(self.out, "66\n1\n70\n{POLYFACE}\n71\n{}\n72\n{}\n", used.len(), triangles.len())?;
        self.tag()?;
        for &vertex in &used {
            self.entity("VERTEX", points[vertex])?;
            write!(self.out, "70\n{ON_POLYFACE}\n")?;
        }
        for Triangle { corners, outline } in triangles {
            let number = |corner: usize| used.partition_point(|&vertex| vertex < corners[corner]) as i32 + 1;
            let [a, b, c] = [0, 1, 2].map(|corner| if outline[corner] { number(corner) } else { -number(corner) });
            write!(
                self.out,
                "0\nVERTEX\n8\n{}\n10\n0\n20\n0\n30\n0\n70\n{FACE}\n71\n{a}\n72\n{b}\n73\n{c}\n",
                self.layer
            )?;
        }
        write!(self.out, "0\nSEQEND\n8\n{}\n", self.layer)
    }

    fn polyline(&mut self, flags: u8, points: &[DVec3]) -> io::Result<()> {
        self.entity("POLYLINE", DVec3::ZERO)?;
        write!(self.out, "66\n1\n70\n{}\n", flags | SPATIAL)?;
        self.tag()?;
        for &point in points {
            self.entity("VERTEX", point)?;
            write!(self.out, "70\n{ON_POLYLINE}\n")?;
        }
        write!(self.out, "0\nSEQEND\n8\n{}\n", self.layer)
    }

    fn entity(&mut self, name: &str, point: DVec3) -> io::Result<()> {
        let [x, y, z] = self.rounding.point(point);
        write!(self.out, "0\n{name}\n8\n{}\n10\n{x}\n20\n{y}\n30\n{z}\n", self.layer)
    }

    /// The shape's id, as extended data.
    fn tag(&mut self) -> io::Result<()> {
        write!(self.out, "1001\nGAUSSMAP\n1071\n{}\n", self.face.shape.id)
    }
}
