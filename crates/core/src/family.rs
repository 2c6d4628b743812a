use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Shapes that stand in one relation to each other, within their error bars.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Family {
    /// Its index in the model.
    pub id: usize,
    /// What its shapes have in common.
    pub relation: Relation,
    /// The ids of its shapes, ascending.
    pub shapes: Vec<usize>,
    /// For a parallel family, the ids of the parallel families whose direction is at right angles to its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub perpendicular_to: Vec<usize>,
}

/// What the shapes of a [`Family`] have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Relation {
    /// One direction, of normals and axes alike. Every shape but a sphere is in one such family, if only by itself.
    Parallel,
    /// One plane.
    Coplanar,
    /// One axis.
    Coaxial,
}
