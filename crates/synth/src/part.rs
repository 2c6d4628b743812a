use glam::DVec3;
use serde::Deserialize;

/// Something in a scene. Each of its faces is one true shape.
///
/// An arc runs anticlockwise about the axis from the direction `start`, which by default is x (y for an axis near x).
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
#[allow(missing_docs)]
pub enum Part {
    /// A flat polygon, its corners in order round it.
    #[serde(alias = "Plane", alias = "PLANE")]
    Plane {
        corners: Vec<DVec3>,
        #[serde(default)]
        holes: Vec<Hole>,
    },
    /// A flat disc or ring.
    #[serde(alias = "Disc", alias = "DISC")]
    Disc {
        center: DVec3,
        normal: DVec3,
        radius: f64,
        #[serde(default)]
        inner_radius: f64,
    },
    /// An upright box on the middle of its `base`, turned anticlockwise about z.
    #[serde(alias = "Box", alias = "BOX")]
    Box {
        base: DVec3,
        size: DVec3,
        #[serde(default)]
        turn_deg: f64,
        #[serde(default = "yes")]
        bottom: bool,
    },
    /// A polygon drawn out `along` a vector.
    #[serde(alias = "Prism", alias = "PRISM")]
    Prism {
        corners: Vec<DVec3>,
        along: DVec3,
        #[serde(default = "yes")]
        bottom: bool,
    },
    /// A polygon joined to a point.
    #[serde(alias = "Pyramid", alias = "PYRAMID")]
    Pyramid {
        corners: Vec<DVec3>,
        apex: DVec3,
        #[serde(default = "yes")]
        bottom: bool,
    },
    /// A cylinder with open ends.
    #[serde(alias = "Cylinder", alias = "CYLINDER")]
    Cylinder {
        from: DVec3,
        to: DVec3,
        radius: f64,
        #[serde(default = "full_turn")]
        arc_deg: f64,
        start: Option<DVec3>,
    },
    /// A cone with open ends: `radius` at `from`, and `end_radius` at `to`.
    #[serde(alias = "Cone", alias = "CONE")]
    Cone {
        from: DVec3,
        to: DVec3,
        radius: f64,
        #[serde(default)]
        end_radius: f64,
        #[serde(default = "full_turn")]
        arc_deg: f64,
        start: Option<DVec3>,
    },
    /// A whole sphere.
    #[serde(alias = "Sphere", alias = "SPHERE")]
    Sphere { center: DVec3, radius: f64 },
    /// A ring, or an arc of one.
    #[serde(alias = "Torus", alias = "TORUS")]
    Torus {
        center: DVec3,
        axis: DVec3,
        major_radius: f64,
        minor_radius: f64,
        #[serde(default = "full_turn")]
        arc_deg: f64,
        start: Option<DVec3>,
    },
    /// Cylinders along a path, joined at its corners by elbows whose centre lines have `bend_radius`.
    #[serde(alias = "Pipe", alias = "PIPE")]
    Pipe { path: Vec<DVec3>, radius: f64, bend_radius: f64 },
    /// A free-form lump of about this radius. Its points belong to no shape.
    #[serde(alias = "Lump", alias = "LUMP")]
    Lump { center: DVec3, radius: f64 },
}

/// A round hole in a plane.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hole {
    /// Its centre, on the plane.
    pub center: DVec3,
    /// Its radius.
    pub radius: f64,
}

fn yes() -> bool {
    true
}

fn full_turn() -> f64 {
    360.0
}

fn vectors(points: impl IntoIterator<Item = impl Into<DVec3>>) -> Vec<DVec3> {
    points.into_iter().map(Into::into).collect()
}

impl Part {
    /// A polygon without holes.
    pub fn plane(corners: impl IntoIterator<Item = impl Into<DVec3>>) -> Self {
        Self::Plane { corners: vectors(corners), holes: Vec::new() }
    }

    /// The parallelogram that two edges span from a corner.
    pub fn rectangle(corner: impl Into<DVec3>, u: impl Into<DVec3>, v: impl Into<DVec3>) -> Self {
        let (corner, u, v) = (corner.into(), u.into(), v.into());
        Self::plane([corner, corner + u, corner + u + v, corner + v])
    }

    /// A disc without a hole.
    pub fn disc(center: impl Into<DVec3>, normal: impl Into<DVec3>, radius: f64) -> Self {
        Self::Disc { center: center.into(), normal: normal.into(), radius, inner_radius: 0.0 }
    }

    /// A closed box along the axes, on the middle of its `base`.
    pub fn cuboid(base: impl Into<DVec3>, size: impl Into<DVec3>) -> Self {
        Self::Box { base: base.into(), size: size.into(), turn_deg: 0.0, bottom: true }
    }

    /// A whole cylinder.
    pub fn cylinder(from: impl Into<DVec3>, to: impl Into<DVec3>, radius: f64) -> Self {
        Self::Cylinder { from: from.into(), to: to.into(), radius, arc_deg: full_turn(), start: None }
    }

    /// A whole cone, pointed if `end_radius` is 0.
    pub fn cone(from: impl Into<DVec3>, to: impl Into<DVec3>, radius: f64, end_radius: f64) -> Self {
        Self::Cone { from: from.into(), to: to.into(), radius, end_radius, arc_deg: full_turn(), start: None }
    }

    /// A sphere.
    pub fn sphere(center: impl Into<DVec3>, radius: f64) -> Self {
        Self::Sphere { center: center.into(), radius }
    }

    /// A whole torus.
    pub fn torus(center: impl Into<DVec3>, axis: impl Into<DVec3>, major_radius: f64, minor_radius: f64) -> Self {
        let (center, axis) = (center.into(), axis.into());
        Self::Torus { center, axis, major_radius, minor_radius, arc_deg: full_turn(), start: None }
    }

    /// A pipe with elbows.
    pub fn pipe(path: impl IntoIterator<Item = impl Into<DVec3>>, radius: f64, bend_radius: f64) -> Self {
        Self::Pipe { path: vectors(path), radius, bend_radius }
    }

    /// A lump.
    pub fn lump(center: impl Into<DVec3>, radius: f64) -> Self {
        Self::Lump { center: center.into(), radius }
    }

    /// Only an arc of a cylinder, cone or torus. Other parts stay as they are.
    pub fn arc(mut self, degrees: f64) -> Self {
        if let Self::Cylinder { arc_deg, .. } | Self::Cone { arc_deg, .. } | Self::Torus { arc_deg, .. } = &mut self {
            *arc_deg = degrees;
        }
        self
    }
}
