//! The spatial sort: a binary tree that halves each node's bounding box across its longest side.

use std::ops::Range;

use glam::{DVec3, Vec3, Vec3A};
use rayon::prelude::*;

use crate::{Frame, Points};

/// The most points in a leaf: one vector's worth, and enough to fit a quadric with some left over to measure noise.
pub(crate) const LEAF: usize = Points::LANES;
/// Just off the middle, and just off equal sides, so that rounding never decides a split of gridded data.
const SPLIT_AT: f32 = 0.497_13;
const SIDE_BIAS: Vec3A = Vec3A::new(1.0, 0.9973, 0.9941);
/// Below this many points, a second thread costs more than it saves.
pub(crate) const PARALLEL_FROM: usize = 8192;
/// Points farther out than this many cloud sizes would overflow f32 when squared. They get no label.
const FARTHEST: f32 = 1e9;

/// Nodes stand in depth-first order, so a subtree is a run of nodes, and holds a run of points.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    start: u32,
    count: u32,
    /// The number of nodes in its subtree, itself included.
    pub size: u32,
}

impl Node {
    pub fn range(&self) -> Range<usize> {
        self.start as usize..(self.start + self.count) as usize
    }
}

/// The distinct finite points of a cloud, in the tree's order.
pub(crate) struct Tree {
    pub points: Points,
    /// The input record of each point.
    pub records: Vec<u32>,
    /// Each repeated record, with the record that stands for it.
    pub twins: Vec<[u32; 2]>,
    pub nodes: Vec<Node>,
}

#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Entry {
    position: Vec3,
    record: u32,
}

/// Marks an entry that repeats another, or is not finite.
const DROPPED: u32 = u32::MAX;

#[derive(Default)]
struct Subtree {
    nodes: Vec<Node>,
    twins: Vec<[u32; 2]>,
}

impl Tree {
    pub fn new(cloud: &[DVec3], frame: Frame) -> Self {
        let entry = |(record, &point): (usize, &DVec3)| {
            let position = frame.to_local(point) + 0.0;
            let usable = position.abs().cmplt(Vec3::splat(FARTHEST)).all();
            Entry { position, record: if usable { record as u32 } else { DROPPED } }
        };
        let mut entries: Vec<_> = cloud.par_iter().enumerate().with_min_len(PARALLEL_FROM).map(entry).collect();
        entries.retain(|entry| entry.record != DROPPED);
        let mut whole = Subtree::default();
        whole.split(&mut entries);
        let Subtree { mut nodes, twins } = whole;
        let mut start = 0;
        for node in &mut nodes {
            node.start = start;
            start += if node.size == 1 { node.count } else { 0 };
        }
        if !twins.is_empty() {
            entries.retain(|entry| entry.record != DROPPED);
        }
        let column = |axis: usize| {
            let mut values = Vec::with_capacity(entries.len() + Points::LANES);
            values.extend(entries.iter().map(|entry| entry.position[axis]));
            values
        };
        let ((x, y), (z, records)) = rayon::join(
            || rayon::join(|| column(0), || column(1)),
            || rayon::join(|| column(2), || entries.iter().map(|entry| entry.record).collect()),
        );
        Self { points: Points::from_columns([x, y, z]), records, twins, nodes }
    }

    pub fn children(&self, node: usize) -> Option<[usize; 2]> {
        (self.nodes[node].size > 1).then(|| [node + 1, node + 1 + self.nodes[node + 1].size as usize])
    }
}

impl Subtree {
    /// Sorts `entries`, appends their nodes, and returns how many are distinct.
    fn split(&mut self, entries: &mut [Entry]) -> u32 {
        let index = self.nodes.len();
        self.nodes.push(Node { start: 0, count: 0, size: 1 });
        let cut = if entries.len() > LEAF { partition(entries) } else { 0 };
        let count = if cut == 0 {
            self.drop_twins(entries)
        } else if entries.len() < PARALLEL_FROM {
            let (low, high) = entries.split_at_mut(cut);
            self.split(low) + self.split(high)
        } else {
            let (low, high) = entries.split_at_mut(cut);
            let mut other = Self::default();
            let counts = rayon::join(|| self.split(low), || other.split(high));
            self.nodes.append(&mut other.nodes);
            self.twins.append(&mut other.twins);
            counts.0 + counts.1
        };
        if count as usize <= LEAF {
            self.nodes.truncate(index + 1);
        }
        self.nodes[index] = Node { start: 0, count, size: (self.nodes.len() - index) as u32 };
        count
    }

    fn drop_twins(&mut self, entries: &mut [Entry]) -> u32 {
        let (mut seen, before) = ([false; 512], self.twins.len());
        for index in 0..entries.len() {
            let Entry { position, record } = entries[index];
            let [x, y, z] = position.to_array().map(f32::to_bits);
            let hash = (x ^ y.rotate_left(11) ^ z.rotate_left(22)).wrapping_mul(0x9E37_79B1) >> 23;
            if std::mem::replace(&mut seen[hash as usize], true)
                && let Some(first) = entries[..index].iter().find(|other| other.position == position)
            {
                self.twins.push([record, first.record]);
                entries[index].record = DROPPED;
            }
        }
        (entries.len() + before - self.twins.len()) as u32
    }
}

/// Moves the entries of the box's lower half to the front, and counts them: none if all coincide.
fn partition(entries: &mut [Entry]) -> usize {
    let (low, high) = entries.iter().fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), |(low, high), entry| {
        let position = Vec3A::from(entry.position);
        (low.min(position), high.max(position))
    });
    let axis = ((high - low) * SIDE_BIAS).max_position();
    let middle = (low[axis] + (high[axis] - low[axis]) * SPLIT_AT).max(low[axis].next_up()).min(high[axis]);
    let mut cut = 0;
    for index in 0..entries.len() {
        let below = entries[index].position.as_ref()[axis] < middle;
        entries.swap(index, cut);
        cut += usize::from(below);
    }
    cut
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use rand::prelude::*;
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn every_finite_record_is_a_point_or_a_twin_of_an_equal_point() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut cloud: Vec<_> =
            (0..20_000).map(|_| DVec3::from([(); 3].map(|()| rng.random_range(0..24) as f64))).collect();
        cloud.extend([DVec3::ONE; 500]);
        let distinct: HashSet<_> = cloud.iter().map(|p| p.as_ivec3()).collect();
        cloud.push(DVec3::NAN);
        let frame = Frame::of(&cloud);
        let tree = Tree::new(&cloud, frame);

        assert_eq!(tree.points.len(), distinct.len());
        let kept: HashSet<_> = tree.records.iter().copied().collect();
        assert_eq!(kept.len() + tree.twins.len(), cloud.len() - 1);
        assert!(tree.twins.iter().all(|&[a, b]| kept.contains(&b) && cloud[a as usize] == cloud[b as usize]));
        for (index, &record) in tree.records.iter().enumerate() {
            assert_eq!(tree.points.get(index), frame.to_local(cloud[record as usize]));
        }
        for (index, node) in tree.nodes.iter().enumerate() {
            match tree.children(index).map(|pair| pair.map(|child| tree.nodes[child].range())) {
                Some([low, high]) => assert_eq!((low.start..high.end, low.end), (node.range(), high.start)),
                None => assert!(node.range().len() <= LEAF),
            }
        }
    }
}
