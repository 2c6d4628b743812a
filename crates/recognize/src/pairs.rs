//! Counts every pair of surfels by its three angles, and by its distance and convexity.
//!
//! With d the line between the two points, the angles are (n₁, n₂), (n₁, d) and (n₂, d), each folded to [0°, 90°].

use std::f32::consts::FRAC_2_PI;

use gaussmap_lanes::vectorised;

use crate::surfels::Surfels;

/// The bins of each angle in a joint histogram: the paper's best.
pub(crate) const BINS: usize = 6;
/// Swapping the points swaps the last two angles, so only their unordered pairs differ.
const ANGLE_CELLS: usize = BINS * BINS * (BINS + 1) / 2;
/// The cells at one knot of distance: every angle cell with (n₁·n₂)(n₁·d)(n₂·d) negative, as on a ball, then positive.
pub(crate) const CELLS_PER_KNOT: usize = 2 * ANGLE_CELLS;
/// Pairs nearer than 2⁻⁴ of the mean distance share nearly all their neighbours, so their normals say nothing.
const NEAREST_KNOT: i32 = -8;
/// Reaches 2⁵ times the mean distance.
const KNOTS: usize = 20;
/// A product of three cosines below this has the sign of its rounding errors, as on an exact plane.
const FLAT: f32 = 1e-6;
/// The steps in which a pair is shared between two knots. Half a million pairs' shares must fit in 32 bits.
const SHARE_BITS: u32 = 10;

/// A pair, by the cosines of its angles with their signs.
#[derive(Clone, Copy)]
struct Pair {
    cosines: [f32; 3],
    squared_distance: f32,
}

/// The paper's histogram of `bins`³ cells, in which each pair counts both ways.
pub(crate) fn angles(surfels: &Surfels, bins: usize) -> Vec<f64> {
    let side = bins as f32;
    let tallies = tally(
        surfels,
        bins.pow(3),
        #[inline(always)]
        move |Pair { cosines: [a, b, c], .. }| ((bin(a, side) * side + bin(b, side)) * side + bin(c, side), 0),
    );
    let swapped = |cell: usize| (cell / (bins * bins) * bins + cell % bins) * bins + cell / bins % bins;
    (0..tallies.len()).map(|cell| tallies[cell].0 + tallies[swapped(cell)].0).collect()
}

/// The joint histogram, knot by knot, with the number of its first knot. Knot k lies at the distance 2^(k/2), measured
/// so that the surfels' mean distance is `size`. A pair is shared between the knots on either side of it.
pub(crate) fn joint(surfels: &Surfels, size: f64) -> (i32, Vec<f64>) {
    const SLOTS_PER_KNOT: usize = 3 * ANGLE_CELLS;
    const UNCOUNTED: usize = KNOTS * SLOTS_PER_KNOT;
    let first = (size * size).log2().floor() as i32 + NEAREST_KNOT;
    // Knots are octaves of the squared distance, so its exponent is the knot and its mantissa the share of the next.
    let gain = (size * size / 2f64.powi(first)) as f32;
    let (side, nearest, farthest) = (BINS as f32, 2f32.powi(NEAREST_KNOT), 2f32.powi(KNOTS as i32 - 1));
    let tallies = tally(
        surfels,
        UNCOUNTED + 1,
        #[inline(always)]
        move |Pair { cosines: [a, b, c], squared_distance }| {
            let (one, other) = (bin(b, side), bin(c, side));
            let (low, high) = if one < other { (one, other) } else { (other, one) };
            let cell = bin(a, side) * (ANGLE_CELLS / BINS) as f32 + high * (high + 1.0) / 2.0 + low;
            let product = a * b * c;
            // Negative, positive or flat. A flat pair is later shared evenly between the other two.
            let bend = if product < -FLAT {
                0.0
            } else if product > FLAT {
                1.0
            } else {
                2.0
            };
            let scaled = squared_distance * gain;
            let bits = scaled.to_bits();
            let knot = ((bits >> 23) as i32).wrapping_sub(127) as f32;
            let slot = knot * SLOTS_PER_KNOT as f32 + bend * ANGLE_CELLS as f32 + cell;
            let counted = (squared_distance >= nearest) & (scaled >= 1.0) & (scaled < farthest);
            (if counted { slot } else { UNCOUNTED as f32 }, (bits & 0x7f_ffff) >> (23 - SHARE_BITS))
        },
    );
    let mut counts = vec![0.0; KNOTS * CELLS_PER_KNOT];
    for (slot, &(count, shares)) in tallies[..UNCOUNTED].iter().enumerate().filter(|(_, (count, _))| *count > 0.0) {
        let (knot, bend, cell) = (slot / SLOTS_PER_KNOT, slot / ANGLE_CELLS % 3, slot % ANGLE_CELLS);
        let next = shares / f64::from(1 << SHARE_BITS);
        for (half, weight) in [[1.0, 0.0], [0.0, 1.0], [0.5, 0.5]][bend].into_iter().enumerate() {
            let at = knot * CELLS_PER_KNOT + half * ANGLE_CELLS + cell;
            counts[at] += weight * (count - next);
            counts[at + CELLS_PER_KNOT] += weight * next;
        }
    }
    let used = counts.iter().rposition(|&count| count > 0.0).map_or(0, |last| last + 1);
    counts.truncate(used.next_multiple_of(CELLS_PER_KNOT));
    (first, counts)
}

/// For each of the `slots`, the number of pairs that `place` puts there and the sum of the shares that it gives them.
/// The sums are whole numbers, so the order of the points cannot change them.
fn tally(surfels: &Surfels, slots: usize, place: impl Fn(Pair) -> (f32, u32) + Copy) -> Vec<(f64, f64)> {
    // An entry has the number in its upper 32 bits, and the sum in its lower.
    let mut table = vec![0u64; slots];
    let (mut places, mut shares) = (vec![0; surfels.len()], vec![0; surfels.len()]);
    for last in 1..surfels.len() {
        let (places, shares) = (&mut places[..last], &mut shares[..last]);
        vectorised(
            #[inline(always)]
            || place_pairs(surfels, place, places, shares),
        );
        for (&slot, &share) in places.iter().zip(&*shares) {
            let entry = &mut table[slot as usize];
            *entry = entry.wrapping_add(1 << 32 | u64::from(share));
        }
    }
    table.into_iter().map(|entry| ((entry >> 32) as f64, f64::from(entry as u32))).collect()
}

/// Places the pairs that the first `places.len()` surfels make with the next one.
#[inline(always)]
fn place_pairs(surfels: &Surfels, place: impl Fn(Pair) -> (f32, u32), places: &mut [u32], shares: &mut [u32]) {
    let (last, Surfels { points: [x, y, z], normals: [u, v, w], .. }) = (places.len(), surfels);
    let (x0, y0, z0, u0, v0, w0) = (x[last], y[last], z[last], u[last], v[last], w[last]);
    let (x, y, z, u, v, w) = (&x[..last], &y[..last], &z[..last], &u[..last], &v[..last], &w[..last]);
    let shares = &mut shares[..last];
    for i in 0..last {
        let (dx, dy, dz) = (x[i] - x0, y[i] - y0, z[i] - z0);
        let squared_distance = dx * dx + dy * dy + dz * dz;
        let inverse = (squared_distance + f32::MIN_POSITIVE).sqrt().recip();
        let cosines = [
            u0 * u[i] + v0 * v[i] + w0 * w[i],
            (u0 * dx + v0 * dy + w0 * dz) * inverse,
            (u[i] * dx + v[i] * dy + w[i] * dz) * inverse,
        ];
        let (slot, share) = place(Pair { cosines, squared_distance });
        (places[i], shares[i]) = ((slot + WHOLE).to_bits() & 0x3f_ffff, share);
    }
}

/// Adding this rounds a small number to a whole one, which then stands in the low bits. Casts do not vectorise.
const WHOLE: f32 = (3 << 22) as f32;

/// Which of `bins` equal parts of [0°, 90°] holds the folded angle of this cosine.
#[inline(always)]
fn bin(cosine: f32, bins: f32) -> f32 {
    let c = cosine.abs();
    let c = if c < 1.0 { c } else { 1.0 };
    // Abramowitz and Stegun 4.4.45, good to 0.004°. It stays below 90°.
    let angle = (1.0 - c).sqrt() * (1.570_728_8 + c * (-0.212_114_4 + c * (0.074_261 - c * 0.018_729_3)));
    (angle * (FRAC_2_PI * bins) - 0.5 + WHOLE) - WHOLE
}

#[cfg(test)]
mod tests {
    use gaussmap_synth::Scene;
    use glam::Vec3;

    use super::*;

    /// The surfels of a small house, and each pair's folded bins, convexity and distance by the definitions.
    fn by_definition(bins: usize) -> (Surfels, Vec<([usize; 3], f32, f64)>) {
        let cloud = Scene::preset("house").unwrap().points(150).generate().unwrap().cloud;
        let surfels = Surfels::new(&cloud.points).unwrap();
        let at = |axes: &[Vec<f32>; 3], i: usize| Vec3::from(axes.each_ref().map(|axis| axis[i]));
        let pair = |(i, j)| {
            let (line, distance) = (at(&surfels.points, j) - at(&surfels.points, i)).normalize_and_length();
            let (n1, n2) = (at(&surfels.normals, i), at(&surfels.normals, j));
            let cosines = [n1.dot(n2), n1.dot(line), n2.dot(line)];
            let bin =
                |cosine: f32| ((cosine.abs().min(1.0).acos().to_degrees() / 90.0 * bins as f32) as usize).min(bins - 1);
            (cosines.map(bin), cosines.iter().product(), f64::from(distance))
        };
        let pairs = (0..150).flat_map(|i| (0..i).map(move |j| (i, j))).map(pair).collect();
        (surfels, pairs)
    }

    /// The share of the pairs that are in another cell. A few lie within rounding of a bin's edge.
    fn misplaced(counts: &[f64], expected: &[f64]) -> f64 {
        let difference = expected.iter().enumerate().map(|(cell, count)| count - counts.get(cell).unwrap_or(&0.0));
        difference.map(f64::abs).sum::<f64>() / 2.0 / expected.iter().sum::<f64>()
    }

    #[test]
    fn angles_match_their_definition_for_any_number_of_bins() {
        for bins in [2, 4, 6, 11, 32] {
            let (surfels, pairs) = by_definition(bins);
            let mut expected = vec![0.0; bins.pow(3)];
            for ([a, b, c], ..) in pairs {
                expected[(a * bins + b) * bins + c] += 1.0;
                expected[(a * bins + c) * bins + b] += 1.0;
            }
            assert!(misplaced(&angles(&surfels, bins), &expected) < 0.003, "{bins} bins");
        }
    }

    #[test]
    fn the_joint_histogram_matches_its_definition() {
        let (surfels, pairs) = by_definition(BINS);
        let (first, counts) = joint(&surfels, surfels.size);
        let mut expected = vec![0.0; KNOTS * CELLS_PER_KNOT];
        for ([a, b, c], product, distance) in pairs.into_iter().filter(|pair| pair.2 >= 1.0 / 16.0) {
            let squared = (distance * surfels.size).powi(2);
            let (knot, next) = (squared.log2().floor(), squared / squared.log2().floor().exp2() - 1.0);
            let cell =
                (knot as i32 - first) as usize * CELLS_PER_KNOT + a * 21 + b.max(c) * (b.max(c) + 1) / 2 + b.min(c);
            let twisted = if product.abs() <= FLAT { 0.5 } else { f64::from(product > 0.0) };
            for (cell, weight) in [(cell, 1.0 - twisted), (cell + ANGLE_CELLS, twisted)] {
                expected[cell] += weight * (1.0 - next);
                expected[cell + CELLS_PER_KNOT] += weight * next;
            }
        }
        assert!(misplaced(&counts, &expected) < 0.002);
    }
}
