use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;
use gaussmap::Keep;

/// Say what a file holds: points, bounds, attributes, sensor positions and reference system
#[derive(clap::Args)]
pub struct Info {
    /// Point cloud files, taken as one cloud; `-` is standard input
    #[arg(required = true, value_name = "IN", value_hint = ValueHint::FilePath)]
    paths: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Info {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let info = gaussmap::Info::from(&gaussmap::io::read_all(&self.paths, Keep::Points)?);
        info.warnings.iter().for_each(crate::warn);
        Ok(if self.json { gaussmap::write_json(&info, out) } else { write!(out, "{info}") }?)
    }
}
