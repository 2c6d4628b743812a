//! The report of a model and its scan.

use std::io::{self, Write};
use std::path::PathBuf;

use gaussmap_core::{Cloud, Model, Shape, Surface};
use gaussmap_normals::Survey;
use glam::{DVec3, Vec3};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use super::frame::Frame;
use super::page::{Page, web};
use super::sphere;
use super::surfaces::Surfaces;
use super::thin::{scramble, thin};
use crate::faces::KINDS;
use crate::number::Rounding;
use crate::{Unit, gmap_size, table};

/// Only this many of the largest shapes are listed, which keeps the page within its size.
const MOST_SHAPES: usize = 12_000;
/// The page takes at most about this many bytes.
const PAGE_BYTES: usize = 13_000_000;
/// What a shape's row and form take of that, and what a point does.
const SHAPE_BYTES: usize = 480;
const POINT_BYTES: usize = 12;
/// The least and most points that are shown of a large cloud. More would delay the page without graphics hardware.
const POINTS: [usize; 2] = [50_000, 300_000];
/// A point's deviation is stored in this many steps to its shape's RMS.
const STEPS_PER_RMS: f64 = 24.0;
/// Surfaces are stated in steps of this share of the frame, well below those of its 16-bit coordinates.
const FORM_STEP: f64 = 1e-6;
/// Points without a shape are shaded once and for all, as if lit from here.
const LIGHT: Vec3 = Vec3::new(0.36, -0.48, 0.8);

/// A page with a 3D view, the sphere of normals, and a table of the shapes.
#[derive(Clone, Copy, Debug)]
pub struct ShapeReport<'a> {
    /// The shapes.
    pub model: &'a Model,
    /// The scan's records. With none, only the surfaces are shown.
    pub points: &'a [DVec3],
    /// For each record, a shape's id or a negative number.
    pub labels: &'a [i32],
    /// The files that the model comes from. Only their names are shown.
    pub sources: &'a [PathBuf],
}

/// A surface in the frame's unit cube: enough to give its normal anywhere.
#[derive(Serialize)]
struct Form {
    origin: [f64; 3],
    axis: [f64; 3],
    /// A cone's half angle in radians, or a torus's major radius.
    bend: f64,
}

impl ShapeReport<'_> {
    /// Writes the page: at most 15 MB, whatever the size of the scan.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let model = self.model;
        let shapes = &model.shapes[..model.shapes.len().min(MOST_SHAPES)];
        let surfaces = Surfaces::new(shapes);
        let frame = Frame::new(self.points, surfaces.points());
        let (vertices, triangles) = (surfaces.vertices(&frame), surfaces.triangles());
        // Base 64 spends four bytes on three.
        let taken = (vertices.len() + triangles.len()) * 4 / 3 + shapes.len() * SHAPE_BYTES;
        let wanted = (PAGE_BYTES.saturating_sub(taken) / POINT_BYTES).clamp(POINTS[0], POINTS[1]);
        let [points, deviations, normals] = self.cloud(shapes, &frame, &thin(self.points, &frame, wanted));

        let kinds = KINDS.map(|(kind, colour, _)| {
            let of_kind = || model.shapes.iter().filter(move |shape| shape.surface.kind() == kind);
            let (points, area) =
                of_kind().fold((0.0, 0.0), |sum, s| (sum.0 + s.points as f64, sum.1 + s.area.unwrap_or(0.0)));
            let shapes = of_kind().count();
            json!({"kind": kind, "colour": colour, "shapes": shapes, "points": points, "area": area})
        });
        let data = json!({
            "points": model.points,
            "unit": Unit::of(model).map(|unit| unit.symbol),
            "crs": model.crs,
            "model_bytes": gmap_size(model)?,
            "frame": frame,
            "steps_per_rms": STEPS_PER_RMS,
            "kinds": kinds,
            "columns": table::titles(),
            "rows": table::rows(model)[..shapes.len()],
            "forms": shapes.iter().map(|shape| form(&shape.surface, &frame)).collect::<Vec<_>>(),
        });
        let [body] = web!["shapes.html"];
        let page = Page {
            body,
            scripts: &web!["scene.js", "shaders.js", "renderer.js", "viewer.js", "details.js", "shapes.js"],
            sources: self.sources,
            data,
            arrays: &[
                ("points", &points),
                ("deviations", &deviations),
                ("normals", &normals),
                ("vertices", &vertices),
                ("triangles", &triangles),
            ],
        };
        page.write(out)
    }

    /// The vertices of the records, in a random order so that the first few show the whole; the deviation of each, or
    /// its shade if it has no shape; and normals for the sphere.
    fn cloud(&self, shapes: &[Shape], frame: &Frame, records: &[u32]) -> [Vec<u8>; 3] {
        let cloud = Cloud::from(records.iter().map(|&record| self.points[record as usize]).collect::<Vec<_>>());
        let index = |shown: usize| {
            let id = usize::try_from(self.labels[records[shown] as usize]).ok()?;
            shapes.binary_search_by_key(&id, |shape| shape.id).ok()
        };
        let slot = |shown: usize| index(shown).map_or(0, |index| index as u16 + 1);
        let survey = Survey::new(&cloud);
        let normals = survey.cells.iter().flat_map(|cell| cell.range.clone().map(|_| cell.patch.normal));
        let normals = survey.by_record(normals, records.len(), Vec3::Z);
        let on_sphere = sphere::pack(survey.cells.len(), |cell| {
            let (range, patch) = (&survey.cells[cell].range, survey.cells[cell].patch);
            (patch.width > 0.0).then(|| (patch.normal, slot(survey.records[range.start.midpoint(range.end)] as usize)))
        });

        let mut order: Vec<_> = (0..records.len() as u64).map(|shown| scramble(shown) << 32 | shown).collect();
        order.par_sort_unstable();
        let packed = |&key: &u64| {
            let shown = key as u32 as usize;
            let value = match index(shown).map(|index| &shapes[index]) {
                Some(shape) => shape.surface.distance(cloud.points[shown]) / shape.rms * STEPS_PER_RMS,
                None => f64::from(i8::MAX) * f64::from(normals[shown].dot(LIGHT).abs()),
            };
            (frame.vertex(cloud.points[shown], slot(shown)), value.round() as i8 as u8)
        };
        let (vertices, deviations): (Vec<_>, Vec<_>) = order.par_iter().map(packed).unzip();
        [vertices.into_flattened(), deviations, on_sphere]
    }
}

fn form(surface: &Surface, frame: &Frame) -> Form {
    let round = |value: f64| Rounding::to(FORM_STEP).apply(value);
    Form {
        origin: frame.local(surface.origin()).to_array().map(round),
        axis: surface.direction().unwrap_or(DVec3::Z).to_array().map(round),
        bend: round(match surface {
            Surface::Cone(cone) => cone.half_angle_deg.to_radians(),
            Surface::Torus(torus) => torus.major_radius / frame.side,
            _ => 0.0,
        }),
    }
}
