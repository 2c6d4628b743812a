use serde::{Deserialize, Serialize};

/// How alike two histograms are, from 0 to 1, given their distance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Kernel {
    /// 1 / (1 + d / width). Its long tail lets one width suit both tight and loose classes.
    Cauchy { width: f64 },
    /// exp(−d / width).
    Exponential { width: f64 },
}

impl Kernel {
    pub fn at(self, distance: f32) -> f64 {
        match self {
            Self::Cauchy { width } => width / (width + f64::from(distance)),
            Self::Exponential { width } => (-f64::from(distance) / width).exp(),
        }
    }
}
