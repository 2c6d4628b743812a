//! A distribution of clusters near a given one, about as wide as its posterior would be.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use gaussmap_core::Kind;
use gaussmap_likelihood::{Bins, Cluster};
use glam::{DQuat, DVec3};
use rand::Rng;
use rand_distr::StandardNormal;

use crate::prior;

/// The widest spread of any parameter, in radians or as a logarithm.
const MAX_SPREAD: f64 = 0.6;

/// Clusters of the same form as `centre`: Gaussian in place, ln sigma and ln extent, wrapped Cauchy in meridian.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Near {
    centre: Cluster,
    /// The spreads of the tilts towards and across the meridian, and of the polar angle given the first tilt.
    place: DVec3,
    /// The mean of cos φ over the arc: how much of a tilt the polar angle must undo to keep the arc in place.
    coupling: f64,
    /// The spread of ln sigma, and of ln extent.
    pub relative: f64,
}

fn gaussian(value: f64, spread: f64) -> f64 {
    (-0.5 * (value / spread).powi(2)).exp() / (spread * TAU.sqrt())
}

impl Near {
    pub fn new(centre: &Cluster, bins: &Bins) -> Self {
        let count = centre.weight * bins.weight() + 1e-9;
        let extent = centre.half_extent;
        let (mean_cos, mean_cos2) = (extent.sin() / extent, 0.5 + (2.0 * extent).sin() / (4.0 * extent));
        let coupling = if centre.kind() == Kind::Cone { mean_cos } else { 0.0 };
        let leverage = match centre.kind() {
            Kind::Plane => DVec3::ONE,
            _ => DVec3::new(mean_cos2 - coupling * coupling, 1.0 - mean_cos2, 1.0).max(DVec3::splat(1e-9)),
        };
        let place =
            (leverage * count).map(|information| (bins.width(centre.sigma) / information.sqrt()).min(MAX_SPREAD));
        Self { centre: *centre, place, coupling, relative: count.sqrt().recip().min(MAX_SPREAD) }
    }

    /// The centre with a new axis and polar angle. The meridian is carried along by the least rotation.
    pub fn draw_place(&self, rng: &mut impl Rng) -> Cluster {
        let centre = &self.centre;
        let step = DVec3::from_array(std::array::from_fn(|_| rng.sample(StandardNormal))) * self.place;
        let axis = (centre.axis + centre.meridian * step.x + centre.axis.cross(centre.meridian) * step.y).normalize();
        let widening = if centre.kind() == Kind::Cone { step.z - self.coupling * step.x } else { 0.0 };
        Cluster { axis, meridian: self.carried(axis), polar_angle: centre.polar_angle + widening, ..*centre }
    }

    /// The density of [`draw_place`](Self::draw_place) at a cluster of the same kind.
    pub fn place_density(&self, cluster: &Cluster) -> f64 {
        let centre = &self.centre;
        let cos = cluster.axis.dot(centre.axis);
        let tilt = [centre.meridian, centre.axis.cross(centre.meridian)].map(|towards| cluster.axis.dot(towards) / cos);
        // The tilts are gnomonic coordinates, in which a unit area is |cos|³ of the hemisphere's 2π.
        let mut density = gaussian(tilt[0], self.place.x) * gaussian(tilt[1], self.place.y) * TAU / cos.abs().powi(3);
        if centre.kind() == Kind::Cone {
            let widening = cluster.polar_angle - centre.polar_angle;
            density *= gaussian(widening + self.coupling * tilt[0], self.place.z) * FRAC_PI_2;
        }
        if density.is_finite() { density } else { 0.0 }
    }

    /// A draw, or `None` if it fell outside the prior's range of extents.
    pub fn draw(&self, rng: &mut impl Rng) -> Option<Cluster> {
        let mut cluster = self.draw_place(rng);
        cluster.sigma *= (self.relative * rng.sample::<f64, _>(StandardNormal)).exp();
        if cluster.is_partial() {
            let (order, tangent) = self.meridian_law();
            let turn = 2.0 * (tangent * (PI * (rng.random::<f64>() - 0.5)).tan()).atan();
            cluster.meridian = cluster.radial((turn + if rng.random() { TAU } else { 0.0 }) / order);
            cluster.half_extent *= (self.relative * rng.sample::<f64, _>(StandardNormal)).exp();
            return cluster.is_partial().then_some(cluster);
        }
        // A whole ring's meridian does not show, but later proposals start from it, so it follows its prior.
        Some(Cluster { meridian: cluster.radial(rng.random::<f64>() * TAU), ..cluster })
    }

    /// The density of [`draw`](Self::draw).
    pub fn density(&self, cluster: &Cluster, bins: &Bins) -> f64 {
        let centre = &self.centre;
        if (cluster.kind(), cluster.is_partial()) != (centre.kind(), centre.is_partial()) {
            return 0.0;
        }
        let mut density = self.place_density(cluster) / prior::of_form(cluster);
        if density > 0.0 {
            density *= gaussian((cluster.sigma / centre.sigma).ln(), self.relative) * prior::sigma_range(bins);
        }
        if density > 0.0 && cluster.is_partial() {
            let (order, tangent) = self.meridian_law();
            let sign = cluster.axis.dot(centre.axis).signum();
            let turn = order * self.carried(cluster.axis * sign).angle_between(cluster.meridian * sign);
            let (sin, cos) = (turn / 2.0).sin_cos();
            density *= tangent / ((tangent * cos).powi(2) + sin * sin);
            let stretch = (cluster.half_extent / centre.half_extent).ln();
            density *= gaussian(stretch, self.relative) * cluster.closing_extent() / cluster.half_extent;
        }
        density
    }

    /// How many times a cluster repeats in one turn of its meridian, and the scale of tan(order × turn / 2).
    fn meridian_law(&self) -> (f64, f64) {
        let order = PI / self.centre.closing_extent();
        (order, order * self.centre.half_extent * self.relative / 4.0)
    }

    fn carried(&self, axis: DVec3) -> DVec3 {
        let turned = DQuat::from_rotation_arc(self.centre.axis, axis) * self.centre.meridian;
        turned.reject_from_normalized(axis).normalize()
    }
}
