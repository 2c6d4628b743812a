//! Other readings of the normals that one cluster explains.

use std::f64::consts::{FRAC_PI_2, PI};

use gaussmap_core::Kind;
use gaussmap_likelihood::{Bins, Cluster, MAX_SIGMA, Mixture, Statistics};
use glam::{DMat2, DVec2, DVec3};

use crate::step::CONE_MARGIN;

/// A mean harmonic of n uniform azimuths exceeds √(this / n) one time in twenty.
const UNEVEN: f64 = 3.0;

/// A whole cone this near the equator, in radians, may be half a cylinder and half a taper seen from one side.
const SLIGHT_TAPER: f64 = 0.15;

/// A ring whose sigma is this many times the floor, and so not held by it, may be two rings.
const OFF_THE_FLOOR: f64 = 1.05;

/// An arc that covers this share of its ring may be the whole ring.
const NEARLY_CLOSED: f64 = 0.7;

/// A cone whose arc has a greater half extent than this, in radians, would close the ring of a cylinder.
const WIDE_ARC: f64 = 2.0;

/// A plane whose normals have this many times the variance one way as the other may be an arc.
const OVAL: f64 = 1.5;

/// What might stand in for a cluster: nothing, another kind, another extent, or up to `most` clusters.
pub(crate) fn rivals(mixture: &Mixture, index: usize, most: usize) -> Vec<Vec<Cluster>> {
    let (cluster, bins) = (&mixture.clusters()[index], mixture.bins());
    let mut rivals = if mixture.clusters().len() > 1 { vec![Vec::new()] } else { Vec::new() };
    if cluster.kind() == Kind::Plane {
        rivals.extend(stretched(mixture, index).into_iter().flat_map(|arc| [vec![arc], planes(&arc, 2, bins)]));
    } else {
        let extent = if cluster.is_partial() { closed(cluster) } else { trimmed(cluster, &mixture.statistics(index)) };
        let plane = Some(collapsed(cluster)).filter(|plane| plane.sigma < MAX_SIGMA);
        rivals.extend([Some(rekinded(cluster)), extent, plane].into_iter().flatten().map(|single| vec![single]));
        if cluster.is_partial() {
            rivals.extend([2, 3].map(|count| planes(cluster, count, bins)));
        } else if cluster.kind() == Kind::Cone && FRAC_PI_2 - cluster.polar_angle < SLIGHT_TAPER {
            rivals.extend([0.0, 1.0, 2.0, 3.0].map(|quarter| two_halves(cluster, quarter * FRAC_PI_2)));
        }
        if cluster.sigma > OFF_THE_FLOOR * bins.sigma_floor() {
            rivals.push(two_rings(cluster, bins).into());
        }
    }
    rivals.retain(|rival| rival.len() <= most);
    rivals
}

/// The plane that covers a short arc or a small ring.
pub(crate) fn collapsed(ring: &Cluster) -> Cluster {
    let centre = if ring.half_extent < FRAC_PI_2 { ring.point(0.0) } else { ring.axis };
    let sigma = ring.sigma.hypot(ring.reach() / 3.0).min(MAX_SIGMA);
    Cluster { weight: ring.weight, ..Cluster::plane(centre.normalize(), sigma) }
}

/// The arc of a whole ring that its normals occupy, if they are spread unevenly.
pub(crate) fn trimmed(ring: &Cluster, statistics: &Statistics) -> Option<Cluster> {
    let (harmonic, order) = match ring.kind() {
        Kind::Plane => return None,
        Kind::Cylinder => (statistics.second_harmonic, 2.0),
        _ => (statistics.first_harmonic, 1.0),
    };
    let length = harmonic.length().min(0.9999);
    // An even arc of half extent h has a harmonic of sin(h)/h; this inverts that to within 2%.
    let half_extent = (6.0 * (1.0 - length)).sqrt() * (1.0 + 0.28 * (1.0 - length).powf(1.5));
    let meridian = ring.radial(harmonic.to_angle() / order);
    (statistics.count * length * length > UNEVEN).then_some(Cluster {
        meridian,
        half_extent: half_extent / order,
        ..*ring
    })
}

/// The whole ring of an arc that nearly closes.
fn closed(arc: &Cluster) -> Option<Cluster> {
    (arc.half_extent > NEARLY_CLOSED * arc.closing_extent()).then_some(Cluster { half_extent: PI, ..*arc })
}

/// The nearest cylinder to a cone, or a cylinder as a cone that is free to leave the equator.
fn rekinded(ring: &Cluster) -> Cluster {
    if ring.kind() == Kind::Cylinder {
        return Cluster { polar_angle: FRAC_PI_2 - if ring.is_partial() { CONE_MARGIN } else { ring.sigma }, ..*ring };
    }
    if ring.half_extent > WIDE_ARC {
        return Cluster { polar_angle: FRAC_PI_2, half_extent: PI, ..*ring };
    }
    // The great circle through two points of the arc that lie well apart.
    let meridian = (ring.point(0.6 * ring.half_extent) + ring.point(-0.6 * ring.half_extent)).normalize();
    let axis = ring.axis.reject_from_normalized(meridian).normalize();
    Cluster { axis, meridian, polar_angle: FRAC_PI_2, half_extent: ring.reach().min(FRAC_PI_2), ..*ring }
}

/// The arc of a great circle along which a plane's normals scatter, if they scatter markedly more one way.
fn stretched(mixture: &Mixture, index: usize) -> Option<Cluster> {
    let (plane, bins) = (&mixture.clusters()[index], mixture.bins());
    let frame = [plane.meridian, plane.axis.cross(plane.meridian)];
    let (mut scatter, mut count) = (DMat2::ZERO, 1e-12);
    for (bin, mean) in bins.means().iter().enumerate() {
        let weight = f64::from(mean.weight) * mixture.responsibility(index, bin);
        let across = DVec2::from(frame.map(|axis: DVec3| axis.dot(mean.direction.as_dvec3())));
        scatter += DMat2::from_cols(across * across.x, across * across.y) * weight;
        count += weight;
    }
    // The variances along the principal axes are the mean of the two, give or take the length of this vector.
    let oval = DVec2::new((scatter.x_axis.x - scatter.y_axis.y) / 2.0, scatter.x_axis.y) / count;
    let round = (scatter.x_axis.x + scatter.y_axis.y) / (2.0 * count);
    let (long, short) = (round + oval.length(), (round - oval.length()).max(0.0));
    (long > OVAL * short.max(bins.sigma_floor().powi(2))).then(|| Cluster {
        axis: plane.radial(oval.to_angle() / 2.0 + FRAC_PI_2),
        polar_angle: FRAC_PI_2,
        meridian: plane.axis,
        half_extent: (3.0 * long).sqrt().min(FRAC_PI_2),
        sigma: (plane.sigma * (short / round).sqrt()).max(bins.sigma_floor()),
        weight: plane.weight,
    })
}

/// Planes spaced evenly from near one end of an arc to near the other.
fn planes(arc: &Cluster, count: u8, bins: &Bins) -> Vec<Cluster> {
    let parts = f64::from(count);
    let sigma = (arc.reach() / (2.0 * parts * parts)).clamp(bins.sigma_floor(), MAX_SIGMA);
    let azimuth = |index: u8| (2.0 * f64::from(index) / (parts - 1.0) - 1.0) * 0.8 * arc.half_extent;
    let plane = |index| Cluster::plane(arc.point(azimuth(index)).normalize(), sigma);
    (0..count).map(|index| Cluster { weight: arc.weight / parts, ..plane(index) }).collect()
}

/// The cylinder and the half cone at `azimuth` whose normals, having no sign, resemble a whole cone of half the taper.
fn two_halves(cone: &Cluster, azimuth: f64) -> Vec<Cluster> {
    let taper = FRAC_PI_2 - cone.polar_angle;
    let axis = (cone.axis + cone.radial(azimuth) * (taper * 4.0 / PI)).normalize();
    let meridian = cone.radial(azimuth).reject_from_normalized(axis).normalize();
    let half = Cluster { axis, meridian, weight: cone.weight / 2.0, ..*cone };
    vec![
        Cluster { polar_angle: FRAC_PI_2, ..half },
        Cluster { polar_angle: FRAC_PI_2 - 2.0 * taper, half_extent: FRAC_PI_2, ..half },
    ]
}

/// A narrower ring on each side of a ring. A whole cylinder's two sides are one cone, so it keeps its equator.
fn two_rings(ring: &Cluster, bins: &Bins) -> [Cluster; 2] {
    let half = Cluster { weight: ring.weight / 2.0, sigma: (ring.sigma / 2.0).max(bins.sigma_floor()), ..*ring };
    let offsets = if ring.kind() == Kind::Cylinder && !ring.is_partial() { [0.0, -1.5] } else { [1.0, -1.0] };
    offsets.map(|offset| half.at_polar_angle((ring.polar_angle + offset * bins.width(ring.sigma)).max(CONE_MARGIN)))
}
