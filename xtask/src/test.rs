use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{python, web};

/// Check the formatting, lint, and run every test.
#[derive(clap::Args)]
pub struct Test {
    /// Run only the Python tests that match, as for pytest's -k
    #[arg(long, value_name = "PATTERN")]
    python: Option<String>,
}

impl Test {
    pub fn run(self, shell: &Shell) -> Result<()> {
        // The same packages for each command, so that cargo picks the same features and compiles nothing twice.
        let packages = ["--locked", "--workspace", "--exclude=gaussmap-io-fuzz"];
        let python = python::interpreter(shell)?;
        if self.python.is_none() {
            cmd!(shell, "cargo fmt --all --check").run()?;
            cmd!(shell, "{python} -m ruff format --check").run()?;
            cmd!(shell, "{python} -m ruff check").run()?;
            cmd!(shell, "{python} -m mypy").run()?;
            web::check(shell)?;
            cmd!(shell, "cargo clippy --locked --workspace --all-targets -- --deny warnings").run()?;
            cmd!(shell, "cargo test {packages...}").run()?;
        }
        cmd!(shell, "cargo build {packages...} --lib --bins --tests").run()?;
        python::place_extension(shell, "debug")?;
        let pattern = self.python.unwrap_or_default();
        cmd!(shell, "{python} -m pytest -k {pattern}").run()?;
        Ok(())
    }
}
