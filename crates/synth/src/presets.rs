use crate::{Error, Scene};

/// Each name is that of a file in `presets/`.
macro_rules! presets {
    ($($name:literal),* $(,)?) => {
        /// The names of the built-in scenes.
        pub const PRESETS: &[&str] = &[$($name),*];
        const SOURCES: &[&str] = &[$(include_str!(concat!("../presets/", $name, ".toml"))),*];
    };
}

presets![
    "cube",
    "three-planes",
    "pyramid",
    "steps",
    "roof",
    "house",
    "two-cylinders",
    "cone-cylinder",
    "three-cylinders",
    "cone-cylinder-plane",
    "coupling",
    "house-silo",
    "demo",
    "office",
    "pipe-rack",
    "machined-part",
    "tabletop",
];

/// The twelve scenes of Patten's thesis. The first six hold only planes; the first five, of chapter 3, are grids.
pub const THESIS_PRESETS: &[&str] = PRESETS.split_at(12).0;

impl Scene {
    /// One of the [`PRESETS`].
    pub fn preset(name: &str) -> Result<Self, Error> {
        Self::preset_source(name)?.parse()
    }

    /// The TOML of one of the [`PRESETS`]. Letter case does not matter, and `_` or a space stands for `-`.
    pub fn preset_source(name: &str) -> Result<&'static str, Error> {
        let wanted = name.to_lowercase().replace(['_', ' '], "-");
        let index = PRESETS.iter().position(|&preset| preset == wanted);
        index.map(|index| SOURCES[index]).ok_or_else(|| Error::UnknownPreset(name.to_owned()))
    }
}
