//! STEP (ISO 10303-21, application protocol 214): a surface model of trimmed analytic faces.

mod curve;
mod entities;
mod face;
mod product;

use std::io::{self, Write};

use gaussmap_core::Model;

use self::entities::{Entities, List};
use crate::Unit;
use crate::faces::{Face, KINDS};
use crate::number::Real;

const HEADER: &str = concat!(
    "ISO-10303-21;\nHEADER;\nFILE_DESCRIPTION(('Surfaces fitted to a point cloud'),'2;1');\n",
    "FILE_NAME('model','',(''),(''),'gaussmap','gaussmap','');\n",
    "FILE_SCHEMA(('AUTOMOTIVE_DESIGN { 1 0 10303 214 1 1 1 1 }'));\nENDSEC;\nDATA;\n",
);

/// Writes a named body for each shape, and in it a face for each patch. Lengths are taken as metres where the model
/// states no unit, since STEP requires one.
pub fn write_step(model: &Model, out: &mut dyn Write) -> io::Result<()> {
    let (faces, unit) = (Face::all(model)?, Unit::of(model).unwrap_or(Unit::METRE));
    out.write_all(HEADER.as_bytes())?;
    let mut file = Entities::new(out);
    let styles: Vec<_> = KINDS.iter().map(|&(_, colour, _)| style(&mut file, colour)).collect::<io::Result<_>>()?;

    let (mut bodies, mut styled) = (Vec::new(), Vec::new());
    for face in &faces {
        let body = face::body(&mut file, face)?;
        let style = styles[face.shape.surface.kind() as usize];
        styled.push(file.add(format_args!("STYLED_ITEM('',({style}),{body})"))?);
        bodies.push(body);
    }
    let space = product::part(&mut file, unit, &bodies)?;
    if !styled.is_empty() {
        file.add(format_args!(
            "MECHANICAL_DESIGN_GEOMETRIC_PRESENTATION_REPRESENTATION('',{},{space})",
            List(&styled)
        ))?;
    }
    out.write_all(b"ENDSEC;\nEND-ISO-10303-21;\n")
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
