use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;
use clap::builder::RangedU64ValueParser;
use gaussmap::SavedModel;
use gaussmap::export::MAX_SAMPLE;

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
        self.outputs.save(&saved)?;
        Ok(write!(out, "{saved}")?)
    }
}
