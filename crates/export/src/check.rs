//! What every writer takes for granted, checked for a model that comes from a file.

use gaussmap_core::{Boundary, Model, Shape, Surface};
use gaussmap_outline::Chart;
use glam::DVec3;

/// How far a direction may be from unit length or a right angle: one that was rounded to five decimals passes.
const ROUNDING: f64 = 1e-4;
/// The largest coordinate or length. Its square still fits an `f32`.
const LARGEST: f64 = 1e18;

pub fn model(model: &Model) -> Result<(), String> {
    for (index, shape) in model.shapes.iter().enumerate() {
        if index > 0 && shape.id <= model.shapes[index - 1].id {
            return Err(format!("shape {} is out of order; ids must ascend", shape.id));
        }
        self::shape(shape).map_err(|fault| format!("shape {}: {fault}", shape.id))?;
    }
    Ok(())
}

fn shape(shape: &Shape) -> Result<(), &'static str> {
    let mut ends = shape.ends.iter().flatten().map(|end| end.point).chain([shape.surface.origin()]);
    require(ends.all(|point| point.abs().cmplt(DVec3::splat(LARGEST)).all()), "a coordinate is out of range")?;
    require(shape.surface.direction().is_none_or(is_unit), "its normal or axis is not a unit vector")?;
    let positive = |length: f64| length > 0.0 && length < LARGEST;
    let sized = match shape.surface {
        Surface::Plane(_) => true,
        Surface::Sphere(sphere) => positive(sphere.radius),
        Surface::Cylinder(cylinder) => positive(cylinder.radius),
        Surface::Cone(cone) => cone.half_angle_deg > 0.0 && cone.half_angle_deg < 90.0,
        Surface::Torus(torus) => positive(torus.major_radius) && positive(torus.minor_radius),
    };
    require(sized, "its radius or half angle is out of range")?;
    let sizes = [Some(shape.rms), shape.area, shape.length];
    require(
        sizes.iter().flatten().all(|size| size.is_finite() && *size >= 0.0),
        "its rms, area or length is negative",
    )?;
    require(shape.arc_deg.is_none_or(|arc| (0.0..=360.0).contains(&arc)), "its arc is not between 0 and 360")?;
    shape.boundary.as_ref().map_or(Ok(()), |found| boundary(&Chart::new(shape.surface, found), found))
}

fn boundary(chart: &Chart, boundary: &Boundary) -> Result<(), &'static str> {
    let upright = chart.surface.direction().is_none_or(|direction| direction.abs_diff_eq(chart.z, ROUNDING));
    require([chart.x, chart.y, chart.z].into_iter().all(is_unit) && upright, "its boundary's axes do not fit it")?;
    let rings = || boundary.patches.iter().flat_map(|patch| patch.rings());
    require(!boundary.patches.is_empty() && rings().all(|ring| ring.len() >= 3), "a ring has fewer than 3 corners")?;
    let limits = chart.angular().map(|angular| if angular { 360.0 } else { LARGEST as f32 });
    let within = |[u, v]: &[f32; 2]| u.abs() <= limits[0] && v.abs() <= limits[1];
    require(rings().flatten().all(within), "a corner of its boundary is out of range")
}

fn is_unit(vector: DVec3) -> bool {
    (vector.length() - 1.0).abs() < ROUNDING
}

fn require(holds: bool, fault: &'static str) -> Result<(), &'static str> {
    holds.then_some(()).ok_or(fault)
}
