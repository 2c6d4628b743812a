use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gaussmap::Detection;
use gaussmap::synth::{PRESETS, Sampling, Scene};

use crate::args::Outputs;

/// Make a synthetic cloud, with its true shapes and labels
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Generate {
    #[arg(help = format!("A TOML scene file, or a preset: {}", PRESETS.join(", ")))]
    scene: PathBuf,
    #[command(flatten)]
    outputs: Outputs<Detection>,
    /// Print a preset's TOML, to start a scene from
    #[arg(long, conflicts_with_all = ["output", "Changes"])]
    show: bool,
    #[command(flatten)]
    changes: Changes,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Changes to the scene")]
struct Changes {
    /// How many points
    #[arg(long, value_name = "N")]
    points: Option<usize>,
    /// How points are placed; a scan sees only the nearest surface along each ray
    #[arg(long, value_name = "HOW", value_parser = PossibleValuesParser::new(["random", "grid", "scan"]).try_map(|name| name.parse::<Sampling>()))]
    sampling: Option<Sampling>,
    /// The standard deviation of the noise
    #[arg(long, value_name = "LENGTH")]
    noise: Option<f64>,
    /// The share of the points, from 0 to 1, that is scattered through the scene
    #[arg(long, value_name = "SHARE")]
    outliers: Option<f64>,
    /// The size of a smooth distortion that bows walls and bends pipes
    #[arg(long, value_name = "LENGTH")]
    warp: Option<f64>,
    /// Round coordinates to multiples of this
    #[arg(long, value_name = "LENGTH")]
    rounding: Option<f64>,
    /// The same seed gives the same cloud
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl Generate {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        if self.show {
            return Ok(write!(out, "{}", Scene::preset_source(&self.scene.to_string_lossy())?)?);
        }
        self.outputs.check(std::slice::from_ref(&self.scene))?;
        let scene = self.changes.apply(gaussmap::read_scene(&self.scene)?);
        let truth = gaussmap::generate(&scene).with_context(|| self.scene.display().to_string())?;
        self.outputs.deliver(&truth, out)
    }
}

impl Changes {
    fn apply(self, scene: Scene) -> Scene {
        Scene {
            points: self.points.unwrap_or(scene.points),
            sampling: self.sampling.or(scene.sampling),
            noise: self.noise.unwrap_or(scene.noise),
            outliers: self.outliers.unwrap_or(scene.outliers),
            warp: self.warp.unwrap_or(scene.warp),
            rounding: self.rounding.unwrap_or(scene.rounding),
            seed: self.seed.unwrap_or(scene.seed),
            ..scene
        }
    }
}
