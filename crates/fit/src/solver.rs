//! Levenberg-Marquardt on orthogonal distances, for every kind.

use glam::DVec3;
use nalgebra::{SMatrix, SVector};

use crate::primitive::PARAMETERS;
use crate::ruler::Profile;
use crate::sample::{Block, LANES, Lanes};
use crate::{Primitive, Ruler, Sample, kinds};

pub(crate) type Matrix = SMatrix<f64, PARAMETERS, PARAMETERS>;
pub(crate) type Vector = SVector<f64, PARAMETERS>;

/// Where the robust loss levels off, in standard deviations. At 4.685 Tukey's biweight keeps 95% efficiency.
const BIWEIGHT: f64 = 4.685;
/// Residuals are clipped at this many standard deviations when their spread is measured, so that a sixth may be wild.
const CLIP: f64 = 2.5;
/// The variance of a standard normal variable that is clipped at [`CLIP`].
const CLIPPED_VARIANCE: f64 = 0.9776;

/// What a fit minimises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    /// The sum of squares, to the last digit.
    Squares,
    /// Tukey's biweight at the residuals' own spread, until a step gains less than a thousandth, or for so many steps.
    Robust(usize),
}

/// A surface, and how well it fits a sample.
#[derive(Clone, Copy, Debug)]
pub struct Fit {
    /// The surface.
    pub primitive: Primitive,
    /// The standard deviation of the residuals, stray points aside, in units of the noise.
    pub misfit: f64,
}

impl Fit {
    /// Measures a surface as it is.
    pub fn of(primitive: Primitive, sample: &Sample) -> Self {
        let (ruler, mut squares) = (Ruler::new(&primitive), vec![[0.0; LANES]; sample.blocks.len()]);
        let misfit = pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                let mut sizes = [0.0; LANES];
                for (block, squares) in sample.blocks.iter().zip(&mut squares) {
                    let (residuals, _) = ruler.rows(block);
                    for i in 0..LANES {
                        squares[i] = residuals[i] * residuals[i];
                        sizes[i] += block.weight[i] * residuals[i].abs();
                    }
                }
                let mut variance = (total(sizes) / sample.weight()).powi(2) * std::f64::consts::FRAC_PI_2;
                for _ in 0..4 {
                    let (mut sums, cap) = ([0.0; LANES], CLIP * CLIP * variance);
                    for (block, squares) in sample.blocks.iter().zip(&squares) {
                        for i in 0..LANES {
                            sums[i] += block.weight[i] * if squares[i] < cap { squares[i] } else { cap };
                        }
                    }
                    variance = total(sums) / sample.weight() / CLIPPED_VARIANCE;
                }
                variance.sqrt()
            },
        );
        Self { primitive, misfit: if misfit.is_nan() { f64::INFINITY } else { misfit } }
    }
}

/// Moves a surface to the nearest minimum of the loss.
pub fn refine(start: Primitive, sample: &Sample, loss: Loss) -> Fit {
    refine_free(start, kinds::free(start.kind), sample, loss)
}

pub(crate) fn refine_free(start: Primitive, free: [bool; PARAMETERS], sample: &Sample, loss: Loss) -> Fit {
    let (steps, least_gain) = match loss {
        Loss::Squares => (500, 0.0),
        Loss::Robust(steps) => (steps, 1e-3),
    };
    let cutoff_at = |primitive| match loss {
        Loss::Squares => f64::INFINITY,
        Loss::Robust(_) => BIWEIGHT * Fit::of(primitive, sample).misfit.max(f64::EPSILON),
    };
    let mut best = start.centred_on(sample.centroid());
    let mut cutoff = cutoff_at(best);
    let mut system = System::new(&best, &sample.blocks, cutoff);
    let (mut damping, mut loss_at_cutoff) = (1e-9, system.loss);
    for _ in 0..steps {
        let Some(step) = system.factor(free, damping).map(|factor| factor.solve(&system.gradient(free))) else { break };
        if step.dot(&system.gradient(free)) <= least_gain * system.loss {
            best = Some(best.stepped(step.into())).filter(Primitive::is_valid).unwrap_or(best);
            break;
        }
        let trial = best.stepped(step.into());
        let next = System::new(&trial, &sample.blocks, cutoff);
        // Near the minimum the loss changes by less than its rounding, while the step still has digits to give.
        if trial.is_valid() && next.loss <= system.loss * (1.0 + 1e-10) {
            (best, system, damping) = (trial, next, damping / 10.0);
            if system.loss < loss_at_cutoff / 2.0 && cutoff.is_finite() {
                cutoff = cutoff_at(best);
                system = System::new(&best, &sample.blocks, cutoff);
                loss_at_cutoff = system.loss;
            }
        } else {
            damping = (damping * 30.0).max(1e-5);
        }
    }
    Fit::of(best, sample)
}

/// The normal equations of the reweighted problem.
pub(crate) struct System {
    pub information: Matrix,
    pub gradient: Vector,
    pub loss: f64,
}

impl System {
    /// Residuals beyond `cutoff`, in units of the noise, have no say.
    pub fn new(primitive: &Primitive, blocks: &[Block], cutoff: f64) -> Self {
        let (ruler, inverse) = (Ruler::new(primitive), (cutoff * cutoff).recip());
        pulp::Arch::new().dispatch(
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
                }
            },
        )
    }

    pub fn gradient(&self, free: [bool; PARAMETERS]) -> Vector {
        Vector::from_fn(|a, _| if free[a] { self.gradient[a] } else { 0.0 })
    }

    /// The damped information matrix, with the identity for parameters that are not free.
    pub fn factor(&self, free: [bool; PARAMETERS], damping: f64) -> Option<nalgebra::Cholesky<f64, nalgebra::U7>> {
        let entry = |a: usize, b: usize| match (free[a] && free[b], a == b) {
            (true, true) => self.information[(a, a)] * (1.0 + damping),
            (true, false) => self.information[(a, b)],
            (false, diagonal) => f64::from(diagonal),
        };
        Matrix::from_fn(entry).cholesky()
    }
}

impl Ruler {
    /// Residuals, and minus their derivatives by each parameter, in units of the noise.
    #[inline(always)]
    fn rows(&self, block: &Block) -> (Lanes, [Lanes; PARAMETERS]) {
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
fn total([a, b, c, d, e, f, g, h]: Lanes) -> f64 {
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}
