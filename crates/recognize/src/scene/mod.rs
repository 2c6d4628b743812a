//! Finds the objects of a whole scene: takes away what they stand on, and parts what remains at its gaps.

mod fragments;
mod pieces;
mod support;

use gaussmap_core::{Cancelled, Progress, Segmentation};
use glam::DVec3;
use rayon::prelude::*;
use serde::Serialize;

use crate::{Classifier, Method, Verdict};
use support::Slab;

/// Fewer points are a speck, not an object.
const FEWEST_POINTS: usize = 15;
/// So is an unknown piece with fewer points than this, as a chain of strays has.
const FEWEST_UNKNOWN_POINTS: usize = 50;
/// Or one whose diagonal is below this many times the size of the smallest sample. A ball's is 2.6.
const SMALLEST: f64 = 1.0;
/// Objects are told apart across a gap of this share of the median sample's size.
const GAP: f64 = 0.3;
/// Supports on supports: a floor, a table, a tray.
const MOST_LEVELS: usize = 3;

/// One object of a scene.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Object {
    /// What it is.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The middle of the box from `min` to `max`.
    pub position: DVec3,
    /// The least coordinates of its points.
    pub min: DVec3,
    /// Their greatest coordinates.
    pub max: DVec3,
    /// The indices of its points, ascending. Its serde form is their number.
    #[serde(rename = "points", serialize_with = "count")]
    pub records: Vec<usize>,
}

impl Object {
    fn is_known(&self) -> bool {
        self.verdict.class.is_some()
    }

    fn diagonal(&self) -> f64 {
        self.min.distance(self.max)
    }
}

fn count<S: serde::Serializer>(records: &[usize], serializer: S) -> Result<S::Ok, S::Error> {
    records.len().serialize(serializer)
}

/// The sizes of the training samples, in the scene's unit.
#[derive(Clone, Copy)]
struct Known {
    least: f64,
    median: f64,
    most: f64,
}

struct Scene<'a> {
    classifier: &'a Classifier,
    points: &'a [DVec3],
    shapes: &'a Segmentation,
    scale: f64,
    /// `None` for a classifier that ignores size.
    known: Option<Known>,
    progress: &'a Progress,
}

impl Classifier {
    /// The objects among `points`, those with most points first. `shapes` is what `detect` found in the same points,
    /// and `scale` is their unit over that of the training samples.
    pub fn classify_scene(
        &self,
        points: &[DVec3],
        shapes: &Segmentation,
        scale: f64,
        progress: &Progress,
    ) -> Result<Vec<Object>, Cancelled> {
        let mut sizes: Vec<_> = self.sizes().map(|size| size / scale).collect();
        sizes.sort_by(f64::total_cmp);
        let known = (self.method() == Method::Joint).then(|| Known {
            least: sizes[0],
            median: sizes[sizes.len() / 2],
            most: sizes[sizes.len() - 1],
        });
        let finite = (0..points.len()).filter(|&record| points[record].is_finite()).collect();
        let scene = Scene { classifier: self, points, shapes, scale, known, progress };
        let (pieces, slabs) = scene.split(finite, 0, false)?;
        let mut objects = scene.reunited(pieces)?;
        let smallest = known.map_or(0.0, |known| SMALLEST * known.least);
        let is_ripple = |Object { records, .. }: &Object| {
            slabs
                .iter()
                .any(|slab| 2 * records.iter().filter(|&&record| slab.is_near(points[record])).count() > records.len())
        };
        let is_speck = |object: &Object| object.records.len() < FEWEST_UNKNOWN_POINTS || object.diagonal() < smallest;
        objects.retain(|object| object.is_known() || !is_speck(object) && !is_ripple(object));
        objects.sort_by_key(|object| (std::cmp::Reverse(object.records.len()), object.records[0]));
        Ok(objects)
    }
}

impl<'a> Scene<'a> {
    /// The objects and the supports among `records`, from under which `level` supports have been taken.
    fn split(
        &self,
        records: Vec<usize>,
        level: usize,
        connected: bool,
    ) -> Result<(Vec<Object>, Vec<Slab<'a>>), Cancelled> {
        self.progress.report("naming objects", 0.97)?;
        let whole = if connected { self.object(&records) } else { None };
        // A known object keeps its own faces, such as a lid under its knob. But a scene has a support to lose first.
        let settled = level == MOST_LEVELS || level > 0 && whole.as_ref().is_none_or(Object::is_known);
        let largest = self.known.map(|known| known.most);
        let slabs = if settled { Vec::new() } else { support::slabs(self.points, self.shapes, &records, largest) };
        if connected && slabs.is_empty() {
            return Ok((Vec::from_iter(whole), slabs));
        }
        let supports =
            |&record: &usize| slabs.iter().any(|slab| slab.holds(self.points[record], self.shapes.labels[record]));
        let rest: Vec<_> = records.into_par_iter().filter(|record| !supports(record)).collect();
        let noise = slabs.iter().map(Slab::half_thickness).reduce(f64::min).unwrap_or(0.0);
        let pieces = pieces::connected(self.points, &rest, self.known.map(|known| GAP * known.median), noise);
        let level = level + usize::from(!slabs.is_empty());
        let large = pieces.into_par_iter().filter(|piece| piece.len() >= FEWEST_POINTS);
        let found: Result<(Vec<_>, Vec<_>), _> = large.map(|piece| self.split(piece, level, true)).collect();
        let (objects, higher) = found?;
        Ok((objects.concat(), slabs.into_iter().chain(higher.into_iter().flatten()).collect()))
    }

    /// `None` if there are too few distinct points.
    fn object(&self, records: &[usize]) -> Option<Object> {
        let points = || records.iter().map(|&record| self.points[record]);
        let (min, max) = (points().reduce(DVec3::min)?, points().reduce(DVec3::max)?);
        let verdict = self.classifier.classify(&points().map(|point| point * self.scale).collect::<Vec<_>>()).ok()?;
        Some(Object { verdict, position: min.midpoint(max), min, max, records: records.to_vec() })
    }
}
