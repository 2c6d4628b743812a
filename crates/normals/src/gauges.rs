//! The nodes of the tree whose roughness is the noise of the scan.
//!
//! A node that is too small sees only part of the noise: one ripple, one scan line. One that is too large sees creases.
//! In between, it is a thin sheet. Such nodes are the *gauges*.

use std::ops::Range;

use gaussmap_core::{median, quantile};

use crate::Patch;
use crate::tree::{LEAF, PARALLEL_FROM, Tree};

/// Roughness over width at which a node has seen all of the noise, so that no larger one need be asked.
pub(crate) const CLEARLY_THIN: f32 = 0.04;
/// Roughness over width beyond which a node is no sheet. A right-angled crease has about this much.
const THIN: f32 = 0.12;
/// The share of the nodes that serve as gauges, thinnest first, even if fewer than that are thin.
const FEWEST_GAUGES: f64 = 0.1;
/// Width over length below which a node is a scan line or a wire.
const LINE: f32 = 0.25;
/// The cosine of 30°. A sheet that stands more steeply in its parent is a ribbon of range noise or a depth step.
const LIES_IN_PARENT: f32 = 0.866;
/// The largest gauge, in points. Structure that takes more to average out, such as stairs, is no noise.
pub(crate) const LARGEST_GAUGE: usize = 128 * LEAF;
/// One gauge in so many is outvoted anywhere.
const RARE: usize = 500;
/// A node that is narrower than this many times the roughness of a larger sheet lies within that sheet's noise.
pub(crate) const RIBBON: f32 = 3.0;
/// The share of a node's area below which its leaves do not fill it.
const HOLLOW: f32 = 0.6;
/// A node whose leaves are smoother by this factor is rough from steps or creases, not from noise.
const STRUCTURE: f32 = 5.0;
/// It takes one leaf in so many, of about so many that are asked.
const STRUCTURE_LEAVES: usize = 5;
const ASKED: usize = 32;
/// A node this many times smoother than the scan usually is must be a broad and full sheet to be believed.
const SUSPECT: f32 = 4.0;
/// A node with more than this share of the cloud may be one whole object, such as a roof.
pub(crate) const WHOLE: usize = 8;

/// A leaf's vote on the noise.
#[derive(Clone, Copy)]
pub(crate) struct Gauge {
    pub leaf: usize,
    /// The node that it trusts, which is itself or holds it.
    node: usize,
    pub roughness: f32,
    pub thinness: f32,
}

/// A tree, and what is known of its nodes.
pub(crate) struct Nodes<'a> {
    pub tree: &'a Tree,
    pub patches: &'a [Patch],
    /// The noise that quantisation alone gives each.
    pub floors: &'a [f32],
    /// The runs of nodes that have no noise.
    pub exact: &'a [Range<usize>],
    /// The median noise of the scan, once it is known.
    pub usual: f32,
}

impl Nodes<'_> {
    /// The gauges of the leaves that have one, in order.
    pub fn gauges(&self) -> Vec<Gauge> {
        let gauges = self.thinnest();
        let informed = Self { usual: median(gauges.iter().map(|gauge| gauge.roughness)), ..*self };
        let suspects = gauges.iter().filter(|gauge| informed.is_within_usual_noise(gauge.node, gauge.roughness));
        if RARE * suspects.count() > gauges.len() { informed.thinnest() } else { gauges }
    }

    fn thinnest(&self) -> Vec<Gauge> {
        let mut gauges = Vec::new();
        self.choose([0, 0], None, &mut gauges);
        let limit = quantile(gauges.iter().map(|gauge| gauge.thinness), FEWEST_GAUGES).unwrap_or(0.0).max(THIN);
        gauges.retain(|gauge| gauge.thinness <= limit);
        gauges
    }

    /// Whether a node is far smoother than the scan usually is, yet so narrow that it could be a ribbon of that noise.
    fn is_within_usual_noise(&self, node: usize, roughness: f32) -> bool {
        let is_ribbon = || self.patches[node].width < RIBBON * self.usual || roughness > 0.0 && self.is_hollow(node);
        SUSPECT * roughness < self.usual && is_ribbon()
    }

    /// Whether its leaves cover little of it, as those of a curved scan line do.
    fn is_hollow(&self, node: usize) -> bool {
        let area = |node: usize| self.patches[node].length * self.patches[node].width;
        let leaves = (node..node + self.tree.nodes[node].size as usize).filter(|&leaf| self.tree.nodes[leaf].size == 1);
        self.tree.nodes[node].range().len() <= LARGEST_GAUGE && leaves.map(area).sum::<f32>() < HOLLOW * area(node)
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
        let leaves = (node + 1..node + size).step_by(size.div_ceil(ASKED)).filter(|&n| self.tree.nodes[n].size == 1);
        let (mut smooth, mut all) = (0, 0);
        for leaf in leaves.filter(|&leaf| self.patches[leaf].roughness.is_finite()) {
            let patch = &self.patches[leaf];
            let slant = patch.width * patch.normal.cross(whole.normal).length();
            let lies_along = patch.width > LINE * patch.length && RIBBON * slant < self.roughness(node);
            smooth += usize::from(lies_along && STRUCTURE * self.roughness(leaf) < self.roughness(node));
            all += 1;
        }
        STRUCTURE_LEAVES * smooth > all
    }
}
