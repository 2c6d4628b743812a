//! The bounded surfaces that parts are made of.

use gaussmap_core::Shape;
use glam::{DAffine3, DVec3};

use crate::Random;
use crate::error::{Error, finite, require};

/// A ray marches in steps of at least this share of the radius of what it may meet, so only a graze is missed.
pub(crate) const LEAST_STEP: f64 = 1.0 / 32.0;
/// Halvings of the step that holds a zero, which leave 10⁻¹² of it.
const BISECTIONS: usize = 40;

/// A bounded surface in coordinates of its own.
pub(crate) trait Form: Send + Sync {
    fn area(&self) -> f64;
    fn bounds(&self) -> Bounds;
    /// A point drawn uniformly by area.
    fn random(&self, random: &mut Random) -> DVec3;
    /// The centres of cells about `spacing` wide.
    fn grid(&self, spacing: f64) -> Vec<DVec3>;
    /// The distance along a ray to the first point that it meets.
    fn hit(&self, ray: Ray) -> Option<f64>;
    /// The true shape once `frame` has placed it, or `None` for free form.
    fn shape(&self, frame: DAffine3) -> Option<Shape>;
}

/// A form, placed in the scene by a rigid motion.
pub(crate) struct Patch {
    pub form: Box<dyn Form>,
    pub frame: DAffine3,
    pub bounds: Bounds,
}

impl Patch {
    pub fn new(form: impl Form + 'static, frame: DAffine3) -> Self {
        let bounds = Bounds::of(form.bounds().corners().map(|corner| frame.transform_point3(corner)));
        Self { form: Box::new(form), frame, bounds }
    }

    pub fn hit(&self, ray: Ray) -> Option<f64> {
        let back = self.frame.matrix3.transpose();
        self.form.hit(Ray { origin: back * (ray.origin - self.frame.translation), direction: back * ray.direction })
    }
}

/// The rigid motion that takes the origin to `origin`, z to `axis`, and x as near to `start` as it can.
pub(crate) fn frame(origin: DVec3, axis: DVec3, start: Option<DVec3>) -> Result<DAffine3, Error> {
    let z = axis.try_normalize().ok_or_else(|| Error::Invalid("its axis or normal has no length".into()))?;
    let start = start.unwrap_or(if z.x.abs() < 0.9 { DVec3::X } else { DVec3::Y });
    finite("start", start)?;
    let across = start.reject_from_normalized(z);
    require(across.length() > 1e-6 * start.length(), "`start` must point away from the axis")?;
    let x = across.normalize();
    Ok(DAffine3::from_cols(x, z.cross(x), z, origin))
}

/// A point without any error, and the index of its patch.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub point: DVec3,
    pub patch: usize,
}

/// A half line with a unit direction.
#[derive(Clone, Copy)]
pub(crate) struct Ray {
    pub origin: DVec3,
    pub direction: DVec3,
}

impl Ray {
    pub fn at(self, range: f64) -> DVec3 {
        self.origin + range * self.direction
    }

    /// The first zero of `gap` in `bounds` that `accept` takes. `gap` must not exceed the distance to its zeros.
    /// Two zeros closer than `min_step` may be missed.
    pub fn march(
        self,
        bounds: Bounds,
        min_step: f64,
        gap: impl Fn(DVec3) -> f64,
        accept: impl Fn(DVec3) -> bool,
    ) -> Option<f64> {
        let (near, far) = bounds.span(self.origin, self.direction.recip())?;
        let entry = Self { origin: self.at(near), ..self };
        let (mut range, mut here) = (-min_step, gap(entry.at(-min_step)));
        while range < far - near {
            let next = range + here.abs().max(min_step);
            let there = gap(entry.at(next));
            if (here < 0.0) != (there < 0.0) {
                let (mut before, mut after) = (range, next);
                for _ in 0..BISECTIONS {
                    let middle = before.midpoint(after);
                    let has_crossed = (gap(entry.at(middle)) < 0.0) != (here < 0.0);
                    (before, after) = if has_crossed { (before, middle) } else { (middle, after) };
                }
                if near + after > 0.0 && accept(entry.at(after)) {
                    return Some(near + after);
                }
            }
            (range, here) = (next, there);
        }
        None
    }
}

/// A box along the axes.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    pub fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        let empty = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };
        points.into_iter().fold(empty, |bounds, point| Self { min: bounds.min.min(point), max: bounds.max.max(point) })
    }

    pub fn size(self) -> DVec3 {
        self.max - self.min
    }

    fn corners(self) -> [DVec3; 8] {
        std::array::from_fn(|i| DVec3::select([i & 1 > 0, i & 2 > 0, i & 4 > 0].into(), self.max, self.min))
    }

    /// The ranges at which a ray enters and leaves, given the reciprocals of its direction.
    #[inline]
    pub fn span(self, origin: DVec3, reciprocal: DVec3) -> Option<(f64, f64)> {
        let (a, b) = ((self.min - origin) * reciprocal, (self.max - origin) * reciprocal);
        let (near, far) = (a.min(b).max_element().max(0.0), a.max(b).min_element());
        // The margin keeps rounding from closing a box that has no thickness.
        (near <= far * (1.0 + 1e-12)).then_some((near, far))
    }
}

/// The centres, from 0 to 1, of the cells about `spacing` wide that divide `length`.
pub(crate) fn cell_centres(length: f64, spacing: f64) -> impl Iterator<Item = f64> + Clone {
    let cells = (length / spacing).round() as usize;
    (0..cells).map(move |cell| (cell as f64 + 0.5) / cells as f64)
}
