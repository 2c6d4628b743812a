//! The Python environment of the tests.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX};
use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

pub const SYSTEM: &str = if cfg!(windows) { "python" } else { "python3" };
const REQUIREMENTS: &str = "xtask/requirements.txt";

/// Cargo's folder for what it builds.
pub fn target(shell: &Shell) -> PathBuf {
    shell.current_dir().join(shell.var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// A program of the environment in `home`.
pub fn program(home: &Path, name: &str) -> PathBuf {
    home.join(if cfg!(windows) { "Scripts" } else { "bin" }).join(format!("{name}{EXE_SUFFIX}"))
}

/// Puts the extension that cargo has built among the package's modules. A build by maturin would compile every crate
/// a second time.
pub fn place_extension(shell: &Shell, profile: &str) -> Result<()> {
    let built = target(shell).join(format!("{profile}/{DLL_PREFIX}gaussmap_native{DLL_SUFFIX}"));
    let placed =
        format!("crates/gaussmap-py/python/gaussmap/_native.{}", if cfg!(windows) { "pyd" } else { "abi3.so" });
    // A process that has the old one loaded must keep it.
    shell.remove_path(&placed)?;
    Ok(shell.copy_file(built, placed)?)
}

/// The interpreter of an environment that holds the requirements. It is made, or brought up to date, if need be.
pub fn interpreter(shell: &Shell) -> Result<PathBuf> {
    let home = target(shell).join("python");
    let python = program(&home, "python");
    let installed = home.join("requirements.txt");
    if !python.exists() || shell.read_file(&installed).ok() != Some(shell.read_file(REQUIREMENTS)?) {
        cmd!(shell, "{SYSTEM} -m venv {home}").run()?;
        cmd!(shell, "{python} -m pip install --quiet --no-compile --requirement {REQUIREMENTS}").run()?;
        shell.copy_file(REQUIREMENTS, installed)?;
    }
    Ok(python)
}
