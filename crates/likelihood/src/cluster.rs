//! One component of the mixture: a ring on the sphere, or an arc of one.

use std::f64::consts::{FRAC_PI_2, PI};

use gaussmap_core::Kind;
use glam::DVec3;

use crate::Bins;

/// The largest sigma of a cluster, 20°: anything wider is background.
pub const MAX_SIGMA: f64 = 0.35;

/// An arc must reach this many widths each way from its middle, or it is only an oval blob.
const LEAST_REACH: f64 = 2.5;

/// It must also reach this many times its sigma above the floor, or it is only a row of rough faces.
const LEAST_SLENDERNESS: f64 = 12.0;

/// Rings closer than this many widths make a single hump, so they are one cluster.
const LEAST_SEPARATION: f64 = 1.5;

/// A cluster of fewer independent normals than this fits them whatever they are.
const LEAST_COUNT: f64 = 2.0;

/// The normals of a plane, cylinder or cone: those at one polar angle from an axis, and their opposites.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cluster {
    /// A unit vector: the plane's normal, or the axis of the cylinder or cone.
    pub axis: DVec3,
    /// The angle from the axis to the ring: exactly 0 for a plane, exactly π/2 for a cylinder, between for a cone.
    pub polar_angle: f64,
    /// The unit vector across the axis that points to the middle of the arc.
    pub meridian: DVec3,
    /// The azimuth from the middle of the arc to either end; π for a whole ring, and for a plane.
    pub half_extent: f64,
    /// The scatter about the ring, beyond the normals' own errors.
    pub sigma: f64,
    /// Its share of the normals.
    pub weight: f64,
}

impl Cluster {
    /// A whole ring of weight 1. `axis` is a unit vector, and `polar_angle` lies in [0, π/2].
    pub fn ring(axis: DVec3, polar_angle: f64, sigma: f64) -> Self {
        Self { axis, polar_angle, meridian: axis.any_orthonormal_vector(), half_extent: PI, sigma, weight: 1.0 }
    }

    /// The cluster of a plane, of weight 1.
    pub fn plane(normal: DVec3, sigma: f64) -> Self {
        Self::ring(normal, 0.0, sigma)
    }

    /// The cluster of a whole cylinder, of weight 1.
    pub fn cylinder(axis: DVec3, sigma: f64) -> Self {
        Self::ring(axis, FRAC_PI_2, sigma)
    }

    /// Plane, cylinder or cone.
    pub fn kind(&self) -> Kind {
        match self.polar_angle {
            0.0 => Kind::Plane,
            FRAC_PI_2 => Kind::Cylinder,
            _ => Kind::Cone,
        }
    }

    /// The distance of the ring's plane from the origin: 1 for a plane, 0 for a cylinder.
    pub fn offset(&self) -> f64 {
        (FRAC_PI_2 - self.polar_angle).sin()
    }

    /// Whether it is only part of a ring.
    pub fn is_partial(&self) -> bool {
        self.half_extent < PI
    }

    /// The half extent at which the arc closes. Half a cylinder's ring and its opposite make the whole.
    pub fn closing_extent(&self) -> f64 {
        if self.kind() == Kind::Cylinder { FRAC_PI_2 } else { PI }
    }

    /// The length of the arc from its middle to either end.
    pub fn reach(&self) -> f64 {
        self.half_extent.min(self.closing_extent()) * self.polar_angle.sin()
    }

    /// The unit vector across the axis at an azimuth from the meridian.
    pub fn radial(&self, azimuth: f64) -> DVec3 {
        let (sin, cos) = azimuth.sin_cos();
        self.meridian * cos + self.axis.cross(self.meridian) * sin
    }

    /// The point of the ring at an azimuth from the meridian.
    pub fn point(&self, azimuth: f64) -> DVec3 {
        let (sin, cos) = self.polar_angle.sin_cos();
        self.axis * cos + self.radial(azimuth) * sin
    }

    /// The arc length from a unit normal, of either sign, to the whole ring.
    pub fn arc_length(&self, normal: DVec3) -> f64 {
        (self.axis.dot(normal).abs().min(1.0).acos() - self.polar_angle).abs()
    }

    /// The ring at another polar angle in (0, π), restated about the opposite axis if that is past the equator.
    pub fn at_polar_angle(self, angle: f64) -> Self {
        let (axis, polar_angle) = if angle > FRAC_PI_2 { (-self.axis, PI - angle) } else { (self.axis, angle) };
        Self { axis, polar_angle, ..self }
    }

    /// Whether it differs from `other` in nothing but weight.
    pub fn is_reweighted(&self, other: &Self) -> bool {
        *self == Self { weight: self.weight, ..*other }
    }

    /// Whether it is a cylinder or cone that the resolution of `bins` cannot tell from a plane or a few.
    pub fn is_blob(&self, bins: &Bins) -> bool {
        let is_short = self.reach().min(self.polar_angle) < LEAST_REACH * bins.width(self.sigma);
        self.kind() != Kind::Plane && (is_short || self.reach() < LEAST_SLENDERNESS * (self.sigma - bins.sigma_floor()))
    }

    /// Whether it holds too few of the normals in `bins` to mean anything.
    pub fn is_slight(&self, bins: &Bins) -> bool {
        self.weight * bins.weight() < LEAST_COUNT
    }

    /// Whether it only repeats part of `other`: both are planes or both rings, and it runs along the other's ring.
    pub fn repeats(&self, other: &Self, bins: &Bins) -> bool {
        let tolerance = LEAST_SEPARATION * bins.width(self.sigma.max(other.sigma));
        // A whole ring has no ends, so it is probed at five places spread round it.
        let end = self.half_extent.min(0.8 * self.closing_extent());
        (self.kind() == Kind::Plane) == (other.kind() == Kind::Plane)
            && [0.0, -1.0, 1.0, -0.5, 0.5].iter().all(|share| other.arc_length(self.point(share * end)) < tolerance)
    }

    /// The nats needed to state its parameters as precisely as `bins` fix them.
    ///
    /// An angle that places the ring is known to width/√n, out of about a radian, where n is the cluster's count.
    /// Its weight, its sigma and each end of its arc cost ½ ln n, and a nat for the range of each.
    pub fn parameter_cost(&self, bins: &Bins) -> f64 {
        let angles = if self.kind() == Kind::Cone { 3.0 } else { 2.0 };
        let others = if self.is_partial() { 4.0 } else { 2.0 };
        let precision = 0.5 * (1.0 + self.weight * bins.weight()).ln();
        angles * (precision - bins.width(self.sigma).min(1.0).ln()) + others * (precision + 1.0)
    }
}
