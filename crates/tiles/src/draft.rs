//! From merged shapes to the model: their last fits and outlines, and then their counts over all points.

use std::collections::BTreeMap;

use gaussmap_core::{Cloud, DVec3, Model, Segmentation, UNLABELLED};
use gaussmap_detect::{Options, assemble, fit_shape};
use gaussmap_outline::outline;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Merger, Picks, Plan, hash};

/// Bounded shapes whose points are still to be counted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Draft {
    /// For each tile, the shape of each of its fragments, or [`UNLABELLED`].
    shapes_of: Vec<Vec<i32>>,
    /// The shape that another tile found for a point, by its ascending hash.
    offers: Vec<(u64, i32)>,
    tolerance: Option<f64>,
    model: Model,
}

/// For each shape in one tile, the number of its points and the sum of their squared distances.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tally(BTreeMap<usize, (usize, f64)>);

impl Draft {
    /// Fits and outlines each shape on the picks of all tiles, given in order.
    pub fn new(merger: &Merger, picks: Vec<Picks>) -> Self {
        let mut pieces = vec![Vec::new(); merger.wholes.len()];
        let mut offers = Vec::new();
        for picks in picks {
            picks.points.into_iter().for_each(|(shape, points)| pieces[shape].push(points));
            offers.extend(picks.offers);
        }
        let fit = |(whole, pieces): (_, &Vec<Vec<DVec3>>)| fit_shape(whole, pieces.concat());
        let fits: Vec<_> = merger.wholes.par_iter().zip(&pieces).with_max_len(1).map(fit).collect();

        let count = pieces.iter().flatten().map(Vec::len).sum();
        let (mut points, mut labels) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let (mut shapes, mut ids) = (Vec::new(), Vec::new());
        for (fit, pieces) in fits.into_iter().zip(pieces) {
            ids.push(if fit.is_some() { shapes.len() as i32 } else { UNLABELLED });
            let Some(mut shape) = fit else { continue };
            pieces.into_iter().for_each(|piece| points.extend(piece));
            shape.id = shapes.len();
            labels.resize(points.len(), shape.id as i32);
            shapes.push(shape);
        }
        let model = Model { format: Model::FORMAT, points: 0, crs: None, units: None, shapes, families: Vec::new() };
        let mut found = Segmentation { model, labels };
        outline(&Cloud::from(points), &mut found);

        let id = |&shape: &i32| ids.get(shape as usize).copied().unwrap_or(UNLABELLED);
        let shapes_of = merger.shapes_of.iter().map(|shapes| shapes.iter().map(id).collect()).collect();
        let mut offers: Vec<_> = offers.into_iter().map(|(hash, shape)| (hash, ids[shape])).collect();
        offers.sort_unstable();
        Self { shapes_of, offers, tolerance: merger.tolerance, model: found.model }
    }

    /// From a tile's points, with the labels that [`Plan::detect`] gave them, the shape of each point that it owns.
    pub fn label(&self, plan: &Plan, tile: usize, points: &[DVec3], labels: &[i32]) -> (Vec<i32>, Tally) {
        let (shapes, mut sums) = (&self.shapes_of[tile], vec![(0, 0.0); self.model.shapes.len()]);
        let label = |(&point, &label): (&DVec3, &i32)| {
            let own = shapes.get(label as usize).copied().filter(|&shape| shape != UNLABELLED);
            let shape = self.model.shapes.get(own.or_else(|| self.offer(point))? as usize)?;
            let distance = shape.surface.distance(point);
            self.tolerance.is_none_or(|tolerance| distance.abs() <= tolerance).then(|| {
                let (count, squares) = &mut sums[shape.id];
                (*count, *squares) = (*count + 1, *squares + distance * distance);
                shape.id as i32
            })
        };
        let owned = points.iter().zip(labels).filter(|(point, _)| plan.tiles[tile].core.contains(**point));
        let labels = owned.map(label).map(|label| label.unwrap_or(UNLABELLED)).collect();
        (labels, Tally(sums.into_iter().enumerate().filter(|(_, (count, _))| *count > 0).collect()))
    }

    fn offer(&self, point: DVec3) -> Option<i32> {
        let wanted = hash(point, 1);
        let &(found, shape) = self.offers.get(self.offers.partition_point(|offer| offer.0 < wanted))?;
        (found == wanted).then_some(shape)
    }

    /// The model, from the tallies of all tiles, given in order. It has no reference system or unit yet.
    /// Its labels give the final id, or [`UNLABELLED`], for each label that [`Draft::label`] gave.
    pub fn finish(&self, plan: &Plan, tallies: &[Tally], options: &Options) -> Segmentation {
        let model = Model { points: plan.points, ..self.model.clone() };
        let mut sums = vec![(0, 0.0); model.shapes.len()];
        for (&shape, (count, squares)) in tallies.iter().flat_map(|tally| &tally.0) {
            sums[shape] = (sums[shape].0 + count, sums[shape].1 + squares);
        }
        assemble(model, sums, options)
    }
}
