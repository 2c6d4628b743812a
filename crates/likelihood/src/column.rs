//! One number for each bin.

use gaussmap_lanes::{LANES, Lanes, vectorised};

use crate::bins::{Block, pack};
use crate::kernel::Kernel;
use crate::{Bins, Cluster, Normal};

/// A density at each bin, relative to the uniform density on the sphere.
#[derive(Clone, Debug, Default)]
pub struct Column(pub(crate) Vec<Lanes>);

impl Column {
    /// The density of `cluster`, whatever its weight, at each of `bins`.
    pub fn new(cluster: &Cluster, bins: &Bins) -> Self {
        Self::on_blocks(cluster, &bins.blocks)
    }

    /// The density of `cluster` at each of `normals`, unbinned.
    pub fn at(cluster: &Cluster, normals: &[Normal]) -> Self {
        Self::on_blocks(cluster, &pack(normals))
    }

    pub(crate) fn on_blocks(cluster: &Cluster, blocks: &[Block]) -> Self {
        let kernel = Kernel::new(cluster);
        let mut densities = vec![Lanes::default(); blocks.len()];
        vectorised(
            #[inline(always)]
            || {
                for (density, block) in densities.iter_mut().zip(blocks) {
                    // Hiding the block stops the compiler from vectorising across blocks as well, with slow gathers.
                    *density = kernel.density(std::hint::black_box(block));
                }
            },
        );
        Self(densities)
    }

    /// The density at one bin.
    pub fn get(&self, bin: usize) -> f32 {
        self.0[bin / LANES].0[bin % LANES]
    }
}
