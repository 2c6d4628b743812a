use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

/// Print a script with which a shell completes gaussmap's commands and options
#[derive(clap::Args)]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        clap_complete::generate(self.shell, &mut crate::Cli::command(), "gaussmap", out);
        Ok(())
    }
}
