//! ε-support vector regression, by sequential minimal optimisation.
//!
//! It minimises ½ βᵀKβ − yᵀβ + ε Σ|βᵢ| with Σβᵢ = 0 and |βᵢ| ≤ C, which is LIBSVM's dual with β = α − α*. Each step
//! raises one β and lowers another: the steepest, and the partner that gains most with it (Fan, Chen and Lin, 2005).

use nalgebra::DMatrix;

/// The solution is taken when no pair's slope exceeds this: LIBSVM's default.
const TOLERANCE: f64 = 1e-3;
/// Stands in for the curvature between two equal samples.
const LEAST_CURVATURE: f64 = 1e-12;
/// Steps for each sample. Convergence takes a few; this only bounds the time.
const MOST_STEPS: usize = 1000;

/// The prediction for x is Σ weightᵢ k(xᵢ, x) + bias.
pub(crate) struct Svr {
    pub weights: Vec<f64>,
    pub bias: f64,
}

impl Svr {
    /// `kernel` must have ones on its diagonal. Errors within `epsilon` are free, and beyond it cost `cost` a unit.
    pub fn fit(kernel: &DMatrix<f64>, targets: &[f64], cost: f64, epsilon: f64) -> Self {
        let count = targets.len();
        let column = |sample: usize| &kernel.as_slice()[sample * count..][..count];
        let mut weights = vec![0.0; count];
        // Kβ − y, and what to add to it for the objective's slope just above and just below each β.
        let mut residuals: Vec<_> = targets.iter().map(|target| -target).collect();
        let (mut above, mut below) = (vec![epsilon; count], vec![-epsilon; count]);
        let mut bias = 0.0;
        for _ in 0..MOST_STEPS * count {
            let (rising, least) = lowest(residuals.iter().zip(&above).map(|(residual, above)| residual + above));
            let slopes = || residuals.iter().zip(&below).map(|(residual, below)| residual + below - least);
            let steepest = -lowest(slopes().map(|slope| -slope)).1;
            bias = -(least + steepest / 2.0);
            if steepest < TOLERANCE {
                break;
            }
            let curvature = |alike: f64| (2.0 - 2.0 * alike).max(LEAST_CURVATURE);
            let loss = |(slope, &alike): (f64, _)| -slope * slope.abs() / curvature(alike);
            let falling = lowest(slopes().zip(column(rising)).map(loss)).0;

            // The step ends where either weight reaches 0 or its bound.
            let ceiling = if weights[rising] < 0.0 { 0.0 } else { cost };
            let floor = if weights[falling] > 0.0 { 0.0 } else { -cost };
            let (headroom, legroom) = (ceiling - weights[rising], weights[falling] - floor);
            let free = (residuals[falling] + below[falling] - least) / curvature(column(rising)[falling]);
            let step = free.min(headroom).min(legroom);
            weights[rising] = if step == headroom { ceiling } else { weights[rising] + step };
            weights[falling] = if step == legroom { floor } else { weights[falling] - step };
            for (residual, (up, down)) in residuals.iter_mut().zip(column(rising).iter().zip(column(falling))) {
                *residual += step * (up - down);
            }
            for sample in [rising, falling] {
                let weight = weights[sample];
                above[sample] = if weight >= cost {
                    f64::INFINITY
                } else if weight < 0.0 {
                    -epsilon
                } else {
                    epsilon
                };
                below[sample] = if weight <= -cost {
                    f64::NEG_INFINITY
                } else if weight > 0.0 {
                    epsilon
                } else {
                    -epsilon
                };
            }
        }
        Self { weights, bias }
    }
}

/// The first of the least values, with its index.
fn lowest(values: impl Iterator<Item = f64>) -> (usize, f64) {
    values.enumerate().fold((0, f64::INFINITY), |best, next| if next.1 < best.1 { next } else { best })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Samples at x = 0, 0.25, ... 7.25 with y = sin x + 0.3 sin 11x, and the kernel exp(−(x − x′)² / 2).
    /// The expected values are LIBSVM's, through scikit-learn's `SVR(gamma=0.5, C=cost, epsilon=epsilon, tol=1e-9)`.
    #[test]
    fn predictions_agree_with_libsvm() {
        let alike = |a: f64, b: f64| (-(a - b).powi(2) / 2.0).exp();
        let xs: Vec<_> = (0..30).map(|index| f64::from(index) / 4.0).collect();
        let targets: Vec<_> = xs.iter().map(|x| x.sin() + 0.3 * (11.0 * x).sin()).collect();
        let kernel = DMatrix::from_fn(30, 30, |a, b| alike(xs[a], xs[b]));
        for (cost, epsilon, support, expected) in [
            (0.3, 0.1, 24, [0.19576, 0.76891, 0.23525, -0.79985, 0.19485, 0.09855]),
            (10.0, 0.1, 27, [0.16087, 0.96311, 0.19646, -0.93031, 0.28707, 0.0777]),
            (100.0, 0.35, 6, [0.3959, 0.88159, 0.19998, -0.80855, 0.39944, 0.17171]),
        ] {
            let Svr { weights, bias } = Svr::fit(&kernel, &targets, cost, epsilon);
            assert_eq!(weights.iter().filter(|weight| **weight != 0.0).count(), support);
            for (x, expected) in [0.1, 1.3, 2.9, 4.4, 6.6, 20.0].into_iter().zip(expected) {
                let predicted = bias + xs.iter().zip(&weights).map(|(&at, weight)| weight * alike(at, x)).sum::<f64>();
                assert!((predicted - expected).abs() < 2.0 * TOLERANCE, "C {cost}, x {x}: {predicted} for {expected}");
            }
        }
    }
}
