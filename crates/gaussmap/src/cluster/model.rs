//! What `cluster` reports.

use std::f64::consts::FRAC_PI_2;

use gaussmap_core::{DVec3, Kind};
use gaussmap_likelihood::Cluster;
use gaussmap_mcmc::{Interval, Posterior};
use gaussmap_normals::PointNormal;
use serde::Serialize;

use super::ClusterMethod;

/// Normals over which arc errors are averaged: enough for three digits.
const SAMPLE: usize = 100_000;

/// The clusters of a cloud's normals. Its serde form is the JSON file, and it displays as a table.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClusterModel {
    /// The version of the file's layout.
    pub format: u32,
    /// How the clusters were found.
    pub method: ClusterMethod,
    /// The number of records that have a normal.
    pub normals: usize,
    /// Heaviest first. The background is not among them.
    pub clusters: Vec<NormalCluster>,
    /// The weight of the uniform background.
    pub background: f64,
    /// The mean arc from a normal to the nearest cluster, in radians; `None` if there are no clusters.
    pub mean_arc_error: Option<f64>,
    /// The least description length, in nats, met with each number of clusters from 0; `None` for one never tried.
    pub description_lengths: Vec<Option<f64>>,
    /// What the sampler found, if it was used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub posterior: Option<Posterior>,
}

/// The normals of all the planes, cylinders or cones that share a direction.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NormalCluster {
    /// Its index, and the label of its records.
    pub id: usize,
    /// Plane, cylinder or cone.
    pub kind: Kind,
    /// (A, B, C): the unit normal or axis, with its largest component positive.
    pub axis: DVec3,
    /// |D|: 1 for a plane, 0 for a cylinder, the sine of the half angle for a cone.
    pub offset: f64,
    /// The scatter of its normals beyond their own errors, in radians.
    pub sigma: f64,
    /// Its share of the mixture.
    pub weight: f64,
    /// The number of records that carry its label.
    pub points: usize,
    /// The mean arc from their normals to it, in radians.
    pub mean_arc_error: f64,
    /// A plane's slope from the horizontal, with z up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dip_deg: Option<f64>,
    /// The bearing in which a plane falls, clockwise from y (north) towards x (east).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dip_direction_deg: Option<f64>,
    /// A cone's half angle.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub half_angle_deg: Option<f64>,
    /// How far round the axis its normals reach, if they are only part of a ring.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arc_deg: Option<f64>,
    /// Where 95% of the sampler's draws lie.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<ClusterInterval>,
    /// The ring itself, for drawing: see [`Cluster::point`].
    #[serde(skip)]
    pub ring: Cluster,
}

/// The 95% credible intervals of a cluster.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ClusterInterval {
    /// The radius about the axis.
    pub axis_deg: f64,
    /// The range of the offset.
    pub offset: [f64; 2],
    /// The range of sigma, in radians.
    pub sigma: [f64; 2],
    /// The range of the weight.
    pub weight: [f64; 2],
}

impl ClusterModel {
    /// The version of the layout that is written.
    pub const FORMAT: u32 = 1;

    pub(super) fn new(
        method: ClusterMethod,
        rings: &[Cluster],
        description_lengths: Vec<Option<f64>>,
        posterior: Option<Posterior>,
        normals: &[Option<PointNormal>],
        labels: &[i32],
    ) -> Self {
        let interval = |id: usize| posterior.as_ref().map(|posterior| posterior.intervals[id].into());
        let mut clusters: Vec<_> =
            rings.iter().enumerate().map(|(id, ring)| NormalCluster::new(id, *ring, interval(id))).collect();
        labels.iter().filter_map(|&label| usize::try_from(label).ok()).for_each(|id| clusters[id].points += 1);

        let count = normals.iter().flatten().count();
        let labelled = normals.iter().zip(labels).filter_map(|(n, &label)| Some(((*n)?.direction.as_dvec3(), label)));
        // An odd step does not fall in with rows of an even length.
        let sample: Vec<_> = labelled.step_by((count / SAMPLE) | 1).map(|(n, label)| (n.normalize(), label)).collect();
        for cluster in &mut clusters {
            let members = sample.iter().filter(|(_, label)| *label == cluster.id as i32);
            cluster.mean_arc_error = mean(members.map(|&(normal, _)| cluster.ring.arc_length(normal))).unwrap_or(0.0);
        }
        let nearest = |&(normal, _): &(DVec3, i32)| rings.iter().map(|ring| ring.arc_length(normal)).reduce(f64::min);
        Self {
            format: Self::FORMAT,
            method,
            normals: count,
            clusters,
            background: (1.0 - rings.iter().map(|ring| ring.weight).sum::<f64>()).max(0.0),
            mean_arc_error: mean(sample.iter().filter_map(nearest)),
            description_lengths,
            posterior,
        }
    }
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

impl NormalCluster {
    fn new(id: usize, ring: Cluster, interval: Option<ClusterInterval>) -> Self {
        let (kind, up) = (ring.kind(), ring.axis * ring.axis.z.signum());
        Self {
            id,
            kind,
            axis: ring.axis * ring.axis[ring.axis.abs().max_position()].signum(),
            offset: ring.offset(),
            sigma: ring.sigma,
            weight: ring.weight,
            points: 0,
            mean_arc_error: 0.0,
            dip_deg: (kind == Kind::Plane).then(|| up.truncate().length().atan2(up.z).to_degrees()),
            dip_direction_deg: (kind == Kind::Plane).then(|| (up.x.atan2(up.y).to_degrees() + 360.0) % 360.0),
            half_angle_deg: (kind == Kind::Cone).then(|| 90.0 - ring.polar_angle.to_degrees()),
            arc_deg: ring.is_partial().then(|| 2.0 * ring.half_extent.to_degrees()),
            interval,
            ring,
        }
    }
}

impl From<Interval> for ClusterInterval {
    fn from(Interval { axis, polar_angle: [least, most], sigma, weight }: Interval) -> Self {
        Self {
            axis_deg: axis.to_degrees(),
            offset: [most, least].map(|angle| (FRAC_PI_2 - angle).sin()),
            sigma,
            weight,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slope_that_falls_to_the_west_dips_towards_270_degrees() {
        for sign in [1.0, -1.0] {
            let normal = DVec3::new(-0.5, 0.0, 0.75f64.sqrt());
            let slope = NormalCluster::new(0, Cluster::plane(normal * sign, 0.01), None);
            assert!((slope.dip_deg.unwrap() - 30.0).abs() < 1e-9);
            assert!((slope.dip_direction_deg.unwrap() - 270.0).abs() < 1e-9);
            assert_eq!(slope.axis, normal);
        }
    }
}
