//! Levenberg-Marquardt on orthogonal distances, for every kind.

use smallvec::SmallVec;

use crate::primitive::{PARAMETERS, RADIUS};
use crate::sample::LANES;
use crate::system::total;
use crate::{Primitive, Ruler, Sample, System, kinds};

/// Where the robust loss levels off, in standard deviations. At 4.685 Tukey's biweight keeps 95% efficiency.
const BIWEIGHT: f64 = 4.685;
/// Residuals are clipped at this many standard deviations when their spread is measured, so that a sixth may be wild.
const CLIP: f64 = 2.5;
/// The variance of a standard normal variable that is clipped at [`CLIP`].
const CLIPPED_VARIANCE: f64 = 0.9776;

/// The largest radius, over the noise, at which f64 still resolves a thousandth of the noise.
const FARTHEST: f64 = 1e12;

/// Points of which a fit starts from that of a sample of them, and so needs few steps.
pub(crate) const MANY: usize = 50_000;

/// What a fit minimises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    /// The sum of squares, to the last digit.
    Squares,
    /// Tukey's biweight at the residuals' own spread, until a step gains less than 0.4%, or for so many steps.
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
    /// The residual, in units of the noise, beyond which a point has no say in a robust fit.
    pub fn cutoff(&self) -> f64 {
        BIWEIGHT * self.misfit.max(f64::EPSILON)
    }

    /// As [`refine`], for a surface that has been measured on this sample already.
    pub fn refined(self, sample: &Sample, loss: Loss) -> Self {
        refine_free(self, kinds::free(self.primitive.kind), sample, loss)
    }

    /// Measures a surface as it is.
    pub fn of(primitive: Primitive, sample: &Sample) -> Self {
        let (ruler, mut squares) =
            (Ruler::new(&primitive), SmallVec::<[_; 32]>::from_elem([0.0; LANES], sample.blocks.len()));
        let misfit = gaussmap_lanes::vectorised(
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
        // From a centre so far away, every point rounds onto the surface.
        let is_lost =
            sample.thinned(1).any(|(_, noise, _)| primitive.radius.abs() + primitive.flare.abs() > FARTHEST * noise);
        Self { primitive, misfit: if misfit.is_nan() || is_lost { f64::INFINITY } else { misfit } }
    }
}

/// Moves a surface to the nearest minimum of the loss.
pub fn refine(start: Primitive, sample: &Sample, loss: Loss) -> Fit {
    Fit::of(start, sample).refined(sample, loss)
}

/// The same, but its radius stays as it is.
pub fn refine_pose(start: Primitive, sample: &Sample, loss: Loss) -> Fit {
    let mut free = kinds::free(start.kind);
    free[RADIUS] = false;
    refine_free(Fit::of(start, sample), free, sample, loss)
}

pub(crate) fn refine_free(start: Fit, free: [bool; PARAMETERS], sample: &Sample, loss: Loss) -> Fit {
    let (steps, least_gain) = match loss {
        Loss::Squares => (if sample.len() < MANY { 500 } else { 25 }, 1e-22),
        Loss::Robust(steps) => (steps, 4e-3),
    };
    let mut best = start.primitive.centred_on(sample.centroid());
    let mut cutoff = if loss == Loss::Squares { f64::INFINITY } else { start.cutoff() };
    let mut system = System::of(&best, sample, cutoff);
    let (mut damping, mut loss_at_cutoff) = (1e-9, system.loss);
    for left in (0..steps).rev() {
        let Some(step) = system.solve(free, damping) else { break };
        if step.dot(&system.gradient) <= least_gain * system.loss {
            best = Some(best.stepped(step.into())).filter(Primitive::is_valid).unwrap_or(best);
            break;
        }
        let trial = best.stepped(step.into());
        let next = System::of(&trial, sample, cutoff);
        // Near the minimum the loss changes by less than its rounding, while the step still has digits to give.
        if trial.is_valid() && next.loss <= system.loss * (1.0 + 1e-10) {
            (best, system, damping) = (trial, next, damping / 10.0);
            if system.loss < loss_at_cutoff / 3.0 && cutoff.is_finite() && left > 0 {
                cutoff = Fit::of(best, sample).cutoff();
                system = System::of(&best, sample, cutoff);
                loss_at_cutoff = system.loss;
            }
        } else {
            damping = (damping * 30.0).max(1e-5);
        }
    }
    Fit::of(best, sample)
}
