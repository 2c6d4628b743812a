//! Wavefront OBJ.

use std::io::{self, Write};

use gaussmap_core::Model;
use rayon::prelude::*;

use crate::Unit;
use crate::faces::{Face, file_step, write_each};
use crate::number::Rounding;

/// Normals serve only for shading, so four decimals do.
const NORMAL_STEP: f64 = 1e-4;

/// Writes a group of triangles for each shape, with the true normal at each vertex.
pub fn write_obj(model: &Model, out: &mut dyn Write) -> io::Result<()> {
    let (faces, step) = (Face::all(model)?, file_step(model));
    let meshes: Vec<_> = faces.par_iter().map(|face| face.mesh(step)).collect();
    let firsts = meshes.iter().scan(1, |next, (mesh, _)| Some(std::mem::replace(next, *next + mesh.vertices.len())));
    let groups: Vec<_> = faces.iter().zip(&meshes).zip(firsts).collect();
    writeln!(out, "# gaussmap model; unit: {}", Unit::of(model).map_or("not stated", |unit| unit.symbol))?;
    write_each(&groups, out, |&((face, (mesh, points)), first), out| {
        // Some readers part a file by its objects, and others by its groups.
        writeln!(out, "o {0}\ng {0}", face.name())?;
        let (lengths, directions) = (Rounding::of(face.shape), Rounding::to(NORMAL_STEP));
        for (&uv, &point) in mesh.vertices.iter().zip(points) {
            let [x, y, z] = lengths.point(point);
            let [i, j, k] = directions.point(face.chart.normal(uv));
            writeln!(out, "v {x} {y} {z}\nvn {i} {j} {k}")?;
        }
        mesh.triangles.iter().try_for_each(|triangle| {
            let [a, b, c] = triangle.corners.map(|corner| first + corner);
            writeln!(out, "f {a}//{a} {b}//{b} {c}//{c}")
        })
    })
}
