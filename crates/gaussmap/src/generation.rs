//! Synthetic clouds, from a preset or a scene file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use gaussmap_io::Cause;
use gaussmap_synth::{Scene, Synthetic};

use crate::{Detection, Error, Scan};

/// The largest scene file: ten thousand parts take a tenth of it.
const MAX_BYTES: usize = 16 << 20;

/// The scene in a TOML file, or the preset of that name. A name without a folder or an extension is a preset,
/// unless only a file has it.
pub fn read_scene(name: impl AsRef<Path>) -> Result<Scene, Error> {
    let path = name.as_ref();
    if path.extension().is_none() && path.components().count() <= 1 {
        let preset = Scene::preset(&path.to_string_lossy());
        if preset.is_ok() || !path.is_file() {
            return Ok(preset?);
        }
    }
    let read = || -> Result<Scene, Cause> {
        let mut bytes = Vec::new();
        File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > MAX_BYTES {
            return Err("a scene file holds at most 16 MiB".into());
        }
        encoding_rs::UTF_8.decode(&bytes).0.parse().map_err(|error: gaussmap_synth::Error| error.to_string().into())
    };
    Ok(read().map_err(|cause| gaussmap_io::Error::new(path, cause))?)
}

/// A synthetic cloud, with what a faultless detector would find in it: each face's surface as built, bounded where its
/// points end.
pub fn generate(scene: &Scene) -> Result<Detection, Error> {
    let Synthetic { cloud, mut truth } = scene.generate()?;
    gaussmap_outline::outline(&cloud, &mut truth);
    Ok(Detection::new(Scan::from(cloud), truth))
}

impl From<gaussmap_synth::Error> for Error {
    fn from(error: gaussmap_synth::Error) -> Self {
        Self::Invalid(error.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_demo_file_is_the_demo_preset() {
        let stored = crate::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/demo.ply")).unwrap().cloud;
        let made = &generate(&read_scene("demo").unwrap()).unwrap().scan.cloud;
        assert_eq!((stored.points.len(), &stored.units), (made.points.len(), &made.units));
        let same = stored.points.iter().zip(&made.points).all(|(a, b)| a.distance(*b) < 1e-9);
        assert!(same, "run `gaussmap generate demo -o fixtures/demo.ply`");
    }

    #[test]
    fn the_truth_is_bounded() {
        let model = generate(&read_scene("two-cylinders").unwrap()).unwrap().model;
        let side = 4.0 * std::f64::consts::TAU;
        assert!(model.shapes.iter().all(|shape| (shape.area.unwrap() / side - 1.0).abs() < 0.02));
    }
}
