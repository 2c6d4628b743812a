//! The `gaussmap` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    gaussmap_cli::run(std::env::args_os()).into()
}
