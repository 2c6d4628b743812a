//! Finds the planes, cylinders, cones, spheres and tori in a point cloud, with no settings.
//!
//! ```
//! use gaussmap_core::{Cloud, DVec3, Kind};
//! use gaussmap_detect::{Options, detect};
//!
//! let on_pipe = |i: i32| DVec3::new(0.0, 0.5, (i / 60) as f64 * 0.03).rotate_z((i % 60) as f64 * 0.05);
//! let found = detect(&Cloud::from((0..3600).map(on_pipe).collect::<Vec<_>>()), &Options::default()).unwrap();
//! assert_eq!(found.model.shapes.len(), 1);
//! assert_eq!(found.model.shapes[0].surface.kind(), Kind::Cylinder);
//! ```

mod criterion;
mod families;
mod form;
mod grow;
mod isolation;
mod label;
mod merge;
mod options;
mod region;
mod report;
mod residuals;
mod rings;
mod sites;

use gaussmap_core::{Cancelled, Cloud, Segmentation};
use gaussmap_normals::Survey;
pub use options::{Method, Options};

use crate::label::Labelling;
use crate::sites::Sites;

/// The shapes of a cloud, and the shape of each of its records. The result does not depend on the number of threads.
pub fn detect(cloud: &Cloud, options: &Options) -> Result<Segmentation, Cancelled> {
    let progress = &options.progress;
    progress.report("measuring noise", 0.0)?;
    let survey = Survey::with_noise(cloud, options.tolerance.unwrap_or(0.0) / f64::from(residuals::TOLERANCE));
    progress.report("linking", 0.2)?;
    let cells = Sites::of_cells(&survey);

    progress.report("growing regions", 0.3)?;
    let mut regions = grow::regions(&cells, options);
    progress.report("labelling", 0.4)?;
    let mut labelling = Labelling::new(&cells, &mut regions);

    progress.report("searching the leftovers", 0.5)?;
    let leftovers = Sites::of_leftovers(&survey, &labelling.labels);
    progress.report("growing leftovers", 0.5)?;
    regions.extend(grow::regions(&leftovers, options));

    for round in 0..2 {
        progress.report("labelling", 0.7 + 0.1 * round as f32)?;
        labelling = Labelling::new(&cells, &mut regions);
        progress.report("refit", 0.7 + 0.1 * round as f32)?;
        labelling.refit(&cells, &mut regions);
        progress.report("merging", 0.7 + 0.1 * round as f32)?;
        merge::merge(&cells, &mut regions);
    }
    progress.report("isolating", 0.9)?;
    labelling = Labelling::new(&cells, &mut regions);
    let real = isolation::judge(&cells, &regions, &labelling);
    progress.report("fitting", 0.95)?;
    Ok(report::segmentation(cloud, &survey, &regions, &real, labelling, options))
}
