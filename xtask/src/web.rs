//! The checks of the report's page. Building gaussmap needs no Node, so without it they are skipped.

use anyhow::Result;
use xshell::{Shell, cmd};

/// Checks the formatting and the types of the page's scripts, and lints them.
pub fn check(shell: &Shell) -> Result<()> {
    let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
    if cmd!(shell, "{npm} --version").quiet().output().is_err() {
        eprintln!("skipped: the checks of the report's scripts, which need npm");
        return Ok(());
    }
    let _folder = shell.push_dir("crates/export/web");
    cmd!(shell, "{npm} ci --silent --no-audit --no-fund").run()?;
    Ok(cmd!(shell, "{npm} run --silent check").run()?)
}
