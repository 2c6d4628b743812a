//! The Python environment of the tests.

use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;

use anyhow::Result;
use xshell::{Shell, cmd};

const REQUIREMENTS: &str = "xtask/requirements.txt";

/// Cargo's folder for what it builds.
pub fn target(shell: &Shell) -> PathBuf {
    shell.current_dir().join(shell.var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// The interpreter of an environment that holds the requirements. It is made, or brought up to date, if need be.
pub fn interpreter(shell: &Shell) -> Result<PathBuf> {
    let (system, programs) = if cfg!(windows) { ("python", "Scripts") } else { ("python3", "bin") };
    let home = target(shell).join("python");
    let python = home.join(programs).join(format!("python{EXE_SUFFIX}"));
    let installed = home.join("requirements.txt");
    if !python.exists() || shell.read_file(&installed).ok() != Some(shell.read_file(REQUIREMENTS)?) {
        cmd!(shell, "{system} -m venv {home}").run()?;
        cmd!(shell, "{python} -m pip install --quiet --no-compile --requirement {REQUIREMENTS}").run()?;
        shell.copy_file(REQUIREMENTS, installed)?;
    }
    Ok(python)
}
