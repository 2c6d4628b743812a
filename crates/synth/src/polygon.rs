//! Flat polygons with round holes.

use gaussmap_core::{Plane, Shape, Surface};
use glam::{DAffine3, DVec2, DVec3};
use rand::Rng;

use crate::error::{Error, finite, positive, require};
use crate::patch::{Bounds, Form, Patch, Ray, cell_centres, frame};
use crate::{Hole, Random};

/// The most corners, and the most holes, of one polygon: checking them takes quadratic time.
const MAX_CORNERS: usize = 1_000;
/// How far corners may leave their plane, as a share of the longest edge: enough for coordinates typed to four digits.
const FLATNESS: f64 = 1e-3;
/// The least share of its bounding rectangle that a polygon fills, which bounds the cost of drawing a point.
const MIN_FILL: f64 = 1e-3;

/// A polygon in z = 0.
pub(crate) struct Polygon {
    corners: Vec<DVec2>,
    holes: Vec<(DVec2, f64)>,
    bounds: Bounds,
}

/// Each corner with the next, round the ring.
pub(crate) fn edges<T: Copy>(corners: &[T]) -> impl Iterator<Item = (T, T)> + Clone {
    corners.iter().copied().zip(corners.iter().copied().cycle().skip(1))
}

/// A polygon whose normal follows its corners by the right-hand rule.
pub(crate) fn polygon(corners: &[DVec3], holes: &[Hole]) -> Result<Patch, Error> {
    require((3..=MAX_CORNERS).contains(&corners.len()), &format!("a face needs 3 to {MAX_CORNERS} corners"))?;
    require(holes.len() <= MAX_CORNERS, &format!("a face may have at most {MAX_CORNERS} holes"))?;
    corners.iter().try_for_each(|&corner| finite("corners", corner))?;
    let centre = corners.iter().sum::<DVec3>() / corners.len() as f64;
    let normal: DVec3 = edges(corners).map(|(a, b)| (a - centre).cross(b - centre)).sum();
    let longest =
        edges(corners).map(|(a, b)| b - a).fold(DVec3::ZERO, |a, b| if b.length() > a.length() { b } else { a });
    require(
        normal.length() > 1e-9 * longest.length_squared(),
        "the corners enclose no area; list them in order round the face",
    )?;
    let frame = frame(centre, normal, Some(longest))?;
    let flatten = |point: DVec3| {
        let local = frame.matrix3.transpose() * (point - centre);
        require(local.z.abs() <= FLATNESS * longest.length(), "the corners and holes of a face must lie in one plane")?;
        Ok::<_, Error>(local.truncate())
    };
    let corners: Vec<_> = corners.iter().map(|&corner| flatten(corner)).collect::<Result<_, _>>()?;
    let bounds = Bounds::of(corners.iter().map(|corner| corner.extend(0.0)));
    let mut face = Polygon { corners, holes: Vec::new(), bounds };
    require(!face.crosses_itself(), "the edges cross; list the corners in order round the face")?;
    for hole in holes {
        positive("radius", hole.radius)?;
        let center = flatten(hole.center)?;
        require(face.has_room_for(center, hole.radius), "holes must lie inside the face, apart from each other")?;
        face.holes.push((center, hole.radius));
    }
    require(face.area() >= MIN_FILL * bounds.size().x * bounds.size().y, "the face is too thin for its extent")?;
    Ok(Patch::new(face, frame))
}

impl Polygon {
    fn contains(&self, point: DVec2) -> bool {
        let crossings = edges(&self.corners)
            .filter(|&(a, b)| (a.y > point.y) != (b.y > point.y) && ((b - a).perp_dot(point - a) > 0.0) == (b.y > a.y));
        crossings.count() % 2 == 1 && self.holes.iter().all(|&(center, radius)| point.distance(center) >= radius)
    }

    fn crosses_itself(&self) -> bool {
        let margin = 1e-18 * self.bounds.size().length_squared().powi(2);
        let parts = |(a, b): (DVec2, DVec2), (c, d): (DVec2, DVec2)| {
            (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < -margin
        };
        edges(&self.corners).any(|one| edges(&self.corners).any(|other| parts(one, other) && parts(other, one)))
    }

    fn has_room_for(&self, center: DVec2, radius: f64) -> bool {
        let nearest =
            |(a, b): (DVec2, DVec2)| a.lerp(b, ((center - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0));
        self.contains(center)
            && !edges(&self.corners).any(|edge| center.distance(nearest(edge)) < radius * (1.0 - 1e-9))
            && self.holes.iter().all(|&(other, size)| center.distance(other) >= radius + size)
    }

    fn at(&self, u: f64, v: f64) -> Option<DVec3> {
        let point = self.bounds.min + self.bounds.size() * DVec3::new(u, v, 0.0);
        self.contains(point.truncate()).then_some(point)
    }
}

impl Form for Polygon {
    fn area(&self) -> f64 {
        let holes: f64 = self.holes.iter().map(|(_, radius)| std::f64::consts::PI * radius * radius).sum();
        edges(&self.corners).map(|(a, b)| a.perp_dot(b)).sum::<f64>() / 2.0 - holes
    }

    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn random(&self, random: &mut Random) -> DVec3 {
        loop {
            if let Some(point) = self.at(random.random(), random.random()) {
                return point;
            }
        }
    }

    fn grid(&self, spacing: f64) -> Vec<DVec3> {
        let size = self.bounds.size();
        let row = |v| cell_centres(size.x, spacing).filter_map(move |u| self.at(u, v));
        cell_centres(size.y, spacing).flat_map(row).collect()
    }

    fn hit(&self, ray: Ray) -> Option<f64> {
        let range = -ray.origin.z / ray.direction.z;
        (range > 0.0 && self.contains(ray.at(range).truncate())).then_some(range)
    }

    fn shape(&self, frame: DAffine3) -> Option<Shape> {
        Some(Shape::new(0, Surface::Plane(Plane { point: frame.translation, normal: frame.z_axis })))
    }
}
