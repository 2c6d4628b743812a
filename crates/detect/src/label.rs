//! Gives every point to the nearby region that explains it best, or to none.

use gaussmap_fit::Ruler;
use gaussmap_normals::Cell;
use rayon::prelude::*;
use smallvec::SmallVec;

use crate::contest::{Claim, Rival, decide};
use crate::region::{Hold, Region};
use crate::sites::Sites;

/// The label of a point in no region.
pub(crate) const NONE: u32 = u32::MAX;

/// A region is redundant if larger ones would explain all but this share of its points about as well, or all but so few.
/// In an exact model the share is less, because a narrow face has most of its points on its edges.
const NEEDED: [f32; 2] = [0.25, 0.1];
const FEWEST_NEEDED: f32 = 5.0;
/// Points to a cell below which a region of a scan is a scatter of strays that happen to line up.
const SCATTERED: f32 = 4.0;
/// Cells that one task labels.
const CHUNK: usize = 128;

/// The region of each point of the survey.
pub(crate) struct Labelling {
    pub labels: Vec<u32>,
    /// For each region, the points that no larger region explains about as well.
    needed: Vec<u32>,
    is_exact: bool,
}

struct Flood<'a> {
    cells: &'a Sites<'a>,
    regions: &'a [Region],
    rulers: Vec<Ruler>,
    /// The firm holds on each cell, as region and expected offset.
    firm: Vec<SmallVec<[(u32, f32); 2]>>,
}

impl Labelling {
    /// Lets each region compete in the cells where it has a firm hold and in their neighbours, and so on outwards
    /// for as long as it gains firm holds. Sorts the regions by size, and replaces their holds.
    pub fn new(cells: &Sites, regions: &mut [Region]) -> Self {
        regions.sort_by_cached_key(|region| std::cmp::Reverse(region.count()));
        let mut flood = Flood::new(cells, regions);
        let mut labels = vec![NONE; cells.points().len()];
        // The claims of each wave, and the last wave that came to each cell.
        let (mut waves, mut last) = (Vec::new(), vec![0; cells.sites.len()]);
        let mut wave: Vec<_> = (0..cells.sites.len()).collect();
        while !wave.is_empty() {
            let claims = flood.run(&wave, &mut labels);
            wave.drain(..).for_each(|cell| last[cell] = waves.len());
            for claim in claims.iter().flatten() {
                if flood.establish(claim) {
                    wave.extend(
                        cells.graph.links(claim.hold.cell as usize).filter(|&near| !flood.holds(near, claim.region)),
                    );
                }
            }
            waves.push(claims);
            wave.sort_unstable();
            wave.dedup();
        }
        let mut needed = vec![0; regions.len()];
        regions.iter_mut().for_each(|region| region.holds.clear());
        for (wave, claims) in waves.iter().enumerate() {
            for claim in
                claims.iter().flatten().filter(|claim| claim.hold.count > 0 && last[claim.hold.cell as usize] == wave)
            {
                regions[claim.region as usize].holds.push(claim.hold);
                needed[claim.region as usize] += claim.needed;
            }
        }
        regions.par_iter_mut().for_each(|region| region.holds.sort_by_key(|hold| hold.cell));
        Self { labels, needed, is_exact: cells.survey.is_exact }
    }

    /// Whether larger regions leave enough of a region's points to it, and those lie together.
    pub fn is_needed(&self, index: usize, region: &Region) -> bool {
        let count = region.count() as f32;
        let is_scatter = !self.is_exact && count < SCATTERED * region.holds.len() as f32;
        !is_scatter && self.needed[index] as f32 >= (NEEDED[usize::from(self.is_exact)] * count).max(FEWEST_NEEDED)
    }

    /// The indices of the points of one hold.
    pub fn points_of<'a>(&'a self, cells: &[Cell], region: u32, hold: &Hold) -> impl Iterator<Item = usize> + use<'a> {
        cells[hold.cell as usize].range.clone().filter(move |&index| self.labels[index] == region)
    }
}

impl<'a> Flood<'a> {
    fn new(cells: &'a Sites, regions: &'a [Region]) -> Self {
        let rulers: Vec<_> = regions.iter().map(|region| Ruler::new(&region.fit.primitive)).collect();
        let mut flood = Self { cells, regions, rulers, firm: vec![SmallVec::new(); cells.sites.len()] };
        let offsets = |(region, ruler): (&Region, &Ruler)| {
            let offset = |hold: &Hold| region.form.shrunk(hold.mean(ruler), hold.count as f32);
            region.holds.par_iter().with_min_len(1024).map(offset).collect::<Vec<_>>()
        };
        let offsets: Vec<_> = regions.par_iter().zip(&flood.rulers).map(offsets).collect();
        for ((region, offsets), index) in regions.iter().zip(offsets).zip(0..) {
            for (hold, offset) in region.holds.iter().zip(offsets).filter(|(hold, _)| hold.firm) {
                if !flood.holds(hold.cell as usize, index) {
                    flood.firm[hold.cell as usize].push((index, offset));
                }
            }
        }
        flood
    }

    fn holds(&self, cell: usize, region: u32) -> bool {
        self.firm[cell].iter().any(|&(other, _)| other == region)
    }

    /// Records a hold if it is firm and new, and tells whether it was.
    fn establish(&mut self, &Claim { region, hold, mean, .. }: &Claim) -> bool {
        let cell = hold.cell as usize;
        let is_new = hold.firm && !self.holds(cell, region);
        if is_new {
            let form = self.regions[region as usize].form;
            self.firm[cell].push((region, form.offset(mean, hold.count.max(1) as f32, self.cells.sites[cell].noise)));
        }
        is_new
    }

    /// Labels the points of some cells, which ascend.
    fn run(&self, wave: &[usize], mut labels: &mut [u32]) -> Vec<Vec<Claim>> {
        let (sites, mut start) = (&self.cells.sites, 0);
        let task = |chunk| {
            let chunk: &[usize] = chunk;
            let end = sites[chunk[chunk.len() - 1]].range.end;
            let own = labels.split_off_mut(..end - start).expect("the cells cover the points");
            (chunk, std::mem::replace(&mut start, end), own)
        };
        let tasks: Vec<_> = wave.chunks(CHUNK).map(task).collect();
        let work = |(chunk, start, labels): (&[usize], usize, &mut [u32])| {
            let (mut claims, mut rivals) = (Vec::with_capacity(2 * chunk.len()), Vec::new());
            for &index in chunk {
                let cell = &sites[index];
                self.enter(index, &mut rivals);
                let labels = &mut labels[cell.range.start - start..cell.range.end - start];
                decide(self.cells.survey, cell, &self.rulers, &mut rivals, labels);
                claims.extend(
                    rivals.iter().filter_map(|rival| rival.claim(index, cell, &self.rulers[rival.region as usize])),
                );
            }
            claims
        };
        tasks.into_par_iter().map(work).collect()
    }

    /// Lists the regions with a firm hold on a cell or beside it, largest first.
    fn enter(&self, cell: usize, rivals: &mut Vec<Rival>) {
        let mut entrants =
            self.firm[cell].iter().map(|&(region, offset)| (region, offset, true)).collect::<SmallVec<[_; 16]>>();
        for near in self.cells.graph.links(cell) {
            for &(region, offset) in &self.firm[near] {
                if entrants.iter().all(|&(other, ..)| other != region) {
                    entrants.push((region, offset, false));
                }
            }
        }
        entrants.sort_unstable_by_key(|&(region, ..)| region);
        let rival = |&(region, offset, is_holder): &(u32, f32, bool)| {
            Rival::new(region, &self.regions[region as usize], &self.cells.sites[cell], offset, is_holder)
        };
        rivals.clear();
        rivals.extend(entrants.iter().map(rival));
    }
}
