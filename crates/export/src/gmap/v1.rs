//! Version 1 of the layout. Fields and variants are stored by their order, and the ids of families by their place.

use gaussmap_core::{
    Boundary, Cone, Cylinder, End, Family, Model, Patch, Plane, Relation, Shape, Sigma, Sphere, Surface, Torus,
};
use serde::{Deserialize, Serialize};

type Vector = [f64; 3];
type Ring = Vec<[f32; 2]>;

#[derive(Serialize, Deserialize)]
pub struct Stored {
    points: usize,
    crs: Option<String>,
    units: Option<String>,
    shapes: Vec<StoredShape>,
    families: Vec<StoredFamily>,
}

#[derive(Serialize, Deserialize)]
struct StoredShape {
    id: usize,
    surface: StoredSurface,
    points: usize,
    rms: f64,
    form_error: f64,
    sigma_position: f64,
    /// Of the direction, radius, half angle, major radius and minor radius.
    sigmas: [Option<f64>; 5],
    /// The length, arc and area.
    sizes: [Option<f64>; 3],
    ends: Option<[(Vector, f64); 2]>,
    boundary: Option<StoredBoundary>,
}

/// An origin, a direction, and sizes, in the order of the model's fields.
#[derive(Serialize, Deserialize)]
enum StoredSurface {
    Plane(Vector, Vector),
    Sphere(Vector, f64),
    Cylinder(Vector, Vector, f64),
    Cone(Vector, Vector, f64),
    Torus(Vector, Vector, f64, f64),
}

#[derive(Serialize, Deserialize)]
struct StoredBoundary {
    axes: [Vector; 2],
    /// The outer ring and the holes of each.
    patches: Vec<(Ring, Vec<Ring>)>,
}

/// Each with its shapes; a parallel one also with the families that it is perpendicular to.
#[derive(Serialize, Deserialize)]
enum StoredFamily {
    Parallel(Vec<usize>, Vec<usize>),
    Coplanar(Vec<usize>),
    Coaxial(Vec<usize>),
}

impl From<&Model> for Stored {
    fn from(model: &Model) -> Self {
        // Every field is named here, so that a new one cannot be left out unnoticed.
        let Model { format: _, points, crs, units, shapes, families } = model;
        let family = |Family { id: _, relation, shapes, perpendicular_to }: &Family| match relation {
            Relation::Parallel => StoredFamily::Parallel(shapes.clone(), perpendicular_to.clone()),
            Relation::Coplanar => StoredFamily::Coplanar(shapes.clone()),
            Relation::Coaxial => StoredFamily::Coaxial(shapes.clone()),
        };
        Self {
            points: *points,
            crs: crs.clone(),
            units: units.clone(),
            shapes: shapes.iter().map(StoredShape::from).collect(),
            families: families.iter().map(family).collect(),
        }
    }
}

impl From<Stored> for Model {
    fn from(Stored { points, crs, units, shapes, families }: Stored) -> Self {
        let family = |(id, family)| {
            let (relation, shapes, perpendicular_to) = match family {
                StoredFamily::Parallel(shapes, across) => (Relation::Parallel, shapes, across),
                StoredFamily::Coplanar(shapes) => (Relation::Coplanar, shapes, Vec::new()),
                StoredFamily::Coaxial(shapes) => (Relation::Coaxial, shapes, Vec::new()),
            };
            Family { id, relation, shapes, perpendicular_to }
        };
        Self {
            format: Self::FORMAT,
            points,
            crs,
            units,
            shapes: shapes.into_iter().map(StoredShape::restore).collect(),
            families: families.into_iter().enumerate().map(family).collect(),
        }
    }
}

impl From<&Shape> for StoredShape {
    fn from(shape: &Shape) -> Self {
        let Shape { id, surface, length, points, rms, form_error, arc_deg, sigma, area, ends, ref boundary } = *shape;
        let Sigma { position, direction_deg, radius, half_angle_deg, major_radius, minor_radius } = sigma;
        Self {
            id,
            surface: match surface {
                Surface::Plane(s) => StoredSurface::Plane(s.point.into(), s.normal.into()),
                Surface::Sphere(s) => StoredSurface::Sphere(s.center.into(), s.radius),
                Surface::Cylinder(s) => StoredSurface::Cylinder(s.point.into(), s.axis.into(), s.radius),
                Surface::Cone(s) => StoredSurface::Cone(s.apex.into(), s.axis.into(), s.half_angle_deg),
                Surface::Torus(s) => {
                    StoredSurface::Torus(s.center.into(), s.axis.into(), s.major_radius, s.minor_radius)
                }
            },
            points,
            rms,
            form_error,
            sigma_position: position,
            sigmas: [direction_deg, radius, half_angle_deg, major_radius, minor_radius],
            sizes: [length, arc_deg, area],
            ends: ends.map(|ends| ends.map(|End { point, radius }| (point.into(), radius))),
            boundary: boundary.clone().map(|Boundary { x_axis, y_axis, patches }| StoredBoundary {
                axes: [x_axis.into(), y_axis.into()],
                patches: patches.into_iter().map(|Patch { outer, holes }| (outer, holes)).collect(),
            }),
        }
    }
}

impl StoredShape {
    fn restore(self) -> Shape {
        let [direction_deg, radius, half_angle_deg, major_radius, minor_radius] = self.sigmas;
        let [length, arc_deg, area] = self.sizes;
        Shape {
            id: self.id,
            surface: self.surface.restore(),
            length,
            points: self.points,
            rms: self.rms,
            form_error: self.form_error,
            arc_deg,
            sigma: Sigma {
                position: self.sigma_position,
                direction_deg,
                radius,
                half_angle_deg,
                major_radius,
                minor_radius,
            },
            area,
            ends: self.ends.map(|ends| ends.map(|(point, radius)| End { point: point.into(), radius })),
            boundary: self.boundary.map(|StoredBoundary { axes: [x_axis, y_axis], patches }| Boundary {
                x_axis: x_axis.into(),
                y_axis: y_axis.into(),
                patches: patches.into_iter().map(|(outer, holes)| Patch { outer, holes }).collect(),
            }),
        }
    }
}

impl StoredSurface {
    fn restore(self) -> Surface {
        match self {
            Self::Plane(point, normal) => Surface::Plane(Plane { point: point.into(), normal: normal.into() }),
            Self::Sphere(center, radius) => Surface::Sphere(Sphere { center: center.into(), radius }),
            Self::Cylinder(point, axis, radius) => {
                Surface::Cylinder(Cylinder { point: point.into(), axis: axis.into(), radius })
            }
            Self::Cone(apex, axis, half_angle_deg) => {
                Surface::Cone(Cone { apex: apex.into(), axis: axis.into(), half_angle_deg })
            }
            Self::Torus(center, axis, major_radius, minor_radius) => {
                Surface::Torus(Torus { center: center.into(), axis: axis.into(), major_radius, minor_radius })
            }
        }
    }
}
