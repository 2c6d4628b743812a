//! The noise of a scan, pooled from its [gauges](crate::gauges). Foliage and edges have none of their own, and take their
//! neighbours' noise.

use std::ops::Range;

use gaussmap_core::median;

use crate::Patch;
use crate::gauges::{CLEARLY_THIN, Gauge, LARGEST_GAUGE, Nodes, RIBBON, WHOLE};
use crate::tree::{LEAF, Tree};

/// Gauges that are pooled for one value, enough to outvote those that straddle an edge.
const POOL: usize = 24;
/// Gauges that take in several faces.
const WIDE_POOL: usize = 256;
/// A sheet that is this many times as rough as the plain ones around it is clutter, if it is also this many times as
/// rough as its closest points.
const CLUTTER: f32 = 4.0;
const SMOOTH_INSIDE: f32 = 2.0;
/// So is any sheet that is this many times as rough.
const FAR_ROUGHER: f32 = 9.0;
/// The share of its own roughness that a leaf's noise is at least. With so few points it errs by a fifth.
const OWN: f32 = 0.8;
/// The share of the noise of the faces around it that a node's is at least.
const AROUND: f32 = 0.5;
/// A leaf whose gauge is rougher than the noise around it by less than this factor has that noise.
const GAUGED: f32 = 1.5;
/// Range noise exceeds the noise across a floor that the rays graze by at most this factor.
const GRAZED: f32 = 5.0;
/// A node with this share of its points in ribbons has this share of their width for noise, as rays are seldom square on.
const IN_RIBBONS: f32 = 0.25;
const OWN_RIBBON: f32 = 0.9;
/// The fewest points that have a roughness.
const CLOSEST: usize = 13;
/// In a cloud of fewer points than this even the leaves straddle edges. Its noise is at most this many times the
/// thickness of the closest points, which so few understate.
const SMALL_CLOUD: usize = 2 * POOL * LEAF;
const UNDERSTATED: f32 = 1.2;

/// The noise at each node, as a standard deviation. A small part of a scan may hold nothing but clutter, or a grazed
/// floor, so the usual noise of the `whole` stands in for the faces around it.
pub(crate) fn measure(
    tree: &Tree,
    patches: &[Patch],
    floors: &[f32],
    exact: &[Range<usize>],
    whole: Option<f32>,
) -> Vec<f32> {
    let nodes = Nodes { tree, patches, floors, exact, usual: whole.unwrap_or(0.0) };
    let gauges = without_clutter(&nodes, nodes.gauges(), whole.unwrap_or(f32::MAX));
    let (mut noise, mut around) = rayon::join(|| pooled(tree, &gauges, POOL), || pooled(tree, &gauges, WIDE_POOL));
    around.iter_mut().for_each(|around| *around = around.max(nodes.usual));
    raise_to_own(tree, &gauges, &around, &mut noise);
    raise_to_ribbons(&nodes, &gauges, &mut noise);
    if let Some(most) = most_in_small_cloud(&nodes) {
        noise.iter_mut().for_each(|noise| *noise = noise.min(most));
    }
    noise
}

/// A rack of pipes is a sheet too, but a far rougher one than any around it, and smooth from close by.
fn without_clutter(nodes: &Nodes, mut gauges: Vec<Gauge>, plain: f32) -> Vec<Gauge> {
    let wide = pooled(nodes.tree, &gauges, (gauges.len() / WHOLE).max(WIDE_POOL));
    gauges.retain(|&Gauge { leaf, roughness, .. }| {
        roughness <= CLUTTER * wide[leaf].min(plain)
            || roughness < (SMOOTH_INSIDE * closest(nodes, leaf).roughness).min(FAR_ROUGHER * wide[leaf])
    });
    gauges
}

/// Range noise differs from face to face with the angle of incidence, and too little is worse than too much. So a node
/// keeps much of the noise `around` it: all, if it is a leaf without a gauge. A leaf with a thin one keeps its roughness.
fn raise_to_own(tree: &Tree, gauges: &[Gauge], around: &[f32], noise: &mut [f32]) {
    let mut least = around.to_vec();
    for &Gauge { leaf, roughness, thinness, .. } in gauges {
        let own = if thinness < 2.0 * CLEARLY_THIN { OWN * roughness.min(RIBBON * noise[leaf]) } else { 0.0 };
        least[leaf] = own.max(AROUND * around[leaf]);
    }
    for (node, noise) in noise.iter_mut().enumerate() {
        *noise = noise.max(if tree.nodes[node].size == 1 { least[node] } else { AROUND * around[node] });
    }
}

/// A face too small for a gauge takes the noise of the floor beside it, which the rays only graze. Its own shows in its
/// scan lines: range noise spreads them into ribbons that are far flatter than any noise, and as wide as its own.
fn raise_to_ribbons(Nodes { tree, patches, floors, .. }: &Nodes, gauges: &[Gauge], noise: &mut [f32]) {
    let mut is_gauged = vec![false; noise.len()];
    gauges.iter().for_each(|gauge| is_gauged[gauge.leaf] = gauge.roughness < GAUGED * noise[gauge.leaf]);
    // Of the points under each node, those in ribbons, and the sum of their ribbons' widths.
    let mut ribbons = vec![[0.0; 2]; noise.len()];
    for node in (0..noise.len()).rev() {
        let (count, Patch { thickness, width, roughness, .. }) = (tree.nodes[node].range().len() as f32, patches[node]);
        let is_flat = roughness.is_finite() && RIBBON * thickness.max(floors[node]) < noise[node].min(width);
        let is_on_level = RIBBON * thickness < floors[node];
        ribbons[node] = match tree.children(node) {
            Some([low, high]) => [0, 1].map(|sum| ribbons[low][sum] + ribbons[high][sum]),
            None if is_flat && !is_on_level && !is_gauged[node] && width < GRAZED * noise[node] => {
                [count, count * width]
            }
            None => [0.0; 2],
        };
        let [in_ribbons, widths] = ribbons[node];
        if in_ribbons > IN_RIBBONS * count && count <= LARGEST_GAUGE as f32 {
            noise[node] = noise[node].max(OWN_RIBBON * widths / in_ribbons);
        }
    }
}

fn most_in_small_cloud(nodes: &Nodes) -> Option<f32> {
    let tree = Some(nodes.tree).filter(|tree| tree.points.len() < SMALL_CLOUD)?;
    let closest = (0..tree.nodes.len()).filter(|&node| tree.nodes[node].size == 1).map(|leaf| closest(nodes, leaf));
    let (sheets, others): (Vec<_>, Vec<_>) = closest.partition(|patch| patch.thickness < patch.width / 2.0);
    (sheets.len() > others.len()).then(|| UNDERSTATED * median(sheets.iter().map(|patch| patch.thickness)))
}

/// The closest points about the middle of a leaf.
fn closest(Nodes { tree, patches, .. }: &Nodes, leaf: usize) -> Patch {
    let (points, range) = (&tree.points, tree.nodes[leaf].range());
    let around = range.start.saturating_sub(LEAF)..points.len().min(range.end + LEAF);
    let mut near: Vec<_> = around.map(|index| points.get(index)).collect();
    let middle = near.iter().copied().min_by_key(|point| point.distance_squared(patches[leaf].centroid).to_bits());
    near.sort_unstable_by_key(|point| point.distance_squared(middle.unwrap_or_default()).to_bits());
    Patch::of(near.into_iter().take(CLOSEST))
}

/// For each node, the median of the gauges under its lowest ancestor that has `enough` of them.
fn pooled(tree: &Tree, gauges: &[Gauge], enough: usize) -> Vec<f32> {
    let mut noise = vec![0.0; tree.nodes.len()];
    pool(tree, 0, gauges, enough, &mut noise);
    noise
}

fn pool(tree: &Tree, node: usize, gauges: &[Gauge], enough: usize, noise: &mut [f32]) {
    let stride = gauges.len().div_ceil(2 * POOL).max(1);
    let usual = median(gauges.iter().step_by(stride).map(|gauge| gauge.roughness));
    noise[node] = usual;
    for child in tree.children(node).into_iter().flatten() {
        let subtree = child..child + tree.nodes[child].size as usize;
        let [first, end] = [subtree.start, subtree.end].map(|at| gauges.partition_point(|gauge| gauge.leaf < at));
        if end - first >= enough {
            pool(tree, child, &gauges[first..end], enough, noise);
        } else {
            noise[subtree].fill(usual);
        }
    }
}
