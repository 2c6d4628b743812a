//! One generated scene, clustered and judged against its truth.

use std::time::Instant;

use gaussmap::{ClusterMethod, ClusterOptions, DVec3, Kind, NormalCluster, Surface};
use gaussmap_normals::FixedNeighbourhood;
use gaussmap_synth::Scene;

/// A cluster is right if its axis and its ring are both this near the truth.
const TOLERANCE_DEG: f64 = 3.0;

/// How a run came out.
pub struct Trial {
    pub expected: usize,
    pub found: usize,
    /// The largest error of an axis, if every true cluster was found once, and no other.
    pub axis_error_deg: Option<f64>,
    pub mean_arc_error: Option<f64>,
    pub seconds: f64,
}

/// What the normals of a surface can tell of it.
#[derive(Clone, Copy)]
struct Ring {
    kind: Kind,
    axis: DVec3,
    latitude_deg: f64,
}

impl Ring {
    fn of_surface(surface: &Surface) -> Option<Self> {
        let latitude_deg = match surface {
            Surface::Plane(_) => 90.0,
            Surface::Cylinder(_) => 0.0,
            Surface::Cone(cone) => cone.half_angle_deg,
            Surface::Sphere(_) | Surface::Torus(_) => return None,
        };
        Some(Self { kind: surface.kind(), axis: surface.direction()?, latitude_deg })
    }

    fn of_cluster(cluster: &NormalCluster) -> Self {
        Self { kind: cluster.kind, axis: cluster.axis, latitude_deg: cluster.offset.asin().to_degrees() }
    }

    /// The angle between the axes, if the two are the same cluster.
    fn error_deg(&self, other: &Self) -> Option<f64> {
        let error = self.axis.cross(other.axis).length().min(1.0).asin().to_degrees();
        let is_near = error.max((self.latitude_deg - other.latitude_deg).abs()) < TOLERANCE_DEG;
        (self.kind == other.kind && is_near).then_some(error)
    }
}

impl Trial {
    /// Turns the scene by angles that follow from the seed, so that no face lines up with the coordinates.
    pub fn run(scene: Scene, seed: u64, method: ClusterMethod, thesis_normals: bool) -> anyhow::Result<Self> {
        let turn = DVec3::new(137.5, 84.9, 203.3) * seed as f64;
        let synthetic = scene.seed(seed).pose(turn, DVec3::ZERO).generate()?;
        let mut expected: Vec<Ring> = Vec::new();
        for ring in synthetic.truth.model.shapes.iter().filter_map(|shape| Ring::of_surface(&shape.surface)) {
            if expected.iter().all(|known| known.error_deg(&ring).is_none()) {
                expected.push(ring);
            }
        }

        let (options, start) = (ClusterOptions { method, ..ClusterOptions::default() }, Instant::now());
        let model = if thesis_normals {
            gaussmap::cluster_normals(FixedNeighbourhood::default().estimate(&synthetic.cloud), &options)?.model
        } else {
            gaussmap::cluster(&synthetic.cloud, &options)?.model
        };
        let seconds = start.elapsed().as_secs_f64();

        let error = |ring: &Ring| model.clusters.iter().find_map(|found| ring.error_deg(&Ring::of_cluster(found)));
        let worst = expected.iter().try_fold(0.0, |worst, ring| Some(error(ring)?.max(worst)));
        Ok(Self {
            expected: expected.len(),
            found: model.clusters.len(),
            axis_error_deg: worst.filter(|_| model.clusters.len() == expected.len()),
            mean_arc_error: model.mean_arc_error,
            seconds,
        })
    }
}

#[cfg(test)]
mod tests {
    use gaussmap_synth::THESIS_PRESETS;

    use super::*;

    fn assert_right(scene: Scene, method: ClusterMethod, within_deg: f64, name: &str) {
        let trial = Trial::run(scene, 1, method, false).unwrap();
        let is_right = trial.axis_error_deg.is_some_and(|error| error < within_deg);
        assert!(is_right, "{name} by {method}: {} of {}, {:?}°", trial.found, trial.expected, trial.axis_error_deg);
    }

    #[test]
    fn both_ring_methods_get_every_scene_of_the_thesis() {
        for (name, method) in THESIS_PRESETS.iter().flat_map(|n| [(n, ClusterMethod::Em), (n, ClusterMethod::Mcmc)]) {
            assert_right(Scene::preset(name).unwrap().points(10_000).noise(0.03), method, 1.0, name);
        }
    }

    #[test]
    fn every_method_gets_the_small_grids_of_chapter_3() {
        for name in &THESIS_PRESETS[..5] {
            for method in ClusterMethod::ALL {
                assert_right(Scene::preset(name).unwrap().noise(0.01), method, 1.0, name);
                assert_right(Scene::preset(name).unwrap().noise(0.05), method, TOLERANCE_DEG, name);
            }
        }
    }

    #[test]
    fn quarter_and_half_cylinders_are_cylinders() {
        for (arc, noise) in [(90, 0.001), (90, 0.03), (180, 0.001), (180, 0.03)] {
            let part = format!("kind = 'cylinder', from = [0, 0, 0], to = [0, 0, 4], radius = 1, arc_deg = {arc}");
            let scene: Scene = format!("noise = {noise}\npart = [{{ {part} }}]").parse().unwrap();
            for method in [ClusterMethod::Em, ClusterMethod::Mcmc] {
                assert_right(scene.clone(), method, 1.0, &part);
            }
        }
    }

    #[test]
    fn a_method_that_knows_only_planes_is_judged_wrong_on_a_silo() {
        let trial = Trial::run(Scene::preset("cone-cylinder").unwrap(), 1, ClusterMethod::Gmm, false).unwrap();
        assert_eq!((trial.expected, trial.axis_error_deg), (2, None));
    }
}
