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

mod contest;
mod criterion;
mod ends;
mod extent;
mod facets;
mod families;
mod form;
mod fragment;
mod ground;
mod grow;
mod islands;
mod isolation;
mod joint;
mod label;
mod layers;
mod leftovers;
mod merge;
mod options;

mod piece;
mod pipes;
mod refit;
mod region;
mod report;
mod residuals;
mod rims;
mod rings;
mod room;
mod seed;
mod shell;
mod sites;
mod spread;

pub use fragment::{Fragment, Fragments, Union, assemble, fit_shape, fragments, unite, usual_noise};
use gaussmap_core::{Cancelled, Cloud, Segmentation};
use gaussmap_normals::{Known, Survey};
pub use options::{Method, Options};

use crate::label::Labelling;
use crate::leftovers::Leftovers;
use crate::region::Region;
use crate::sites::Sites;

/// Searches of the leftovers, in a scan and in an exact sample. There each face that is found uncovers narrower ones.
const ROUNDS: [usize; 2] = [2, 4];

/// The shapes of a cloud, and the shape of each of its records. The result does not depend on the number of threads.
pub fn detect(cloud: &Cloud, options: &Options) -> Result<Segmentation, Cancelled> {
    let (survey, regions, labelling) = find(cloud, None, options)?;
    Ok(report::segmentation(cloud, &survey, &regions, labelling, options))
}

/// The regions that are shapes, and the region of each point of the survey. A tile may know the `usual` noise.
fn find(cloud: &Cloud, usual: Option<f64>, options: &Options) -> Result<(Survey, Vec<Region>, Labelling), Cancelled> {
    let progress = &options.progress;
    progress.report("measuring noise", 0.0)?;
    let least = options.tolerance.unwrap_or(0.0) / f64::from(residuals::TOLERANCE);
    let mut survey = Survey::knowing(cloud, Known { least, usual });
    let graph = Sites::link(&survey);

    progress.report("growing regions", 0.3)?;
    let mut regions = grow::regions(&Sites::of_cells(&survey, &graph), options);
    if options.tolerance.is_none() {
        regions = layers::part(&mut survey, regions);
    }
    let cells = Sites::of_cells(&survey, &graph);
    regions = merge::merge(&cells, regions);
    let mut labelling = Labelling::new(&cells, &mut regions);

    let (mut leftovers, rounds) = (Leftovers::new(&cells), ROUNDS[usize::from(survey.is_exact)]);
    for round in 0..rounds {
        progress.report("searching the leftovers", 0.5 + 0.4 * round as f32 / rounds as f32)?;
        let fresh = leftovers.fresh(&cells, &labelling.labels);
        regions.extend(leftovers::regions(&cells, &fresh, options));
        labelling = Labelling::new(&cells, &mut regions);
        regions = refit::refit(&cells, &labelling, regions);
        regions = merge::merge(&cells, regions);
        regions = refit::split(&cells, regions, options);
        labelling = Labelling::new(&cells, &mut regions);
    }
    progress.report("fitting", 0.9)?;
    let mut real = isolation::judge(&cells, &regions, &labelling).into_iter();
    regions.retain(|_| real.next() == Some(true));
    labelling = Labelling::new(&cells, &mut regions);
    if survey.is_exact {
        islands::part(&cells, &mut regions, &mut labelling);
    }
    Ok((survey, regions, labelling))
}
