//! Gives every point to the nearby region that explains it best, or to none.

use gaussmap_fit::{Ruler, Sample};
use glam::Vec3;
use rayon::prelude::*;

use crate::criterion::{Gain, simplest};
use crate::region::{Hold, Region, SAMPLE, normals};
use crate::residuals::{LANES, TOLERANCE, distances};
use crate::sites::Sites;

/// The label of a point in no region.
pub(crate) const NONE: u32 = u32::MAX;

/// What a region pays, in squared units of the noise, for a point in a cell where only its neighbours have a hold.
const STRANGER: f32 = 1.5;
/// A point is won clearly if the runner-up costs this much more: two standard deviations.
const CLEARLY: f32 = 4.0;
/// A region is redundant if larger ones would explain all but this share of its points about as well.
const NEEDED: f32 = 0.25;
/// A larger region has the first claim on points within so many times its noise, unless it turns by more than 50°:
/// tails of the noise, ripples and edges that the sensor has rounded are no shapes.
const NEAR: f32 = 2.0 * TOLERANCE;
const ALIKE: f32 = 0.64;
/// A region passes through a cell, whoever wins its points, if so many of them have at most this mean square residual.
const FEWEST_EXPLAINED: usize = 6;
const EXPLAINS: f32 = 2.0;
/// Cells that one task labels.
const CHUNK: usize = 256;

/// The region of each point of the survey.
pub(crate) struct Labelling {
    pub labels: Vec<u32>,
    /// For each region, the points that no larger region explains about as well.
    needed: Vec<u32>,
    /// The claims on each cell.
    claims: Vec<Vec<Claim>>,
}

/// A region's hold on a cell, as the cell sees it.
#[derive(Clone, Copy)]
struct Claim {
    region: u32,
    hold: Hold,
    needed: u32,
}

/// A region that competes for the points of a cell.
#[derive(Default)]
struct Rival {
    region: u32,
    offset: f32,
    distances: [f32; LANES],
    won: u32,
    clear: u32,
    needed: u32,
    /// Unlabelled points that lie just beyond the tolerance.
    missed: u32,
    sum: Vec3,
    distance_sum: f32,
    /// Of all the cell's points, in units of the noise and each cut off at the tolerance.
    squares: f32,
    /// One over its noise in this cell.
    precision: f32,
    /// Twice the logarithm of that noise over the cell's: what a wide tolerance costs.
    breadth: f32,
    holder: bool,
    /// Its normal at the cell.
    normal: Vec3,
}

struct Contest<'a> {
    cells: &'a Sites<'a>,
    regions: &'a [Region],
    rulers: Vec<Ruler>,
    /// The firm holds on each cell, as region and expected offset.
    firm: Vec<Vec<(u32, f32)>>,
}

impl Labelling {
    /// Lets each region compete in the cells where it has a firm hold and in their neighbours, and so on outwards
    /// for as long as it gains firm holds. Sorts the regions by size, and replaces their holds.
    pub fn new(cells: &Sites, regions: &mut [Region]) -> Self {
        regions.sort_by_cached_key(|region| std::cmp::Reverse(region.count()));
        let rulers = regions.iter().map(|region| Ruler::new(&region.fit.primitive)).collect();
        let mut contest = Contest { cells, regions, rulers, firm: vec![Vec::new(); cells.sites.len()] };
        for (region, index) in regions.iter().zip(0..) {
            region.holds.iter().for_each(|hold| _ = contest.establish(index, hold, true));
        }
        let mut labels = vec![NONE; cells.points().len()];
        let mut claims = vec![Vec::<Claim>::new(); cells.sites.len()];
        let mut wave: Vec<_> = (0..cells.sites.len()).collect();
        while !wave.is_empty() {
            let outcomes = contest.run(&wave, &mut labels);
            wave.drain(..).for_each(|cell| claims[cell].clear());
            for claim in outcomes.into_iter().flatten() {
                claims[claim.hold.cell as usize].push(claim);
                if contest.establish(claim.region, &claim.hold, false) {
                    let is_new = |&near: &usize| contest.firm[near].iter().all(|&(region, _)| region != claim.region);
                    wave.extend(cells.graph.links(claim.hold.cell as usize).filter(is_new));
                }
            }
            wave.sort_unstable();
            wave.dedup();
        }
        let mut needed = vec![0; regions.len()];
        regions.iter_mut().for_each(|region| region.holds.clear());
        for claim in claims.iter().flatten().filter(|claim| claim.hold.count > 0) {
            regions[claim.region as usize].holds.push(claim.hold);
            needed[claim.region as usize] += claim.needed;
        }
        Self { labels, needed, claims }
    }

    /// Whether larger regions leave enough of a region's points to it.
    pub fn is_needed(&self, index: usize, region: &Region) -> bool {
        self.needed[index] as f32 >= (NEEDED * region.count() as f32).max(5.0)
    }

    /// The regions that have points in a cell.
    pub fn holders(&self, cell: usize) -> impl Iterator<Item = u32> {
        self.claims[cell].iter().filter(|claim| claim.hold.count > 0).map(|claim| claim.region)
    }

    /// The indices of the points of one hold.
    pub fn points_of<'a>(
        &'a self,
        cells: &'a [gaussmap_normals::Cell],
        region: u32,
        hold: &Hold,
    ) -> impl Iterator<Item = usize> + use<'a> {
        cells[hold.cell as usize].range.clone().filter(move |&index| self.labels[index] == region)
    }

    /// Fits each region, of any kind, to the points that it has won, and drops the redundant ones. This uses up the labels.
    pub fn refit(&self, cells: &Sites, regions: &mut Vec<Region>) {
        let refit = |(index, mut region): (usize, Region)| {
            if !self.is_needed(index, &region) {
                return None;
            }
            region.sample = self.sample(cells, index as u32, &region);
            let is_whole = |hold: &&Hold| hold.count as usize == cells.sites[hold.cell as usize].range.len();
            let whole: Vec<_> = region.holds.iter().filter(is_whole).map(|hold| hold.cell).collect();
            if whole.len() > region.normals.len() {
                region.normals = normals(&cells.sites, &whole);
            }
            region.adopt(simplest(&region.sample, region.hints(), 0.0, Gain::is_real)?, &cells.sites);
            Some(region)
        };
        *regions = std::mem::take(regions).into_par_iter().enumerate().filter_map(refit).collect();
    }

    fn sample(&self, cells: &Sites, index: u32, region: &Region) -> Sample {
        let firm = || region.holds.iter().filter(|hold| hold.firm);
        let total: usize = firm().map(|hold| hold.count as usize).sum();
        let (size, mut sample, mut passed) = (total.min(SAMPLE), Sample::default(), 0);
        for hold in firm() {
            while sample.len() < size
                && let rank = (2 * sample.len() + 1) * total / (2 * size) - passed
                && rank < hold.count as usize
            {
                let point = self.points_of(&cells.sites, index, hold).nth(rank).expect("a hold counts its points");
                let noise = cells.sites[hold.cell as usize].noise;
                sample.push(cells.points().get(point).as_dvec3(), noise.into(), total as f64 / size as f64);
            }
            passed += hold.count as usize;
        }
        sample
    }
}

impl Contest<'_> {
    /// Records a hold if it is firm and new, and tells whether it was.
    fn establish(&mut self, region: u32, hold: &Hold, is_known: bool) -> bool {
        let (firm, noise) = (&mut self.firm[hold.cell as usize], self.cells.sites[hold.cell as usize].noise);
        let is_new = hold.firm && firm.iter().all(|&(other, _)| other != region);
        if is_new {
            let (form, count) = (self.regions[region as usize].form, hold.count.max(1) as f32);
            firm.push((
                region,
                if is_known { form.shrunk(hold.mean, count) } else { form.offset(hold.mean, count, noise) },
            ));
        }
        is_new
    }

    /// Labels the points of some cells, which ascend.
    fn run(&self, wave: &[usize], mut labels: &mut [u32]) -> Vec<Vec<Claim>> {
        let (range, mut start) = (|cell: usize| self.cells.sites[cell].range.clone(), 0);
        let task = |chunk| {
            let chunk: &[usize] = chunk;
            let end = range(chunk[chunk.len() - 1]).end;
            let own = labels.split_off_mut(..end - start).expect("the cells cover the points");
            (chunk, std::mem::replace(&mut start, end), own)
        };
        let tasks: Vec<_> = wave.chunks(CHUNK).map(task).collect();
        let work = |(chunk, start, labels): (&[usize], usize, &mut [u32])| {
            let (mut claims, mut rivals) = (Vec::with_capacity(2 * chunk.len()), Vec::new());
            for &cell in chunk {
                self.enter(cell, &mut rivals);
                self.decide(cell, &mut rivals, &mut labels[range(cell).start - start..range(cell).end - start]);
                claims.extend(
                    rivals
                        .iter()
                        .map(|rival| rival.claim(cell, range(cell).len()))
                        .filter(|claim| claim.hold.count > 0 || claim.hold.firm),
                );
            }
            claims
        };
        tasks.into_par_iter().map(work).collect()
    }

    /// Lists the regions with a firm hold on a cell or beside it, largest first.
    fn enter(&self, cell: usize, rivals: &mut Vec<Rival>) {
        rivals.clear();
        for from in std::iter::once(cell).chain(self.cells.graph.links(cell)) {
            for &(region, offset) in &self.firm[from] {
                if rivals.iter().all(|rival| rival.region != region) {
                    rivals.push(Rival::new(self, cell, region, offset, from == cell));
                }
            }
        }
        rivals.sort_unstable_by_key(|rival| rival.region);
    }

    fn decide(&self, cell: usize, rivals: &mut [Rival], labels: &mut [u32]) {
        let (site, points) = (&self.cells.sites[cell], self.cells.points());
        for (start, labels) in site.range.clone().step_by(LANES).zip(labels.chunks_mut(LANES)) {
            for rival in rivals.iter_mut() {
                rival.distances = distances(points, start, &self.rulers[rival.region as usize]);
                let square = |lane| rival.residual(lane).powi(2).min(TOLERANCE * TOLERANCE);
                rival.squares += (0..labels.len()).map(square).sum::<f32>();
            }
            for (lane, label) in labels.iter_mut().enumerate() {
                let (mut winner, mut best, mut second, mut larger) =
                    (None, f32::INFINITY, f32::INFINITY, f32::INFINITY);
                for (index, rival) in rivals.iter().enumerate().filter(|(_, rival)| rival.residual(lane) < TOLERANCE) {
                    let cost = rival.residual(lane).powi(2) + rival.breadth + if rival.holder { 0.0 } else { STRANGER };
                    if cost < best {
                        (winner, larger, second, best) = (Some(index), best, best, cost);
                    } else {
                        second = second.min(cost);
                    }
                }
                *label = winner.map_or(NONE, |winner| rivals[winner].region);
                let Some(winner) = winner else {
                    rivals
                        .iter_mut()
                        .for_each(|rival| rival.missed += u32::from(rival.residual(lane) < 2.0 * TOLERANCE));
                    continue;
                };
                let (before, [winner, ..]) = rivals.split_at_mut(winner) else { continue };
                let is_near =
                    |rival: &Rival| rival.residual(lane) < NEAR && rival.normal.dot(winner.normal).abs() > ALIKE;
                winner.needed += u32::from(larger > best + CLEARLY && !before.iter().any(is_near));
                winner.won += 1;
                winner.clear += u32::from(second > best + CLEARLY);
                winner.sum += points.get(start + lane);
                winner.distance_sum += winner.distances[lane];
            }
        }
    }
}

impl Rival {
    fn new(contest: &Contest, cell: usize, region: u32, offset: f32, holder: bool) -> Self {
        let site = &contest.cells.sites[cell];
        let noise = contest.regions[region as usize].noise_in(site);
        let normal = contest.rulers[region as usize].probe(site.patch.centroid.as_dvec3()).1.as_vec3();
        let (precision, breadth) = (noise.recip(), 2.0 * (noise / site.noise).ln());
        Self { region, offset, holder, normal, precision, breadth, ..Self::default() }
    }

    /// The size of a point's residual, in units of the noise.
    fn residual(&self, lane: usize) -> f32 {
        ((self.distances[lane] - self.offset) * self.precision).abs()
    }

    fn claim(&self, cell: usize, size: usize) -> Claim {
        let (count, holder) = (self.won as f32, self.holder);
        let shows = 4 * self.clear > self.won && self.clear > 2 * self.missed + u32::from(!holder);
        let explains = size >= FEWEST_EXPLAINED && self.squares < EXPLAINS * size as f32;
        let firm = shows || explains || holder && 2 * self.won as usize > size;
        let hold = Hold {
            cell: cell as u32,
            count: self.won,
            centroid: self.sum / count,
            mean: if self.won > 0 { self.distance_sum / count } else { self.offset },
            firm,
        };
        Claim { region: self.region, hold, needed: self.needed }
    }
}
