use anyhow::Result;
use xshell::{Shell, cmd};

/// Check the formatting, lint, and run every test.
#[derive(clap::Args)]
pub struct Test {}

impl Test {
    pub fn run(self, shell: &Shell) -> Result<()> {
        cmd!(shell, "cargo fmt --all --check").run()?;
        cmd!(shell, "cargo clippy --locked --workspace --all-targets -- --deny warnings").run()?;
        cmd!(shell, "cargo test --locked --workspace").run()?;
        Ok(())
    }
}
