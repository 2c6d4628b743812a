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
const POOL: usize = 24;
/// A node that is narrower than this many times the roughness of a larger sheet lies within that sheet's noise.
const RIBBON: f32 = 3.0;
/// A node whose leaves are smoother by this factor is rough from steps or creases, not from noise.
const STRUCTURE: f32 = 5.0;

/// A leaf's vote on the noise.
#[derive(Clone, Copy)]
struct Gauge {
    leaf: usize,
    roughness: f32,
    thinness: f32,
}

struct Nodes<'a> {
    tree: &'a Tree,
    patches: &'a [Patch],
    /// The noise that quantisation alone gives each.
    floors: &'a [f32],
}

/// The noise at each node, as a standard deviation.
pub(crate) fn measure(tree: &Tree, patches: &[Patch], floors: &[f32]) -> Vec<f32> {
    let mut gauges = Vec::new();
    Nodes { tree, patches, floors }.choose([0, 0], None, &mut gauges);
    let limit = quantile(gauges.iter().map(|gauge| gauge.thinness).collect(), FEWEST_GAUGES).max(THIN);
    gauges.retain(|gauge| gauge.thinness <= limit);
    let mut noise = vec![0.0; patches.len()];
    pool(tree, 0, &gauges, &mut noise);
    noise
}

impl Nodes<'_> {
    /// Adds, for each leaf under `node`, the smallest clearly thin node that holds it, or else the thinnest.
    fn choose(&self, [parent, node]: [usize; 2], best: Option<Gauge>, gauges: &mut Vec<Gauge>) {
        let (patch, roughness) = (&self.patches[node], self.roughness(node));
        let thinness = roughness / patch.width;
        let is_better = thinness <= best.map_or(f32::MAX, |best| best.thinness.max(CLEARLY_THIN))
            && self.tree.nodes[node].range().len() <= LARGEST_GAUGE
            && patch.width > LINE * patch.length
            && patch.normal.dot(self.patches[parent].normal).abs() > LIES_IN_PARENT
            && best.is_none_or(|best| best.thinness > THIN || patch.width > RIBBON * best.roughness)
            && !self.is_structure(node);
        let best = if is_better { Some(Gauge { leaf: node, roughness, thinness }) } else { best };
        match self.tree.children(node) {
            Some(children) => children.into_iter().for_each(|child| self.choose([node, child], best, gauges)),
            None => gauges.extend(best.map(|best| Gauge { leaf: node, ..best })),
        }
    }

    fn roughness(&self, node: usize) -> f32 {
        self.patches[node].roughness.max(self.floors[node])
    }

    /// Whether a good share of its leaves are sheets that lie along it, and are far smoother.
    fn is_structure(&self, node: usize) -> bool {
        let (size, whole) = (self.tree.nodes[node].size as usize, &self.patches[node]);
        let leaves = (node + 1..node + size).step_by(size.div_ceil(32)).filter(|&n| self.tree.nodes[n].size == 1);
        let (mut smooth, mut all) = (0, 0);
        for leaf in leaves.filter(|&leaf| self.patches[leaf].roughness.is_finite()) {
            let patch = &self.patches[leaf];
            let lies_along = patch.width > LINE * patch.length && patch.normal.dot(whole.normal).abs() > 0.7;
            smooth += usize::from(lies_along && STRUCTURE * self.roughness(leaf) < self.roughness(node));
            all += 1;
        }
        5 * smooth > all
    }
}

/// Gives each node the median of the gauges under its lowest ancestor that has enough of them.
fn pool(tree: &Tree, node: usize, gauges: &[Gauge], noise: &mut [f32]) {
    let stride = gauges.len().div_ceil(2 * POOL).max(1);
    let median = quantile(gauges.iter().step_by(stride).map(|gauge| gauge.roughness).collect(), 0.5);
    noise[node] = median;
    for child in tree.children(node).into_iter().flatten() {
        let subtree = child..child + tree.nodes[child].size as usize;
        let [first, end] = [subtree.start, subtree.end].map(|at| gauges.partition_point(|gauge| gauge.leaf < at));
        if end - first >= POOL {
            pool(tree, child, &gauges[first..end], noise);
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
