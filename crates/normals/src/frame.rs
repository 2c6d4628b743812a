use gaussmap_core::{median, quantile};
use glam::{DVec3, Vec3};

/// Points enough for a steady median.
const SAMPLE: usize = 1001;

/// The shift and scale that bring a cloud to the origin and to unit size, where f32 keeps its detail.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// The point of the cloud's coordinates that becomes the origin.
    pub center: DVec3,
    /// The length, in the cloud's units, that becomes 1.
    pub scale: f64,
}

impl Frame {
    /// Takes medians, so that stray points do not move it.
    pub fn of(points: &[DVec3]) -> Self {
        let finite = |stride| points.iter().step_by(stride).copied().filter(|p| p.is_finite()).collect::<Vec<_>>();
        let mut sample = finite((points.len() / SAMPLE) | 1);
        if sample.len() < SAMPLE / 10 {
            sample = finite(1);
        }
        let center = DVec3::from([0, 1, 2].map(|axis| median(sample.iter().map(|p| p[axis]))));
        let distances = sample.iter().map(|&p| (p - center).abs().max_element()).filter(|d| d.is_normal());
        Self { center, scale: quantile(distances, 0.5).unwrap_or(1.0) }
    }

    /// A point of the cloud, in this frame.
    pub fn to_local(&self, point: DVec3) -> Vec3 {
        ((point - self.center) * self.scale.recip()).as_vec3()
    }
}
