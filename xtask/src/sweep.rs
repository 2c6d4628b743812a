use anyhow::Result;
use xshell::{Shell, cmd};

/// Cluster scenes × noise × method × seeds, to CSV and a Markdown table.
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Sweep {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<String>,
}

impl Sweep {
    /// The work is an example of the library, so that the other chores need not wait for the library to build.
    pub fn run(self, shell: &Shell) -> Result<()> {
        let arguments = self.arguments;
        Ok(cmd!(shell, "cargo run --release --package gaussmap --example sweep -- {arguments...}").run()?)
    }
}
