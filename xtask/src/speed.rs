use anyhow::Result;
use xshell::{Shell, cmd};

use crate::python;

/// Time the readers beside Open3D and laspy, or the Python package beside the command.
#[derive(clap::Args)]
pub struct Speed {
    /// What to time
    #[arg(value_parser = ["readers", "python"])]
    subject: String,
    /// The size of the cloud
    #[arg(long, default_value = "10000000")]
    points: String,
    /// The runs of which the quickest counts
    #[arg(long, default_value = "3")]
    runs: String,
}

impl Speed {
    pub fn run(self, shell: &Shell) -> Result<()> {
        let (Self { subject, points, runs }, python) = (self, python::interpreter(shell)?);
        cmd!(shell, "cargo build --release --package gaussmap-cli --package gaussmap-py").run()?;
        python::place_extension(shell, "release")?;
        let command = python::target(shell).join("release/gaussmap");
        let script = cmd!(shell, "{python} xtask/speed.py {subject} {command} {points} {runs}");
        Ok(script.env("PYTHONPATH", shell.current_dir().join("crates/gaussmap-py/python")).run()?)
    }
}
