use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;
use clap::builder::RangedU64ValueParser;
use gaussmap::export::MAX_SAMPLE;
use gaussmap::{DVec3, SavedModel};

use crate::args::{Outputs, Units};

/// Write a saved model in other formats, or sample it back into a cloud
#[derive(clap::Args)]
pub struct Export {
    /// A .gmap or .json file that `detect` or `fit` wrote
    #[arg(value_hint = ValueHint::FilePath)]
    model: PathBuf,
    #[command(flatten)]
    outputs: Outputs<SavedModel>,
    #[command(flatten)]
    units: Units,
    /// Measure all coordinates from this point, for programs that cannot hold survey coordinates
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    origin: Option<DVec3>,
    /// How many points a sampled cloud has [default: as many as the shapes had, up to ten million]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_SAMPLE as u64))]
    points: Option<usize>,
    /// The seed of that sample
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Export {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        self.outputs.check(std::slice::from_ref(&self.model))?;
        let mut saved = SavedModel { points: self.points, seed: self.seed, ..SavedModel::load(&self.model)? };
        self.units.apply(&mut saved.model.units);
        if let Some(origin) = self.origin {
            saved.model.move_origin(origin);
        }
        self.outputs.deliver(&saved, out)
    }
}

fn point(text: &str) -> Result<DVec3, &'static str> {
    let numbers: Option<Vec<f64>> = text.split(',').map(|word| word.trim().parse().ok()).collect();
    let point = numbers.and_then(|numbers| <[f64; 3]>::try_from(numbers).ok()).map(DVec3::from);
    point.filter(|point| point.is_finite()).ok_or("a point is three numbers with commas between them")
}
