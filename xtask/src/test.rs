use anyhow::Result;
use xshell::{Shell, cmd};

use crate::python;

/// Check the formatting, lint, and run every test.
#[derive(clap::Args)]
pub struct Test {}

impl Test {
    pub fn run(self, shell: &Shell) -> Result<()> {
        cmd!(shell, "cargo fmt --all --check").run()?;
        let python = python::interpreter(shell)?;
        cmd!(shell, "{python} -m ruff format --check").run()?;
        cmd!(shell, "{python} -m ruff check").run()?;
        cmd!(shell, "cargo clippy --locked --workspace --all-targets -- --deny warnings").run()?;
        // This also builds the command, which the Python tests run.
        cmd!(shell, "cargo test --locked --workspace").run()?;
        cmd!(shell, "{python} -m pytest").run()?;
        Ok(())
    }
}
