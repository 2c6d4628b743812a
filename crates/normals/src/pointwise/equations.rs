//! The least-squares equations of a quadric height field, c · (1, u, v, u², uv, v²), and the simplest solution.

use std::ops::Range;

use glam::{Vec2, Vec3};

/// The nats that one curvature must gain, and a second. Both exceed the cost of a crease, which is far more common.
pub(super) const CURVATURE_COST: f32 = 8.0;
const SECOND_CURVATURE_COST: f32 = 10.0;
/// A gain in nats that noise alone often gives.
const NEGLIGIBLE: f32 = 2.0;

/// The normal equations as L D Lᵀ. A last row for the heights carries the solution, and leaves the residual in D.
pub(super) struct Equations {
    rows: [[f32; 7]; 7],
    pivots: [f32; 7],
}

/// The quadratic terms of a height field.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bend {
    terms: Vec3,
    /// (cos 2α, sin 2α) for the direction α in which the points curve most, whether or not the terms follow them.
    pub direction: Vec2,
    /// The nats that state the terms: 0 for a plane.
    pub cost: f32,
    /// The nats that free terms would gain on them.
    pub missed: f32,
    /// The variance that they add to a normal at unit distance from the centre, for unit scatter.
    pub leverage: f32,
}

impl Equations {
    /// Takes the weighted sums of the monomials up to the fourth degree, and of the height times each term and itself.
    /// `ridge` holds back curvature that the points do not fix, as across two scan lines.
    pub fn new(monomials: [f32; 15], heights: [f32; 7], ridge: f32) -> Self {
        let [n, u, v, uu, uv, vv, uuu, uuv, uvv, vvv, u4, u3v, u2v2, uv3, v4] = monomials;
        let mut rows = [
            [n, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
            [u, uu, 0.0, 0.0, 0.0, 0.0, 0.0],
            [v, uv, vv, 0.0, 0.0, 0.0, 0.0],
            [uu, uuu, uuv, u4 + ridge, 0.0, 0.0, 0.0],
            [uv, uuv, uvv, u3v, u2v2 + ridge, 0.0, 0.0],
            [vv, uvv, vvv, u2v2, uv3, v4 + ridge, 0.0],
            heights,
        ];
        let mut pivots = [0.0; 7];
        for done in 0..7 {
            pivots[done] = rows[done][done].max(1e-12);
            let (mut column, inverse) = ([0.0; 7], pivots[done].recip());
            column.iter_mut().zip(&rows).for_each(|(value, row)| *value = row[done]);
            for row in &mut rows[done + 1..] {
                row[done] *= inverse;
                for later in done + 1..7 {
                    row[later] -= row[done] * column[later];
                }
            }
        }
        Self { rows, pivots }
    }

    /// The summed squares of the residuals when all terms are free.
    pub fn residual(&self) -> f32 {
        self.pivots[6]
    }

    /// The summed squares of the points' offsets from their mean, along their longer and their shorter axis.
    pub fn levers(&self) -> [f32; 2] {
        let (uu, slant) = (self.pivots[1], self.rows[2][1]);
        let (mean, half_gap) = spectrum(uu, slant * uu, self.pivots[2] + slant * slant * uu);
        [mean + half_gap, mean - half_gap]
    }

    /// The best coefficients with the given quadratic terms.
    pub fn solve(&self, bend: &Bend) -> [f32; 6] {
        self.substitute([0.0, 0.0, 0.0, bend.terms.x, bend.terms.y, bend.terms.z], 0..3)
    }

    fn substitute(&self, mut c: [f32; 6], terms: Range<usize>) -> [f32; 6] {
        for term in terms.rev() {
            c[term] = self.rows[6][term] - (term + 1..6).map(|later| self.rows[later][term] * c[later]).sum::<f32>();
        }
        c
    }

    /// No curvature, one as on a cylinder or cone, or two: whichever is briefest, for residuals of variance `scatter`.
    pub fn simplest_bend(&self, scatter: f32, may_curve: bool) -> Bend {
        let (heights, pivots) = (Vec3::from_slice(&self.rows[6][3..]), Vec3::from_slice(&self.pivots[3..]));
        let missed = (heights * heights).dot(pivots) / (2.0 * scatter);
        if !may_curve || missed < NEGLIGIBLE {
            return Bend { missed, direction: Vec2::X, ..Bend::default() };
        }
        let [.., uu, uv, vv] = self.substitute([0.0; 6], 3..6);
        let direction = (Vec2::new(uu - vv, uv) * (uu + vv).signum()).normalize_or(Vec2::X);
        let flat = Bend { missed, direction, ..Bend::default() };
        let double = Bend {
            terms: Vec3::new(uu, uv, vv),
            direction,
            cost: CURVATURE_COST + SECOND_CURVATURE_COST,
            missed: 0.0,
            leverage: Vec3::new(1.0, 0.5, 1.0).dot(pivots.recip()),
        };
        // The terms of (u cos α + v sin α)², and the same times Lᵀ.
        let unit = Vec3::new((1.0 + direction.x) / 2.0, direction.y, (1.0 - direction.x) / 2.0);
        let rows = &self.rows;
        let turned = unit + Vec3::new(rows[4][3] * unit.y + rows[5][3] * unit.z, rows[5][4] * unit.z, 0.0);
        let (size, pull) = ((turned * turned).dot(pivots), (turned * heights).dot(pivots));
        let single = Bend {
            terms: unit * pull / size,
            direction,
            cost: CURVATURE_COST,
            missed: missed - pull * pull / (2.0 * size * scatter),
            leverage: double.leverage * 2.0 / 3.0,
        };
        let briefer = |a: Bend, b: Bend| if b.cost + b.missed < a.cost + a.missed { b } else { a };
        briefer(briefer(flat, single), double)
    }
}

impl Bend {
    /// The principal curvatures, the larger in size first.
    pub fn curvatures(&self) -> [f32; 2] {
        let (mean, half_gap) = spectrum(2.0 * self.terms.x, self.terms.y, 2.0 * self.terms.z);
        [mean + half_gap.copysign(mean), mean - half_gap.copysign(mean)]
    }
}

/// The mean of the eigenvalues of a symmetric 2 × 2 matrix, and half their difference.
fn spectrum(uu: f32, uv: f32, vv: f32) -> (f32, f32) {
    ((uu + vv) / 2.0, Vec2::new((uu - vv) / 2.0, uv).length())
}
