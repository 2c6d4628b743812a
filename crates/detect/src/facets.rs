//! Asks whether a small or shallow curved region is really a few planes: a hipped roof, a corner, a nut.
//!
//! With few and noisy points, normals cannot tell a pyramid from a cone. The points still can.

use gaussmap_core::Kind;
use gaussmap_fit::{Fit, Primitive, Ruler, Sample};
use gaussmap_normals::Patch;
use glam::DVec3;

use crate::extent::Extent;
use crate::form::Form;
use crate::region::{Hold, Region, patch};

/// Width over RMS beyond which a region keeps to its curve more closely than any few planes could.
const SLENDER: f64 = 30.0;
/// Thickness over width below which it is so shallow that it may be a low gable all the same: an arc of about 35°.
const SHALLOW: f32 = 0.08;
/// Length over width beyond which it is a pipe, whose sag or scan lines planes would follow better than a cylinder.
const LONG: f64 = 5.0;
/// Beyond so many points, planes would have been told by their normals, and gain mostly by following ripples. So their
/// price rises with the points, up to this factor.
const FEW_POINTS: f64 = 400.0;
const HIGHEST_PRICE: f64 = 5.0;
const MOST_FACETS: usize = 4;
/// The fewest points of a facet: a plane's three parameters, three times over.
const FEWEST_POINTS: usize = 9;
/// Starts for each number of facets, and rounds from each start.
const STARTS: usize = 4;
const ROUNDS: usize = 7;
/// The search for a number of facets ends once their squares exceed the curve's by this factor after two rounds.
const HOPELESS: f64 = 1.6;

/// The planes that describe a region more briefly than its surface does, if any.
pub(crate) fn split(region: &Region) -> Option<Vec<Region>> {
    let planes = Search::new(region)?.best()?;
    let part = |(index, &plane): (usize, &Primitive)| {
        let (ruler, is_own) = (Ruler::new(&plane), |point: DVec3| outermost(&planes, point).0 == index);
        let sample: Sample = region.sample.thinned(usize::MAX).filter(|(point, ..)| is_own(*point)).collect();
        // A cell may be wider than a facet, so each facet also gets the one nearest to its middle.
        let distance = |hold: &&Hold| hold.spot.as_dvec3().distance(sample.centroid()).to_bits();
        let middle = region.holds.iter().min_by_key(distance).map(|hold| hold.cell);
        let holds = region.holds.iter().filter(|hold| Some(hold.cell) == middle || is_own(hold.spot.as_dvec3()));
        let holds = holds.map(|hold| Hold::new(hold.cell, hold.count, hold.spot, 0.0, &ruler)).collect();
        let (fit, form) = (Fit::of(plane, &sample), Form::default());
        Region { fit, form, noise: region.noise, sample, normals: Vec::new(), holds, examined: 0, is_merged: false }
    };
    Some(planes.iter().enumerate().map(part).collect())
}

/// A search for the convex polyhedron through a region's sample.
struct Search {
    points: Vec<DVec3>,
    /// The curved surface's, outwards.
    normals: Vec<DVec3>,
    /// The distance beyond which a point is a stray.
    cap: f64,
    /// The curved surface's sum of squares, and its parameters.
    curve: (f64, usize),
    /// What a parameter costs, over what it does in a small region.
    price: f64,
}

impl Search {
    fn new(Region { fit, sample, noise, .. }: &Region) -> Option<Self> {
        let is_stout = |Extent { length, width, .. }| width < SLENDER && length < LONG * width;
        let is_shallow = |Patch { thickness, width, .. }| thickness < SHALLOW * width;
        if fit.primitive.kind == Kind::Plane || !(is_shallow(patch(sample)) || is_stout(Extent::of(fit, sample))) {
            return None;
        }
        let (ruler, cap) = (Ruler::new(&fit.primitive), 3.0 * fit.misfit * f64::from(*noise));
        let (distances, normals): (Vec<_>, Vec<_>) = sample.points().map(|point| ruler.probe(point)).unzip();
        let squares = distances.iter().map(|distance| distance.abs().min(cap).powi(2)).sum();
        Some(Self {
            points: sample.points().collect(),
            normals,
            cap,
            price: (sample.weight() / FEW_POINTS).clamp(1.0, HIGHEST_PRICE),
            curve: (squares, Primitive::freedom(fit.primitive.kind)),
        })
    }

    /// Planes are the commoner, so their parameters cost half of what a description length would charge.
    fn best(&self) -> Option<Vec<Primitive>> {
        let count = self.points.len() as f64;
        let length = |(squares, parameters): (f64, usize)| {
            count * squares.ln() + parameters as f64 * self.price * count.ln() / 2.0
        };
        let tries =
            (2..=MOST_FACETS).flat_map(|facets| (0..STARTS).map_while(move |start| self.descend(facets, start)));
        let lengths = tries.flatten().map(|(planes, squares)| (length((squares, 3 * planes.len())), planes));
        let (shortest, planes) = lengths.min_by(|a, b| a.0.total_cmp(&b.0))?;
        (shortest < length(self.curve)).then_some(planes)
    }

    /// Starts from normals far apart, then fits planes and gives each point to the outermost in turn. Unlike the nearest
    /// plane, that rule gains nothing from noise. The outer `None` says that other starts are not worth trying.
    fn descend(&self, facets: usize, start: usize) -> Option<Option<(Vec<Primitive>, f64)>> {
        let Self { points, normals, .. } = self;
        let mut planes = vec![Primitive::plane(DVec3::ZERO, normals[(2 * start + 1) * normals.len() / (2 * STARTS)])];
        while planes.len() < facets {
            let likeness = normals.iter().map(|&normal| (outermost(&planes, normal).1, normal));
            planes.push(Primitive::plane(DVec3::ZERO, likeness.min_by(|a, b| a.0.total_cmp(&b.0))?.1));
        }
        let (mut owners, mut squares) =
            (normals.iter().map(|&normal| outermost(&planes, normal).0).collect::<Vec<_>>(), 0.0);
        for round in 0..ROUNDS {
            for (face, plane) in planes.iter_mut().enumerate() {
                let own = points.iter().zip(&owners).filter(|(_, owner)| **owner == face).map(|(point, _)| *point);
                let fitted = Primitive::plane_through(own.clone()).filter(|_| own.count() >= FEWEST_POINTS);
                let Some(fitted) = fitted else { return Some(None) };
                *plane = Primitive::plane(fitted.origin, fitted.axis * fitted.axis.dot(plane.axis).signum());
            }
            squares = 0.0;
            for (owner, &point) in owners.iter_mut().zip(points) {
                let (face, height) = outermost(&planes, point);
                (*owner, squares) = (face, squares + height.abs().min(self.cap).powi(2));
            }
            if round == 1 && squares > HOPELESS * self.curve.0 {
                return (squares < 2.0 * HOPELESS * self.curve.0).then_some(None);
            }
        }
        Some(Some((planes, squares)))
    }
}

/// The plane that a point lies farthest outside of, and by how much.
fn outermost(planes: &[Primitive], point: DVec3) -> (usize, f64) {
    let heights = planes.iter().map(|plane| (point - plane.origin).dot(plane.axis));
    heights.enumerate().fold((0, f64::MIN), |best, next| if next.1 > best.1 { next } else { best })
}
