//! The project's chores: `cargo xtask --help`.

mod bench;
mod package;
mod picture;
mod python;
mod sweep;
mod test;
mod web;

use std::path::Path;

use anyhow::Result;
use clap::Parser;
use xshell::Shell;

/// The project's chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Test(test::Test),
    Package(package::Package),
    Bench(bench::Bench),
    Picture(picture::Picture),
    Sweep(sweep::Sweep),
}

fn main() -> Result<()> {
    let shell = Shell::new()?;
    shell.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
    match Task::parse() {
        Task::Picture(task) => task.run(&shell),
        Task::Test(task) => task.run(&shell),
        Task::Package(task) => task.run(&shell),
        Task::Bench(task) => task.run(&shell),
        Task::Sweep(task) => task.run(&shell),
    }
}
