//! Tells the planes that objects stand on, and the walls behind them, from the objects' own faces.

use std::collections::BTreeMap;
use std::ops::Range;

use gaussmap_core::{Segmentation, Shape, Surface, UNLABELLED};
use glam::{DVec2, DVec3};
use rayon::prelude::*;

use crate::surfels::size;

/// A support spans at least this share of the piece that it is in, and a backdrop this share of the support.
const SPAN: f64 = 0.5;
/// A plane this many times the size of the largest sample is no face of a known object.
const OVERSIZE: f64 = 1.5;
/// Where sizes are not known, a backdrop is at least this share of the support.
const BACKDROP: f64 = 0.75;
/// A plane's points lie within so many times its RMS.
const THICKNESS: f64 = 3.0;
/// A few lie up to so many, and would cling to the objects beside them. They go too, unless another shape has them.
const TAIL: f64 = 4.5;
/// Ragged points lie up to this share of a plane's extent beyond it, and its own edges reach as far into it.
const MARGIN: f64 = 0.15;
/// A load is sought between these heights, over the plane's size.
const HEIGHTS: Range<f64> = 0.01..0.5;
/// The cells along each side of a plane in which a load is sought.
const CELLS: usize = 16;
/// A load covers from 1% to 70% of those cells. What covers more is the far side of a box.
const LOADED: Range<f64> = 0.01..0.7;
/// So many points of a plane give its outline.
const OUTLINE_POINTS: usize = 2000;
/// The outline is a polygon with sides in so many directions, and their opposites.
const DIRECTIONS: usize = 12;

/// The space that a plane takes up.
pub(super) struct Slab<'a> {
    shape: &'a Shape,
    /// The mean distance between its points.
    size: f64,
    /// Unit vectors in the plane, each with the least and the greatest position of its points along it.
    extents: [(DVec3, f64, f64); DIRECTIONS],
}

/// The planes among `records` that are not part of an object. `largest` is the size of the largest known object.
pub(super) fn slabs<'a>(
    points: &[DVec3],
    shapes: &'a Segmentation,
    records: &[usize],
    largest: Option<f64>,
) -> Vec<Slab<'a>> {
    let mut members = BTreeMap::<i32, Vec<DVec3>>::new();
    records.iter().for_each(|&record| members.entry(shapes.labels[record]).or_default().push(points[record]));
    let slab = |(&label, points): (&i32, &Vec<DVec3>)| Slab::new(shapes.model.shapes.get(label as usize)?, points);
    let slabs: Vec<_> = members.par_iter().filter_map(slab).collect();
    let piece: Vec<_> = records.iter().map(|&record| points[record]).collect();
    let span = SPAN * size(&piece);
    let oversize = |slab: &Slab| largest.map(|largest| slab.size > OVERSIZE * largest);
    let supports = |slab: &Slab| slab.size >= span && (oversize(slab) == Some(true) || slab.is_loaded(&piece));
    let supporting: Vec<_> = slabs.par_iter().map(supports).collect();
    let widest =
        slabs.iter().zip(&supporting).filter(|(_, supports)| **supports).map(|(slab, _)| slab.size).reduce(f64::max);
    let backs = |slab: &Slab, widest: f64| {
        slab.size >= SPAN * widest && oversize(slab).unwrap_or(slab.size >= BACKDROP * widest)
    };
    let is_backdrop = |slab: &Slab| widest.is_some_and(|widest| backs(slab, widest));
    slabs
        .into_iter()
        .zip(supporting)
        .filter(|(slab, supports)| *supports || is_backdrop(slab))
        .map(|(slab, _)| slab)
        .collect()
}

impl<'a> Slab<'a> {
    /// `None` unless the shape is a plane.
    fn new(shape: &'a Shape, points: &[DVec3]) -> Option<Self> {
        let Surface::Plane(plane) = shape.surface else { return None };
        let (x, y) = plane.normal.any_orthonormal_pair();
        let extents = std::array::from_fn(|step| {
            let turn = DVec2::from_angle(std::f64::consts::PI * step as f64 / DIRECTIONS as f64);
            let direction = x * turn.x + y * turn.y;
            let along =
                || points.iter().step_by(points.len().div_ceil(OUTLINE_POINTS)).map(|point| point.dot(direction));
            (direction, along().fold(f64::MAX, f64::min), along().fold(f64::MIN, f64::max))
        });
        Some(Self { shape, size: size(points), extents })
    }

    pub fn half_thickness(&self) -> f64 {
        THICKNESS * self.shape.rms
    }

    /// Whether a point with this label is part of the plane.
    pub fn holds(&self, point: DVec3, label: i32) -> bool {
        let rival = label != UNLABELLED && label as usize != self.shape.id;
        let reach = if rival { THICKNESS } else { TAIL } * self.shape.rms;
        self.shape.surface.distance(point).abs() <= reach && self.is_over(point, -MARGIN)
    }

    /// Whether a point is no farther from the plane than its own ripples and bent corners reach.
    pub fn is_near(&self, point: DVec3) -> bool {
        self.shape.surface.distance(point).abs() <= 2.0 * self.half_thickness() && self.is_over(point, -MARGIN)
    }

    /// Whether a point is over the outline, when that is shrunk by a share of its extent on each side.
    fn is_over(&self, point: DVec3, margin: f64) -> bool {
        (0..DIRECTIONS).all(|direction| (margin..1.0 - margin).contains(&self.across(point, direction)))
    }

    /// From 0 at one side of the outline to 1 at the other.
    fn across(&self, point: DVec3, direction: usize) -> f64 {
        let (direction, low, high) = self.extents[direction];
        (point.dot(direction) - low) / (high - low)
    }

    /// Whether something stands on a part of it, clear of its edges, on either side.
    fn is_loaded(&self, points: &[DVec3]) -> bool {
        let heights = (2.0 * self.half_thickness()).max(HEIGHTS.start * self.size)..HEIGHTS.end * self.size;
        // The cells that have a point below the plane, above it, and at any height.
        let mut cells = [[false; CELLS * CELLS]; 3];
        for &point in points.iter().filter(|&&point| self.is_over(point, MARGIN)) {
            let along = |direction| (self.across(point, direction) - MARGIN) / (1.0 - 2.0 * MARGIN) * CELLS as f64;
            let [row, column] = [0, DIRECTIONS / 2].map(|direction| (along(direction) as usize).min(CELLS - 1));
            let height = self.shape.surface.distance(point);
            cells[usize::from(height > 0.0)][row * CELLS + column] |= heights.contains(&height.abs());
            cells[2][row * CELLS + column] = true;
        }
        let [below, above, all] = cells.map(|cells| cells.iter().filter(|cell| **cell).count() as f64);
        LOADED.contains(&(below / all)) || LOADED.contains(&(above / all))
    }
}
