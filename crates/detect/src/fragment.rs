//! Regions that outlive their survey, so that those of separate tiles can be merged as those of one cloud are.

use gaussmap_core::{Cancelled, Cloud, Kind, Model, Segmentation, Shape, UNLABELLED};
use gaussmap_fit::{Fit, Loss, Primitive, Sample, refine};
use gaussmap_normals::{Frame, Known, Survey};
use glam::{DVec3, Vec3};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::criterion::{Gain, simplest};
use crate::form::Form;
use crate::ground::Ground;
use crate::label::NONE;
use crate::merge::merge;
use crate::piece::Piece;
use crate::region::{Hold, Region, SAMPLE};
use crate::{Options, find, report};

/// What one tile shows of a shape, in the cloud's coordinates.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fragment {
    /// The fields of its [`Primitive`].
    primitive: (Kind, DVec3, DVec3, f64, f64),
    form: f32,
    noise: f64,
    sample: Vec<(DVec3, f64, f64)>,
    normals: Vec<(DVec3, DVec3)>,
    is_exact: bool,
}

/// The fragments of one tile.
pub struct Fragments {
    /// Of every kind and size, whatever the options ask for.
    pub fragments: Vec<Fragment>,
    /// For each record, the index of a fragment or [`UNLABELLED`].
    pub labels: Vec<i32>,
}

/// Fragments that are one surface.
pub struct Union {
    /// Their indices, ascending.
    pub members: Vec<usize>,
    /// All of them as one.
    pub whole: Fragment,
}

/// The median noise of a cloud. `None` if it has none, as a sample of a CAD model does.
pub fn usual_noise(cloud: &Cloud) -> Option<f64> {
    let survey = Survey::new(cloud);
    (!survey.is_exact && !survey.cells.is_empty()).then(|| f64::from(survey.usual_noise) * survey.frame.scale)
}

/// Works as [`detect`](crate::detect) does, and stops before the last fit.
/// `usual_noise` is that of the whole cloud, for a tile that is too small to tell it.
pub fn fragments(cloud: &Cloud, usual_noise: Option<f64>, options: &Options) -> Result<Fragments, Cancelled> {
    let (survey, regions, labelling) = find(cloud, usual_noise, options)?;
    let fragment = |region| Fragment::of(region, survey.frame, survey.is_exact);
    let labels = labelling.labels.iter().map(|&label| if label == NONE { UNLABELLED } else { label as i32 });
    let labels = survey.by_record(labels, cloud.points.len(), UNLABELLED);
    Ok(Fragments { fragments: regions.iter().map(fragment).collect(), labels })
}

/// Joins the fragments that are one surface. `seams` are the pairs that have the same points where their tiles overlap.
pub fn unite(fragments: &[&Fragment], seams: &[[usize; 2]]) -> Vec<Union> {
    let frame =
        Frame::of(&fragments.iter().flat_map(|part| part.sample.first()).map(|entry| entry.0).collect::<Vec<_>>());
    let is_exact = 2 * fragments.iter().filter(|fragment| fragment.is_exact).count() > fragments.len();
    let mut overlaps =
        Overlaps { neighbours: vec![Vec::new(); fragments.len()], is_exact, has_shadows: false, misfits: Vec::new() };
    for &[a, b] in seams {
        overlaps.neighbours[a].push(b);
        overlaps.neighbours[b].push(a);
    }
    let mut regions: Vec<_> =
        fragments.iter().zip(0..).map(|(fragment, index)| fragment.region(index, frame)).collect();
    overlaps.misfits = regions.iter().map(|region| region.fit.misfit).collect();
    // Faces must be whole before they can show where they end, so shadows wait. And a union may be of a simpler or a
    // richer kind than its largest member, and then continue others.
    for round in 0..3 {
        overlaps.has_shadows = round > 0 && !is_exact;
        regions = merge(&overlaps, regions);
        regions.par_iter_mut().filter(|region| region.is_merged).for_each(|region| {
            let refined = || refine(region.fit.primitive, &region.sample, Loss::Robust(4));
            region.fit = simplest(&region.sample, region.hints(), 0.0, Gain::is_real).unwrap_or_else(refined);
            overlaps.measure(region);
            region.is_merged = false;
        });
    }
    let union = |region: Region| Union {
        members: region.holds.iter().map(|hold| hold.cell as usize).collect(),
        whole: Fragment::of(&region, frame, is_exact),
    };
    regions.into_iter().map(union).collect()
}

/// The last fit of a shape, with its errors, on an even sample of its points. `None` if they do not fix it.
pub fn fit_shape(start: &Fragment, points: Vec<DVec3>) -> Option<Shape> {
    let cloud = (!points.is_empty()).then(|| Cloud::from(points))?;
    // One shape alone may look exact where the scan was not: on one depth step, for instance.
    let survey =
        Survey { is_exact: start.is_exact, ..Survey::knowing(&cloud, Known { least: start.noise, usual: None }) };
    let cells = survey.cells.iter().zip(0..);
    let members: Vec<_> = cells.flat_map(|(cell, index)| cell.range.clone().map(move |p| [p as u32, index])).collect();
    report::shape(&survey, &start.region(0, survey.frame), &members)
}

/// Finishes a model as [`detect`](crate::detect) does, from the number of each shape's points and the sum of their squared
/// distances. Gives the new id, or [`UNLABELLED`], of each shape.
pub fn assemble(mut model: Model, sums: Vec<(usize, f64)>, options: &Options) -> Segmentation {
    report::set_counts(&mut model.shapes, sums);
    let mut found = Segmentation { labels: (0..model.shapes.len() as i32).collect(), model };
    report::number(&mut found, options);
    found
}

/// A primitive under `p ↦ p * scale + shift`.
fn mapped(primitive: Primitive, scale: f64, shift: DVec3) -> Primitive {
    let Primitive { kind, origin, axis, radius, flare } = primitive;
    let flare = if kind == Kind::Torus { flare * scale } else { flare };
    Primitive { kind, origin: origin * scale + shift, axis, radius: radius * scale, flare }
}

impl Fragment {
    /// The kind of its surface.
    pub fn kind(&self) -> Kind {
        self.primitive.0
    }

    fn of(region: &Region, Frame { center, scale }: Frame, is_exact: bool) -> Self {
        let Primitive { kind, origin, axis, radius, flare } = mapped(region.fit.primitive, scale, center);
        let sample = region.sample.thinned(SAMPLE);
        Self {
            primitive: (kind, origin, axis, radius, flare),
            form: region.form.0,
            noise: f64::from(region.noise) * scale,
            sample: sample.map(|(point, noise, weight)| (point * scale + center, noise * scale, weight)).collect(),
            normals: region.normals.iter().map(|&(place, normal)| (place * scale + center, normal)).collect(),
            is_exact,
        }
    }

    /// A region whose one hold is on the cell `index`, which stands for the fragment.
    fn region(&self, index: u32, Frame { center, scale }: Frame) -> Region {
        let (kind, origin, axis, radius, flare) = self.primitive;
        let primitive = Primitive { kind, origin: origin - center, axis, radius, flare };
        let local = |point: DVec3| (point - center) / scale;
        let sample: Sample =
            self.sample.iter().map(|&(point, noise, weight)| (local(point), noise / scale, weight)).collect();
        Region {
            fit: Fit::of(mapped(primitive, scale.recip(), DVec3::ZERO), &sample),
            form: Form(self.form),
            noise: (self.noise / scale) as f32,
            normals: self.normals.iter().map(|&(place, normal)| (local(place), normal)).collect(),
            holds: vec![Hold { cell: index, count: sample.weight() as u32, spot: Vec3::ZERO, firm: true }],
            sample,
            examined: 0,
            is_merged: false,
        }
    }
}

/// The ground between tiles.
struct Overlaps {
    /// For each fragment, those with which it shares points.
    neighbours: Vec<Vec<usize>>,
    is_exact: bool,
    has_shadows: bool,
    /// The misfit of each fragment.
    misfits: Vec<f64>,
}

impl Ground for Overlaps {
    fn is_exact(&self) -> bool {
        self.is_exact
    }

    fn has_shadows(&self) -> bool {
        self.has_shadows
    }

    /// A union is judged by the misfit of its largest member, or each loose merge would make way for a looser one.
    /// The cells are gone, so whatever of that the noise does not explain is taken for form error.
    fn measure(&self, region: &mut Region) {
        let own = region.holds.iter().map(|hold| (self.misfits[hold.cell as usize], hold.count));
        region.fit.misfit =
            region.fit.misfit.min(own.max_by_key(|&(_, count)| count).map_or(0.0, |(misfit, _)| misfit));
        region.form = Form(region.form.0.max((region.fit.misfit.powi(2) - 1.0).max(0.0).sqrt() as f32));
        region.noise = crate::region::usual_noise(&region.sample);
    }

    /// Both sides of such a seam are the same points, so it has no step.
    fn seam<'a>(&self, large: &'a Piece, small: &'a Piece) -> Vec<[&'a Hold; 2]> {
        let neighbours = small.region.holds.iter().flat_map(|hold| &self.neighbours[hold.cell as usize]);
        neighbours.filter_map(|&neighbour| Some([large.region.hold_on(neighbour)?; 2])).take(1).collect()
    }
}
