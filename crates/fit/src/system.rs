//! The normal equations of orthogonal least squares, as a vector kernel.

use std::iter::Sum;
use std::ops::Sub;

use glam::DVec3;
use nalgebra::{SMatrix, SVector};
use rayon::prelude::*;

use crate::primitive::PARAMETERS;
use crate::ruler::Profile;
use crate::sample::{Block, LANES, Lanes};
use crate::{Primitive, Ruler, Sample};

/// Blocks that one thread takes at a time.
const TASK: usize = 1024;

type Matrix = SMatrix<f64, PARAMETERS, PARAMETERS>;
pub(crate) type Vector = SVector<f64, PARAMETERS>;

/// The normal equations of some points about one surface. Those of several samples add up.
#[derive(Clone, Copy, Debug, Default)]
pub struct System {
    information: Matrix,
    pub(crate) gradient: Vector,
    pub(crate) loss: f64,
    pub(crate) count: f64,
}

impl System {
    /// Weights the points by Tukey's biweight: residuals beyond `cutoff`, in units of the noise, have no say.
    pub fn of(primitive: &Primitive, sample: &Sample, cutoff: f64) -> Self {
        if sample.blocks.len() <= TASK {
            return Self::of_blocks(primitive, &sample.blocks, cutoff, sample.weight());
        }
        let parts: Vec<_> =
            sample.blocks.par_chunks(TASK).map(|blocks| Self::of_blocks(primitive, blocks, cutoff, 0.0)).collect();
        Self { count: sample.weight(), ..parts.into_iter().sum() }
    }

    fn of_blocks(primitive: &Primitive, blocks: &[Block], cutoff: f64, count: f64) -> Self {
        let (ruler, inverse) = (Ruler::new(primitive), (cutoff * cutoff).recip());
        gaussmap_lanes::vectorised(
            #[inline(always)]
            || {
                let mut products = [[[0.0; LANES]; PARAMETERS]; PARAMETERS];
                let (mut gradient, mut loss) = ([[0.0; LANES]; PARAMETERS], [0.0; LANES]);
                for block in blocks {
                    let (residuals, slopes) = ruler.rows(block);
                    let mut weights = [0.0; LANES];
                    for i in 0..LANES {
                        let square = residuals[i] * residuals[i];
                        let square = if square < cutoff * cutoff { square } else { cutoff * cutoff };
                        let room = 1.0 - square * inverse;
                        weights[i] = block.weight[i] * room * room;
                        loss[i] += block.weight[i] * square * (1.0 + room + room * room);
                    }
                    for a in 0..PARAMETERS {
                        let weighted = times(weights, slopes[a]);
                        add(&mut gradient[a], times(weighted, residuals));
                        for b in 0..PARAMETERS {
                            if b <= a {
                                add(&mut products[a][b], times(weighted, slopes[b]));
                            }
                        }
                    }
                }
                Self {
                    information: Matrix::from_fn(|a, b| total(products[a.max(b)][a.min(b)])),
                    gradient: gradient.map(total).into(),
                    loss: total(loss) / 3.0,
                    count,
                }
            },
        )
    }

    /// The step towards the minimum.
    pub(crate) fn solve(&self, free: [bool; PARAMETERS], damping: f64) -> Option<Vector> {
        Some(self.factor(free, damping)?.solve(&Vector::from_fn(|a, _| if free[a] { self.gradient[a] } else { 0.0 })))
    }

    fn plus(self, other: Self, sign: f64) -> Self {
        Self {
            information: self.information + sign * other.information,
            gradient: self.gradient + sign * other.gradient,
            loss: self.loss + sign * other.loss,
            count: self.count + sign * other.count,
        }
    }

    /// The damped information matrix, with the identity for parameters that are not free.
    pub(crate) fn factor(
        &self,
        free: [bool; PARAMETERS],
        damping: f64,
    ) -> Option<nalgebra::Cholesky<f64, nalgebra::U7>> {
        let entry = |a: usize, b: usize| match (free[a] && free[b], a == b) {
            (true, true) => self.information[(a, a)] * (1.0 + damping),
            (true, false) => self.information[(a, b)],
            (false, diagonal) => f64::from(diagonal),
        };
        Matrix::from_fn(entry).cholesky()
    }
}

impl Sum for System {
    fn sum<I: Iterator<Item = Self>>(systems: I) -> Self {
        systems.fold(Self::default(), |sum, system| sum.plus(system, 1.0))
    }
}

impl Sub for System {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.plus(other, -1.0)
    }
}

impl Ruler {
    /// Residuals, and minus their derivatives by each parameter, in units of the noise.
    #[inline(always)]
    pub(crate) fn rows(&self, block: &Block) -> (Lanes, [Lanes; PARAMETERS]) {
        // A loop for each profile, so that neither holds a branch.
        match self.profile {
            Profile::Line { cos, sin, offset } => self.rows_of(block, Profile::Line { cos, sin, offset }),
            Profile::Circle { major, minor } => self.rows_of(block, Profile::Circle { major, minor }),
        }
    }

    #[inline(always)]
    fn rows_of(&self, block: &Block, profile: Profile) -> (Lanes, [Lanes; PARAMETERS]) {
        let (mut residuals, mut slopes) = ([0.0; LANES], [[0.0; LANES]; PARAMETERS]);
        for i in 0..LANES {
            let (DVec3 { x, y, z }, rho) = self.localise(DVec3::new(block.x[i], block.y[i], block.z[i]));
            let precision = block.precision[i];
            let [distance, by_rho, by_z, by_flare] = profile.at(rho, z);
            let (outward, nz) = (precision * by_rho / rho, precision * by_z);
            let (nx, ny) = (x * outward, y * outward);
            residuals[i] = precision * distance;
            [slopes[0][i], slopes[1][i], slopes[2][i]] = [nx, ny, nz];
            [slopes[3][i], slopes[4][i]] = [z * nx - x * nz, z * ny - y * nz];
            [slopes[5][i], slopes[6][i]] = [precision, precision * by_flare];
        }
        (residuals, slopes)
    }
}

#[inline(always)]
fn times(mut a: Lanes, b: Lanes) -> Lanes {
    for i in 0..LANES {
        a[i] *= b[i];
    }
    a
}

#[inline(always)]
fn add(sum: &mut Lanes, term: Lanes) {
    for i in 0..LANES {
        sum[i] += term[i];
    }
}

#[inline(always)]
pub(crate) fn total([a, b, c, d, e, f, g, h]: Lanes) -> f64 {
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}
