//! The first surface of a region.

use gaussmap_core::Kind;
use gaussmap_fit::{Fit, Hints, Loss, Primitive, Sample, refine};
use gaussmap_normals::{Cell, Patch};
use glam::DVec3;

use crate::criterion::{CURVED, Gain, simplest_of};
use crate::region::patch;

/// The largest misfit, in units of the noise, of the patch that a region starts from. The noise is known to about this.
const MISFIT: f64 = 1.5;
/// Roughness over width beyond which a site is clutter, and not even a tightly curved surface.
const THINNESS: f32 = 0.25;
/// Roughness over noise within which a site is smooth.
const SMOOTH: f32 = 2.0;
/// The cosine of 50°: sites that turn further from a seed lie across a crease.
const TURN: f32 = 0.64;
/// Length over noise beyond which a few points do not share a plane by chance.
const EXACTING: f32 = 100.0;
/// The fewest points that a surface is fitted to, and that must share an exact plane.
pub(crate) const FEWEST_POINTS: usize = 8;
const FEWEST_EXACT: usize = 6;

/// A seed of fewer points than this is the neighbourhood of one point.
const CELL_SEED: usize = 24;

/// Whether a site is worth a try.
pub(crate) fn is_promising(site: &Cell) -> bool {
    site.patch.roughness <= (THINNESS * site.patch.width).max(SMOOTH * site.noise) || is_exacting(site)
}

fn is_exacting(site: &Cell) -> bool {
    site.range.len() == 1 && site.patch.length > EXACTING * site.noise
}

/// Whether a site beside a seed is likely to lie on its face.
pub(crate) fn goes_with(seed: &Cell, other: &Cell) -> bool {
    seed.range.len() == 1
        || other.patch.normal.dot(seed.patch.normal).abs() > TURN
            && other.patch.roughness <= 3.0 * seed.patch.roughness.max(other.noise)
}

/// The simplest surface that fits a few points to within their noise.
pub(crate) fn surface(sample: &Sample, normals: &[(DVec3, DVec3)]) -> Option<Fit> {
    if sample.len() < FEWEST_POINTS {
        return None;
    }
    // A patch whose normals hardly turn is a quadric, and no primitive will fit it much better than that does.
    let Patch { roughness, thickness, width, .. } = patch(sample);
    let noise = sample.get(0).1 as f32;
    if roughness.is_finite() && roughness > (1.5 * SMOOTH * noise).max(thickness / 2.0) && thickness < 0.4 * width {
        return None;
    }
    // Richer kinds can wait until the region has grown, unless nothing else fits an exact patch, or a small ball.
    let kinds: &[Kind] = match (width > EXACTING * noise, sample.len() < CELL_SEED) {
        (true, _) => &CURVED,
        (false, true) if roughness < SMOOTH * noise && thickness > SMOOTH * noise => &[Kind::Cylinder, Kind::Sphere],
        (false, true) => &[Kind::Cylinder],
        (false, false) => &[Kind::Cylinder, Kind::Torus],
    };
    let fit = simplest_of(kinds, sample, Hints { normals, ..Hints::default() }, 1.0, Gain::is_significant)?;
    let left = 1.0 - Primitive::freedom(fit.primitive.kind) as f64 / sample.len() as f64;
    (fit.misfit <= MISFIT * left.sqrt()).then_some(fit)
}

/// A plane through a single point, which is the first of the sample, and most of the others. It finds a face of an
/// exact model whose every neighbourhood takes in other faces.
pub(crate) fn consensus(site: &Cell, sample: &Sample) -> Option<Fit> {
    if !is_exacting(site) {
        return None;
    }
    let origin = sample.get(0).0;
    let pairs = (1..sample.len().min(FEWEST_EXACT)).flat_map(|a| (1..a).map(move |b| [a, b]));
    let normals = pairs.filter_map(|[a, b]| (sample.get(a).0 - origin).cross(sample.get(b).0 - origin).try_normalize());
    let on_plane = |normal: DVec3| {
        sample.thinned(sample.len()).filter(move |(point, noise, _)| (*point - origin).dot(normal).abs() < 2.0 * noise)
    };
    let normal = normals.max_by_key(|&normal| on_plane(normal).count())?;
    let inliers: Sample = on_plane(normal).collect();
    (inliers.len() >= FEWEST_EXACT).then(|| refine(Primitive::plane(origin, normal), &inliers, Loss::Robust(2)))
}
