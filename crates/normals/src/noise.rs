//! The noise of a scan, read from how the residual of the tree's nodes changes with their size.
//!
//! A node that is too small sees only part of the noise: one ripple, one scan line. One that is too large sees creases.
//! In between, it is a thin sheet. Such nodes are the *gauges*, and their roughness is the noise. Foliage and edges
//! have no gauges of their own, and take their neighbours' noise.

use crate::Patch;
use crate::tree::{LEAF, Tree};

/// Roughness over width at which a node has seen all of the noise, so that no larger one need be asked.
const CLEARLY_THIN: f32 = 0.04;
/// Roughness over width beyond which a node is no sheet. A right-angled crease has about this much.
const THIN: f32 = 0.12;
/// The share of the nodes that serve as gauges, thinnest first, even if fewer than that are thin.
const FEWEST_GAUGES: f32 = 0.1;
/// Width over length below which a node is a scan line or a wire.
const LINE: f32 = 0.25;
/// The cosine of 30°. A sheet that stands more steeply in its parent is a ribbon of range noise or a depth step.
const LIES_IN_PARENT: f32 = 0.866;
/// The largest gauge, in points. Structure that takes more to average out, such as stairs, is no noise.
const LARGEST_GAUGE: usize = 128 * LEAF;
/// Gauges that are pooled for one value, enough to outvote those that straddle an edge.
const POOL: usize = 7;

#[derive(Clone, Copy)]
struct Gauge {
    node: usize,
    thinness: f32,
}

/// The noise at each node, as a standard deviation.
pub(crate) fn measure(tree: &Tree, patches: &[Patch]) -> Vec<f32> {
    let mut gauges = Vec::new();
    choose(tree, patches, [0, 0], None, &mut gauges);
    gauges.sort_unstable_by_key(|gauge| gauge.node);
    gauges.dedup_by_key(|gauge| gauge.node);
    let limit = quantile(gauges.iter().map(|gauge| gauge.thinness).collect(), FEWEST_GAUGES).max(THIN);
    gauges.retain(|gauge| gauge.thinness <= limit);
    let mut noise = vec![0.0; patches.len()];
    pool(tree, patches, 0, &gauges, &mut noise);
    noise
}

/// Adds, for each leaf under `node`, the smallest clearly thin node that holds it, or else the thinnest.
fn choose(tree: &Tree, patches: &[Patch], [parent, node]: [usize; 2], best: Option<Gauge>, gauges: &mut Vec<Gauge>) {
    let patch = &patches[node];
    let thinness = patch.roughness / patch.width;
    let is_better = thinness <= best.map_or(f32::MAX, |best| best.thinness.max(CLEARLY_THIN))
        && tree.nodes[node].range().len() <= LARGEST_GAUGE
        && patch.width > LINE * patch.length
        && patch.normal.dot(patches[parent].normal).abs() > LIES_IN_PARENT;
    let best = if is_better { Some(Gauge { node, thinness }) } else { best };
    match tree.children(node) {
        Some(children) => children.into_iter().for_each(|child| choose(tree, patches, [node, child], best, gauges)),
        None => gauges.extend(best),
    }
}

/// Gives each node the median of the gauges under its lowest ancestor that has enough of them.
fn pool(tree: &Tree, patches: &[Patch], node: usize, gauges: &[Gauge], noise: &mut [f32]) {
    let stride = gauges.len().div_ceil(4 * POOL).max(1);
    let median = quantile(gauges.iter().step_by(stride).map(|gauge| patches[gauge.node].roughness).collect(), 0.5);
    noise[node] = median;
    for child in tree.children(node).into_iter().flatten() {
        let subtree = child..child + tree.nodes[child].size as usize;
        let [first, end] = [subtree.start, subtree.end].map(|at| gauges.partition_point(|gauge| gauge.node < at));
        if end - first >= POOL {
            pool(tree, patches, child, &gauges[first..end], noise);
        } else {
            noise[subtree].fill(median);
        }
    }
}

/// Zero if there are no values.
fn quantile(mut values: Vec<f32>, share: f32) -> f32 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((share * last as f32) as usize, f32::total_cmp).1
}
