use std::ops::Range;

use gaussmap_core::{Cloud, median};
use rayon::prelude::*;

use crate::exact::Probes;
use crate::steps::Steps;
use crate::tree::Tree;
use crate::{Frame, Patch, Points, noise, rounding};

/// A cell is at least this many times as wide as the noise, both as standard deviations, so that it shows a normal.
const RESOLVED: f32 = 2.2;
/// The least noise, over the distance from the frame's origin: a few roundings of f32.
const ROUNDING: f32 = 8.0 * f32::EPSILON;
/// The least noise, over a cell's width. Fits to exact data converge to about this.
const EXACT: f32 = 2e-4;

/// Cells that give the usual noise.
const USUAL_FROM: usize = 1024;

/// A block holds at most this share of the cloud, within these bounds in points. Smaller ones would cut many shapes.
const BLOCKS: usize = 4;
const BLOCK: [usize; 2] = [60_000, 400_000];

/// A cloud, sorted in space and cut into cells that know their noise. Lengths are in the units of its `frame`.
pub struct Survey {
    /// The map from the cloud's coordinates.
    pub frame: Frame,
    /// The distinct finite points, cell by cell.
    pub points: Points,
    /// The input record of each point.
    pub records: Vec<u32>,
    /// Each record that repeats another, and that other, which is among `records`.
    pub twins: Vec<[u32; 2]>,
    /// They cover `points`, in order.
    pub cells: Vec<Cell>,
    /// Runs of cells that each fill a box, and cover `cells` in order: shares of work that do not depend on the threads.
    pub blocks: Vec<Range<usize>>,
    /// Whether most points have no noise, as in a sample of a CAD model.
    pub is_exact: bool,
    /// The median noise of the cells.
    pub usual_noise: f32,
    /// The number of directions in which its points lie on levels that are coarse for the noise:
    /// one for depth steps, three for rounded coordinates.
    pub stepped: usize,
}

/// What is known of a cloud's noise beforehand, in its own units.
#[derive(Clone, Copy, Debug, Default)]
pub struct Known {
    /// It is nowhere less than this.
    pub least: f64,
    /// The median noise of the scan that the cloud is a small part of.
    pub usual: Option<f64>,
}

/// Some points that lie together: a few dozen, or as many as it takes to see a normal through the noise.
#[derive(Clone, Debug)]
pub struct Cell {
    /// Indices into [`Survey::points`].
    pub range: Range<usize>,
    /// Their shape.
    pub patch: Patch,
    /// The standard deviation of points about their surface, hereabouts. It is positive.
    pub noise: f32,
}

impl Survey {
    /// Surveys a cloud of fewer than 2³² records.
    pub fn new(cloud: &Cloud) -> Self {
        Self::knowing(cloud, Known::default())
    }

    /// The same, with what is known of its noise.
    pub fn knowing(cloud: &Cloud, known: Known) -> Self {
        let frame = Frame::of(&cloud.points);
        let tree = Tree::new(&cloud.points, frame);
        let patches: Vec<_> = tree.nodes.par_iter().map(|node| Patch::of_range(&tree.points, node.range())).collect();
        let rounding = rounding::of(&cloud.points, &tree.records) / frame.scale;
        let probes = Probes::new(&tree, &patches);
        let steps = Steps::find(&tree.points, &probes.normals(), rounding.as_vec3());
        let floor = |patch: &Patch| steps.iter().map(|steps| steps.noise(patch).powi(2)).sum::<f32>().sqrt();
        let floors: Vec<_> = patches.par_iter().with_min_len(4096).map(floor).collect();
        let exact = probes.nodes(&tree, &patches, &steps);
        let measured =
            noise::measure(&tree, &patches, &floors, &exact, known.usual.map(|usual| (usual / frame.scale) as f32));
        let least = (known.least / frame.scale) as f32;

        let (mut cells, mut starts, mut block_end) = (Vec::new(), Vec::new(), 0);
        let block = (tree.points.len() / BLOCKS).clamp(BLOCK[0], BLOCK[1]);
        let mut node = 0;
        while node < tree.nodes.len() && !tree.points.is_empty() {
            if node >= block_end && tree.nodes[node].range().len() <= block {
                starts.push(cells.len());
                block_end = node + tree.nodes[node].size as usize;
            }
            let patch = patches[node];
            let noise = measured[node].max(floors[node]).max(least);
            let fuller_child =
                tree.children(node).and_then(|c| c.into_iter().max_by_key(|&c| tree.nodes[c].range().len()));
            if fuller_child.is_some_and(|child| patches[child].width >= RESOLVED * noise) {
                node += 1;
            } else {
                let noise = noise.max(least_noise_of(&patch));
                cells.push(Cell { range: tree.nodes[node].range(), patch, noise });
                node += tree.nodes[node].size as usize;
            }
        }
        starts.extend([0, cells.len()]);
        starts.sort_unstable();
        let blocks = starts.windows(2).map(|pair| pair[0]..pair[1]).filter(|block| !block.is_empty()).collect();
        let is_exact =
            2 * cells.iter().filter(|cell| cell.noise <= 2.0 * EXACT * cell.patch.width).count() > cells.len();
        let usual_noise = median(cells.iter().step_by(cells.len() / USUAL_FROM + 1).map(|cell| cell.noise));
        let stepped = steps.iter().filter(|steps| steps.is_coarse(usual_noise)).count();
        Self {
            frame,
            points: tree.points,
            records: tree.records,
            twins: tree.twins,
            cells,
            blocks,
            is_exact,
            usual_noise,
            stepped,
        }
    }

    /// Whether all coordinates were rounded coarsely.
    pub fn is_rounded(&self) -> bool {
        self.stepped >= 3
    }

    /// Corrects the noise of a cell that has turned out to hold more than noise.
    pub fn lower_noise(&mut self, cell: usize, noise: f32) {
        let cell = &mut self.cells[cell];
        cell.noise = cell.noise.min(noise.max(least_noise_of(&cell.patch)));
    }

    /// Puts a value for each point into the order of the cloud's `count` records. Dropped records get `missing`.
    pub fn by_record<T: Copy>(&self, values: impl IntoIterator<Item = T>, count: usize, missing: T) -> Vec<T> {
        let mut ordered = vec![missing; count];
        self.records.iter().zip(values).for_each(|(&record, value)| ordered[record as usize] = value);
        self.twins.iter().for_each(|&[twin, first]| ordered[twin as usize] = ordered[first as usize]);
        ordered
    }
}

fn least_noise_of(patch: &Patch) -> f32 {
    (ROUNDING * (1.0 + patch.centroid.length())).max(EXACT * patch.width)
}
