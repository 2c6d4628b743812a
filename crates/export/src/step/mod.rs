//! STEP (ISO 10303-21, application protocol 214): a surface model of trimmed analytic faces.

mod curve;
mod entities;
mod face;
mod product;

use std::io::{self, Write};

use gaussmap_core::Model;
use glam::{DVec3, Vec2};

use self::entities::{Entities, List};
use self::product::{Context, Product};
use crate::Unit;
use crate::faces::{Face, KINDS};
use crate::number::Real;

/// CAD kernels hold coordinates to within about this many metres of the origin.
const MODELLING_RANGE: f64 = 500.0;

const HEADER: &str = concat!(
    "ISO-10303-21;\nHEADER;\nFILE_DESCRIPTION(('Surfaces fitted to a point cloud'),'2;1');\n",
    "FILE_NAME('model','',(''),(''),'gaussmap','gaussmap','');\n",
    "FILE_SCHEMA(('AUTOMOTIVE_DESIGN { 1 0 10303 214 1 1 1 1 }'));\nENDSEC;\nDATA;\n",
);

/// Writes a named body for each shape, and in it a face for each patch. Lengths are taken as metres where the model
/// states no unit, since STEP requires one.
///
/// A model in survey coordinates is a part drawn about a near origin, which an assembly puts in its true place.
pub fn write_step(model: &Model, out: &mut dyn Write) -> io::Result<()> {
    let (faces, unit) = (Face::all(model)?, Unit::of(model).unwrap_or(Unit::METRE));
    let origin = faces.first().and_then(|face| near_origin(face, unit));
    out.write_all(HEADER.as_bytes())?;
    let mut file = Entities::new(out, origin.unwrap_or_default());
    let context = Context::new(&mut file, unit)?;
    let styles: Vec<_> = KINDS.iter().map(|&(_, colour, _)| style(&mut file, colour)).collect::<io::Result<_>>()?;

    let (mut bodies, mut styled) = (Vec::new(), Vec::new());
    for face in &faces {
        let body = face::body(&mut file, face)?;
        let style = styles[face.shape.surface.kind() as usize];
        styled.push(file.add(format_args!("STYLED_ITEM('',({style}),{body})"))?);
        bodies.push(body);
    }
    let part = Product::new(&mut file, &context, "shapes", &bodies)?;
    if !styled.is_empty() {
        let (styled, space) = (List(&styled), part.space);
        file.add(format_args!("MECHANICAL_DESIGN_GEOMETRIC_PRESENTATION_REPRESENTATION('',{styled},{space})"))?;
    }
    if let Some(origin) = origin {
        part.place(&mut file, &context, origin)?;
    }
    out.write_all(b"ENDSEC;\nEND-ISO-10303-21;\n")
}

/// A point in whole units at the largest shape, if that lies beyond the modelling range.
fn near_origin(face: &Face, unit: Unit) -> Option<DVec3> {
    let corner = face.chart.point(Vec2::from(*face.boundary.patches.first()?.outer.first()?).as_dvec2());
    (corner.abs().max_element() * unit.metres > MODELLING_RANGE).then(|| corner.round())
}

fn style(file: &mut Entities, colour: [u8; 3]) -> io::Result<entities::Id> {
    let [red, green, blue] = colour.map(|level| Real(f64::from(level) / 255.0));
    let colour = file.add(format_args!("COLOUR_RGB('',{red},{green},{blue})"))?;
    let fill = file.add(format_args!("FILL_AREA_STYLE_COLOUR('',{colour})"))?;
    let fill = file.add(format_args!("FILL_AREA_STYLE('',({fill}))"))?;
    let fill = file.add(format_args!("SURFACE_STYLE_FILL_AREA({fill})"))?;
    let side = file.add(format_args!("SURFACE_SIDE_STYLE('',({fill}))"))?;
    let usage = file.add(format_args!("SURFACE_STYLE_USAGE(.BOTH.,{side})"))?;
    file.add(format_args!("PRESENTATION_STYLE_ASSIGNMENT(({usage}))"))
}
