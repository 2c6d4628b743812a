//! What regions grow over: first the cells of the survey, then the single points that those regions left.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use gaussmap_normals::{Cell, Graph, Patch, Points, Survey};
use rayon::prelude::*;

/// Links of a cell: its ring of six or so, and some to bridge scan lines and changes of density.
const CELL_LINKS: usize = 10;
/// The links of that ring.
pub(crate) const RING_LINKS: usize = 6;
/// Links of a single point: enough to fit a quadric twice over.
pub(crate) const POINT_LINKS: usize = 13;

/// Linked groups of points. A single point is a cell of one, with the patch of its neighbours.
pub(crate) struct Sites<'a> {
    pub survey: &'a Survey,
    pub sites: Cow<'a, [Cell]>,
    pub graph: Arc<Graph>,
    /// The cell of the survey that each site lies in.
    pub homes: Vec<u32>,
}

impl<'a> Sites<'a> {
    /// The links between the cells of a survey.
    pub fn link(survey: &Survey) -> Arc<Graph> {
        Graph::new(&survey.cells.iter().map(|cell| cell.patch.centroid).collect::<Vec<_>>(), CELL_LINKS).into()
    }

    pub fn of_cells(survey: &'a Survey, graph: &Arc<Graph>) -> Self {
        Self {
            survey,
            sites: Cow::Borrowed(&survey.cells),
            graph: graph.clone(),
            homes: (0..survey.cells.len() as u32).collect(),
        }
    }

    /// Single points, each given with its cell, in the survey's order.
    pub fn of_points(survey: &'a Survey, points: &[[u32; 2]]) -> Self {
        let (indices, homes): (Vec<_>, Vec<_>) = points.iter().map(|&[point, cell]| (point as usize, cell)).unzip();
        let positions: Vec<_> = indices.iter().map(|&index| survey.points.get(index)).collect();
        let graph = Graph::new(&positions, POINT_LINKS);
        let site = |site: usize| {
            let around = std::iter::once(site).chain(graph.links(site).take(POINT_LINKS));
            let patch = Patch { centroid: positions[site], ..Patch::of(around.map(|near| positions[near])) };
            Cell { range: indices[site]..indices[site] + 1, patch, noise: survey.cells[homes[site] as usize].noise }
        };
        let sites = (0..indices.len()).into_par_iter().with_min_len(256).map(site).collect();
        Self { survey, sites: Cow::Owned(sites), graph: graph.into(), homes }
    }

    /// The groups of some sites that links among them hold together.
    pub fn components(&self, mut members: Vec<u32>) -> Vec<Vec<u32>> {
        members.sort_unstable();
        let (mut seen, mut components) = (vec![false; members.len()], Vec::new());
        for first in 0..members.len() {
            if std::mem::replace(&mut seen[first], true) {
                continue;
            }
            let enters = |near: usize| {
                members.binary_search(&(near as u32)).is_ok_and(|at| !std::mem::replace(&mut seen[at], true))
            };
            let mut component: Vec<_> =
                self.graph.flood(members[first] as usize, enters).into_iter().map(|site| site as u32).collect();
            component.sort_unstable();
            components.push(component);
        }
        components
    }

    /// The sites of each of the survey's blocks.
    pub fn blocks(&self) -> Vec<Range<usize>> {
        let first_in = |cell: usize| self.homes.partition_point(|&home| (home as usize) < cell);
        self.survey.blocks.iter().map(|cells| first_in(cells.start)..first_in(cells.end)).collect()
    }

    pub fn points(&self) -> &Points {
        &self.survey.points
    }
}
