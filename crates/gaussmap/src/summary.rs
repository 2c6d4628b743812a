//! A detection as a table for people to read.

use std::collections::BTreeMap;
use std::fmt;

use gaussmap_core::{DVec3, Kind, Model, Shape, Surface, quantile};

use crate::Align::{Left, Right};
use crate::figures::{counted, decimals, fixed};
use crate::{Detection, SavedModel, Table, TiledDetection};

/// The most decimals of a length, which those of a cloud without noise get.
const MOST_PLACES: usize = 6;
/// The bytes of a point as float32, which the size of a model is compared with.
const POINT_BYTES: f64 = 12.0;

impl fmt::Display for Detection {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        summarise(&self.model, f)
    }
}

impl fmt::Display for TiledDetection {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        summarise(&self.model, f)
    }
}

impl fmt::Display for SavedModel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        summarise(&self.model, f)
    }
}

fn summarise(model: &Model, f: &mut fmt::Formatter) -> fmt::Result {
    let shapes = &model.shapes;
    let mut table = Table::new([
        ("id", Right),
        ("kind", Left),
        ("points", Right),
        ("rms", Right),
        ("position", Left),
        ("normal or axis", Left),
        ("±", Right),
        ("size", Left),
    ]);
    // One precision for all shapes, a little finer than the typical noise, so that columns line up.
    let noise = quantile(shapes.iter().map(|shape| shape.rms), 0.5);
    let places = decimals(noise.unwrap_or(0.0)).min(MOST_PLACES);
    let width = shapes.iter().flat_map(|shape| shape.surface.origin().to_array()).map(|v| fixed(v, places).len()).max();
    for shape in shapes {
        table.row([
            shape.id.to_string(),
            shape.surface.kind().to_string(),
            shape.points.to_string(),
            fixed(shape.rms, places + 1),
            vector(shape.surface.origin(), places, width.unwrap_or(0)),
            shape.surface.direction().map(|direction| vector(direction, 4, 7)).unwrap_or_default(),
            shape.sigma.direction_deg.map(|sigma| format!("{sigma:.3}°")).unwrap_or_default(),
            size(shape, places),
        ]);
    }
    writeln!(f, "{table}{}{}", if shapes.is_empty() { "" } else { "\n" }, totals(model))?;
    reduction(model).map_or(Ok(()), |line| writeln!(f, "{line}"))
}

fn vector(vector: DVec3, decimals: usize, width: usize) -> String {
    vector.to_array().map(|value| format!("{:>width$}", fixed(value, decimals))).join(" ")
}

/// A value and its standard error, both to the error's second significant digit.
fn measured(value: f64, sigma: Option<f64>, otherwise: usize) -> String {
    match sigma.filter(|sigma| sigma.is_finite() && *sigma > 0.0) {
        Some(sigma) => format!("{} ± {}", fixed(value, decimals(sigma / 10.0)), fixed(sigma, decimals(sigma / 10.0))),
        None => fixed(value, otherwise),
    }
}

fn size(shape: &Shape, places: usize) -> String {
    let sigma = &shape.sigma;
    let length = |name: &str, value, sigma| format!("{name} {}", measured(value, sigma, places));
    let mut parts = match shape.surface {
        Surface::Plane(_) => {
            Vec::from_iter(shape.area.map(|area| format!("area {}", fixed(area, decimals(area / 1e3)))))
        }
        Surface::Sphere(sphere) => vec![length("radius", sphere.radius, sigma.radius)],
        Surface::Cylinder(cylinder) => vec![length("radius", cylinder.radius, sigma.radius)],
        Surface::Cone(cone) => vec![format!("half angle {}°", measured(cone.half_angle_deg, sigma.half_angle_deg, 3))],
        Surface::Torus(torus) => vec![
            length("radius", torus.major_radius, sigma.major_radius),
            length("tube", torus.minor_radius, sigma.minor_radius),
        ],
    };
    parts.extend(shape.length.map(|value| length("length", value, None)));
    parts.extend(shape.arc_deg.map(|arc| format!("arc {arc:.0}°")));
    parts.join(", ")
}

/// `None` if the model is empty, or hardly smaller than its cloud.
fn reduction(model: &Model) -> Option<String> {
    let bytes = gaussmap_export::gmap_size(model).ok()? as f64;
    let (kilobytes, times) = (bytes / 1e3, POINT_BYTES * model.points as f64 / bytes);
    (times >= 2.0 && !model.shapes.is_empty()).then(|| {
        format!("As .gmap the model takes {kilobytes:.1} kB, {times:.0} times less than the points as float32.")
    })
}

/// Such as `3 shapes (2 planes, 1 torus) with 97.5% of 12000 points. Lengths are in m; ± is one standard error.`
fn totals(model: &Model) -> String {
    if model.shapes.is_empty() {
        return format!("No shapes in {}.", counted(model.points, "point"));
    }
    let mut kinds = BTreeMap::<Kind, usize>::new();
    model.shapes.iter().for_each(|shape| *kinds.entry(shape.surface.kind()).or_default() += 1);
    let kinds: Vec<_> = kinds.iter().map(|(kind, &count)| counted(count, kind.name())).collect();
    let share = 100.0 * model.explained() as f64 / model.points.max(1) as f64;
    let units = model.units.as_deref().map_or("the input's unit".into(), |units| units.replace(char::is_control, " "));
    format!(
        "{} ({}) with {share:.1}% of {}. Lengths are in {units}; ± is one standard error.",
        counted(model.shapes.len(), "shape"),
        kinds.join(", "),
        counted(model.points, "point"),
    )
}
