//! Splits a large point cloud into overlapping tiles, and merges their shapes into one model.
//!
//! Every step is a pure function of values that can be serialised, and none holds more than about one tile. Who runs
//! the steps, where their values wait, and how the input is cut into batches have no effect on the result.
//!
//! ```
//! use gaussmap_core::{Cloud, DVec3};
//! use gaussmap_detect::Options;
//! use gaussmap_tiles::{Census, Draft, Merger, Plan, usual_noise};
//!
//! let floor: Vec<_> = (0..40_000).map(|i| DVec3::new((i % 400) as f64, (i / 400) as f64, 0.0)).collect();
//! let options = Options::default();
//! let mut census = Census::new(16_000);
//! census.count(0, &floor);
//! let plan = Plan::new(census);
//! let tiles: Vec<_> = plan.split(&floor).parts.into_iter().map(Cloud::from).collect();
//! let noises: Vec<_> = plan.gauges().into_iter().map(|tile| usual_noise(&tiles[tile])).collect();
//! let plan = plan.with_noise(&noises);
//!
//! let found = tiles.iter().enumerate().map(|(tile, cloud)| plan.detect(tile, cloud, &options).unwrap());
//! let (findings, labels): (Vec<_>, Vec<_>) = found.unzip();
//! let merger = Merger::new(&plan, &findings, &options);
//! let picks = (0..tiles.len()).map(|tile| merger.pick(tile, &tiles[tile].points, &labels[tile]));
//! let draft = Draft::new(&merger, picks.collect());
//! let tallies = (0..tiles.len()).map(|tile| draft.label(&plan, tile, &tiles[tile].points, &labels[tile]).1);
//! let model = draft.finish(&plan, &tallies.collect::<Vec<_>>(), &options).model;
//! assert!(tiles.len() > 2);
//! assert_eq!((model.shapes.len(), model.shapes[0].points), (1, 40_000));
//! ```

mod census;
mod draft;
mod findings;
mod merger;
mod plan;

pub use census::Census;
pub use draft::{Draft, Tally};
pub use findings::Findings;
pub use gaussmap_detect::usual_noise;
pub use merger::{Merger, Picks};
pub use plan::{NO_TILE, Plan, Split};

/// Bits that look random, and follow from a point and a `salt` alone.
fn hash(point: gaussmap_core::DVec3, salt: u64) -> u64 {
    use rand_xoshiro::SplitMix64;
    use rand_xoshiro::rand_core::{RngCore, SeedableRng};
    let mix = |state, coordinate: f64| SplitMix64::seed_from_u64(state ^ coordinate.to_bits()).next_u64();
    point.to_array().into_iter().fold(salt, mix)
}
