use std::fmt;

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The kinds of surface, simplest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Kind {
    Plane,
    Sphere,
    Cylinder,
    Cone,
    Torus,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 5] = [Self::Plane, Self::Sphere, Self::Cylinder, Self::Cone, Self::Torus];

    /// Its name in files and on the command line.
    pub fn name(self) -> &'static str {
        ["plane", "sphere", "cylinder", "cone", "torus"][self as usize]
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl std::str::FromStr for Kind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let kind = Self::ALL.into_iter().find(|kind| name.eq_ignore_ascii_case(kind.name()));
        kind.ok_or_else(|| format!("{name:?} is no kind of shape: use {}", Self::ALL.map(Self::name).join(", ")))
    }
}

/// An unbounded plane.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Plane {
    /// A point on the plane.
    #[schemars(with = "[f64; 3]")]
    pub point: DVec3,
    /// A unit normal.
    #[schemars(with = "[f64; 3]")]
    pub normal: DVec3,
}

/// A sphere.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Sphere {
    /// Its centre.
    #[schemars(with = "[f64; 3]")]
    pub center: DVec3,
    /// Its radius.
    pub radius: f64,
}

/// An unbounded circular cylinder.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cylinder {
    /// A point on the axis.
    #[schemars(with = "[f64; 3]")]
    pub point: DVec3,
    /// The unit direction of the axis.
    #[schemars(with = "[f64; 3]")]
    pub axis: DVec3,
    /// Its radius.
    pub radius: f64,
}

/// One nappe of a circular cone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cone {
    /// Its tip.
    #[schemars(with = "[f64; 3]")]
    pub apex: DVec3,
    /// The unit direction from the apex into the cone.
    #[schemars(with = "[f64; 3]")]
    pub axis: DVec3,
    /// The angle between the axis and the surface, between 0 and 90.
    pub half_angle_deg: f64,
}

/// The surface that a circle sweeps about an axis in its plane.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Torus {
    /// The centre of the spine, which is the path of the swept circle's centre.
    #[schemars(with = "[f64; 3]")]
    pub center: DVec3,
    /// The unit normal of the spine's plane.
    #[schemars(with = "[f64; 3]")]
    pub axis: DVec3,
    /// The radius of the spine.
    pub major_radius: f64,
    /// The radius of the swept circle.
    pub minor_radius: f64,
}

/// A surface of any kind.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Surface {
    Plane(Plane),
    Sphere(Sphere),
    Cylinder(Cylinder),
    Cone(Cone),
    Torus(Torus),
}

impl Surface {
    /// Its kind.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Plane(_) => Kind::Plane,
            Self::Sphere(_) => Kind::Sphere,
            Self::Cylinder(_) => Kind::Cylinder,
            Self::Cone(_) => Kind::Cone,
            Self::Torus(_) => Kind::Torus,
        }
    }

    /// The point that places it: its `point`, `center` or `apex`.
    pub fn origin(&self) -> DVec3 {
        *{ *self }.origin_mut()
    }

    /// Its normal or axis. A sphere has neither.
    pub fn direction(&self) -> Option<DVec3> {
        match *self {
            Self::Plane(Plane { normal: axis, .. })
            | Self::Cylinder(Cylinder { axis, .. })
            | Self::Cone(Cone { axis, .. })
            | Self::Torus(Torus { axis, .. }) => Some(axis),
            Self::Sphere(_) => None,
        }
    }

    /// The signed orthogonal distance of a point: positive outside, or on the side of a plane's normal.
    ///
    /// For a cone this is the distance from the generator in the point's half plane, taken as a whole line.
    pub fn distance(&self, point: DVec3) -> f64 {
        self.distance_and_normal(point).0
    }

    /// The unit normal at the foot of a point, towards positive distances.
    pub fn normal(&self, point: DVec3) -> DVec3 {
        self.distance_and_normal(point).1
    }

    /// [`distance`](Self::distance) and [`normal`](Self::normal) together.
    #[inline]
    pub fn distance_and_normal(&self, point: DVec3) -> (f64, DVec3) {
        let offset = point - self.origin();
        let axis = self.direction().unwrap_or(DVec3::Z);
        let radial = || {
            let (direction, length) = offset.reject_from_normalized(axis).normalize_and_length();
            (if length > 0.0 { direction } else { axis.any_orthonormal_vector() }, length)
        };
        let ball = |from_center: DVec3, radius: f64| {
            let (direction, length) = from_center.normalize_and_length();
            (length - radius, direction)
        };
        match self {
            Self::Plane(_) => (offset.dot(axis), axis),
            Self::Sphere(sphere) => ball(offset, sphere.radius),
            Self::Cylinder(cylinder) => {
                let (outward, across) = radial();
                (across - cylinder.radius, outward)
            }
            Self::Cone(cone) => {
                let (sin, cos) = cone.half_angle_deg.to_radians().sin_cos();
                let normal = radial().0 * cos - axis * sin;
                (offset.dot(normal), normal)
            }
            Self::Torus(torus) => ball(offset - radial().0 * torus.major_radius, torus.minor_radius),
        }
    }

    /// The image of the surface under `p ↦ p * scale + shift`, for a positive `scale`.
    pub fn scaled_and_shifted(mut self, scale: f64, shift: DVec3) -> Self {
        *self.origin_mut() = self.origin() * scale + shift;
        match &mut self {
            Self::Plane(_) | Self::Cone(_) => {}
            Self::Sphere(Sphere { radius, .. }) | Self::Cylinder(Cylinder { radius, .. }) => *radius *= scale,
            Self::Torus(torus) => {
                torus.major_radius *= scale;
                torus.minor_radius *= scale;
            }
        }
        self
    }

    fn origin_mut(&mut self) -> &mut DVec3 {
        match self {
            Self::Plane(Plane { point: origin, .. })
            | Self::Sphere(Sphere { center: origin, .. })
            | Self::Cylinder(Cylinder { point: origin, .. })
            | Self::Cone(Cone { apex: origin, .. })
            | Self::Torus(Torus { center: origin, .. }) => origin,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each kind, with its distance from (3, 0, 4) worked out on paper.
    fn cases() -> [(Surface, f64); 5] {
        let (origin, axis) = (DVec3::ZERO, DVec3::Z);
        [
            (Surface::Plane(Plane { point: origin, normal: axis }), 4.0),
            (Surface::Sphere(Sphere { center: origin, radius: 6.0 }), -1.0),
            (Surface::Cylinder(Cylinder { point: origin, axis, radius: 1.0 }), 2.0),
            (Surface::Cone(Cone { apex: origin, axis, half_angle_deg: 45.0 }), -(0.5f64.sqrt())),
            (Surface::Torus(Torus { center: origin, axis, major_radius: 6.0, minor_radius: 2.0 }), 3.0),
        ]
    }

    #[test]
    fn distances_match_closed_forms_at_any_scale_and_place() {
        let (point, shift) = (DVec3::new(3.0, 0.0, 4.0), DVec3::new(5.0, -7.0, 1.0));
        for (surface, expected) in cases() {
            assert!((surface.distance(point) - expected).abs() < 1e-12, "{surface:?}");
            let moved = surface.scaled_and_shifted(10.0, shift).distance(point * 10.0 + shift);
            assert!((moved - 10.0 * expected).abs() < 1e-11, "{surface:?}");
        }
    }

    #[test]
    fn the_normal_is_the_gradient_of_the_distance() {
        let point = DVec3::new(1.0, -2.0, 3.0);
        for (surface, _) in cases() {
            let slope = |e: DVec3| (surface.distance(point + 1e-6 * e) - surface.distance(point - 1e-6 * e)) / 2e-6;
            assert!(surface.normal(point).abs_diff_eq(DVec3::AXES.map(slope).into(), 1e-8), "{surface:?}");
        }
    }
}
