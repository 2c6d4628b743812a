use std::path::PathBuf;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::python;

const PARTS: [&str; 8] = ["accuracy", "growth", "shapes", "commands", "outputs", "normals", "readers", "python"];

/// Measure accuracy, time and memory on generated scenes, beside other libraries, and print Markdown tables.
#[derive(clap::Args)]
pub struct Bench {
    /// What to measure
    #[arg(value_parser = PARTS, default_values = PARTS)]
    parts: Vec<String>,
    /// The sizes of the clouds, where a part varies them
    #[arg(long, value_delimiter = ',', default_value = "10000,1000000,10000000")]
    points: Vec<u32>,
    /// The runs of which the quickest counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// The folder whose `include` and `lib` hold CGAL, Eigen and TBB. Without CGAL, its columns are left out
    #[arg(long, value_name = "PREFIX", default_value = "/usr")]
    cgal: PathBuf,
}

impl Bench {
    pub fn run(self, shell: &Shell) -> Result<()> {
        let Self { parts, points, runs, cgal } = self;
        let python = python::interpreter(shell)?;
        if parts.iter().any(|part| part == "python") {
            cmd!(shell, "cargo build --release --package gaussmap-py").run()?;
            python::place_extension(shell, "release")?;
        }
        cmd!(shell, "cargo build --release -p gaussmap-cli -p gaussmap --bin gaussmap --example floor").run()?;
        let (release, cgal) = (python::target(shell).join("release"), std::path::absolute(cgal)?);
        let (runs, points) = (runs.to_string(), points.iter().map(u32::to_string).collect::<Vec<_>>().join(","));
        let modules = ["xtask", "crates/gaussmap-py/python"].map(|folder| shell.current_dir().join(folder));
        let script = cmd!(shell, "{python} -m bench {release} {cgal} {runs} {points} {parts...}");
        Ok(script.env("PYTHONPATH", std::env::join_paths(modules)?).run()?)
    }
}
