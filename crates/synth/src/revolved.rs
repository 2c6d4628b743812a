//! Surfaces of revolution: discs, cylinders, cones, spheres and tori.

use std::f64::consts::{PI, TAU};

use gaussmap_core::{Cone, Cylinder, Plane, Shape, Sphere, Surface, Torus};
use glam::{DAffine3, DVec2, DVec3};
use rand::Rng;

use crate::Random;
use crate::patch::{Bounds, Form, LEAST_STEP, Ray, cell_centres};

/// A curve in the half plane of (distance from the z axis, z).
#[derive(Clone, Copy)]
pub(crate) enum Profile {
    /// From (`start`, 0) to (`end`, `height`).
    Line { start: f64, end: f64, height: f64 },
    /// From pole to pole about the origin.
    HalfCircle { radius: f64 },
    /// About (`major`, 0).
    Circle { major: f64, minor: f64 },
}

/// A profile swept about z, anticlockwise from x.
pub(crate) struct Revolved {
    pub profile: Profile,
    pub arc_deg: f64,
}

impl Profile {
    /// The point at the share `along` of its length.
    fn at(self, along: f64) -> DVec2 {
        match self {
            Self::Line { start, end, height } => DVec2::new(start + (end - start) * along, height * along),
            Self::HalfCircle { radius } => radius * DVec2::from_angle(PI * (along - 0.5)),
            Self::Circle { major, minor } => major * DVec2::X + minor * DVec2::from_angle(TAU * along),
        }
    }

    fn length(self) -> f64 {
        match self {
            Self::Line { start, end, height } => height.hypot(end - start),
            Self::HalfCircle { radius } => PI * radius,
            Self::Circle { minor, .. } => TAU * minor,
        }
    }

    fn mean_radius(self) -> f64 {
        match self {
            Self::Line { start, end, .. } => start.midpoint(end),
            Self::HalfCircle { radius } => 2.0 * radius / PI,
            Self::Circle { major, .. } => major,
        }
    }
}

impl Revolved {
    fn sweep(&self, on_profile: DVec2, along: f64) -> DVec3 {
        (on_profile.x * DVec2::from_angle(along * self.arc_deg.to_radians())).extend(on_profile.y)
    }

    fn covers(&self, point: DVec3) -> bool {
        self.arc_deg >= 360.0 || point.y.atan2(point.x).rem_euclid(TAU) <= self.arc_deg.to_radians()
    }
}

/// The real roots of a t² + 2 b t + c, ascending; NaN where there are none.
fn roots(a: f64, b: f64, c: f64) -> [f64; 2] {
    let q = -(b + (b * b - a * c).sqrt().copysign(b));
    let (one, other) = (q / a, c / q);
    [one.min(other), one.max(other)]
}

impl Form for Revolved {
    fn area(&self) -> f64 {
        self.profile.length() * self.profile.mean_radius() * self.arc_deg.to_radians()
    }

    fn bounds(&self) -> Bounds {
        let (reach, low, high) = match self.profile {
            Profile::Line { start, end, height } => (start.max(end), 0.0, height),
            Profile::HalfCircle { radius } => (radius, -radius, radius),
            Profile::Circle { major, minor } => (major + minor, -minor, minor),
        };
        Bounds { min: DVec3::new(-reach, -reach, low), max: DVec3::new(reach, reach, high) }
    }

    fn random(&self, random: &mut Random) -> DVec3 {
        let reach = self.bounds().max.x;
        loop {
            let on_profile = self.profile.at(random.random());
            if random.random::<f64>() * reach <= on_profile.x {
                return self.sweep(on_profile, random.random());
            }
        }
    }

    fn grid(&self, spacing: f64) -> Vec<DVec3> {
        let ring = |on_profile: DVec2| {
            cell_centres(on_profile.x * self.arc_deg.to_radians(), spacing).map(move |v| self.sweep(on_profile, v))
        };
        cell_centres(self.profile.length(), spacing).flat_map(|u| ring(self.profile.at(u))).collect()
    }

    fn hit(&self, ray: Ray) -> Option<f64> {
        let Ray { origin, direction } = ray;
        let meets = |range: f64| range > 0.0 && range.is_finite() && self.covers(ray.at(range));
        match self.profile {
            Profile::Line { start, end, height: 0.0 } => Some(-origin.z / direction.z)
                .filter(|&range| meets(range) && (start..=end).contains(&ray.at(range).truncate().length())),
            Profile::Line { start, end, height } => {
                let slope = (end - start) / height;
                let (radius, growth) = (start + slope * origin.z, slope * direction.z);
                let (from, towards) = (origin.truncate(), direction.truncate());
                let ranges = roots(
                    towards.length_squared() - growth * growth,
                    from.dot(towards) - radius * growth,
                    from.length_squared() - radius * radius,
                );
                ranges.into_iter().find(|&range| (0.0..=height).contains(&ray.at(range).z) && meets(range))
            }
            Profile::HalfCircle { radius } => {
                let ranges = roots(1.0, origin.dot(direction), origin.length_squared() - radius * radius);
                ranges.into_iter().find(|&range| meets(range))
            }
            Profile::Circle { major, minor } => {
                let gap = |point: DVec3| DVec2::new(point.truncate().length() - major, point.z).length() - minor;
                ray.march(self.bounds(), LEAST_STEP * minor, gap, |point| self.covers(point))
            }
        }
    }

    fn shape(&self, frame: DAffine3) -> Option<Shape> {
        let (center, axis) = (frame.translation, frame.z_axis);
        let swept = |surface| Shape { arc_deg: Some(self.arc_deg), ..Shape::new(0, surface) };
        Some(match self.profile {
            Profile::Line { height: 0.0, .. } => Shape::new(0, Surface::Plane(Plane { point: center, normal: axis })),
            Profile::Line { start, end, height } if start == end => {
                let cylinder = Cylinder { point: center + axis * height / 2.0, axis, radius: start };
                Shape { length: Some(height), ..swept(Surface::Cylinder(cylinder)) }
            }
            Profile::Line { start, end, height } => {
                let slope = (end - start) / height;
                swept(Surface::Cone(Cone {
                    apex: center - axis * start / slope,
                    axis: axis * slope.signum(),
                    half_angle_deg: slope.abs().atan().to_degrees(),
                }))
            }
            Profile::HalfCircle { radius } => Shape::new(0, Surface::Sphere(Sphere { center, radius })),
            Profile::Circle { major, minor } => {
                swept(Surface::Torus(Torus { center, axis, major_radius: major, minor_radius: minor }))
            }
        })
    }
}
