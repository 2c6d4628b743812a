//! The detector against generated scenes, whose true shapes are known.

mod awkward;
mod errors;
mod invariance;
mod options;
mod scenes;
mod score;
