//! Boundaries, areas and meshes of the shapes in a point cloud.
//!
//! ```
//! use gaussmap_core::{Cloud, DVec3, Model, Plane, Segmentation, Shape, Surface};
//!
//! let grid = (0..41 * 21).map(|i| DVec3::new((i % 41) as f64, (i / 41) as f64, 0.0) / 10.0);
//! let cloud = Cloud::from(grid.collect::<Vec<_>>());
//! let shapes = vec![Shape::new(0, Surface::Plane(Plane { point: DVec3::ZERO, normal: DVec3::Z }))];
//! let model = Model { format: Model::FORMAT, points: 861, crs: None, units: None, shapes, families: vec![] };
//! let mut found = Segmentation { model, labels: vec![0; 861] };
//!
//! gaussmap_outline::outline(&cloud, &mut found);
//! assert!((found.model.shapes[0].area.unwrap() - 8.0).abs() < 0.01);
//! ```

mod alpha;
mod chart;
mod clip;
mod contact;
mod delaunay;
mod footprint;
mod guide;
mod measure;
mod mesh;
mod planar;
mod raster;
mod roundel;
mod sheet;
mod side;
mod straighten;
mod trace;

use gaussmap_core::{Boundary, Cloud, Segmentation};
use rayon::prelude::*;

pub use chart::Chart;
use contact::Neighbourhood;
use footprint::Footprint;
pub use measure::length_and_width;
pub use mesh::{Mesh, Triangle, polyline};
pub use roundel::roundel;

/// Gives each shape that has points its `boundary`, `area`, `ends` and `arc_deg`.
///
/// A cylinder's `length` and `point` are made to agree with its ends. Each shape's `rms` must be set beforehand.
pub fn outline(cloud: &Cloud, segmentation: &mut Segmentation) {
    let Segmentation { model, labels } = segmentation;
    let footprints: Vec<_> = (model.shapes.par_iter().zip(members(labels, model.shapes.len())))
        .with_max_len(1)
        .map(|(shape, records)| Footprint::new(shape, &cloud.points, &records))
        .collect();
    let neighbourhood = Neighbourhood::new(&footprints);
    model.shapes.par_iter_mut().zip(&footprints).with_max_len(1).for_each(|(shape, footprint)| {
        let Some(footprint) = footprint else { return };
        let rings = straighten::straighten(footprint, &neighbourhood);
        let chart = footprint.sheet.chart;
        let boundary = Boundary { x_axis: chart.x, y_axis: chart.y, patches: clip::patches(footprint, rings) };
        measure::bound(shape, boundary);
    });
}

/// The records of each shape, ascending.
fn members(labels: &[i32], shapes: usize) -> Vec<Vec<u32>> {
    let mut members = vec![Vec::new(); shapes];
    for (record, &label) in (0..).zip(labels) {
        if let Some(records) = members.get_mut(label as usize) {
            records.push(record);
        }
    }
    members
}
