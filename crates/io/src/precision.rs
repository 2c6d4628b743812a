//! Notices survey coordinates that have been through single precision.

use glam::DVec3;

/// Enough values that their all being float32 numbers is no accident.
const FEWEST: usize = 16;
/// The points looked at; any more would not change the verdict.
const SAMPLE: usize = 4096;
/// Float32 spends its 24 bits on the offset, not the scene, once it leaves fewer steps than this across the cloud.
const FEWEST_STEPS: f64 = 1e5;
/// Steps under a millimetre harm no survey. Survey coordinates are in metres or feet.
const SMALLEST_STEP: f64 = 0.0009;
/// Text rounds a float32 number again, but by less than this share of a step.
const ON_GRID: f64 = 0.02;

/// Says so if the coordinates are float32 numbers so far from the origin that they come in coarse steps.
pub(crate) fn warning(points: &[DVec3]) -> Option<String> {
    let stride = points.len().div_ceil(SAMPLE).max(1);
    let sample: Vec<DVec3> = points.iter().step_by(stride).copied().filter(|point| point.is_finite()).collect();
    let extent = crate::Extent::of(&sample);
    let steps = (0..3).filter(|_| sample.len() >= FEWEST).filter_map(|axis| {
        let nearest = extent.min[axis].abs().min(extent.max[axis].abs()) as f32;
        let step = f64::from(nearest.next_up() - nearest);
        let in_steps = |point: &DVec3| point[axis] / step;
        let on_grid = sample.iter().map(in_steps).all(|steps| (steps - steps.round()).abs() < ON_GRID);
        // Whole numbers are float32 numbers by nature, so some value must use the last bit.
        let uses_last_bit = sample.iter().map(in_steps).any(|steps| steps.round() % 2.0 != 0.0);
        let coarse = step > SMALLEST_STEP && (extent.max - extent.min).max_element() < FEWEST_STEPS * step;
        let varies = extent.min[axis] < extent.max[axis];
        (on_grid && uses_last_bit && coarse && varies).then_some((step, ["x", "y", "z"][axis]))
    });
    let (step, axis) = steps.max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(format!(
        "the coordinates were saved as float32, which has rounded {axis} to steps of {step}; \
         export the scan again as LAS, E57 or double precision"
    ))
}
