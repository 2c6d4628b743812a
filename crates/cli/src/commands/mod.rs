//! One module for each command: its arguments, and a `run` that writes its results to `out`.

mod classify;
mod cluster;
mod completions;
mod describe;
mod detect;
mod evaluate;
mod export;
mod fit;
mod generate;
mod info;
mod normals;
mod train;

use std::io::Write;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    Cluster(cluster::Cluster),
    Detect(detect::Detect),
    Fit(fit::Fit),
    Export(export::Export),
    Normals(normals::Normals),
    Generate(generate::Generate),
    Train(train::Train),
    Classify(classify::Classify),
    Evaluate(evaluate::Evaluate),
    Describe(describe::Describe),
    Info(info::Info),
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        match self {
            Self::Cluster(command) => command.run(out),
            Self::Detect(command) => command.run(out),
            Self::Fit(command) => command.run(out),
            Self::Export(command) => command.run(out),
            Self::Normals(command) => command.run(out),
            Self::Generate(command) => command.run(out),
            Self::Train(command) => command.run(out),
            Self::Classify(command) => command.run(out),
            Self::Evaluate(command) => command.run(out),
            Self::Describe(command) => command.run(out),
            Self::Info(command) => command.run(out),
            Self::Completions(command) => command.run(out),
        }
    }
}
