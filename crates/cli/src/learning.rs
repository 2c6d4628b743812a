//! What the commands that describe objects share.

use anyhow::Result;
use clap::error::ErrorKind;
use gaussmap::recognition::{Folder, Method, Samples};

use crate::{progress, warn};

/// Describes the samples of a folder, and passes on its warnings.
pub fn read(mut folder: Folder, method: Method) -> Result<Samples> {
    let samples = folder.samples(method, &progress::bar());
    folder.warnings.iter().for_each(warn);
    Ok(samples?)
}

/// How objects are described and learnt.
#[derive(clap::Args)]
pub struct MethodArgs {
    /// How objects are described and learnt
    #[arg(long, value_enum, default_value = "joint", ignore_case = true)]
    method: Name,
    /// Ignore size, where a class comes in many sizes or the clouds have no true scale
    #[arg(long)]
    scale_free: bool,
    /// The bins of each angle, for --method paper [default: 6]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(2..=Method::MOST_BINS as i64))]
    bins: Option<u8>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Name {
    /// Angles, distance and convexity of pairs of normals, with kernel ridge regression
    #[value(alias = "default")]
    Joint,
    /// Jones and Aoun's: angles alone, with one support vector regression a class
    Paper,
}

impl MethodArgs {
    pub fn method(&self) -> Result<Method, clap::Error> {
        match (self.method, self.bins) {
            (Name::Paper, bins) => Ok(bins.map_or(Method::PAPER, |bins| Method::Paper { bins: bins.into() })),
            (Name::Joint, None) => Ok(if self.scale_free { Method::ScaleFree } else { Method::Joint }),
            (Name::Joint, Some(_)) => {
                Err(clap::Error::raw(ErrorKind::ArgumentConflict, "--bins is only for --method paper\n"))
            }
        }
    }
}
