//! A row of figures for each shape, as spreadsheets and the report show them.

use std::io::{self, Write};

use gaussmap_core::{Kind, Model, Relation, Shape, Surface};
use gaussmap_outline::length_and_width;
use glam::{DVec2, DVec3};
use rayon::prelude::*;
use serde::Serialize;

use crate::Unit;
use crate::number::{Rounding, significant};

/// Lengths are written to this share of a shape's RMS, but no finer than this share of its size.
const OF_RMS: f64 = 1e-3;
const OF_SIZE: f64 = 1e-9;
/// The steps of an angle in degrees and of a unit vector, which are both far below the errors of a scan.
const ANGLE_STEP: f64 = 1e-4;
const DIRECTION_STEP: f64 = 1e-8;

/// A figure, or a word of our own. Nothing that a user wrote becomes a cell.
#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
pub enum Cell {
    Empty,
    Count(usize),
    Number(f64),
    Kind(Kind),
    Word(&'static str),
}

/// What the columns are worked out from.
struct Facts<'a> {
    shape: &'a Shape,
    /// Its parallel, coplanar and coaxial family.
    families: [Option<usize>; 3],
    unit: Option<Unit>,
    /// A plane's length and width.
    rectangle: Option<DVec2>,
    lengths: Rounding,
}

type Column = (&'static str, fn(&Facts) -> Cell);

const COLUMNS: &[Column] = &[
    ("id", |f| Cell::Count(f.shape.id)),
    ("kind", |f| Cell::Kind(f.shape.surface.kind())),
    ("points", |f| Cell::Count(f.shape.points)),
    ("units", |f| f.unit.map_or(Cell::Empty, |unit| Cell::Word(unit.symbol))),
    ("diameter", |f| f.length(f.radius().map(|(radius, _)| 2.0 * radius))),
    ("length", |f| f.length(f.extent())),
    ("width", |f| f.length(f.rectangle.map(|sides| sides.y))),
    ("area", |f| digits(f.shape.area, 6)),
    ("dip_deg", |f| angle(f.dip().map(|(dip, _)| dip))),
    ("dip_direction_deg", |f| angle(f.dip().map(|(_, direction)| direction))),
    ("lean_deg", |f| angle(f.dip().map(|(dip, _)| dip.min(90.0 - dip)))),
    ("lean_from", |f| f.dip().map_or(Cell::Empty, |(dip, _)| Cell::Word(if dip > 45.0 { "plumb" } else { "level" }))),
    ("rms", |f| digits(Some(f.shape.rms), 4)),
    ("form_error", |f| digits(Some(f.shape.form_error), 4)),
    ("x", |f| f.length(Some(f.shape.surface.origin().x))),
    ("y", |f| f.length(Some(f.shape.surface.origin().y))),
    ("z", |f| f.length(Some(f.shape.surface.origin().z))),
    ("direction_x", |f| f.direction(0)),
    ("direction_y", |f| f.direction(1)),
    ("direction_z", |f| f.direction(2)),
    ("start_x", |f| f.end(0, 0)),
    ("start_y", |f| f.end(0, 1)),
    ("start_z", |f| f.end(0, 2)),
    ("end_x", |f| f.end(1, 0)),
    ("end_y", |f| f.end(1, 1)),
    ("end_z", |f| f.end(1, 2)),
    ("start_diameter", |f| f.length(f.shape.ends.map(|[start, _]| 2.0 * start.radius))),
    ("end_diameter", |f| f.length(f.shape.ends.map(|[_, end]| 2.0 * end.radius))),
    ("half_angle_deg", |f| angle(if let Surface::Cone(c) = f.shape.surface { Some(c.half_angle_deg) } else { None })),
    ("bend_radius", |f| f.length(if let Surface::Torus(t) = f.shape.surface { Some(t.major_radius) } else { None })),
    ("arc_deg", |f| digits(f.shape.arc_deg, 4)),
    ("sigma_diameter", |f| digits(f.radius().and_then(|(_, sigma)| Some(2.0 * sigma?)), 3)),
    ("sigma_position", |f| digits(Some(f.shape.sigma.position), 3)),
    ("sigma_direction_deg", |f| digits(f.shape.sigma.direction_deg, 3)),
    ("sigma_half_angle_deg", |f| digits(f.shape.sigma.half_angle_deg, 3)),
    ("sigma_bend_radius", |f| digits(f.shape.sigma.major_radius, 3)),
    ("parallel_family", |f| f.families[0].map_or(Cell::Empty, Cell::Count)),
    ("coplanar_family", |f| f.families[1].map_or(Cell::Empty, Cell::Count)),
    ("coaxial_family", |f| f.families[2].map_or(Cell::Empty, Cell::Count)),
];

/// Writes a header, and a row for each shape.
pub fn write_csv(model: &Model, out: &mut dyn Write) -> io::Result<()> {
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    csv.write_record(titles())?;
    rows(model).iter().try_for_each(|row| csv.serialize(row))?;
    csv.flush()
}

pub fn titles() -> Vec<&'static str> {
    COLUMNS.iter().map(|(title, _)| *title).collect()
}

pub fn rows(model: &Model) -> Vec<Vec<Cell>> {
    let mut families = vec![[None; 3]; model.shapes.len()];
    for family in &model.families {
        let column = match family.relation {
            Relation::Parallel => 0,
            Relation::Coplanar => 1,
            Relation::Coaxial => 2,
        };
        // A model that was edited by hand may have lost shapes.
        for index in family.shapes.iter().flat_map(|id| model.shapes.binary_search_by_key(id, |shape| shape.id)) {
            families[index][column] = Some(family.id);
        }
    }
    let row = |(shape, families): (&Shape, _)| {
        let rectangle =
            shape.boundary.as_ref().filter(|_| shape.surface.kind() == Kind::Plane).and_then(length_and_width);
        let lengths =
            Rounding::to(OF_RMS * shape.rms).coarser(Rounding::to(OF_SIZE * shape.area.unwrap_or(0.0).sqrt()));
        let facts = Facts { shape, families, unit: Unit::of(model), rectangle, lengths };
        COLUMNS.iter().map(|(_, cell)| cell(&facts)).collect()
    };
    model.shapes.par_iter().zip(families).map(row).collect()
}

impl Facts<'_> {
    fn length(&self, value: Option<f64>) -> Cell {
        number(value.map(|value| self.lengths.apply(value)))
    }

    fn direction(&self, axis: usize) -> Cell {
        number(self.shape.surface.direction().map(|direction| Rounding::to(DIRECTION_STEP).apply(direction[axis])))
    }

    fn end(&self, end: usize, axis: usize) -> Cell {
        self.length(self.shape.ends.map(|ends| ends[end].point[axis]))
    }

    /// The radius of a pipe, ball or tube, and its standard error.
    fn radius(&self) -> Option<(f64, Option<f64>)> {
        match self.shape.surface {
            Surface::Cylinder(cylinder) => Some((cylinder.radius, self.shape.sigma.radius)),
            Surface::Sphere(sphere) => Some((sphere.radius, self.shape.sigma.radius)),
            Surface::Torus(torus) => Some((torus.minor_radius, self.shape.sigma.minor_radius)),
            Surface::Plane(_) | Surface::Cone(_) => None,
        }
    }

    /// The length of a plane's rectangle, or of a centre line.
    fn extent(&self) -> Option<f64> {
        match self.shape.surface {
            Surface::Plane(_) => self.rectangle.map(|sides| sides.x),
            Surface::Torus(torus) => self.shape.arc_deg.map(|arc| torus.major_radius * arc.to_radians()),
            _ => self.shape.length.or(self.shape.ends.map(|[start, end]| start.point.distance(end.point))),
        }
    }

    /// The steepest way down a plane, the plane of a bend, or an axis: its angle below the horizontal, and its bearing
    /// clockwise from y.
    fn dip(&self) -> Option<(f64, f64)> {
        let direction = self.shape.surface.direction()?;
        let upward = if direction.z < 0.0 { -direction } else { direction };
        let from_vertical = upward.truncate().length().atan2(upward.z).to_degrees();
        // Adding zero makes -0 the same as 0, so that a direction straight up or down has the bearing 0.
        let bearing = |way: DVec3| (way.x + 0.0).atan2(way.y + 0.0).to_degrees().rem_euclid(360.0);
        Some(match self.shape.surface.kind() {
            Kind::Cylinder | Kind::Cone => (90.0 - from_vertical, bearing(-upward)),
            _ => (from_vertical, bearing(upward)),
        })
    }
}

fn number(value: Option<f64>) -> Cell {
    value.filter(|value| value.is_finite()).map_or(Cell::Empty, Cell::Number)
}

fn digits(value: Option<f64>, digits: i32) -> Cell {
    number(value.map(|value| significant(value, digits)))
}

fn angle(degrees: Option<f64>) -> Cell {
    number(degrees.map(|degrees| Rounding::to(ANGLE_STEP).apply(degrees)))
}
