//! The linear problems that first guesses come from.

use glam::{DMat3, DVec3};
use glamx::DSymmetricEigen3;
use nalgebra::{SMatrix, SVector};

#[inline]
pub(crate) fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}

/// The eigenvectors of a scatter matrix, from that of its least eigenvalue up.
pub(crate) fn principal_axes(scatter: DMat3) -> Option<[DVec3; 3]> {
    let trace = scatter.x_axis.x + scatter.y_axis.y + scatter.z_axis.z;
    let axes = trace.is_normal().then(|| DSymmetricEigen3::new(scatter / trace).eigenvectors)?;
    Some([axes.x_axis, axes.y_axis, axes.z_axis])
}

/// The x that brings each `row · x` nearest to its value.
pub(crate) fn regress<const N: usize>(rows: impl Iterator<Item = ([f64; N], f64)>) -> Option<[f64; N]> {
    let (mut gram, mut moment) = (SMatrix::<f64, N, N>::zeros(), SVector::<f64, N>::zeros());
    for (row, value) in rows {
        let row = SVector::from(row);
        gram += row * row.transpose();
        moment += row * value;
    }
    Some(gram.cholesky()?.solve(&moment).into())
}

/// The centre and radius of the algebraic circle through points of a plane, which should lie near its origin.
pub(crate) fn circle(points: impl Iterator<Item = [f64; 2]>) -> Option<([f64; 2], f64)> {
    let [x, y, rest] = regress(points.map(|[x, y]| ([2.0 * x, 2.0 * y, 1.0], x * x + y * y)))?;
    Some(([x, y], (rest + x * x + y * y).sqrt()))
}

/// The two lines, as point and direction, that come nearest to meeting every normal, the better first.
///
/// All normals of a surface of revolution meet its axis (a, ā): a · (p × n) + ā · n = 0 (Pottmann and Randrup, 1998).
/// A small patch of a torus leaves two such lines, one for each principal curvature.
pub(crate) fn axes_of_revolution(normals: &[(DVec3, DVec3)], near: DVec3) -> Option<[(DVec3, DVec3); 2]> {
    let (mut moments, mut mixed, mut directions) = (DMat3::ZERO, DMat3::ZERO, DMat3::ZERO);
    for &(point, normal) in normals {
        let moment = (point - near).cross(normal);
        moments += outer(moment, moment);
        mixed += outer(normal, moment);
        directions += outer(normal, normal);
    }
    let to_moment = -(directions.try_inverse()? * mixed);
    let [first, second, _] = principal_axes(moments + mixed.transpose() * to_moment)?;
    Some([first, second].map(|axis| (near + axis.cross(to_moment * axis), axis)))
}

/// The distance from an axis and the height along it.
pub(crate) fn cylindrical(point: DVec3, (origin, axis): (DVec3, DVec3)) -> [f64; 2] {
    let height = (point - origin).dot(axis);
    [(point - origin - height * axis).length(), height]
}
