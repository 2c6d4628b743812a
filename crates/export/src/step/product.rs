//! The product structure and units that carry the geometry.

use std::io;

use glam::DVec3;

use super::entities::{Entities, Id, List};
use crate::Unit;
use crate::number::Real;
use crate::units::Definition;

/// The distance below which two points are one, in metres.
const UNCERTAINTY: f64 = 1e-8;

/// What all products share.
pub struct Context {
    product: Id,
    definition: Id,
    /// Of length, angle and solid angle.
    units: [Id; 3],
    uncertainty: Id,
}

impl Context {
    pub fn new(file: &mut Entities, unit: Unit) -> io::Result<Self> {
        let application = file.add(format_args!("APPLICATION_CONTEXT('automotive design')"))?;
        file.add(format_args!(
            "APPLICATION_PROTOCOL_DEFINITION('international standard','automotive_design',2000,{application})"
        ))?;
        let length = length_unit(file, unit)?;
        let distance = Real(UNCERTAINTY / unit.metres);
        Ok(Self {
            product: file.add(format_args!("PRODUCT_CONTEXT('',{application},'mechanical')"))?,
            definition: file
                .add(format_args!("PRODUCT_DEFINITION_CONTEXT('part definition',{application},'design')"))?,
            units: [
                length,
                file.add(format_args!("(NAMED_UNIT(*) PLANE_ANGLE_UNIT() SI_UNIT($,.RADIAN.))"))?,
                file.add(format_args!("(NAMED_UNIT(*) SI_UNIT($,.STERADIAN.) SOLID_ANGLE_UNIT())"))?,
            ],
            uncertainty: file.add(format_args!(
                "UNCERTAINTY_MEASURE_WITH_UNIT(LENGTH_MEASURE({distance}),{length},'distance_accuracy_value','')"
            ))?,
        })
    }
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

/// A part, or an assembly.
pub struct Product {
    definition: Id,
    representation: Id,
    /// Its origin and axes.
    frame: Id,
    /// Its coordinate space.
    pub space: Id,
}

impl Product {
    pub fn new(file: &mut Entities, context: &Context, name: &str, bodies: &[Id]) -> io::Result<Self> {
        Self::with_items(file, context, name, if bodies.is_empty() { "" } else { "MANIFOLD_SURFACE_" }, bodies)
    }

    /// Makes an assembly in which this part's origin lies at `origin`.
    pub fn place(&self, file: &mut Entities, context: &Context, origin: DVec3) -> io::Result<()> {
        let place = file.placement(origin, DVec3::Z, DVec3::X)?;
        let site = Self::with_items(file, context, "site", "", &[place])?;
        let shift = file.add(format_args!("ITEM_DEFINED_TRANSFORMATION('','',{},{place})", self.frame))?;
        let relation = file.add(format_args!(
            "(REPRESENTATION_RELATIONSHIP('','',{},{}) REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION({shift}) \
             SHAPE_REPRESENTATION_RELATIONSHIP())",
            self.representation, site.representation,
        ))?;
        let (parent, child) = (site.definition, self.definition);
        let usage = file.add(format_args!("NEXT_ASSEMBLY_USAGE_OCCURRENCE('1','shapes','',{parent},{child},$)"))?;
        let shape = file.add(format_args!("PRODUCT_DEFINITION_SHAPE('','',{usage})"))?;
        file.add(format_args!("CONTEXT_DEPENDENT_SHAPE_REPRESENTATION({relation},{shape})")).map(drop)
    }

    fn with_items(file: &mut Entities, context: &Context, name: &str, kind: &str, items: &[Id]) -> io::Result<Self> {
        let product = file.add(format_args!("PRODUCT('{name}','{name}','',({}))", context.product))?;
        file.add(format_args!("PRODUCT_RELATED_PRODUCT_CATEGORY('part',$,({product}))"))?;
        let version = file.add(format_args!("PRODUCT_DEFINITION_FORMATION('','',{product})"))?;
        let definition = file.add(format_args!("PRODUCT_DEFINITION('design','',{version},{})", context.definition))?;
        let shape = file.add(format_args!("PRODUCT_DEFINITION_SHAPE('','',{definition})"))?;
        let space = file.add(format_args!(
            "(GEOMETRIC_REPRESENTATION_CONTEXT(3) GLOBAL_UNCERTAINTY_ASSIGNED_CONTEXT(({})) \
             GLOBAL_UNIT_ASSIGNED_CONTEXT({}) REPRESENTATION_CONTEXT('{name}','3D'))",
            context.uncertainty,
            List(&context.units),
        ))?;
        let frame = file.placement(DVec3::ZERO, DVec3::Z, DVec3::X)?;
        let items = [&[frame], items].concat();
        let representation = file.add(format_args!("{kind}SHAPE_REPRESENTATION('{name}',{},{space})", List(&items)))?;
        file.add(format_args!("SHAPE_DEFINITION_REPRESENTATION({shape},{representation})"))?;
        Ok(Self { definition, representation, frame, space })
    }
}
