//! The descriptor of an object, and the distances between descriptors.

use std::fmt;
use std::ops::Range;

use gaussmap_lanes::{LANES, Lanes, vectorised};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::pairs::{self, BINS, CELLS_PER_KNOT};
use crate::surfels::Surfels;

/// The stored value of a share of 1. The dot product of two histograms then fits in 31 bits.
const FULL: f64 = i16::MAX as f64;

/// How objects are described and learnt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Method {
    /// Angles jointly with distance and convexity, and kernel ridge regression. Size tells objects apart.
    #[default]
    Joint,
    /// The same, with distances relative to the object's own size.
    ScaleFree,
    /// Jones and Aoun's: angles alone, and one ε-SVR a class with a χ² kernel. It ignores size.
    Paper {
        /// The bins of each angle, from 2 to [`Method::MOST_BINS`].
        bins: usize,
    },
}

impl Method {
    /// The paper's method, with the number of bins that it found best.
    pub const PAPER: Self = Self::Paper { bins: BINS };
    /// Bins of under 3° are finer than the normals, and give 32,768 cells.
    pub const MOST_BINS: usize = 32;

    /// The histogram of the finite ones among `points`.
    pub fn describe(self, points: &[DVec3]) -> Result<Histogram, Error> {
        self.check()?;
        let surfels = Surfels::new(points)?;
        let (first_knot, counts) = match self {
            Self::Joint => pairs::joint(&surfels, surfels.size),
            Self::ScaleFree => pairs::joint(&surfels, 1.0),
            Self::Paper { bins } => (0, pairs::angles(&surfels, bins)),
        };
        let total: f64 = counts.iter().sum();
        let roots: Vec<_> = counts.iter().map(|count| ((count / total).sqrt() * FULL + 0.5) as i16).collect();
        Ok(Histogram {
            method: self,
            size: surfels.size,
            first_knot: first_knot as i16,
            energy: dot(&roots, &roots),
            roots,
        })
    }

    /// The cells of a histogram at one knot of distance.
    pub fn cells_per_knot(self) -> usize {
        if let Self::Paper { bins } = self { bins.pow(3) } else { CELLS_PER_KNOT }
    }

    /// Refuses an impossible number of bins.
    pub fn check(self) -> Result<(), Error> {
        match self {
            Self::Paper { bins } if !(2..=Self::MOST_BINS).contains(&bins) => {
                Err(Error::Invalid(format!("an angle has from 2 to {} bins, not {bins}", Self::MOST_BINS)))
            }
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Joint => write!(f, "joint"),
            Self::ScaleFree => write!(f, "joint, scale-free"),
            Self::Paper { bins } => write!(f, "paper, {bins} bins"),
        }
    }
}

/// How the pairs of an object's points are spread over the cells of a [`Method`].
///
/// It does not change when the object is turned or moved, or its points are reordered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Histogram {
    method: Method,
    size: f64,
    first_knot: i16,
    /// The square root of each cell's share, times [`FULL`].
    roots: Vec<i16>,
    /// The sum of their squares.
    energy: i32,
}

impl Histogram {
    /// The method that made it.
    pub fn method(&self) -> Method {
        self.method
    }

    /// The mean distance between two of the object's points.
    pub fn size(&self) -> f64 {
        self.size
    }

    /// The knots of distance that hold its pairs: see [`Histogram::shares`]. The paper's method has only knot 0.
    pub fn knots(&self) -> Range<i32> {
        let first = i32::from(self.first_knot);
        first..first + (self.roots.len() / self.method.cells_per_knot()) as i32
    }

    /// The share of the pairs in each cell of each of the `knots`. Knot k lies at the distance 2^(k/2): in the cloud's
    /// unit, or for [`Method::ScaleFree`] in units of [`Histogram::size`].
    pub fn shares(&self, knots: Range<i32>) -> Vec<f32> {
        let (cells, own) = (self.method.cells_per_knot(), self.knots());
        let mut shares = vec![0.0; knots.len() * cells];
        for knot in knots.start.max(own.start)..knots.end.min(own.end) {
            let roots = &self.roots[(knot - own.start) as usize * cells..][..cells];
            for (share, &root) in shares[(knot - knots.start) as usize * cells..].iter_mut().zip(roots) {
                *share = (f64::from(root).powi(2) / f64::from(self.energy)) as f32;
            }
        }
        shares
    }

    /// ½ Σ (p − q)² / (p + q) over the cells: 0 for equal histograms, and 1 for those that share no cell.
    /// Both must be of one method.
    pub fn chi_squared(&self, other: &Self) -> f32 {
        // (p − q)² / (p + q) = p + q − 4 p q / (p + q), whose last term needs only the cells that both have.
        #[inline(always)]
        fn common(p: &[i16; LANES], q: &[i16; LANES]) -> Lanes {
            let (p, q) = (Lanes(p.map(f32::from)).squared(), Lanes(q.map(f32::from)).squared());
            p * q / (p + q + f32::MIN_POSITIVE)
        }
        let (ours, theirs) = self.overlap(other);
        let ((ours, our_rest), (theirs, their_rest)) = (ours.as_chunks(), theirs.as_chunks());
        let padded = |rest: &[i16]| std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(0));
        let mut sum = common(&padded(our_rest), &padded(their_rest));
        let sum = vectorised(
            #[inline(always)]
            move || {
                for (p, q) in ours.iter().zip(theirs) {
                    sum += common(p, q);
                }
                sum
            },
        );
        self.less_common(other, 4.0 * sum.sum())
    }

    /// The distance that the method's kernel takes: χ² for the paper's, and otherwise ½ Σ (√p − √q)².
    pub(crate) fn distance(&self, other: &Self) -> f32 {
        if matches!(self.method, Method::Paper { .. }) {
            return self.chi_squared(other);
        }
        let (ours, theirs) = self.overlap(other);
        self.less_common(other, 2.0 * f64::from(dot(ours, theirs)))
    }

    fn less_common(&self, other: &Self, common: f64) -> f32 {
        ((f64::from(self.energy) + f64::from(other.energy) - common).max(0.0) / (2.0 * FULL * FULL)) as f32
    }

    /// The cells of each at the knots that both have.
    fn overlap<'a>(&'a self, other: &'a Self) -> (&'a [i16], &'a [i16]) {
        let from_start_of = |later: &Self, own: &'a Self| {
            let skipped = (i32::from(later.first_knot) - i32::from(own.first_knot)).max(0) as usize * CELLS_PER_KNOT;
            own.roots.get(skipped..).unwrap_or_default()
        };
        let (ours, theirs) = (from_start_of(other, self), from_start_of(self, other));
        let len = ours.len().min(theirs.len());
        (&ours[..len], &theirs[..len])
    }
}

fn dot(a: &[i16], b: &[i16]) -> i32 {
    vectorised(
        #[inline(always)]
        move || a.iter().zip(b).fold(0i32, |sum, (&a, &b)| sum.wrapping_add(i32::from(a).wrapping_mul(b.into()))),
    )
}
