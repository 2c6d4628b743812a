//! One module for each command: its arguments, and a `run` that writes its results to `out`.

mod completions;
mod info;

use std::io::Write;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    Info(info::Info),
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        match self {
            Self::Info(command) => command.run(out),
            Self::Completions(command) => command.run(out),
        }
    }
}
