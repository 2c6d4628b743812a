//! Quantisation: coordinates that were rounded, and depth that comes in steps.
//!
//! A small patch of such a scan often lies on one level, and so looks as exact as a CAD sample. What tells them apart
//! is that *all* the points of a quantised scan lie on levels, and that neighbouring levels are about equally far apart.

use gaussmap_core::{median, quantile};
use glam::Vec3;

use crate::{Patch, Points};

/// Points that are examined: enough to land several times on each of a depth camera's levels.
const SAMPLE: usize = 8192;
/// Values closer than this, in cloud sizes, differ only by the rounding of f32; and along a fitted direction, by its error.
const SAME_LEVEL: [f32; 2] = [2e-5, 1e-4];
/// So do values that are closer than this share of the usual gap, since that error grows with the distance.
const SPLIT_LEVEL: f32 = 0.02;
/// Fewer levels than this could be the faces of a part.
const FEWEST_LEVELS: usize = 8;
/// More levels than this are not the rows of points on the rim of a plate.
const MANY_LEVELS: usize = 32;
/// The share of the sample that must lie on regular levels. A part's curved and upright faces fall between them.
const ON_LEVELS: f32 = 0.8;
/// The gaps on either side of a regular level differ by less than this factor; a missing level makes it 2.
const REGULAR: f32 = 2.3;
/// The noise over the step. Rounding alone gives 0.29, but a face that lies along the levels has strays a whole step off.
const STEP_NOISE: f32 = 0.36;
/// The angle within which the normals of exact planes are the same.
const SAME_NORMAL: f32 = 1e-3;

/// The levels of a scan along one direction.
pub(crate) struct Steps {
    direction: Vec3,
    levels: Levels,
}

enum Levels {
    /// Few enough for a sample to show them all, ascending.
    Seen(Vec<f32>),
    /// Multiples of a step.
    Even(f32),
}

impl Steps {
    /// Tries the coordinate axes, and the commonest normals of exact planes, for a depth frame that was turned.
    /// An axis that shows no levels may still have a `rounding`.
    pub fn find(points: &Points, exact_normals: &[Vec3], rounding: Vec3) -> Vec<Self> {
        let stride = points.len().div_ceil(SAMPLE).max(1);
        let sample: Vec<_> = (0..points.len()).step_by(stride).map(|index| points.get(index)).collect();
        let is_turned = |normal: &Vec3| normal.abs().max_element() < 1.0 - f32::EPSILON;
        let mut normals = commonest(exact_normals).into_iter().filter(is_turned);
        let turned = normals.find_map(|normal| Self::along(normal, &sample, SAME_LEVEL[1]));
        let rounded = |direction: Vec3| {
            Some(rounding.dot(direction))
                .filter(|&step| step > 0.0)
                .map(|step| Self { direction, levels: Levels::Even(step) })
        };
        let on_axis = |axis| Self::along(axis, &sample, SAME_LEVEL[0]).or_else(|| rounded(axis));
        Vec3::AXES.into_iter().filter_map(on_axis).chain(turned).collect()
    }

    /// Whether its levels can be seen, or are more than a `fine` step apart.
    pub fn is_coarse(&self, fine: f32) -> bool {
        !matches!(self.levels, Levels::Even(step) if step <= fine)
    }

    /// The standard deviation that rounding to these levels adds across a patch.
    pub fn noise(&self, patch: &Patch) -> f32 {
        STEP_NOISE * self.step_at(patch.centroid) * patch.normal.dot(self.direction).abs()
    }

    fn step_at(&self, place: Vec3) -> f32 {
        const GAPS: usize = 5;
        let levels = match &self.levels {
            Levels::Seen(levels) => levels,
            Levels::Even(step) => return *step,
        };
        let above = levels.partition_point(|&level| level < place.dot(self.direction));
        let first = above.saturating_sub(GAPS / 2 + 1).min(levels.len() - GAPS - 1);
        let mut gaps: [f32; GAPS] = std::array::from_fn(|i| levels[first + i + 1] - levels[first + i]);
        gaps.sort_unstable_by(f32::total_cmp);
        gaps[1]
    }

    fn along(direction: Vec3, sample: &[Vec3], same_level: f32) -> Option<Self> {
        let mut values: Vec<_> = sample.iter().map(|point| point.dot(direction)).collect();
        values.sort_unstable_by(f32::total_cmp);
        let gaps = values.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap >= same_level);
        let same_level = same_level.max(SPLIT_LEVEL * quantile(gaps, 0.75).unwrap_or(0.0));
        let runs: Vec<_> = values.chunk_by(|a, b| b - a < same_level).collect();
        let on_regular_level = |three: &[&[f32]]| {
            let (below, above) = (three[1][0] - three[0][0], three[2][0] - three[1][0]);
            let regular = three[1].len() > 1 && below < REGULAR * above && above < REGULAR * below;
            if regular { three[1].len() } else { 0 }
        };
        // A floor and a ceiling are the outermost levels, and may hold most of the points.
        let outermost = runs.first().into_iter().chain(runs.last()).map(|run| run.len()).sum::<usize>();
        let regular = runs.windows(3).filter(|three| on_regular_level(three) > 0).count();
        let outermost = if runs.len() > MANY_LEVELS && 3 * regular > 2 * runs.len() { outermost } else { 0 };
        let on_levels: usize = runs.windows(3).map(on_regular_level).sum();
        (runs.len() >= FEWEST_LEVELS && on_levels as f32 >= ON_LEVELS * values.len().saturating_sub(outermost) as f32)
            .then(|| Self { direction, levels: Levels::Seen(runs.iter().map(|run| run[0]).collect()) })
    }
}

/// The commonest first. A row of pixels on a grazed face is exactly flat too, so the first may not be the depth's.
fn commonest(normals: &[Vec3]) -> Vec<Vec3> {
    const KEPT: usize = 4;
    let is_like = |a: Vec3, b: Vec3| a.cross(b).length_squared() < SAME_NORMAL * SAME_NORMAL;
    let like = |normal: Vec3| normals.iter().filter(move |&&other| is_like(normal, other));
    let mut modes = normals.to_vec();
    modes.sort_by_cached_key(|&mode| std::cmp::Reverse(like(mode).count()));
    let middle = |mode: Vec3, axis: usize| median(like(mode).map(|normal| normal[axis] * normal.dot(mode).signum()));
    let distinct = modes.iter().enumerate().filter(|&(i, &mode)| !modes[..i].iter().any(|&other| is_like(mode, other)));
    distinct.take(KEPT).map(|(_, &mode)| Vec3::from([0, 1, 2].map(|axis| middle(mode, axis))).normalize()).collect()
}
