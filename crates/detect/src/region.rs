//! A shape in the making.

use gaussmap_fit::{Fit, Hints, Ruler, Sample};
use gaussmap_normals::Cell;
use glam::{DVec3, Vec3};

use crate::form::Form;

/// Points that a fit is made on. More would sharpen no decision, since form error outweighs what is left of the noise.
pub(crate) const SAMPLE: usize = 256;
/// Normals that first guesses are made from.
const HINTS: usize = 48;
/// The largest standard error, in radians, of a normal that is of any use.
pub(crate) const USABLE_NORMAL: f32 = 0.2;

/// The noise of a surface may differ by this factor from that measured around it.
pub(crate) const BLURRED: f32 = 3.0;

#[derive(Clone, Debug)]
pub(crate) struct Region {
    pub fit: Fit,
    pub form: Form,
    /// The lower quartile and the median of the noise over its points.
    pub noise: [f32; 2],
    /// At most [`SAMPLE`] of its points, whose weights add up to the number of all.
    pub sample: Sample,
    /// Some places on it, with measured normals.
    pub normals: Vec<(DVec3, DVec3)>,
    /// Its points, by cell.
    pub holds: Vec<Hold>,
}

/// The points that a region has in one cell of the survey.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hold {
    pub cell: u32,
    pub count: u32,
    /// Their mean.
    pub centroid: Vec3,
    /// Their mean distance from the region's surface.
    pub mean: f32,
    /// Whether they show that the region is here, and are not just where its surface happens to cut another.
    pub firm: bool,
}

impl Region {
    pub fn hints(&self) -> Hints<'_> {
        Hints { normals: &self.normals, axis: None, near: Some(self.fit.primitive) }
    }

    pub fn count(&self) -> usize {
        self.holds.iter().map(|hold| hold.count as usize).sum()
    }

    /// Takes another surface through the same points.
    pub fn adopt(&mut self, fit: Fit, cells: &[Cell]) {
        let (old, new) = (Ruler::new(&self.fit.primitive), Ruler::new(&fit.primitive));
        self.holds.iter_mut().for_each(|hold| hold.mean = new.probe(hold.spot(&old)).0 as f32);
        self.fit = fit;
        self.measure_form(cells);
    }

    pub fn measure_form(&mut self, cells: &[Cell]) {
        let group = |hold: &Hold| (hold.mean / cells[hold.cell as usize].noise, hold.count as f32);
        self.form = Form::of(evenly(&self.holds, SAMPLE).filter(|hold| hold.firm).map(group));
        let mut noise: Vec<_> = self.sample.thinned(HINTS).map(|(_, noise, _)| noise as f32).collect();
        noise.sort_unstable_by(f32::total_cmp);
        self.noise = [4, 2].map(|part| noise.get(noise.len() / part).copied().unwrap_or(f32::MAX));
    }

    /// The noise of its points in a cell, which may have been measured on another face that the rays graze.
    pub fn noise_in(&self, cell: &Cell) -> f32 {
        cell.noise.max(self.noise[1].min(BLURRED * cell.noise))
    }
}

impl Hold {
    /// Where the real surface passes the centroid, which curvature pulls off it.
    pub fn spot(&self, ruler: &Ruler) -> DVec3 {
        let (distance, normal) = ruler.probe(self.centroid.as_dvec3());
        self.centroid.as_dvec3() - (distance - f64::from(self.mean)) * normal
    }
}

/// At most `most` items, evenly spread.
pub(crate) fn evenly<T>(items: &[T], most: usize) -> impl ExactSizeIterator<Item = &T> + Clone {
    let count = items.len().min(most);
    (0..count).map(move |i| &items[(2 * i + 1) * items.len() / (2 * count)])
}

/// The usable normals of some cells.
pub(crate) fn normals<'a>(cells: &'a [Cell], members: &[u32]) -> Vec<(DVec3, DVec3)> {
    let usable = |cell: &&'a Cell| cell.patch.normal_sigma(cell.noise) < USABLE_NORMAL;
    let cells = evenly(members, HINTS).map(|&member| &cells[member as usize]).filter(usable);
    cells.map(|cell| (cell.patch.centroid.as_dvec3(), cell.patch.normal.as_dvec3())).collect()
}
