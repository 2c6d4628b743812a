//! Grows regions from the flattest sites, refitting as they double and changing kind where they stall.

use std::collections::VecDeque;
use std::ops::Range;

use gaussmap_fit::{Fit, Hints, Loss, Primitive, Ruler, Sample, refine, spread};
use gaussmap_normals::Cell;
use rayon::prelude::*;

use crate::criterion::{Gain, simplest};
use crate::extent::Extent;
use crate::form::Form;
use crate::region::{Hold, Region, SAMPLE, evenly, normals};
use crate::residuals::Agreement;
use crate::seed::{self, FEWEST_POINTS};
use crate::sites::{RING_LINKS, Sites};
use crate::{Options, rings};

/// A site joins if its cost is below the first plus the second over the root of its count: 3² for one point, and for
/// many the square of the misfit that a seed may have.
const JOIN_COST: [f32; 2] = [2.25, 6.75];
/// A site joins only if its normal is within the first, 14°, plus the second times its own error.
const JOIN_TURN: [f32; 2] = [0.25, 4.0];
/// A refit that adds less than this share of a region has stalled.
const STALLED: f32 = 0.03;
/// A region whose misfit has grown by this factor since its kind was chosen chooses again.
const STRAINED: f64 = 1.3;
/// The fewest sites of a region. Smaller ones are found among the leftovers, or are not significant.
const FEWEST_SITES: usize = 4;

/// The fewest points of a region in a scan, where fewer cannot be told from chance.
const FEWEST_NOISY: usize = 13;
/// The fewest points of a region of cells. Most cells of a smaller one straddle its edges.
const FEWEST_IN_CELLS: usize = 160;
/// Points that a seed is fitted to.
const SEED_SAMPLE: usize = 64;
/// Sites that give a growing region its form error.
const FORM_SITES: usize = 48;

/// The regions of the sites, each of the simplest kind that explains it.
pub(crate) fn regions(sites: &Sites, options: &Options) -> Vec<Region> {
    let in_block = |block: Range<usize>| {
        let own = &sites.sites[block.clone()];
        let flatness = |site: &Cell| site.patch.normal_sigma(site.noise).to_bits();
        let mut seeds: Vec<_> = own
            .iter()
            .zip(block.start as u32..)
            .filter(|(site, _)| seed::is_promising(site))
            .map(|(site, i)| (flatness(site), i))
            .collect();
        seeds.sort_unstable();
        let mut field = Field { sites, first: block.start, states: vec![State::default(); own.len()], pass: 0 };
        seeds.into_iter().filter_map(|(_, seed)| field.grow(seed)).collect::<Vec<_>>()
    };
    let grown: Vec<_> = sites.blocks().into_par_iter().with_max_len(1).flat_map_iter(in_block).collect();
    let parts = grown.into_par_iter().flat_map_iter(|grown| rings::resolve(sites, grown, options));
    parts.map(|part| part.into_region(sites)).collect()
}

/// Some sites, and the surface through them.
pub(crate) struct Grown {
    pub members: Vec<u32>,
    pub fit: Fit,
}

impl Grown {
    pub fn into_region(self, sites: &Sites) -> Region {
        let ruler = Ruler::new(&self.fit.primitive);
        let hold = |&member: &u32| {
            let site = &sites.sites[member as usize];
            let (cell, count) = (sites.homes[member as usize], site.range.len() as u32);
            Hold::new(cell, count, site.patch.centroid, locate(sites, site, &ruler).mean, &ruler)
        };
        let mut holds: Vec<_> = self.members.par_iter().with_min_len(1024).map(hold).collect();
        holds.sort_by_key(|hold| hold.cell);
        holds.dedup_by(|next, hold| {
            let same = next.cell == hold.cell;
            if same {
                let count = hold.count + next.count;
                let share = next.count as f32 / count as f32;
                let mean = hold.mean(&ruler) + (next.mean(&ruler) - hold.mean(&ruler)) * share;
                *hold = Hold::new(hold.cell, count, hold.spot.lerp(next.spot, share), mean, &ruler);
            }
            same
        });
        let (sample, normals) = (sample(sites, &self.members), normals(&sites.sites, &self.members));
        Region::new(self.fit, sample, normals, holds, &sites.survey.cells)
    }
}

/// An even sample of the points of some sites.
pub(crate) fn sample(sites: &Sites, members: &[u32]) -> Sample {
    sample_of(sites, members, SAMPLE)
}

fn sample_of(sites: &Sites, members: &[u32], most: usize) -> Sample {
    let (each, mut sample) = ((most / members.len().max(1)).max(1), Sample::with_capacity(most));
    let share = members.len() as f64 / members.len().min(most) as f64;
    for (turn, &member) in evenly(members, most).enumerate() {
        let Cell { range, noise, .. } = &sites.sites[member as usize];
        let (weight, shift) = (share * range.len() as f64 / range.len().min(each) as f64, turn % range.len());
        for index in spread(range.len(), each).map(|index| index + shift) {
            let index = range.start + if index < range.len() { index } else { index - range.len() };
            sample.push(sites.points().get(index).as_dvec3(), f64::from(*noise), weight);
        }
    }
    sample
}

/// How a site lies about its own offset from a surface.
fn locate(sites: &Sites, site: &Cell, ruler: &Ruler) -> Agreement {
    let distance = |index| ruler.probe(sites.points().get(index).as_dvec3()).0 as f32;
    let [a, b, c] = [0, site.range.len() / 2, site.range.len() - 1].map(|i| distance(site.range.start + i));
    Agreement::of(sites.points(), site.range.clone(), ruler, a.min(b).max(a.max(b).min(c)), site.noise)
}

/// The sites of one block, while regions grow over them.
struct Field<'a> {
    sites: &'a Sites<'a>,
    first: usize,
    states: Vec<State>,
    /// A pass lasts from one fit to the next.
    pass: u32,
}

#[derive(Clone, Copy, Default)]
struct State {
    is_taken: bool,
    /// Whether a seed beside it has failed, so that it would too.
    is_spent: bool,
    /// The last pass that tested it.
    seen: u32,
}

impl Field<'_> {
    /// The state of a site, if it is in the block and in no region.
    fn free(&mut self, site: usize) -> Option<&mut State> {
        self.states.get_mut(site.wrapping_sub(self.first)).filter(|state| !state.is_taken)
    }

    fn grow(&mut self, seed: u32) -> Option<Grown> {
        self.free(seed as usize).filter(|state| !state.is_spent)?;
        let sites = self.sites;
        let Some(fit) = self.start(seed) else {
            for near in
                sites.graph.links(seed as usize).take(if sites.survey.is_exact { RING_LINKS / 2 } else { RING_LINKS })
            {
                if let Some(state) = self.free(near) {
                    state.is_spent = true;
                }
            }
            return None;
        };
        let mut grown = Grown { members: vec![seed], fit };
        self.free(seed as usize)?.is_taken = true;
        let (mut front, mut form, mut typed_at) = (VecDeque::from([seed]), Form::default(), 0);
        let mut typed_misfit = 1.0;
        loop {
            let before = grown.members.len();
            self.advance(&mut grown, &mut front, form);
            let (members, count) = (&grown.members, grown.members.len());
            let stalled = (count - before) as f32 <= STALLED * before as f32;
            if stalled
                && (count < FEWEST_SITES
                    || count < FEWEST_POINTS && sites.sites[seed as usize].range.len() == 1 && !sites.survey.is_exact
                    || (count - typed_at) as f32 <= STALLED * count as f32)
            {
                break;
            }
            let sample = sample_of(sites, members, if stalled { SAMPLE } else { SAMPLE / 2 });
            if stalled || grown.fit.misfit > STRAINED * typed_misfit {
                let hints =
                    Hints { normals: &normals(&sites.sites, members), axis: None, near: Some(grown.fit.primitive) };
                let kind = grown.fit.primitive.kind;
                grown.fit = simplest(&sample, hints, 0.0, Gain::is_significant).unwrap_or(grown.fit);
                (typed_at, typed_misfit) = (count, grown.fit.misfit.max(1.0));
                if stalled && grown.fit.primitive.kind == kind {
                    break;
                }
            } else if sample.len() >= 3 * Primitive::freedom(grown.fit.primitive.kind) {
                grown.fit = refine(grown.fit.primitive, &sample, Loss::Robust(4));
            }
            let ruler = Ruler::new(&grown.fit.primitive);
            let group = |site: &Cell| (locate(sites, site, &ruler).mean / site.noise, site.range.len() as f32);
            form = Form::of(evenly(members, FORM_SITES).map(|&member| group(&sites.sites[member as usize])));
        }
        let points: usize = grown.members.iter().map(|&member| sites.sites[member as usize].range.len()).sum();
        let fewest = match (points == grown.members.len(), sites.survey.is_exact) {
            (false, _) => FEWEST_IN_CELLS,
            (true, true) => FEWEST_POINTS,
            (true, false) => FEWEST_NOISY,
        };
        let is_curve = || Extent::of(&grown.fit, &sample(sites, &grown.members)).is_curve;
        if grown.members.len() >= FEWEST_SITES && points >= fewest && !is_curve() {
            return Some(grown);
        }
        for member in grown.members {
            self.states[member as usize - self.first] = State { is_spent: true, ..State::default() };
        }
        None
    }

    /// A surface through a seed and the free sites around it, or else the seed's own plane.
    fn start(&mut self, seed: u32) -> Option<Fit> {
        let (sites, site) = (self.sites, &self.sites.sites[seed as usize]);
        let around = sites
            .graph
            .links(seed as usize)
            .filter(|&near| self.free(near).is_some() && seed::goes_with(site, &sites.sites[near]));
        let members: Vec<_> = std::iter::once(seed).chain(around.map(|near| near as u32)).collect();
        let sample = sample_of(sites, &members, SEED_SAMPLE);
        let alone = || {
            if site.range.len() == 1 {
                seed::consensus(site, &sample)
            } else {
                seed::surface(&sample_of(sites, &[seed], SEED_SAMPLE), &[])
            }
        };
        seed::surface(&sample, &normals(&sites.sites, &members)).or_else(alone)
    }

    /// Adds the sites that continue the region, until it has doubled. `front` keeps the members with free neighbours.
    fn advance(&mut self, grown: &mut Grown, front: &mut VecDeque<u32>, form: Form) {
        let (sites, ruler) = (self.sites, Ruler::new(&grown.fit.primitive));
        let enough = 2 * grown.members.len();
        let mut open: VecDeque<_> = front.drain(..).map(|member| (member, None)).collect();
        self.pass += 1;
        while grown.members.len() < enough
            && let Some((member, mut known)) = open.pop_front()
        {
            let (from, mut blocked) = (&sites.sites[member as usize], false);
            for near in sites.graph.links(member as usize) {
                let pass = self.pass;
                if self.free(near).is_none_or(|state| std::mem::replace(&mut state.seen, pass) == pass) {
                    continue;
                }
                let Agreement { mean, inliers, .. } = *known.get_or_insert_with(|| locate(sites, from, &ruler));
                match joins(sites, &sites.sites[near], &ruler, form.offset(mean, inliers, from.noise)) {
                    Some(agreement) => {
                        self.states[near - self.first].is_taken = true;
                        grown.members.push(near as u32);
                        open.push_back((near as u32, Some(agreement)));
                    }
                    None => blocked = true,
                }
            }
            front.extend(blocked.then_some(member));
        }
        front.extend(open.into_iter().map(|(member, _)| member));
    }
}

/// How a site lies about the offset that its neighbour leads one to expect, if it continues the surface.
fn joins(sites: &Sites, site: &Cell, ruler: &Ruler, offset: f32) -> Option<Agreement> {
    let agreement = Agreement::of(sites.points(), site.range.clone(), ruler, offset, site.noise);
    let turn = || ruler.probe(site.patch.centroid.as_dvec3()).1.as_vec3().cross(site.patch.normal).length();
    let fits = agreement.cost < JOIN_COST[0] + JOIN_COST[1] / (site.range.len() as f32).sqrt();
    (fits && turn() < JOIN_TURN[0] + JOIN_TURN[1] * site.patch.normal_sigma(site.noise)).then_some(agreement)
}
