use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8};
use gaussmap_core::Kind;
use glam::DVec3;

use crate::Primitive;

/// A [`Primitive`]'s generating curve, ready to be evaluated.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Profile {
    Line { cos: f64, sin: f64, offset: f64 },
    Circle { major: f64, minor: f64 },
}

impl Profile {
    /// The signed distance, its derivatives by ρ and z, and minus its derivative by the flare.
    #[inline(always)]
    pub fn at(self, rho: f64, z: f64) -> [f64; 4] {
        match self {
            Self::Line { cos, sin, offset } => [rho * cos - z * sin - offset, cos, -sin, rho * sin + z * cos],
            Self::Circle { major, minor } => {
                let across = rho - major;
                let length = (across * across + z * z + f64::MIN_POSITIVE).sqrt();
                let inverse = length.recip();
                [length - minor, across * inverse, z * inverse, across * inverse]
            }
        }
    }
}

/// Measures signed distances from a [`Primitive`].
#[derive(Clone, Copy, Debug)]
pub struct Ruler {
    pub(crate) origin: DVec3,
    pub(crate) frame: [DVec3; 3],
    pub(crate) profile: Profile,
}

impl Ruler {
    /// Prepares a primitive for many points.
    pub fn new(primitive: &Primitive) -> Self {
        let &Primitive { kind, origin, radius, flare, .. } = primitive;
        let profile = match kind {
            Kind::Plane => Profile::Line { cos: 0.0, sin: -1.0, offset: 0.0 },
            Kind::Cylinder => Profile::Line { cos: 1.0, sin: 0.0, offset: radius },
            Kind::Cone => Profile::Line { cos: flare.cos(), sin: flare.sin(), offset: radius },
            Kind::Sphere | Kind::Torus => Profile::Circle { major: flare, minor: radius },
        };
        Self { origin, frame: primitive.frame(), profile }
    }

    /// The signed distance of a point, and the unit normal at its foot.
    #[inline]
    pub fn probe(&self, point: DVec3) -> (f64, DVec3) {
        let (offset, axis) = (point - self.origin, self.frame[2]);
        let z = offset.dot(axis);
        let (outward, rho) = (offset - z * axis).normalize_and_length();
        let [distance, by_rho, by_z, _] = self.profile.at(rho, z);
        (distance, outward * by_rho + axis * by_z)
    }

    /// The signed distances of a vector of points. It is inlined into the caller's kernel.
    #[inline(always)]
    pub fn distances<S: Simd>(&self, [x, y, z]: [f32x16<S>; 3]) -> f32x16<S> {
        let (x, y, z) = (x.widen(), y.widen(), z.widen());
        self.in_double([x.0, y.0, z.0]).narrow(self.in_double([x.1, y.1, z.1]))
    }

    /// Single precision would not do for a surface whose centre is far away.
    #[inline(always)]
    fn in_double<S: Simd>(&self, [x, y, z]: [f64x8<S>; 3]) -> f64x8<S> {
        let (x, y, z, [u, v, axis]) = (x - self.origin.x, y - self.origin.y, z - self.origin.z, self.frame);
        let height = x * axis.x + y * axis.y + z * axis.z;
        if let Profile::Line { cos: 0.0, .. } = self.profile {
            return height;
        }
        let (x, y) = (x * u.x + y * u.y + z * u.z, x * v.x + y * v.y + z * v.z);
        let rho = (x * x + y * y).sqrt();
        match self.profile {
            Profile::Line { cos, sin, offset } => rho * cos - height * sin - offset,
            Profile::Circle { major, minor } => ((rho - major) * (rho - major) + height * height).sqrt() - minor,
        }
    }

    /// A point in the primitive's frame, and its distance from the axis, which is never quite zero.
    #[inline(always)]
    pub(crate) fn localise(&self, point: DVec3) -> (DVec3, f64) {
        let (offset, [u, v, axis]) = (point - self.origin, self.frame);
        let local = DVec3::new(offset.dot(u), offset.dot(v), offset.dot(axis));
        (local, (local.x * local.x + local.y * local.y + f64::MIN_POSITIVE).sqrt())
    }
}
