//! Samples of CAD models, which have no noise.
//!
//! They are often so sparse that every cell straddles an edge or both faces of a wall, and looks rough. What gives them
//! away is that many of its points lie on one plane to the last digits.

use std::ops::Range;

use glam::Vec3;
use rayon::prelude::*;

use crate::Patch;
use crate::steps::Steps;
use crate::tree::{LEAF, Tree};

/// The largest node that is examined, in points.
const NODE: usize = 4 * LEAF;
/// Nodes that decide whether the others are worth examining, and the share of them that must be exact.
const PROBES: usize = 64;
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

/// The subtrees that are examined, and the exact planes in an even choice of them.
pub(crate) struct Probes {
    subtrees: Vec<Range<usize>>,
    /// The root of each subtree that was probed, and the normal of its plane.
    planes: Vec<(usize, Option<Vec3>)>,
}

impl Probes {
    pub fn new(tree: &Tree, patches: &[Patch]) -> Self {
        let (mut subtrees, mut node) = (Vec::new(), 0);
        while let Some(at) = tree.nodes.get(node) {
            let is_small = at.range().len() <= NODE;
            subtrees.extend((is_small && at.range().len() >= FEWEST).then_some(node..node + at.size as usize));
            node += if is_small { at.size as usize } else { 1 };
        }
        let probes = subtrees.iter().step_by(subtrees.len().div_ceil(PROBES).max(1));
        let planes = probes.map(|nodes| (nodes.start, plane(tree, patches, nodes.start))).collect();
        Self { subtrees, planes }
    }

    /// Of the planes that were found. They may be the levels of a quantised scan.
    pub fn normals(&self) -> Vec<Vec3> {
        self.planes.iter().filter_map(|(_, normal)| *normal).collect()
    }

    /// The runs of nodes that hold an exact plane which no `steps` explain, ascending.
    pub fn nodes(self, tree: &Tree, patches: &[Patch], steps: &[Steps]) -> Vec<Range<usize>> {
        let is_unstepped = |node: usize| !steps.iter().any(|steps| steps.is_coarse(FINE_STEP * patches[node].length));
        let exact = self.planes.iter().filter(|(node, normal)| normal.is_some() && is_unstepped(*node));
        if (exact.count() as f32) < WORTHWHILE * self.planes.len() as f32 {
            return Vec::new();
        }
        let is_exact = |nodes: &Range<usize>| is_unstepped(nodes.start) && plane(tree, patches, nodes.start).is_some();
        self.subtrees.into_par_iter().filter(is_exact).collect()
    }
}

/// The normal of a plane that many points of a node lie on.
fn plane(tree: &Tree, patches: &[Patch], node: usize) -> Option<Vec3> {
    let points: Vec<_> = tree.nodes[node].range().map(|index| tree.points.get(index)).collect();
    let enough = FEWEST.max((SHARE * points.len() as f32) as usize);
    (0..TRIALS).find_map(|trial| {
        // Points that are near in the order are near in space, and so likely to share a face.
        let [a, b, c] = [0, 2, 5].map(|ahead| points[(trial * points.len() / TRIALS + ahead) % points.len()]);
        let normal = (b - a).cross(c - a).normalize();
        let on_plane =
            points.iter().copied().filter(|&point| (point - a).dot(normal).abs() < ON_PLANE * patches[node].length);
        let count = Some(on_plane.clone().count()).filter(|&count| count >= enough && normal != Vec3::ZERO)?;
        let patch = Patch::of(on_plane.step_by(count.div_ceil(LEAF)));
        (patch.width > BROAD * patch.length).then_some(patch.normal)
    })
}
