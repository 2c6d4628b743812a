//! The noise of a scan, read from how the residual of the tree's nodes changes with their size.
//!
//! A node that is too small sees only part of the noise: one ripple, one scan line. One that is too large sees creases.
//! In between, it is a thin sheet. Such nodes are the *gauges*, and their roughness is the noise. Foliage and edges
//! have no gauges of their own, and take their neighbours' noise.

use std::ops::Range;

use crate::Patch;
use crate::tree::{LEAF, PARALLEL_FROM, Tree};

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
/// Gauges that take in several faces.
const WIDE_POOL: usize = 256;
/// One gauge in so many is outvoted anywhere.
const RARE: usize = 500;
/// A node that is narrower than this many times the roughness of a larger sheet lies within that sheet's noise.
const RIBBON: f32 = 3.0;
/// The share of a node's area below which its leaves do not fill it.
const HOLLOW: f32 = 0.6;
/// A node whose leaves are smoother by this factor is rough from steps or creases, not from noise.
const STRUCTURE: f32 = 5.0;

/// A sheet with smoother leaves, that is this many times as rough as the plain ones around it, is clutter.
const CLUTTER: f32 = 4.0;
/// So is any sheet that is this many times as rough.
const FAR_ROUGHER: f32 = 9.0;
/// The share of its own roughness that a leaf's noise is at least. With so few points it errs by a fifth.
const OWN: f32 = 0.8;
/// A leaf whose gauge is rougher than the noise around it by less than this factor has that noise.
const GAUGED: f32 = 1.5;
/// Range noise exceeds the noise across a floor that the rays graze by at most this factor.
const GRAZED: f32 = 5.0;
/// A node with this share of its points in ribbons has this share of their width for noise, as rays are seldom square on.
const IN_RIBBONS: f32 = 0.25;
const OWN_RIBBON: f32 = 0.9;
/// A node with more than this share of the cloud may be one whole object, such as a roof.
const WHOLE: usize = 8;

/// A leaf's vote on the noise.
#[derive(Clone, Copy)]
struct Gauge {
    leaf: usize,
    /// The node that it trusts, which is itself or holds it.
    node: usize,
    roughness: f32,
    thinness: f32,
}

struct Nodes<'a> {
    tree: &'a Tree,
    patches: &'a [Patch],
    /// The noise that quantisation alone gives each.
    floors: &'a [f32],
    /// The runs of nodes that have no noise.
    exact: &'a [Range<usize>],
    /// The median noise of the scan, once it is known.
    usual: f32,
}

/// The noise at each node, as a standard deviation.
pub(crate) fn measure(tree: &Tree, patches: &[Patch], floors: &[f32], exact: &[Range<usize>]) -> Vec<f32> {
    let mut nodes = Nodes { tree, patches, floors, exact, usual: 0.0 };
    let mut gauges = nodes.gauges();
    let usual = quantile(gauges.iter().map(|gauge| gauge.roughness).collect(), 0.5);
    nodes.usual = usual;
    if RARE * gauges.iter().filter(|gauge| nodes.is_within_usual_noise(gauge.node, gauge.roughness)).count()
        > gauges.len()
    {
        gauges = nodes.gauges();
    }
    let pooled = |gauges: &[Gauge], enough: usize| {
        let mut noise = vec![0.0; patches.len()];
        pool(tree, 0, gauges, enough, &mut noise);
        noise
    };
    // A rack of pipes is a sheet too, but a far rougher one than any around it, and smooth from close by.
    let wide = pooled(&gauges, (gauges.len() / WHOLE).max(WIDE_POOL));
    gauges.retain(|gauge| {
        gauge.roughness <= CLUTTER * wide[gauge.leaf]
            || gauge.roughness < (2.0 * nodes.closest(gauge.leaf).roughness).min(FAR_ROUGHER * wide[gauge.leaf])
    });
    let (mut noise, around) = rayon::join(|| pooled(&gauges, POOL), || pooled(&gauges, WIDE_POOL));
    // Range noise differs from face to face with the angle of incidence, and too little is worse than too much.
    let mut least = around.clone();
    for gauge in &gauges {
        let own = if gauge.thinness < 2.0 * CLEARLY_THIN {
            OWN * gauge.roughness.min(RIBBON * noise[gauge.leaf])
        } else {
            0.0
        };
        least[gauge.leaf] = own.max(around[gauge.leaf] / 2.0);
    }
    for (node, noise) in noise.iter_mut().enumerate() {
        *noise = noise.max(if tree.nodes[node].size == 1 { least[node] } else { around[node] / 2.0 });
    }
    nodes.raise_to_ribbons(&gauges, &mut noise);
    // In a small cloud even the leaves straddle edges.
    if tree.points.len() < POOL * LEAF * 2 {
        let closest = (0..patches.len()).filter(|&node| tree.nodes[node].size == 1).map(|leaf| nodes.closest(leaf));
        let (sheets, others): (Vec<_>, Vec<_>) = closest.partition(|patch| patch.thickness < patch.width / 2.0);
        if sheets.len() > others.len() {
            let most = 1.2 * quantile(sheets.iter().map(|patch| patch.thickness).collect(), 0.5);
            noise.iter_mut().for_each(|noise| *noise = noise.min(most));
        }
    }
    noise
}

impl Nodes<'_> {
    fn gauges(&self) -> Vec<Gauge> {
        let mut gauges = Vec::new();
        self.choose([0, 0], None, &mut gauges);
        let limit = quantile(gauges.iter().map(|gauge| gauge.thinness).collect(), FEWEST_GAUGES).max(THIN);
        gauges.retain(|gauge| gauge.thinness <= limit);
        gauges
    }

    /// Whether a node is far smoother than the scan usually is, yet so narrow that it could be a ribbon of that noise.
    fn is_within_usual_noise(&self, node: usize, roughness: f32) -> bool {
        let is_ribbon = || self.patches[node].width < RIBBON * self.usual || roughness > 0.0 && self.is_hollow(node);
        CLUTTER * roughness < self.usual && is_ribbon()
    }

    /// A face too small for a gauge takes the noise of the floor beside it, which the rays only graze. Its own shows in its
    /// scan lines: range noise spreads them into ribbons that are far flatter than any noise, and as wide as its own.
    fn raise_to_ribbons(&self, gauges: &[Gauge], noise: &mut [f32]) {
        let mut is_gauged = vec![false; noise.len()];
        gauges.iter().for_each(|gauge| is_gauged[gauge.leaf] = gauge.roughness < GAUGED * noise[gauge.leaf]);
        // Of the points under each node, those in ribbons, and the sum of their ribbons' widths.
        let mut ribbons = vec![(0.0, 0.0); noise.len()];
        for node in (0..noise.len()).rev() {
            let (count, patch) = (self.tree.nodes[node].range().len() as f32, &self.patches[node]);
            let is_flat = RIBBON * patch.thickness.max(self.floors[node]) < noise[node].min(patch.width);

            let is_on_level = RIBBON * patch.thickness < self.floors[node];
            let is_ribbon = is_flat
                && !is_gauged[node]
                && patch.width < GRAZED * noise[node]
                && patch.roughness.is_finite()
                && !is_on_level;
            let children = self
                .tree
                .children(node)
                .map(|[low, high]| (ribbons[low].0 + ribbons[high].0, ribbons[low].1 + ribbons[high].1));
            ribbons[node] = children.unwrap_or(if is_ribbon { (count, count * patch.width) } else { (0.0, 0.0) });
            if ribbons[node].0 > IN_RIBBONS * count && count <= LARGEST_GAUGE as f32 {
                noise[node] = noise[node].max(OWN_RIBBON * ribbons[node].1 / ribbons[node].0);
            }
        }
    }

    /// Whether its leaves cover little of it, as those of a curved scan line do.
    fn is_hollow(&self, node: usize) -> bool {
        let area = |node: usize| self.patches[node].length * self.patches[node].width;
        let leaves = (node..node + self.tree.nodes[node].size as usize).filter(|&leaf| self.tree.nodes[leaf].size == 1);
        self.tree.nodes[node].range().len() <= LARGEST_GAUGE && leaves.map(area).sum::<f32>() < HOLLOW * area(node)
    }

    /// The fewest points about the middle of a leaf that have a roughness.
    fn closest(&self, leaf: usize) -> Patch {
        let (points, range) = (&self.tree.points, self.tree.nodes[leaf].range());
        let mut near: Vec<_> = (range.start.saturating_sub(LEAF)..points.len().min(range.end + LEAF))
            .map(|index| points.get(index))
            .collect();
        let middle = near
            .iter()
            .copied()
            .min_by_key(|point| point.distance_squared(self.patches[leaf].centroid).to_bits())
            .unwrap_or_default();
        near.sort_unstable_by_key(|point| point.distance_squared(middle).to_bits());
        Patch::of(near.into_iter().take(13))
    }

    /// Adds, for each leaf under `node`, the smallest clearly thin node that holds it, or else the thinnest.
    fn choose(&self, [parent, node]: [usize; 2], best: Option<Gauge>, gauges: &mut Vec<Gauge>) {
        if let Ok(run) = self.exact.binary_search_by_key(&node, |run| run.start)
            && !self.is_within_usual_noise(node, 0.0)
        {
            let leaves = self.exact[run].clone().filter(|&leaf| self.tree.nodes[leaf].size == 1);
            return gauges.extend(leaves.map(|leaf| Gauge { leaf, node: leaf, roughness: 0.0, thinness: 0.0 }));
        }
        let (patch, roughness) = (&self.patches[node], self.roughness(node));
        let is_whole =
            WHOLE * self.tree.nodes[node].range().len() > self.tree.points.len() && self.tree.nodes[node].size > 1;
        let thinness = (roughness / patch.width).max(if is_whole { THIN.next_up() } else { 0.0 });
        let is_better = thinness <= best.map_or(f32::MAX, |best| best.thinness.max(CLEARLY_THIN))
            && self.tree.nodes[node].range().len() <= LARGEST_GAUGE
            && patch.width > LINE * patch.length
            && patch.normal.dot(self.patches[parent].normal).abs() > LIES_IN_PARENT
            && best.is_none_or(|best| best.thinness > THIN || !self.is_ribbon(node, best.node))
            && !self.is_within_usual_noise(node, roughness)
            && !self.is_structure(node);
        let best = if is_better { Some(Gauge { leaf: node, node, roughness, thinness }) } else { best };
        match self.tree.children(node) {
            Some([low, high]) if self.tree.nodes[node].range().len() > PARALLEL_FROM => {
                let mut others = Vec::new();
                rayon::join(|| self.choose([node, low], best, gauges), || self.choose([node, high], best, &mut others));
                gauges.append(&mut others);
            }
            Some(children) => children.into_iter().for_each(|child| self.choose([node, child], best, gauges)),
            None => gauges.extend(best.map(|best| Gauge { leaf: node, ..best })),
        }
    }

    fn roughness(&self, node: usize) -> f32 {
        self.patches[node].roughness.max(self.floors[node])
    }

    /// Whether a node is only a part of the noise of a larger sheet: narrower than it, or a scan line that range noise has
    /// spread into a ribbon, which is smooth in itself but slants through the sheet.
    fn is_ribbon(&self, node: usize, sheet: usize) -> bool {
        let (patch, roughness) = (&self.patches[node], self.roughness(sheet));
        let slant = patch.width * patch.normal.cross(self.patches[sheet].normal).length();
        patch.width < RIBBON * roughness
            || patch.width < RIBBON * RIBBON * roughness
                && slant > roughness / 2.0
                && RIBBON * self.roughness(node) < roughness
    }

    /// Whether a good share of its leaves are sheets that lie along it, and are far smoother.
    fn is_structure(&self, node: usize) -> bool {
        let (size, whole) = (self.tree.nodes[node].size as usize, &self.patches[node]);
        let leaves = (node + 1..node + size).step_by(size.div_ceil(32)).filter(|&n| self.tree.nodes[n].size == 1);
        let (mut smooth, mut all) = (0, 0);
        for leaf in leaves.filter(|&leaf| self.patches[leaf].roughness.is_finite()) {
            let patch = &self.patches[leaf];
            let slant = patch.width * patch.normal.cross(whole.normal).length();
            let lies_along = patch.width > LINE * patch.length && RIBBON * slant < self.roughness(node);
            smooth += usize::from(lies_along && STRUCTURE * self.roughness(leaf) < self.roughness(node));
            all += 1;
        }
        5 * smooth > all
    }
}

/// Gives each node the median of the gauges under its lowest ancestor that has enough of them.
fn pool(tree: &Tree, node: usize, gauges: &[Gauge], enough: usize, noise: &mut [f32]) {
    let stride = gauges.len().div_ceil(2 * POOL).max(1);
    let median = quantile(gauges.iter().step_by(stride).map(|gauge| gauge.roughness).collect(), 0.5);
    noise[node] = median;
    for child in tree.children(node).into_iter().flatten() {
        let subtree = child..child + tree.nodes[child].size as usize;
        let [first, end] = [subtree.start, subtree.end].map(|at| gauges.partition_point(|gauge| gauge.leaf < at));
        if end - first >= enough {
            pool(tree, child, &gauges[first..end], enough, noise);
        } else {
            noise[subtree].fill(median);
        }
    }
}

/// Zero if there are no values.
pub(crate) fn quantile(mut values: Vec<f32>, share: f32) -> f32 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((share * last as f32) as usize, f32::total_cmp).1
}
