use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;
use gaussmap::recognition::Descriptions;

use crate::args::Outputs;
use crate::learning::MethodArgs;
use crate::progress;

/// Write the histogram of each object, for use in other programs
#[derive(clap::Args)]
pub struct Describe {
    /// A cloud of each object, or one folder laid out as DIR/CLASS/FILE
    #[arg(required = true, value_name = "IN", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    outputs: Outputs<Descriptions>,
    #[command(flatten)]
    method: MethodArgs,
}

impl Describe {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let (method, mut warnings) = (self.method.method()?, Vec::new());
        self.outputs.check(&self.paths)?;
        let descriptions = Descriptions::new(&self.paths, method, &progress::bar(), &mut warnings);
        warnings.iter().for_each(crate::warn);
        self.outputs.deliver(&descriptions?, out)
    }
}
