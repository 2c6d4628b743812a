//! How much a region's own points show: the unexplained points that it can have around it, and still stand out.

use gaussmap_core::Kind;
use gaussmap_fit::Primitive;

use crate::extent::Extent;
use crate::region::Region;

/// The most points in the shell for each of a plane's own. Kinds that can bend to more are allowed fewer.
const CROWDED: f64 = 0.4;
/// Size over RMS beyond which free form does not follow a primitive, so that crowding counts for less and less.
const SLENDER_PLANE: f64 = 35.0;
const SLENDER_PIPE: f64 = 22.0;
const SLENDER_OTHER: f64 = 100.0;
/// Length over width from which on a cylinder is a pipe, if it is also longer than its radius.
const PIPE: f64 = 5.0;
/// The least size over form error, for each parameter beyond two. Free form fits a torus about this well.
const TRUE_TO_FORM: f64 = 4.8;
/// The size of a strip is at most this many times its width: any crest of free form is straight for so long.
const STRIP: f64 = 3.0;
/// Points count as independent no more densely than one to so much length times width, over the RMS: on a plane, and on a
/// curved surface, which can follow a ripple or a rounded edge.
const CORRELATED_FLAT: f64 = 2.0;
const CORRELATED_CURVED: f64 = 8.0;
/// Yet one in so many always does, and with form error one in so many more for each unit of its square.
const SHARING: f64 = 8.0;
const SHARING_BY_FORM: f64 = 90.0;
/// A curved region with this share of the points of its cells is no ripple or edge of another, and counts as a plane does.
const ALONE: f64 = 0.88;
/// The width, over the RMS, of a ball of points: a point falls on a region that is no wider by chance.
const BALL: f64 = 6.0;
/// The nats by which a region must beat the best that chance would give in a cloud of its size: one in twenty.
const UNLIKELY: f64 = 3.0;
/// The independent points that it takes to fix a parameter.
const PER_PARAMETER: f64 = 2.0;
/// A cloud of so few points has few pieces that could stand out by chance, and each is allowed twice the crowd.
const SMALL_CLOUD: f64 = 300.0;

/// Negative if the region is too slight anyway. `cloud` counts all points, and `share` is its share of its cells.
/// A slice gains nothing by being slender.
pub(crate) fn room(
    region: &Region,
    Extent { length, width, .. }: Extent,
    cloud: usize,
    may_be_slice: bool,
    share: f64,
) -> f64 {
    let (kind, count, form) = (region.fit.primitive.kind, region.count() as f64, f64::from(region.form.0));
    let [freedom, flat] = [kind, Kind::Plane].map(|kind| Primitive::freedom(kind) as f64);
    let size = (length * width).sqrt();
    if size.min(STRIP * width) * region.fit.misfit.max(1.0) < TRUE_TO_FORM * (freedom - 2.0).max(2.0) * form {
        return -1.0;
    }
    let by_area =
        length * width / if kind == Kind::Plane || share > ALONE { CORRELATED_FLAT } else { CORRELATED_CURVED };
    let independent = count.min(by_area.max(count / (SHARING + SHARING_BY_FORM * form * form)));
    let by_chance = ((cloud as f64).ln() + UNLIKELY) / (width / BALL).ln_1p();
    let spare = 1.0 - (PER_PARAMETER * freedom + by_chance) / independent;
    let slender = match kind {
        Kind::Plane => SLENDER_PLANE,
        Kind::Cylinder if length > PIPE * width && length * region.rms() > region.fit.primitive.radius => SLENDER_PIPE,
        _ => SLENDER_OTHER,
    };
    let slenderness = if may_be_slice { 1.0 } else { (size / slender).max(1.0) };
    let leniency = 1.0 + SMALL_CLOUD / cloud as f64;
    CROWDED * leniency * slenderness * spare * count * flat / freedom - PER_PARAMETER * (freedom - flat)
}
