use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Boundary, DVec3, End, Family, Sigma, Surface};

/// The label of a record that belongs to no shape.
pub const UNLABELLED: i32 = -1;

/// The shapes of a cloud. Its serde form is the `.json` model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Model {
    /// The version of this layout: [`Model::FORMAT`].
    pub format: u32,
    /// The number of finite points in the cloud.
    pub points: usize,
    /// The cloud's coordinate reference system, if it states one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub crs: Option<String>,
    /// The cloud's unit of length, if it states one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub units: Option<String>,
    /// Largest first; each stands at the index of its id.
    pub shapes: Vec<Shape>,
    /// Which shapes are parallel, perpendicular, coplanar or coaxial.
    #[serde(default)]
    pub families: Vec<Family>,
}

impl Model {
    /// The layout version that this library writes.
    pub const FORMAT: u32 = 1;

    /// Makes `origin` the origin of the coordinates, which are then no longer those of the reference system.
    pub fn move_origin(&mut self, origin: DVec3) {
        self.crs = None;
        for shape in &mut self.shapes {
            shape.surface = shape.surface.scaled_and_shifted(1.0, -origin);
            shape.ends.iter_mut().flatten().for_each(|end| end.point -= origin);
        }
    }

    /// The number of points that belong to a shape.
    pub fn explained(&self) -> usize {
        self.shapes.iter().fold(0, |sum, shape| sum.saturating_add(shape.points))
    }
}

/// One physical surface.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Shape {
    /// Its index in the model, and the label of its points.
    pub id: usize,
    /// Its kind and parameters. A cylinder's `point` is midway between its ends.
    #[serde(flatten)]
    pub surface: Surface,
    /// A cylinder's extent along its axis.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub length: Option<f64>,
    /// The number of records that it labels.
    pub points: usize,
    /// The root mean square distance of those records from the surface.
    pub rms: f64,
    /// The part of `rms` that is not noise: how far the real surface departs from the ideal one, as a root mean square.
    pub form_error: f64,
    /// The angle about the axis that the points of a cylinder, cone or torus cover.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arc_deg: Option<f64>,
    /// The standard errors of its parameters.
    pub sigma: Sigma,
    /// The area within its boundary.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub area: Option<f64>,
    /// Where a cylinder or cone starts and stops along its axis, or a torus about its axis.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ends: Option<[End; 2]>,
    /// The part of the surface that its points cover.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub boundary: Option<Boundary>,
}

impl Shape {
    /// A shape of which only the surface is known so far.
    pub fn new(id: usize, surface: Surface) -> Self {
        Self {
            id,
            surface,
            length: None,
            points: 0,
            rms: 0.0,
            form_error: 0.0,
            arc_deg: None,
            sigma: Sigma::default(),
            area: None,
            ends: None,
            boundary: None,
        }
    }
}

/// A model, with the shape that each record of its cloud belongs to.
#[derive(Clone, Debug, PartialEq)]
pub struct Segmentation {
    /// The shapes.
    pub model: Model,
    /// For each record, in input order, a shape's id or [`UNLABELLED`].
    pub labels: Vec<i32>,
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Cone;

    #[test]
    fn a_shape_is_one_flat_json_object() {
        let surface = Surface::Cone(Cone { apex: DVec3::X, axis: DVec3::Z, half_angle_deg: 30.0 });
        let shape = Shape { points: 9, rms: 0.5, ..Shape::new(2, surface) };
        let expected = json!({"id": 2, "kind": "cone", "apex": [1.0, 0.0, 0.0], "axis": [0.0, 0.0, 1.0],
            "half_angle_deg": 30.0, "points": 9, "rms": 0.5, "form_error": 0.0, "sigma": {"position": 0.0}});
        assert_eq!(serde_json::to_value(&shape).unwrap(), expected);
        assert_eq!(serde_json::from_value::<Shape>(expected).unwrap(), shape);
    }
}
