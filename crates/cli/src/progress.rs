use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use gaussmap::Progress;
use indicatif::{ProgressBar, ProgressStyle};

/// Work that ends sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(700);
/// Finer than the bar's characters and its percentage show.
const STEPS: u64 = 1000;

/// A bar on standard error, if that is a terminal and the work takes long. It goes when its last clone is dropped.
pub fn bar() -> Progress {
    let style = ProgressStyle::with_template("{msg:20} [{bar:40}] {percent:>3}%  {elapsed}").expect("a valid template");
    let (bar, start) = (ProgressBar::new(STEPS).with_style(style.progress_chars("=> ")), Instant::now());
    Progress::new(move |stage, done| {
        if start.elapsed() > PATIENCE {
            bar.set_message(stage.to_owned());
            bar.set_position((done * STEPS as f32) as u64);
        }
        ControlFlow::Continue(())
    })
}
