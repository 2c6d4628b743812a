//! The product structure and units that carry the geometry.

use std::io;

use glam::DVec3;

use super::entities::{Entities, Id, List};
use crate::Unit;
use crate::number::Real;
use crate::units::Definition;

/// The distance below which two points are one, in metres.
const UNCERTAINTY: f64 = 1e-8;

/// Writes one part that holds `bodies`, and gives its coordinate space.
pub fn part(file: &mut Entities, unit: Unit, bodies: &[Id]) -> io::Result<Id> {
    let application = file.add(format_args!("APPLICATION_CONTEXT('automotive design')"))?;
    file.add(format_args!(
        "APPLICATION_PROTOCOL_DEFINITION('international standard','automotive_design',2000,{application})"
    ))?;
    let context = file.add(format_args!("PRODUCT_CONTEXT('',{application},'mechanical')"))?;
    let product = file.add(format_args!("PRODUCT('shapes','shapes','',({context}))"))?;
    file.add(format_args!("PRODUCT_RELATED_PRODUCT_CATEGORY('part',$,({product}))"))?;
    let version = file.add(format_args!("PRODUCT_DEFINITION_FORMATION('','',{product})"))?;
    let context = file.add(format_args!("PRODUCT_DEFINITION_CONTEXT('part definition',{application},'design')"))?;
    let definition = file.add(format_args!("PRODUCT_DEFINITION('design','',{version},{context})"))?;
    let shape = file.add(format_args!("PRODUCT_DEFINITION_SHAPE('','',{definition})"))?;

    let space = space(file, unit)?;
    let items = [&[file.placement(DVec3::ZERO, DVec3::Z, DVec3::X)?], bodies].concat();
    let kind = if bodies.is_empty() { "" } else { "MANIFOLD_SURFACE_" };
    let representation = file.add(format_args!("{kind}SHAPE_REPRESENTATION('shapes',{},{space})", List(&items)))?;
    file.add(format_args!("SHAPE_DEFINITION_REPRESENTATION({shape},{representation})"))?;
    Ok(space)
}

fn space(file: &mut Entities, unit: Unit) -> io::Result<Id> {
    let length = length_unit(file, unit)?;
    let angle = file.add(format_args!("(NAMED_UNIT(*) PLANE_ANGLE_UNIT() SI_UNIT($,.RADIAN.))"))?;
    let solid_angle = file.add(format_args!("(NAMED_UNIT(*) SI_UNIT($,.STERADIAN.) SOLID_ANGLE_UNIT())"))?;
    let distance = Real(UNCERTAINTY / unit.metres);
    let uncertainty = file.add(format_args!(
        "UNCERTAINTY_MEASURE_WITH_UNIT(LENGTH_MEASURE({distance}),{length},'distance_accuracy_value','')"
    ))?;
    file.add(format_args!(
        "(GEOMETRIC_REPRESENTATION_CONTEXT(3) GLOBAL_UNCERTAINTY_ASSIGNED_CONTEXT(({uncertainty})) \
         GLOBAL_UNIT_ASSIGNED_CONTEXT(({length},{angle},{solid_angle})) REPRESENTATION_CONTEXT('','3D'))"
    ))
}

fn length_unit(file: &mut Entities, unit: Unit) -> io::Result<Id> {
    let mut metric = |prefix| file.add(format_args!("(LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT({prefix},.METRE.))"));
    match unit.step {
        Definition::Prefix(prefix) => metric(prefix),
        Definition::Conversion(name) => {
            let (millimetre, size) = (metric(".MILLI.")?, Real(1000.0 * unit.metres));
            let size = file.add(format_args!("LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE({size}),{millimetre})"))?;
            let powers = file.add(format_args!("DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.)"))?;
            file.add(format_args!("(CONVERSION_BASED_UNIT('{name}',{size}) LENGTH_UNIT() NAMED_UNIT({powers}))"))
        }
    }
}
