//! The `gaussmap` command, as a function, so that the Python package can install it too.
//!
//! ```
//! assert_eq!(gaussmap_cli::run(["gaussmap", "info", "no-such-file.ply"]), 1);
//! ```

mod args;
mod commands;
mod learning;
mod progress;
#[cfg(unix)]
mod signals;

use std::ffi::OsString;
use std::io::{self, Write};
use std::num::NonZero;
use std::panic::{self, AssertUnwindSafe};

use anyhow::{Context, Result};
use clap::Parser;

use crate::commands::Command;

/// Turns a raw 3D scan into the planes, cylinders, cones, spheres and tori that it is made of.
#[derive(Parser)]
#[command(name = "gaussmap", bin_name = "gaussmap", version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How many threads to use [default: all cores]. The result does not depend on it
    #[arg(long, global = true, value_name = "N", display_order = 100, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

/// Runs a command line, whose first word is the program's name, as the whole job of the process.
/// Gives the exit status: 0 for success, 1 for bad input or failed output, 2 for wrong usage.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let parsed = Cli::try_parse_from(arguments).map_err(anyhow::Error::from);
    let outcome = parsed.and_then(|cli| catch_fault(|| cli.run()).map_err(anyhow::Error::msg)?);
    match outcome.map_err(anyhow::Error::downcast::<clap::Error>) {
        Ok(()) => 0,
        Err(Ok(usage)) => {
            let _ = usage.print();
            usage.exit_code() as u8
        }
        Err(Err(error)) => {
            tell("error", format_args!("{error:#}"));
            1
        }
    }
}

/// Turns a panic within `work` into a message. No panic is printed from then on, unless `RUST_BACKTRACE` is `full`.
pub fn catch_fault<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    if std::env::var_os("RUST_BACKTRACE").is_none_or(|value| value != "full") {
        panic::set_hook(Box::new(|_| {}));
    }
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("internal fault, please report it: {}", message.unwrap_or("no message"))
    })
}

impl Cli {
    fn run(self) -> Result<()> {
        #[cfg(unix)]
        signals::clean_up_when_ended()?;
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        let threads = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or_else(cores, usize::from));
        threads.build().context("cannot start the threads")?.install(|| {
            // Results are printed last, so that a reader who leaves early, as `head` does, costs no output file.
            let mut results = Vec::new();
            self.command.run(&mut results)?;
            match io::stdout().write_all(&results).and_then(|()| io::stdout().flush()) {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
                printed => printed.context("standard output"),
            }
        })
    }
}

/// Writes one line to standard error. If that fails there is nowhere left to say so.
fn tell(level: &str, message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{level}: {}", message.to_string().replace(char::is_control, " "));
}

/// Gives a warning on standard error.
pub(crate) fn warn(message: impl std::fmt::Display) {
    tell("warning", message);
}
