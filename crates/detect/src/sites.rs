//! What regions grow over: first the cells of the survey, then the single points that those regions left.

use std::borrow::Cow;

use gaussmap_normals::{Cell, Graph, Patch, Points, Survey};
use rayon::prelude::*;

use crate::label::NONE;

/// Links of a cell: its ring of six or so, and some to bridge scan lines and changes of density.
const CELL_LINKS: usize = 10;
/// Links of a single point: enough to fit a quadric twice over.
const POINT_LINKS: usize = 13;

/// Linked groups of points. A single point is a cell of one, with the patch of its neighbours.
pub(crate) struct Sites<'a> {
    pub survey: &'a Survey,
    pub sites: Cow<'a, [Cell]>,
    pub graph: Graph,
    /// The cell of the survey that each site lies in.
    pub homes: Vec<u32>,
}

impl<'a> Sites<'a> {
    pub fn of_cells(survey: &'a Survey) -> Self {
        let centroids: Vec<_> = survey.cells.iter().map(|cell| cell.patch.centroid).collect();
        let homes = (0..centroids.len() as u32).collect();
        Self { survey, sites: Cow::Borrowed(&survey.cells), graph: Graph::new(&centroids, CELL_LINKS), homes }
    }

    /// The unlabelled points, thinned where they lie closer than the noise.
    pub fn of_leftovers(survey: &'a Survey, labels: &[u32]) -> Self {
        let left = |(home, cell): (usize, &Cell)| {
            let thinned = cell.range.clone().step_by(cell.range.len().div_ceil(Points::LANES));
            thinned.filter(|&index| labels[index] == NONE).map(move |index| (index, home as u32))
        };
        let (indices, homes): (Vec<_>, Vec<_>) = survey.cells.iter().enumerate().flat_map(left).unzip();
        let positions: Vec<_> = indices.iter().map(|&index| survey.points.get(index)).collect();
        let graph = Graph::new(&positions, POINT_LINKS);
        let site = |site: usize| {
            let around = std::iter::once(site).chain(graph.links(site).take(POINT_LINKS));
            let patch = Patch { centroid: positions[site], ..Patch::of(around.map(|near| positions[near])) };
            Cell { range: indices[site]..indices[site] + 1, patch, noise: survey.cells[homes[site] as usize].noise }
        };
        let sites = (0..indices.len()).into_par_iter().with_min_len(256).map(site).collect();
        Self { survey, sites: Cow::Owned(sites), graph, homes }
    }

    /// The groups of some sites that links among them hold together.
    pub fn components(&self, mut members: Vec<u32>) -> Vec<Vec<u32>> {
        members.sort_unstable();
        let (mut seen, mut components) = (vec![false; members.len()], Vec::new());
        for first in 0..members.len() {
            if std::mem::replace(&mut seen[first], true) {
                continue;
            }
            let (mut component, mut done) = (vec![members[first]], 0);
            while let Some(&member) = component.get(done) {
                let linked =
                    self.graph.links(member as usize).filter_map(|near| members.binary_search(&(near as u32)).ok());
                component.extend(linked.filter(|&at| !std::mem::replace(&mut seen[at], true)).map(|at| members[at]));
                done += 1;
            }
            component.sort_unstable();
            components.push(component);
        }
        components
    }

    pub fn points(&self) -> &Points {
        &self.survey.points
    }
}
