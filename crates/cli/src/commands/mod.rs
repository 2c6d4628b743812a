//! One module for each command: its arguments, and a `run` that writes its results to `out`.

mod completions;
mod info;
mod normals;

use std::io::Write;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    Normals(normals::Normals),
    Info(info::Info),
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        match self {
            Self::Normals(command) => command.run(out),
            Self::Info(command) => command.run(out),
            Self::Completions(command) => command.run(out),
        }
    }
}
