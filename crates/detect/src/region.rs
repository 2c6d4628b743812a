//! A shape in the making.

use gaussmap_core::{Kind, median};
use gaussmap_fit::{Fit, Hints, Ruler, Sample};
use gaussmap_normals::{Cell, Patch, Points};
use glam::{DVec3, Vec3};

use crate::form::Form;

/// Points that a fit is made on. More would sharpen no decision, since form error outweighs what is left of the noise.
pub(crate) const SAMPLE: usize = 256;
/// Normals that first guesses are made from.
const HINTS: usize = 48;
/// The largest standard error, in radians, of a normal that is of any use.
pub(crate) const USABLE_NORMAL: f32 = 0.2;
/// The misfit below which a region lies on one level of a rounded scan.
pub(crate) const LEVEL: f64 = 0.1;
/// No point of a region counts as if its noise were less than the usual by more than this factor.
const UNEVEN: f32 = 2.0;
/// The noise of a surface may exceed that measured around it by this factor.
const BLURRED: f32 = 3.0;

#[derive(Clone, Debug)]
pub(crate) struct Region {
    pub fit: Fit,
    pub form: Form,
    /// The median noise of its points.
    pub noise: f32,
    /// At most [`SAMPLE`] of its points, whose weights add up to the number of all.
    pub sample: Sample,
    /// Some places on it, with measured normals.
    pub normals: Vec<(DVec3, DVec3)>,
    /// Its points, by ascending cell.
    pub holds: Vec<Hold>,
    /// The points that it had when it was last found to be one shape of its kind.
    pub examined: usize,
    /// Whether it has taken in another since its kind was chosen.
    pub is_merged: bool,
}

/// The points that a region has in one cell of the survey.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hold {
    pub cell: u32,
    pub count: u32,
    /// Where the real surface passes through them.
    pub spot: Vec3,
    /// Whether they show that the region is here, and are not just where its surface happens to cut another.
    pub firm: bool,
}

impl Region {
    pub fn new(fit: Fit, sample: Sample, normals: Vec<(DVec3, DVec3)>, holds: Vec<Hold>, cells: &[Cell]) -> Self {
        let mut region =
            Self { fit, form: Form::default(), noise: 0.0, sample, normals, holds, examined: 0, is_merged: false };
        region.measure(cells);
        region
    }

    pub fn hints(&self) -> Hints<'_> {
        Hints { normals: &self.normals, axis: None, near: Some(self.fit.primitive) }
    }

    pub fn is_plane(&self) -> bool {
        self.fit.primitive.kind == Kind::Plane
    }

    pub fn count(&self) -> usize {
        self.holds.iter().map(|hold| hold.count as usize).sum()
    }

    /// The usual distance of its points from its surface, or their noise if that is more.
    pub fn rms(&self) -> f64 {
        f64::from(self.noise) * self.fit.misfit.max(1.0)
    }

    pub fn hold_on(&self, cell: usize) -> Option<&Hold> {
        self.holds
            .get(self.holds.partition_point(|hold| (hold.cell as usize) < cell))
            .filter(|hold| hold.cell as usize == cell)
    }

    /// The cells of which it has every point.
    pub fn whole_cells(&self, cells: &[Cell]) -> Vec<u32> {
        self.holds.iter().filter(|hold| hold.is_whole(cells)).map(|hold| hold.cell).collect()
    }

    /// Brings `form` and `noise` up to date.
    pub fn measure(&mut self, cells: &[Cell]) {
        self.noise = usual_noise(&self.sample);
        let ruler = Ruler::new(&self.fit.primitive);
        let group =
            |hold: &Hold| (hold.mean(&ruler) / self.weighing_noise(cells[hold.cell as usize].noise), hold.count as f32);
        self.form = Form::of(evenly(&self.holds, SAMPLE).filter(|hold| hold.firm).map(group));
    }

    /// The noise by which its points count in a fit, where that of their cell is `noise`. Form error does not shrink with
    /// the noise, so a few very smooth patches must not outweigh the rest.
    pub fn weighing_noise(&self, noise: f32) -> f32 {
        noise.max(self.noise / UNEVEN)
    }

    /// The noise of its points in a cell, which may have been measured on another face that the rays graze.
    pub fn noise_in(&self, cell: &Cell) -> f32 {
        cell.noise.max(self.noise.min(BLURRED * cell.noise))
    }
}

impl Hold {
    /// A firm hold on points that lie at a `mean` distance from a surface. Curvature pulls their centroid off it.
    pub fn new(cell: u32, count: u32, centroid: Vec3, mean: f32, ruler: &Ruler) -> Self {
        let (distance, normal) = ruler.probe(centroid.as_dvec3());
        Self { cell, count, spot: centroid - (distance as f32 - mean) * normal.as_vec3(), firm: true }
    }

    /// The mean distance of its points from a surface.
    pub fn mean(&self, ruler: &Ruler) -> f32 {
        ruler.probe(self.spot.as_dvec3()).0 as f32
    }

    pub fn is_whole(&self, cells: &[Cell]) -> bool {
        self.count as usize == cells[self.cell as usize].range.len()
    }
}

/// At most `most` items, evenly spread.
pub(crate) fn evenly<T>(items: &[T], most: usize) -> impl ExactSizeIterator<Item = &T> + Clone {
    gaussmap_fit::spread(items.len(), most).map(|index| &items[index])
}

/// The median noise of a sample.
pub(crate) fn usual_noise(sample: &Sample) -> f32 {
    median(sample.thinned(HINTS).map(|(_, noise, _)| noise as f32))
}

/// The shape of a sample as a whole.
pub(crate) fn patch(sample: &Sample) -> Patch {
    Patch::of(sample.thinned(Points::LANES).map(|(point, ..)| point.as_vec3()))
}

/// The usable normals of some cells.
pub(crate) fn normals<'a>(cells: &'a [Cell], members: &[u32]) -> Vec<(DVec3, DVec3)> {
    let usable = |cell: &&'a Cell| cell.patch.normal_sigma(cell.noise) < USABLE_NORMAL;
    let cells = evenly(members, HINTS).map(|&member| &cells[member as usize]).filter(usable);
    cells.map(|cell| (cell.patch.centroid.as_dvec3(), cell.patch.normal.as_dvec3())).collect()
}
