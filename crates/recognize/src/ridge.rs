//! Kernel ridge regression on one-hot targets, with what it would say of samples that it had not seen.
//!
//! With A = (K + λI)⁻¹, the weights are α = A Y. Leaving out a set I of samples leaves them the residuals
//! (A_II)⁻¹ α_I, so no model has to be fitted again.

use nalgebra::{DMatrix, DMatrixViewMut};
use rayon::prelude::*;

/// Below this size a factor is found directly.
const SMALL: usize = 32;
/// Products are shared out in runs of this many columns, whatever the number of threads.
const COLUMNS: usize = 128;

pub(crate) struct Ridge {
    /// The lower triangular W for which A = WᵀW.
    factor: DMatrix<f64>,
    targets: DMatrix<f64>,
    /// A row for each sample, and a column for each class.
    pub weights: DMatrix<f64>,
}

impl Ridge {
    /// `kernel` must be positive semidefinite, and `ridge` well above its rounding errors.
    pub fn fit(mut kernel: DMatrix<f64>, ridge: f64, labels: &[usize], classes: usize) -> Self {
        kernel.set_diagonal(&kernel.diagonal().add_scalar(ridge));
        let factor = inverse_factor(kernel);
        let targets = DMatrix::from_fn(labels.len(), classes, |sample, class| f64::from(labels[sample] == class));
        let weights = product(&product(&factor, &targets).transpose(), &factor).transpose();
        Self { factor, targets, weights }
    }

    /// The outputs for these samples, a row each, of the model that is fitted without them.
    pub fn without(&self, samples: &[usize]) -> DMatrix<f64> {
        let columns = self.factor.select_columns(samples);
        let inverse = inverse_factor(columns.transpose() * columns);
        self.targets.select_rows(samples) - inverse.transpose() * (&inverse * self.weights.select_rows(samples))
    }

    /// The sum of the squared residuals, with each sample left out in turn.
    pub fn leave_one_out_error(&self) -> f64 {
        let pairs = self.weights.row_iter().zip(self.factor.column_iter());
        pairs.map(|(weights, column)| weights.norm_squared() / column.norm_squared().powi(2)).sum()
    }
}

/// The inverse of the Cholesky factor of a positive definite matrix. Halving turns the work into matrix products.
fn inverse_factor(matrix: DMatrix<f64>) -> DMatrix<f64> {
    let (size, half) = (matrix.nrows(), matrix.nrows() / 2);
    if size <= SMALL {
        let identity = DMatrix::identity(size, size);
        return matrix.cholesky().expect("a positive definite matrix").l().solve_lower_triangular_unchecked(&identity);
    }
    let upper = inverse_factor(matrix.view_range(..half, ..half).into());
    let across = product(&matrix.view_range(half.., ..half).into(), &upper.transpose());
    let lower = inverse_factor(matrix.view_range(half.., half..) - product(&across, &across.transpose()));
    let mut factor = matrix;
    factor.view_range_mut(..half, ..half).copy_from(&upper);
    factor.view_range_mut(..half, half..).fill(0.0);
    factor.view_range_mut(half.., ..half).copy_from(&-product(&lower, &product(&across, &upper)));
    factor.view_range_mut(half.., half..).copy_from(&lower);
    factor
}

fn product(left: &DMatrix<f64>, right: &DMatrix<f64>) -> DMatrix<f64> {
    let rows = left.nrows();
    let mut product = DMatrix::zeros(rows, right.ncols());
    product.as_mut_slice().par_chunks_mut(rows * COLUMNS).enumerate().for_each(|(run, values)| {
        let columns = values.len() / rows;
        DMatrixViewMut::from_slice(values, rows, columns).gemm(1.0, left, &right.columns(run * COLUMNS, columns), 0.0);
    });
    product
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaving_samples_out_matches_fitting_without_them() {
        let (count, ridge) = (301, 0.01);
        let at = |sample: usize| (sample as f64 * 0.77).sin() * 3.0;
        let kernel = DMatrix::from_fn(count, count, |a, b| (1.0 + (at(a) - at(b)).powi(2)).recip());
        let labels: Vec<_> = (0..count).map(|sample| (at(sample).abs() as usize).min(2)).collect();
        let whole = Ridge::fit(kernel.clone(), ridge, &labels, 3);
        for left_out in [vec![7], (0..count).filter(|&sample| labels[sample] == 1).collect()] {
            let rest: Vec<_> = (0..count).filter(|sample| !left_out.contains(sample)).collect();
            let system =
                kernel.select_rows(&rest).select_columns(&rest) + DMatrix::identity(rest.len(), rest.len()) * ridge;
            let weights = system.lu().solve(&whole.targets.select_rows(&rest)).unwrap();
            let expected = kernel.select_rows(&left_out).select_columns(&rest) * weights;
            assert!((whole.without(&left_out) - expected).amax() < 1e-8);
        }
        let one_by_one = (0..count).map(|sample| (whole.without(&[sample]) - whole.targets.row(sample)).norm_squared());
        assert!((whole.leave_one_out_error() - one_by_one.sum::<f64>()).abs() < 1e-8);
    }
}
