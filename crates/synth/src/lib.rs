//! Synthetic point clouds with their true shapes and labels.
//!
//! A [`Scene`] comes from a preset, from TOML or from [`Part`]s.
//!
//! ```
//! use gaussmap_core::Kind;
//! use gaussmap_synth::{Part, Scanner, Scene};
//!
//! let house = Scene::preset("house")?.points(5_000).noise(0.03).seed(7).generate()?;
//! assert_eq!((house.cloud.points.len(), house.truth.model.shapes.len()), (5_000, 7));
//!
//! let ball: Scene = "part = [{ kind = 'sphere', center = [0, 0, 0], radius = 2 }]".parse()?;
//! assert_eq!(ball.generate()?.truth.model.shapes[0].surface.kind(), Kind::Sphere);
//!
//! let half_a_pipe = Scene::new([Part::cylinder([0.0, 0.0, 0.0], [0.0, 0.0, 2.0], 0.5)])
//!     .scanner(Scanner::camera([4.0, 0.0, 1.0], [0.0, 0.0, 1.0]))
//!     .generate()?;
//! assert!(half_a_pipe.cloud.points.iter().all(|point| point.x > 0.0));
//! # Ok::<(), gaussmap_synth::Error>(())
//! ```

mod error;
mod faces;
mod generate;
mod lump;
mod part;
mod patch;
mod polygon;
mod presets;
mod revolved;
mod scanner;
mod scene;
mod truth;
mod waves;

pub use error::Error;
pub use generate::Synthetic;
pub use part::{Hole, Part};
pub use presets::{PRESETS, THESIS_PRESETS};
pub use scanner::Scanner;
pub use scene::{Sampling, Scene};

type Random = rand_xoshiro::Xoshiro256PlusPlus;
