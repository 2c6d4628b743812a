use gaussmap_core::{Boundary, Kind, Surface};
use glam::{DVec2, DVec3};

/// A whole turn of an angular parameter.
pub(crate) const TURN: f64 = 360.0;

/// Where a torus's tube crosses its axis, its boundary keeps this share of the tube's radius away from that.
const LEAST_THROAT: f64 = 0.01;

/// The map between a surface and its parameters (u, v), as [`Boundary`] defines them.
#[derive(Clone, Copy, Debug)]
pub struct Chart {
    /// The surface.
    pub surface: Surface,
    /// The direction of u on a plane, and the direction from the axis at u = 0 otherwise.
    pub x: DVec3,
    /// At right angles to `x` and `z`.
    pub y: DVec3,
    /// The normal or axis.
    pub z: DVec3,
}

impl Chart {
    /// The chart in which `boundary` is drawn.
    pub fn new(surface: Surface, boundary: &Boundary) -> Self {
        Self { surface, x: boundary.x_axis, y: boundary.y_axis, z: boundary.x_axis.cross(boundary.y_axis) }
    }

    pub(crate) fn about(surface: Surface, z: DVec3, x: DVec3) -> Self {
        Self { surface, x, y: z.cross(x), z }
    }

    /// Whether u and v are angles.
    pub fn angular(&self) -> [bool; 2] {
        let kind = self.surface.kind();
        [kind != Kind::Plane, matches!(kind, Kind::Sphere | Kind::Torus)]
    }

    /// The values of v at which every u gives the same point.
    pub fn poles(&self) -> &'static [f64] {
        match self.surface {
            Surface::Cone(_) => &[0.0],
            Surface::Sphere(_) => &[-90.0, 90.0],
            _ => &[],
        }
    }

    /// The least and greatest v, unless it comes round again. A torus whose tube crosses its axis stops short of that.
    pub(crate) fn range_of_v(&self) -> Option<[f64; 2]> {
        match self.surface {
            Surface::Plane(_) | Surface::Cylinder(_) => Some([f64::MIN, f64::MAX]),
            Surface::Cone(_) => Some([0.0, f64::MAX]),
            Surface::Sphere(_) => Some([-90.0, 90.0]),
            Surface::Torus(torus) => {
                let limit = (LEAST_THROAT - torus.major_radius / torus.minor_radius).acos().to_degrees();
                (torus.major_radius <= torus.minor_radius).then_some([-limit, limit])
            }
        }
    }

    /// The point at `uv`.
    pub fn point(&self, uv: DVec2) -> DVec3 {
        self.surface.origin() + self.offset_and_tangents(uv).0
    }

    /// The derivatives of [`point`](Self::point) by u and by v.
    pub fn tangents(&self, uv: DVec2) -> [DVec3; 2] {
        self.offset_and_tangents(uv).1
    }

    /// The unit normal at `uv`: outward, or that of a plane.
    pub fn normal(&self, uv: DVec2) -> DVec3 {
        let (sin, cos) = uv.x.to_radians().sin_cos();
        let slope = self.profile(uv.y).1;
        ((self.x * cos + self.y * sin) * slope.y - self.z * slope.x).normalize_or(self.z)
    }

    /// The radius and the height along z of the circle at `v`. A plane has no such circles, and gives (0, 0).
    pub fn circle(&self, v: f64) -> DVec2 {
        self.profile(v).0
    }

    pub(crate) fn offset_and_tangents(&self, uv: DVec2) -> (DVec3, [DVec3; 2]) {
        if let Surface::Plane(_) = self.surface {
            return (self.x * uv.x + self.y * uv.y, [self.x, self.y]);
        }
        let (sin, cos) = uv.x.to_radians().sin_cos();
        let (outward, around) = (self.x * cos + self.y * sin, self.y * cos - self.x * sin);
        let (circle, slope) = self.profile(uv.y);
        let lift = |p: DVec2| outward * p.x + self.z * p.y;
        (lift(circle), [around * circle.x.to_radians(), lift(slope)])
    }

    /// [`circle`](Self::circle), and its derivative by v.
    fn profile(&self, v: f64) -> (DVec2, DVec2) {
        let tube = |major: f64, minor: f64| {
            let spoke = DVec2::from_angle(v.to_radians());
            (DVec2::X * major + spoke * minor, spoke.perp() * minor.to_radians())
        };
        match self.surface {
            Surface::Plane(_) => (DVec2::ZERO, DVec2::ZERO),
            Surface::Cylinder(cylinder) => (DVec2::new(cylinder.radius, v), DVec2::Y),
            Surface::Cone(cone) => {
                let generator = DVec2::from(cone.half_angle_deg.to_radians().sin_cos());
                (generator * v, generator)
            }
            Surface::Sphere(sphere) => tube(0.0, sphere.radius),
            Surface::Torus(torus) => tube(torus.major_radius, torus.minor_radius),
        }
    }

    /// The function from a point to the parameters of its foot. Angles have single precision, and a torus's v lies
    /// between -180 and 180.
    pub(crate) fn projection(&self) -> impl Fn(DVec3) -> DVec2 + Sync {
        let (origin, generator) = (self.surface.origin(), self.profile(0.0).1);
        let angle = |x: f64, y: f64| f64::from((y as f32).atan2(x as f32)).to_degrees();
        move |point| {
            let offset = point - origin;
            let (x, y, z) = (offset.dot(self.x), offset.dot(self.y), offset.dot(self.z));
            let across = || (x * x + y * y).sqrt();
            let v = match self.surface {
                Surface::Plane(_) => return DVec2::new(x, y),
                Surface::Cylinder(_) => z,
                Surface::Cone(_) => across() * generator.x + z * generator.y,
                Surface::Sphere(_) => angle(across(), z),
                Surface::Torus(torus) => angle(across() - torus.major_radius, z),
            };
            DVec2::new(TURN / 2.0 + angle(-x, -y), v)
        }
    }
}
