use std::cmp::Reverse;

use gaussmap_core::{Cloud, Model, Segmentation, UNLABELLED};
use glam::DAffine3;

use crate::patch::{Patch, Sample};

/// The true shapes of a cloud, given each record's point before it was measured and `pose`d.
pub(crate) fn truth(
    cloud: &Cloud,
    patches: &[Patch],
    samples: &[Sample],
    strays: &[usize],
    pose: DAffine3,
) -> Segmentation {
    let mut shapes: Vec<_> = patches.iter().map(|patch| patch.form.shape(pose * patch.frame)).collect();
    let mut labels: Vec<_> = samples.iter().map(|sample| sample.patch as i32).collect();
    strays.iter().for_each(|&stray| labels[stray] = UNLABELLED);

    // Until the shapes are ranked, `rms` and `form_error` hold sums of squares.
    for ((sample, &point), &label) in samples.iter().zip(&cloud.points).zip(&labels) {
        if let Some(shape) = shapes[sample.patch].as_mut().filter(|_| label != UNLABELLED) {
            shape.id = sample.patch;
            shape.points += 1;
            shape.rms += shape.surface.distance(point).powi(2);
            shape.form_error += shape.surface.distance(pose.transform_point3(sample.point)).powi(2);
        }
    }
    let mut shapes: Vec<_> = shapes.into_iter().flatten().filter(|shape| shape.points > 0).collect();
    shapes.sort_by_key(|shape| Reverse(shape.points));
    let mut ids = vec![UNLABELLED; patches.len()];
    for (id, shape) in shapes.iter_mut().enumerate() {
        ids[shape.id] = id as i32;
        shape.id = id;
        shape.rms = (shape.rms / shape.points as f64).sqrt();
        shape.form_error = (shape.form_error / shape.points as f64).sqrt();
    }
    labels.iter_mut().filter(|label| **label != UNLABELLED).for_each(|label| *label = ids[*label as usize]);

    let (points, units) = (cloud.points.len(), cloud.units.clone());
    Segmentation {
        model: Model { format: Model::FORMAT, points, crs: None, units, shapes, families: Vec::new() },
        labels,
    }
}
