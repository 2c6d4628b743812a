//! Leaves no half-written file behind when the process is ended from outside.

use std::io;

use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// On Ctrl-C or a request to terminate, removes the files being written and then ends as the signal asks.
/// A file that outgrows the size limit becomes an ordinary write error.
pub fn clean_up_when_ended() -> io::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGXFSZ])?;
    std::thread::Builder::new().spawn(move || {
        for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
            let _no_more_files = gaussmap::io::discard_staged();
            let _ = emulate_default_handler(signal);
        }
    })?;
    Ok(())
}
