use std::f64::consts::FRAC_PI_2;

use gaussmap_core::{Cone, Cylinder, Kind, Plane, Sphere, Surface, Torus};
use glam::{DMat3, DVec3};

use crate::algebra::{outer, principal_axes};

/// The number of ways in which a primitive can change: shifts along the three axes of its frame, tilts towards the
/// first two, its radius and its flare.
pub(crate) const PARAMETERS: usize = 7;
/// The place of the radius among them.
pub(crate) const RADIUS: usize = 5;

/// A surface of any kind, as a line or a circle revolved about an axis.
///
/// With ρ the distance from the axis and z the height along it, the signed distance is
/// `ρ cos(flare) − z sin(flare) − radius` for a line, and `hypot(ρ − flare, z) − radius` for a circle. Unlike an apex,
/// these parameters stay finite as a cone becomes a cylinder.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Primitive {
    /// Which of the parameters are free.
    pub kind: Kind,
    /// A point on the axis: the centre, if there is one.
    pub origin: DVec3,
    /// A unit vector.
    pub axis: DVec3,
    /// The circle's radius, or the line's distance from `origin`.
    pub radius: f64,
    /// A cone's half angle in radians, or a torus's major radius; otherwise zero.
    pub flare: f64,
}

impl Primitive {
    /// A plane through `origin`.
    pub fn plane(origin: DVec3, normal: DVec3) -> Self {
        Self { kind: Kind::Plane, origin, axis: normal, radius: 0.0, flare: 0.0 }
    }

    /// The least-squares plane of some points; none if they coincide.
    pub fn plane_through(mut points: impl Iterator<Item = DVec3>) -> Option<Self> {
        let first = points.next()?;
        let (mut count, mut sum, mut scatter) = (1.0, DVec3::ZERO, DMat3::ZERO);
        for offset in points.map(|point| point - first) {
            (count, sum, scatter) = (count + 1.0, sum + offset, scatter + outer(offset, offset));
        }
        principal_axes(scatter - outer(sum, sum / count)).map(|[normal, ..]| Self::plane(first + sum / count, normal))
    }

    /// The number of free parameters of a kind.
    pub fn freedom(kind: Kind) -> usize {
        crate::kinds::free(kind).iter().filter(|&&free| free).count()
    }

    /// The same surface, with its origin as near to `point` as its kind allows.
    pub fn centred_on(mut self, point: DVec3) -> Self {
        let height = (point - self.origin).dot(self.axis);
        match self.kind {
            Kind::Plane => self.origin = point - height * self.axis,
            Kind::Cylinder | Kind::Cone => {
                self.origin += height * self.axis;
                self.radius += height * self.flare.sin();
            }
            Kind::Sphere | Kind::Torus => {}
        }
        self
    }

    /// The axes in which [`stepped`](Self::stepped) shifts and tilts it.
    pub(crate) fn frame(&self) -> [DVec3; 3] {
        let (u, v) = self.axis.any_orthonormal_pair();
        [u, v, self.axis]
    }

    pub(crate) fn stepped(&self, [x, y, z, towards_u, towards_v, radius, flare]: [f64; PARAMETERS]) -> Self {
        let [u, v, axis] = self.frame();
        Self {
            kind: self.kind,
            origin: self.origin + x * u + y * v + z * axis,
            axis: (axis + towards_u * u + towards_v * v).normalize(),
            radius: self.radius + radius,
            flare: self.flare + flare,
        }
    }

    /// Whether its parameters describe a surface of its kind.
    pub fn is_valid(&self) -> bool {
        let finite = self.origin.is_finite() && self.axis.is_finite() && (self.radius + self.flare).is_finite();
        finite
            && match self.kind {
                Kind::Plane => true,
                Kind::Sphere | Kind::Cylinder => self.radius > 0.0,
                Kind::Cone => self.flare.abs() < FRAC_PI_2,
                Kind::Torus => self.radius > 0.0 && self.flare > 0.0,
            }
    }

    /// The surface in its usual parameters. A cone must have a flare.
    pub fn surface(&self) -> Surface {
        let Self { origin, axis, radius, flare, .. } = *self;
        match self.kind {
            Kind::Plane => Surface::Plane(Plane { point: origin, normal: axis }),
            Kind::Sphere => Surface::Sphere(Sphere { center: origin, radius }),
            Kind::Cylinder => Surface::Cylinder(Cylinder { point: origin, axis, radius }),
            Kind::Cone => Surface::Cone(Cone {
                apex: origin - axis * (radius / flare.sin()),
                axis: axis * flare.signum(),
                half_angle_deg: flare.abs().to_degrees(),
            }),
            Kind::Torus => Surface::Torus(Torus { center: origin, axis, major_radius: flare, minor_radius: radius }),
        }
    }
}

impl From<Surface> for Primitive {
    fn from(surface: Surface) -> Self {
        let (radius, flare) = match surface {
            Surface::Plane(_) => (0.0, 0.0),
            Surface::Sphere(Sphere { radius, .. }) | Surface::Cylinder(Cylinder { radius, .. }) => (radius, 0.0),
            Surface::Cone(cone) => (0.0, cone.half_angle_deg.to_radians()),
            Surface::Torus(torus) => (torus.minor_radius, torus.major_radius),
        };
        let axis = surface.direction().unwrap_or(DVec3::Z);
        Self { kind: surface.kind(), origin: surface.origin(), axis, radius, flare }
    }
}
