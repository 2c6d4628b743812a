//! A fixed number of floats that the compiler keeps in vector registers.
//!
//! The number of lanes, and so the order of every sum, is the same on all processors.
//!
//! ```
//! use gaussmap_lanes::{Lanes, vectorised};
//!
//! let values = Lanes(std::array::from_fn(|lane| lane as f32));
//! assert_eq!(vectorised(|| values.squared().sum()), 140.0);
//! ```

use std::ops::{Add, AddAssign, Div, Mul, Sub};

/// The number of floats: one register of AVX2, or two of NEON.
pub const LANES: usize = 8;

/// Floats that are worked on together.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(32))]
pub struct Lanes(pub [f32; LANES]);

/// Runs `work` compiled for the widest vectors that this processor has. Only inlined code gains.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    fearless_simd::dispatch!(fearless_simd::Level::new(), _ => work())
}

impl Lanes {
    /// The same value in every lane.
    #[inline(always)]
    pub fn splat(value: f32) -> Self {
        Self([value; LANES])
    }

    /// A function of two values, lane by lane.
    #[inline(always)]
    pub fn zip(mut self, other: Self, f: impl Fn(f32, f32) -> f32) -> Self {
        for lane in 0..LANES {
            self.0[lane] = f(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    fn map(self, f: impl Fn(f32) -> f32) -> Self {
        self.zip(self, |a, _| f(a))
    }

    /// The square roots.
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        self.map(f32::sqrt)
    }

    /// The reciprocals.
    #[inline(always)]
    pub fn recip(self) -> Self {
        self.map(f32::recip)
    }

    /// The squares.
    #[inline(always)]
    pub fn squared(self) -> Self {
        self * self
    }

    /// Each value, or the limit if that is less.
    #[inline(always)]
    pub fn at_most(self, limit: f32) -> Self {
        self.map(|a| if a < limit { a } else { limit })
    }

    /// Each value, or the limit if that is more.
    #[inline(always)]
    pub fn at_least(self, limit: f32) -> Self {
        self.map(|a| if a > limit { a } else { limit })
    }

    /// 1 where the value exceeds the other, and 0 elsewhere.
    #[inline(always)]
    pub fn exceeds(self, other: Self) -> Self {
        self.zip(other, |a, b| if a > b { 1.0 } else { 0.0 })
    }

    /// The logarithm of positive normal numbers: ln(2ᵉ m) = e ln 2 + 2 atanh((m − 1)/(m + 1)), with m near 1.
    #[inline(always)]
    pub fn ln(self) -> Self {
        const SQRT_HALF: i32 = std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32;
        let exponent = |a: f32| (a.to_bits() as i32).wrapping_sub(SQRT_HALF) >> 23;
        let mantissa = self.map(|a| f32::from_bits((a.to_bits() as i32).wrapping_sub(exponent(a) << 23) as u32));
        let s = (mantissa - 1.0) / (mantissa + 1.0);
        let s2 = s * s;
        let series = s * (((s2 * (2.0 / 7.0) + 0.4) * s2 + 2.0 / 3.0) * s2 + 2.0);
        series + self.map(|a| exponent(a) as f32) * std::f32::consts::LN_2
    }

    /// The sum, taken in a fixed tree. Hiding the value keeps the code that made it from being split into single lanes.
    #[inline(always)]
    pub fn sum(self) -> f64 {
        let [a, b, c, d, e, f, g, h] = std::hint::black_box(self).0.map(f64::from);
        ((a + e) + (c + g)) + ((b + f) + (d + h))
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl $name for Lanes {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, f32::$method)
            }
        }

        impl $name<f32> for Lanes {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f32) -> Self {
                self.$method(Self::splat(other))
            }
        }

        impl $name<Lanes> for f32 {
            type Output = Lanes;
            #[inline(always)]
            fn $method(self, other: Lanes) -> Lanes {
                Lanes::splat(self).$method(other)
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl AddAssign for Lanes {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

#[cfg(test)]
proptest::proptest! {
    #[test]
    fn the_logarithm_matches_the_standard_one(power in -80.0f32..80.0) {
        let value = power.exp();
        let error = (Lanes::splat(value).ln().0[3] - value.ln()).abs();
        proptest::prop_assert!(error < 3e-7 * (1.0 + power.abs()));
    }
}
