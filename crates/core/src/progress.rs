use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

type Callback = dyn Fn(&str, f32) -> ControlFlow<()> + Send + Sync;

/// Hears how far long work has come, and may stop it. The default hears nothing.
#[derive(Clone, Default)]
pub struct Progress(Option<Arc<Callback>>);

/// The progress callback asked for the work to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

impl Progress {
    /// `callback` gets the current stage and the share of all the work that is done. `Break` cancels the work.
    pub fn new(callback: impl Fn(&str, f32) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(callback)))
    }

    /// Tells the callback that `stage` is under way, with the share `done` of all the work behind it.
    pub fn report(&self, stage: &str, done: f32) -> Result<(), Cancelled> {
        match &self.0 {
            Some(callback) if callback(stage, done).is_break() => Err(Cancelled),
            _ => Ok(()),
        }
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Progress").finish_non_exhaustive()
    }
}
