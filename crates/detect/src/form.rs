//! Form error, kept apart from noise: a real surface wanders about the ideal one, but smoothly.

use gaussmap_core::median;

/// A local offset is believed up to this many times the form error.
const REACH: f32 = 3.5;
/// The standard deviation of a normal variable, over the median of its size.
const PER_MEDIAN: f32 = 1.483;

/// The standard deviation of a surface's local offset from its primitive, in units of the noise.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Form(pub f32);

impl Form {
    /// From the mean residuals of some groups of points, in units of the noise, and the sizes of the groups.
    pub fn of(groups: impl Iterator<Item = (f32, f32)>) -> Self {
        let (sizes, chance): (Vec<_>, Vec<_>) = groups.map(|(mean, count)| (mean.abs(), count.recip())).unzip();
        let by_chance = chance.iter().sum::<f32>() / chance.len() as f32;
        Self(((PER_MEDIAN * median(sizes)).powi(2) - by_chance).max(0.0).sqrt())
    }

    /// The expected offset where `count` points have the `mean` residual.
    pub fn offset(self, mean: f32, count: f32, noise: f32) -> f32 {
        let reach = REACH * self.0 * noise;
        self.shrunk(mean, count).clamp(-reach, reach)
    }

    /// The same for points that are known to be on the surface, however far it strays there.
    pub fn shrunk(self, mean: f32, count: f32) -> f32 {
        let signal = self.0 * self.0 * count;
        mean * signal / (signal + 1.0)
    }
}
