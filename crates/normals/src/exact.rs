//! Samples of CAD models, which have no noise.
//!
//! They are often so sparse that every cell straddles an edge or both faces of a wall, and looks rough. What gives them
//! away is that many of its points lie on one plane to the last digits.

use std::ops::Range;

use glam::Vec3;
use rayon::prelude::*;

use crate::steps::Steps;
use crate::tree::{LEAF, Tree};
use crate::{Patch, Points};

/// The largest node that is examined, in points.
const NODE: usize = 4 * LEAF;
/// Nodes that decide whether the others are worth examining, and the share of them that must be exact.
const PROBES: usize = 32;
const WORTHWHILE: f32 = 0.15;
/// Planes that are tried in a node.
const TRIALS: usize = 16;
/// The distance from a plane, over the node's size, that noise of any instrument exceeds.
const ON_PLANE: f32 = 1e-4;
/// Rounding to a step of more than this, over the node's size, may have put them there.
const FINE_STEP: f32 = 1e-3;
/// The share of a node's points that must lie on one plane, and their least number.
const SHARE: f32 = 0.2;
const FEWEST: usize = 12;
/// Their width over their length. A scan line lies on a plane too, but is narrower.
const BROAD: f32 = 0.2;

/// The runs of nodes that hold an exact plane, ascending.
pub(crate) fn nodes(tree: &Tree, patches: &[Patch], steps: &[Steps]) -> Vec<Range<usize>> {
    let (mut subtrees, mut node) = (Vec::new(), 0);
    while let Some(at) = tree.nodes.get(node) {
        let is_small = at.range().len() <= NODE;
        subtrees.extend((is_small && at.range().len() >= FEWEST).then_some(node..node + at.size as usize));
        node += if is_small { at.size as usize } else { 1 };
    }
    let is_exact = |nodes: &Range<usize>| {
        let patch = &patches[nodes.start];
        !steps.iter().any(|steps| steps.is_coarse(FINE_STEP * patch.length))
            && has_plane(&tree.points, tree.nodes[nodes.start].range(), patch)
    };
    let probes = subtrees.iter().step_by(subtrees.len().div_ceil(PROBES).max(1));
    if (probes.clone().filter(|nodes| is_exact(nodes)).count() as f32) < WORTHWHILE * probes.len() as f32 {
        return Vec::new();
    }
    subtrees.into_par_iter().filter(is_exact).collect()
}

fn has_plane(points: &Points, range: Range<usize>, whole: &Patch) -> bool {
    let points: Vec<_> = range.map(|index| points.get(index)).collect();
    let enough = FEWEST.max((SHARE * points.len() as f32) as usize);
    (0..TRIALS).any(|trial| {
        // Points that are near in the order are near in space, and so likely to share a face.
        let [a, b, c] = [0, 2, 5].map(|ahead| points[(trial * points.len() / TRIALS + ahead) % points.len()]);
        let normal = (b - a).cross(c - a).normalize();
        let on_plane = points.iter().copied().filter(|&point| (point - a).dot(normal).abs() < ON_PLANE * whole.length);
        let (count, is_broad) = (on_plane.clone().count(), |patch: Patch| patch.width > BROAD * patch.length);
        count >= enough && normal != Vec3::ZERO && is_broad(Patch::of(on_plane.step_by(count.div_ceil(LEAF))))
    })
}
