//! Grows regions from the flattest sites, refitting as they double and changing kind where they stall.

use std::collections::VecDeque;

use gaussmap_fit::{Fit, Hints, Loss, Primitive, Ruler, Sample, refine};
use gaussmap_normals::Cell;
use rayon::prelude::*;

use crate::Options;
use crate::criterion::{Gain, simplest};
use crate::extent::Extent;
use crate::form::Form;
use crate::region::{Hold, Region, SAMPLE, evenly, normals};
use crate::residuals::Agreement;
use crate::rings;
use crate::sites::Sites;

/// The largest misfit, in units of the noise, of the patch that a region starts from. The noise is known to about this.
const SEED_MISFIT: f64 = 1.5;
/// Roughness over width beyond which a site is clutter, and not even a tightly curved surface.
const SEED_THINNESS: f32 = 0.25;
/// The cosine of 50°: sites that turn further from a seed lie across a crease.
const SEED_TURN: f32 = 0.64;
/// A site joins if its cost is below the first plus the second over the root of its count: 3² for one point, and for
/// many the square of the misfit that a seed may have.
const JOIN_COST: [f32; 2] = [2.25, 6.75];
/// A site joins only if its normal is within the first, 14°, plus the second times its own error.
const JOIN_TURN: [f32; 2] = [0.25, 4.0];
/// A refit that adds less than this share of a region has stalled.
const STALLED: f32 = 0.03;
/// A region whose misfit has grown by this factor since its kind was chosen chooses again.
const STRAINED: f64 = 1.3;
/// The fewest sites, and points, of a region. Smaller ones are found among the leftovers, or are not significant.
const FEWEST_SITES: usize = 4;
const FEWEST_POINTS: usize = 8;

/// The fewest points of a region of cells. Most cells of a smaller one straddle its edges.
const FEWEST_IN_CELLS: usize = 160;
/// Length over noise beyond which a few points do not share a plane by chance.
const EXACTING: f32 = 100.0;

const FREE: u32 = u32::MAX;

/// The regions of the sites, each of the simplest kind that explains it.
pub(crate) fn regions(sites: &Sites, options: &Options) -> Vec<Region> {
    let could_seed = |site: &Cell| {
        site.range.len() == 1 && site.patch.length > EXACTING * site.noise
            || site.patch.roughness <= (SEED_THINNESS * site.patch.width).max(2.0 * site.noise)
    };
    let flatness = |site: &Cell| site.patch.normal_sigma(site.noise).to_bits();
    let mut seeds: Vec<_> =
        (0..).zip(sites.sites.iter()).filter(|(_, s)| could_seed(s)).map(|(i, s)| (flatness(s), i)).collect();
    seeds.par_sort_unstable();

    let count = sites.sites.len();
    let mut field =
        Field { sites, owners: vec![FREE; count], spent: vec![false; count], seen: vec![0; count], pass: 0 };
    let grown: Vec<_> = seeds.into_iter().filter_map(|(_, seed)| field.grow(seed)).collect();
    let parts = grown.into_par_iter().flat_map_iter(|grown| rings::resolve(sites, grown, options));
    parts.map(|part| part.into_region(sites)).collect()
}

/// Splits the regions whose whole cells turn out to be several shapes, as merging may have made them.
pub(crate) fn split(cells: &Sites, regions: &mut Vec<Region>, options: &Options) {
    let split = |region: Region| {
        if let Some(faces) = crate::facets::of(&region) {
            return crate::facets::split(&region, faces);
        }
        let is_whole = |hold: &&Hold| hold.count as usize == cells.sites[hold.cell as usize].range.len();
        let members: Vec<_> = region.holds.iter().filter(is_whole).map(|hold| hold.cell).collect();
        let is_doubtful = region.fit.misfit > 1.3 && members.len() >= 24;
        let parts =
            if is_doubtful { rings::resolve(cells, Grown { members, fit: region.fit }, options) } else { Vec::new() };
        if parts.len() > 1 { parts.into_iter().map(|part| part.into_region(cells)).collect() } else { vec![region] }
    };
    *regions = std::mem::take(regions).into_par_iter().flat_map_iter(split).collect();
}

/// Some sites, and the surface through them.
pub(crate) struct Grown {
    pub members: Vec<u32>,
    pub fit: Fit,
}

impl Grown {
    fn into_region(self, sites: &Sites) -> Region {
        let ruler = Ruler::new(&self.fit.primitive);
        let hold = |&member: &u32| {
            let site = &sites.sites[member as usize];
            let (cell, count) = (sites.homes[member as usize], site.range.len() as u32);
            Hold { cell, count, centroid: site.patch.centroid, mean: locate(sites, site, &ruler).mean, firm: true }
        };
        let mut holds: Vec<_> = self.members.iter().map(hold).collect();
        holds.sort_by_key(|hold| hold.cell);
        holds.dedup_by(|next, hold| {
            let same = next.cell == hold.cell;
            if same {
                hold.count += next.count;
                let share = next.count as f32 / hold.count as f32;
                hold.centroid = hold.centroid.lerp(next.centroid, share);
                hold.mean += (next.mean - hold.mean) * share;
            }
            same
        });
        let (sample, normals) = (sample(sites, &self.members), normals(&sites.sites, &self.members));
        let mut region = Region { fit: self.fit, form: Form::default(), noise: [0.0; 2], sample, normals, holds };
        region.measure_form(&sites.survey.cells);
        region
    }
}

/// An even sample of the points of some sites.
pub(crate) fn sample(sites: &Sites, members: &[u32]) -> Sample {
    let each = (SAMPLE / members.len().max(1)).max(1);
    let share = members.len() as f64 / members.len().min(SAMPLE) as f64;
    let of_site = |(turn, &member): (usize, &u32)| {
        let Cell { range, noise, .. } = &sites.sites[member as usize];
        let count = range.len().min(each);
        let point = move |i| sites.points().get(range.start + (turn + i * range.len() / count) % range.len());
        (0..count).map(move |i| (point(i).as_dvec3(), f64::from(*noise), share * range.len() as f64 / count as f64))
    };
    evenly(members, SAMPLE).enumerate().flat_map(of_site).collect()
}

/// How a site lies about its own offset from a surface.
fn locate(sites: &Sites, site: &Cell, ruler: &Ruler) -> Agreement {
    let distance = |index| ruler.probe(sites.points().get(index).as_dvec3()).0 as f32;
    let [a, b, c] = [0, site.range.len() / 2, site.range.len() - 1].map(|i| distance(site.range.start + i));
    Agreement::of(sites.points(), site.range.clone(), ruler, a.min(b).max(a.max(b).min(c)), site.noise)
}

/// The state of all sites while regions grow over them.
struct Field<'a> {
    sites: &'a Sites<'a>,
    /// The seed of the region that each belongs to.
    owners: Vec<u32>,
    /// Whether a seed beside it has failed, so that it would too.
    spent: Vec<bool>,
    /// The last pass that tested it. A pass lasts from one fit to the next.
    seen: Vec<u32>,
    pass: u32,
}

impl Field<'_> {
    fn grow(&mut self, seed: u32) -> Option<Grown> {
        if self.owners[seed as usize] != FREE || self.spent[seed as usize] {
            return None;
        }
        let sites = self.sites;
        let Some(fit) = self.start(seed) else {
            sites.graph.links(seed as usize).take(3).for_each(|near| self.spent[near] = true);
            return None;
        };
        let mut grown = Grown { members: vec![seed], fit };
        self.owners[seed as usize] = seed;
        let (mut front, mut form, mut typed_at) = (VecDeque::from([seed]), Form::default(), 0);
        let mut typed_misfit = 1.0;
        loop {
            let before = grown.members.len();
            self.advance(&mut grown, &mut front, form);
            let (members, count) = (&grown.members, grown.members.len());
            let stalled = (count - before) as f32 <= STALLED * before as f32;
            if stalled && (count < FEWEST_SITES || (count - typed_at) as f32 <= STALLED * count as f32) {
                break;
            }
            let sample = sample(sites, members);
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
            form = Form::of(evenly(members, 48).map(|&member| group(&sites.sites[member as usize])));
        }
        let points: usize = grown.members.iter().map(|&member| sites.sites[member as usize].range.len()).sum();
        let is_single = points == grown.members.len();
        let is_curve = || Extent::of(&grown.fit, &sample(sites, &grown.members)).is_curve;
        if grown.members.len() >= FEWEST_SITES
            && points >= if is_single { FEWEST_POINTS } else { FEWEST_IN_CELLS }
            && !is_curve()
        {
            return Some(grown);
        }
        for member in grown.members {
            (self.owners[member as usize], self.spent[member as usize]) = (FREE, true);
        }
        None
    }

    /// A surface through a seed and the free sites around it, or else the seed's own plane.
    fn start(&self, seed: u32) -> Option<Fit> {
        let (sites, site) = (self.sites, &self.sites.sites[seed as usize]);
        let is_single = |site: &Cell| site.range.len() == 1;
        let goes_with = |other: &Cell| {
            is_single(site)
                || other.patch.normal.dot(site.patch.normal).abs() > SEED_TURN
                    && other.patch.roughness <= 3.0 * site.patch.roughness.max(other.noise)
        };
        let around =
            sites.graph.links(seed as usize).filter(|&near| self.owners[near] == FREE && goes_with(&sites.sites[near]));
        let members: Vec<_> = std::iter::once(seed).chain(around.map(|near| near as u32)).collect();
        [&members[..], &members[..1]]
            .into_iter()
            .find_map(|members| {
                let sample: Sample = sample(sites, members).thinned(64).collect();
                if sample.len() < FEWEST_POINTS {
                    return None;
                }
                let hints = Hints { normals: &normals(&sites.sites, members), ..Hints::default() };
                let fit = simplest(&sample, hints, 1.0, Gain::is_significant)?;
                let left = 1.0 - Primitive::freedom(fit.primitive.kind) as f64 / sample.len() as f64;
                (fit.misfit <= SEED_MISFIT * left.sqrt()).then_some(fit)
            })
            .or_else(|| is_single(site).then(|| consensus(sites, &members))?)
    }

    /// Adds the sites that continue the region, until it has doubled. `front` keeps the members with free neighbours.
    fn advance(&mut self, grown: &mut Grown, front: &mut VecDeque<u32>, form: Form) {
        let (sites, ruler) = (self.sites, Ruler::new(&grown.fit.primitive));
        let (seed, enough) = (grown.members[0], 2 * grown.members.len());
        let mut open: VecDeque<_> = front.drain(..).map(|member| (member, None)).collect();
        self.pass += 1;
        while grown.members.len() < enough
            && let Some((member, mut known)) = open.pop_front()
        {
            let (from, mut blocked) = (&sites.sites[member as usize], false);
            for near in sites.graph.links(member as usize) {
                if self.owners[near] != FREE {
                    continue;
                }
                if std::mem::replace(&mut self.seen[near], self.pass) == self.pass {
                    continue;
                }
                let Agreement { mean, inliers, .. } = *known.get_or_insert_with(|| locate(sites, from, &ruler));
                match joins(sites, &sites.sites[near], &ruler, form.offset(mean, inliers, from.noise)) {
                    Some(agreement) => {
                        self.owners[near] = seed;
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

/// A plane through the first of some single points and most of the others, for neighbourhoods that hold two faces.
fn consensus(sites: &Sites, members: &[u32]) -> Option<Fit> {
    let (site, sample) = (&sites.sites[members[0] as usize], sample(sites, members));
    if site.patch.length < EXACTING * site.noise {
        return None;
    }
    let (origin, near) = (sample.get(0).0, sample.len().min(6));
    let pairs = (1..near).flat_map(|a| (1..a).map(move |b| [a, b].map(|i| i)));
    let normals = pairs.filter_map(|[a, b]| (sample.get(a).0 - origin).cross(sample.get(b).0 - origin).try_normalize());
    let on_plane = |normal: glam::DVec3| {
        sample.thinned(SAMPLE).filter(move |(point, noise, _)| (*point - origin).dot(normal).abs() < 2.0 * noise)
    };
    let normal = normals.max_by_key(|&normal| on_plane(normal).count())?;
    let inliers: Sample = on_plane(normal).collect();
    (inliers.len() >= 6).then(|| refine(Primitive::plane(origin, normal), &inliers, Loss::Robust(2)))
}

/// How a site lies about the offset that its neighbour leads one to expect, if it continues the surface.
fn joins(sites: &Sites, site: &Cell, ruler: &Ruler, offset: f32) -> Option<Agreement> {
    let agreement = Agreement::of(sites.points(), site.range.clone(), ruler, offset, site.noise);
    let turn = || ruler.probe(site.patch.centroid.as_dvec3()).1.as_vec3().cross(site.patch.normal).length();
    let fits = agreement.cost < JOIN_COST[0] + JOIN_COST[1] / (site.range.len() as f32).sqrt();
    (fits && turn() < JOIN_TURN[0] + JOIN_TURN[1] * site.patch.normal_sigma(site.noise)).then_some(agreement)
}
