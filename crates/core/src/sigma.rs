use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The standard errors of a surface's parameters. Those that its kind lacks are `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Sigma {
    /// Of a plane's `point` along its normal, of a cylinder's `point` across its axis, or of an `apex` or `center`:
    /// the root of the summed variances of the coordinates.
    pub position: f64,
    /// Of the `normal` or `axis`: the root of the summed variances of its two tilts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub direction_deg: Option<f64>,
    /// Of a cylinder's or sphere's `radius`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub radius: Option<f64>,
    /// Of a cone's `half_angle_deg`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub half_angle_deg: Option<f64>,
    /// Of a torus's `major_radius`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub major_radius: Option<f64>,
    /// Of a torus's `minor_radius`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub minor_radius: Option<f64>,
}
