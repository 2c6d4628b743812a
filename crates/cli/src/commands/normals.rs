use std::io::Write;

use anyhow::Result;

use crate::args::{Input, Outputs};
use crate::progress;

/// Estimate a normal for each point, and how far it can be trusted
#[derive(clap::Args)]
pub struct Normals {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    outputs: Outputs<gaussmap::Normals>,
}

impl Normals {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let scan = self.input.read(self.outputs.check(&self.input.paths)?)?;
        let normals = gaussmap::normals(&*self.input.select(&scan)?, &progress::bar())?;
        self.outputs.deliver(&gaussmap::Normals { scan: scan.into(), normals }, out)
    }
}
