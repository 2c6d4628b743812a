//! Asks whether a small curved region is really a few planes: a hipped roof, a corner, a nut.
//!
//! With few and noisy points, normals cannot tell a pyramid from a cone. The points still can.

use gaussmap_core::Kind;
use gaussmap_fit::{Fit, Hints, Primitive, Ruler, Sample, propose};
use glam::DVec3;

use crate::extent::Extent;
use crate::form::Form;
use crate::region::{Hold, Region};

/// Width over RMS beyond which a region keeps to its curve more closely than any few planes could.
const SLENDER: f64 = 30.0;
const MOST_FACETS: usize = 4;
/// The fewest points of a facet: a plane's three parameters, three times over.
const FEWEST_POINTS: usize = 9;
/// Starts for each number of facets, and rounds from each start.
const STARTS: usize = 4;
const ROUNDS: usize = 7;

/// The faces of the convex polyhedron that describes a region's points more briefly than its surface does, if any.
fn faces(region: &Region) -> Option<Vec<(Primitive, Sample)>> {
    let (fit, sample) = (&region.fit, &region.sample);
    if fit.primitive.kind == Kind::Plane || Extent::of(fit, sample).width > SLENDER {
        return None;
    }
    let ruler = Ruler::new(&fit.primitive);
    let (distances, normals): (Vec<_>, Vec<_>) = sample.points().map(|point| ruler.probe(point)).unzip();
    let cap = 3.0 * fit.misfit * f64::from(region.noise);
    let count = sample.len() as f64;
    let length = |distances: &[f64], parameters: usize| {
        let squares: f64 = distances.iter().map(|distance| distance.abs().min(cap).powi(2)).sum();
        count * squares.ln() + parameters as f64 * count.ln() / 2.0
    };
    let tries = (2..=MOST_FACETS).flat_map(|facets| (0..STARTS).map(move |start| (facets, start)));
    let polyhedra = tries.filter_map(|(facets, start)| polyhedron(sample, &normals, facets, start));
    let lengths = polyhedra.map(|(faces, distances)| (length(&distances, 3 * faces.len()), faces));
    let (shortest, faces) = lengths.min_by(|a, b| a.0.total_cmp(&b.0))?;
    (shortest < length(&distances, Primitive::freedom(fit.primitive.kind))).then_some(faces)
}

/// The planes that describe a region more briefly than its surface does, if any.
pub(crate) fn split(region: &Region) -> Option<Vec<Region>> {
    let faces = faces(region)?;
    let planes: Vec<_> = faces.iter().map(|(plane, _)| *plane).collect();
    let part = |(index, (plane, sample)): (usize, (Primitive, Sample))| {
        let is_own = |hold: &&Hold| outermost(&planes, hold.spot.as_dvec3()).0 == index;
        let mut holds: Vec<_> = region.holds.iter().filter(is_own).copied().collect();
        if holds.is_empty() {
            let distance = |hold: &&Hold| hold.spot.as_dvec3().distance(sample.centroid()).to_bits();
            holds.extend(region.holds.iter().min_by_key(distance));
        }
        let ruler = Ruler::new(&plane);
        holds.iter_mut().for_each(|hold| *hold = Hold::new(hold.cell, hold.count, hold.spot, 0.0, &ruler));
        let (fit, form) = (Fit::of(plane, &sample), Form::default());
        Region { fit, form, noise: region.noise, sample, normals: Vec::new(), holds, examined: 0, is_merged: false }
    };
    Some(faces.into_iter().enumerate().map(part).collect())
}

/// Starts from normals far apart, then fits planes and gives each point to the outermost in turn. Unlike the nearest
/// plane, that rule gains nothing from noise. Returns the faces and the distance of each point.
fn polyhedron(
    sample: &Sample,
    normals: &[DVec3],
    facets: usize,
    start: usize,
) -> Option<(Vec<(Primitive, Sample)>, Vec<f64>)> {
    let nearest = |centers: &[DVec3], normal: DVec3| {
        centers
            .iter()
            .map(|center| center.dot(normal))
            .enumerate()
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .unwrap_or_default()
    };
    let mut centers = vec![normals[(2 * start + 1) * normals.len() / (2 * STARTS)]];
    while centers.len() < facets {
        centers.push(*normals.iter().min_by(|a, b| nearest(&centers, **a).1.total_cmp(&nearest(&centers, **b).1))?);
    }
    let mut owners: Vec<_> = normals.iter().map(|&normal| nearest(&centers, normal)).collect();
    let mut faces = Vec::new();
    for _ in 0..ROUNDS {
        let face = |face: usize| {
            let members = || (0..sample.len()).filter(|&i| owners[i].0 == face);
            let own: Sample = members().map(|i| sample.get(i)).collect();
            let plane = *propose(Kind::Plane, Some(&own).filter(|own| own.len() >= FEWEST_POINTS)?, Hints::default())
                .first()?;
            let side = members().map(|i| normals[i].dot(plane.axis)).sum::<f64>().signum();
            Some((Primitive::plane(plane.origin, side * plane.axis), own))
        };
        faces = (0..facets).map(face).collect::<Option<_>>()?;
        let planes: Vec<_> = faces.iter().map(|(plane, _)| *plane).collect();
        owners = sample.points().map(|point| outermost(&planes, point)).collect();
    }
    Some((faces, owners.into_iter().map(|(_, distance)| distance).collect()))
}

/// The plane that a point lies farthest outside of, and by how much.
fn outermost(planes: &[Primitive], point: DVec3) -> (usize, f64) {
    let heights = planes.iter().map(|plane| (point - plane.origin).dot(plane.axis));
    heights.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}
