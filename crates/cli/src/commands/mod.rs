//! One module for each command: its arguments, and a `run` that writes its results to `out`.

mod cluster;
mod completions;
mod info;
mod normals;

use std::io::Write;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    Cluster(cluster::Cluster),
    Normals(normals::Normals),
    Info(info::Info),
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        match self {
            Self::Cluster(command) => command.run(out),
            Self::Normals(command) => command.run(out),
            Self::Info(command) => command.run(out),
            Self::Completions(command) => command.run(out),
        }
    }
}
