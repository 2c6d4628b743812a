use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueHint;
use gaussmap::recognition::{self, Folder, Report};

use crate::args::Outputs;
use crate::learning::{MethodArgs, read};
use crate::progress;

/// Measure, by cross-validation, how well classes of objects are told apart
#[derive(clap::Args)]
pub struct Evaluate {
    /// The samples, as DIR/CLASS/FILE
    #[arg(value_hint = ValueHint::DirPath)]
    dir: PathBuf,
    #[command(flatten)]
    outputs: Outputs<Report>,
    /// The parts into which each class is dealt; each is tested on a classifier trained on the others
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(2..))]
    folds: u16,
    /// The seed of that dealing
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    method: MethodArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Evaluate {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let (method, folder) = (self.method.method()?, Folder::new(&self.dir)?);
        self.outputs.check(folder.files())?;
        let evaluation = recognition::evaluate(&read(folder, method)?, self.folds.into(), self.seed, &progress::bar());
        let report = Report(evaluation.with_context(|| self.dir.display().to_string())?);
        self.outputs.save(&report)?;
        Ok(if self.json { gaussmap::write_json(&report.0, out) } else { write!(out, "{report}") }?)
    }
}
