//! Clusters a region's normals as rings on the sphere, to tell its kind and whether it is several shapes.

use gaussmap_core::Kind;
use gaussmap_em::{Clustering, Normal};
use gaussmap_fit::{Fit, Hints, Primitive, Ruler};

use crate::criterion::{Gain, TAPER, fit_kind, is_turned, simplest, turn};
use crate::grow::{Grown, sample};
use crate::region::{USABLE_NORMAL, evenly, normals};
use crate::sites::Sites;
use crate::{Method, Options};

/// Normals that are clustered: at most enough to place four rings, and at least enough to tell two.
const MOST_NORMALS: usize = 128;
const FEWEST_NORMALS: usize = 20;
/// A region whose misfit is less than this is clustered only if it has so many sites. The normals of a smaller one
/// cannot tell more than its points, and a larger one is sure of its kind.
const AT_NOISE: f64 = 1.15;
const TELLING: std::ops::Range<usize> = 64..256;
/// One whose misfit is more than this may hide a step or a taper that its normals do not show.
const STRAINED: f64 = 3.0;
/// The same for a turned cylinder, which does not sag.
const STRAINED_TURNED: f64 = 2.2;
/// Slices that such a region is cut into.
const SLICES: usize = 6;
/// Parts that are left with this misfit are wavy themselves, and must divide the misfit by more than waves would.
const WAVY: f64 = 1.6;
const WAVE_RATIO: f64 = 2.5;
/// The fewest sites of a part.
const FEWEST_SITES: usize = 6;

/// The shapes that a grown region consists of, each of the simplest kind that explains it.
pub(crate) fn resolve(sites: &Sites, grown: Grown, options: &Options) -> Vec<Grown> {
    let is_doubtful = grown.fit.misfit > AT_NOISE;
    let clustering = (is_doubtful || TELLING.contains(&grown.members.len()))
        .then(|| cluster(sites, &grown.members, options))
        .flatten();
    let axis = clustering.as_ref().and_then(|(_, found)| found.clusters.first()).map(|ring| ring.axis);
    let whole = settle(sites, grown, axis);
    let by_rings = clustering.and_then(|(clustered, found)| split(sites, &whole, lift(sites, &clustered, &found)));
    let may_hide_step = || {
        whole.fit.misfit > STRAINED
            || whole.fit.misfit > STRAINED_TURNED && is_turned(&whole.fit, &sample(sites, &whole.members))
    };
    let parts = by_rings.or_else(|| may_hide_step().then(|| split(sites, &whole, slices(sites, &whole)))?);
    let again = |part: Grown| if part.fit.misfit > STRAINED { resolve(sites, part, options) } else { vec![part] };
    parts.map_or_else(|| vec![whole], |parts| parts.into_iter().flat_map(again).collect())
}

/// The members whose normals were clustered, and the result.
fn cluster(sites: &Sites, members: &[u32], options: &Options) -> Option<(Vec<u32>, Clustering)> {
    let normal = |&member: &u32| {
        let site = &sites.sites[member as usize];
        let sigma = site.patch.normal_sigma(site.noise);
        // The normals of single points share their neighbours.
        let weight =
            (site.range.len() as f32 * members.len() as f32 / MOST_NORMALS as f32 / site.patch.count).clamp(0.5, 1.0);
        (sigma < USABLE_NORMAL).then_some((member, Normal { direction: site.patch.normal, sigma, weight }))
    };
    let (clustered, normals): (Vec<_>, Vec<_>) = evenly(members, MOST_NORMALS).filter_map(normal).unzip();
    let em = gaussmap_em::Options { seed: options.seed, ..Default::default() };
    let found = (normals.len() >= FEWEST_NORMALS).then(|| match options.method {
        Method::Em => gaussmap_em::cluster(&normals, &em),
        Method::Mcmc => gaussmap_mcmc::cluster(&normals, &gaussmap_mcmc::Options { em, ..Default::default() }).0,
    })?;
    Some((clustered, found))
}

fn settle(sites: &Sites, Grown { members, fit }: Grown, axis: Option<glam::DVec3>) -> Grown {
    let hints = Hints { normals: &normals(&sites.sites, &members), axis, near: Some(fit.primitive) };
    Grown { fit: simplest(&sample(sites, &members), hints, 0.0, Gain::is_real).unwrap_or(fit), members }
}

/// Lifts each ring into space.
fn lift(sites: &Sites, clustered: &[u32], found: &Clustering) -> Vec<Fit> {
    let lift = |(ring, index): (&gaussmap_em::Cluster, u8)| {
        let members: Vec<_> =
            clustered.iter().zip(&found.labels).filter(|(_, l)| **l == Some(index)).map(|(&m, _)| m).collect();
        let hints = Hints { normals: &normals(&sites.sites, &members), axis: Some(ring.axis), near: None };
        (members.len() >= FEWEST_SITES / 2).then(|| fit_kind(ring.kind(), &sample(sites, &members), hints, 8))?
    };
    if found.clusters.len() < 2 { Vec::new() } else { found.clusters.iter().zip(0..).filter_map(lift).collect() }
}

/// The distinct surfaces of some slices across a region's axis.
fn slices(sites: &Sites, whole: &Grown) -> Vec<Fit> {
    let (mut members, near) = (whole.members.clone(), whole.fit.primitive);
    if !matches!(near.kind, Kind::Cylinder | Kind::Cone) || members.len() < SLICES * FEWEST_SITES {
        return Vec::new();
    }
    let height = |member: &u32| sites.sites[*member as usize].patch.centroid.dot(near.axis.as_vec3());
    members.sort_unstable_by(|a, b| height(a).total_cmp(&height(b)));
    let mut fits = Vec::<Fit>::new();
    for slice in members.chunks(members.len().div_ceil(SLICES)) {
        let (sample, normals) = (sample(sites, slice), normals(&sites.sites, slice));
        let own =
            simplest(&sample, Hints { normals: &normals, axis: Some(near.axis), near: Some(near) }, 1.0, Gain::is_real);
        let is_new = |own: &Fit| fits.iter().all(|fit| Fit::of(fit.primitive, &sample).misfit > 2.0 * own.misfit);
        fits.extend(own.filter(is_new));
    }
    fits
}

/// Gives each member to the nearest of some surfaces, and keeps the connected parts if they gain enough.
fn split(sites: &Sites, whole: &Grown, fits: Vec<Fit>) -> Option<Vec<Grown>> {
    if fits.len() < 2 {
        return None;
    }
    let mut parts: Vec<_> = fits.into_iter().map(|fit| Grown { members: Vec::new(), fit }).collect();
    let rulers: Vec<_> = parts.iter().map(|part| Ruler::new(&part.fit.primitive)).collect();
    for &member in &whole.members {
        let range = &sites.sites[member as usize].range;
        let points = range.clone().step_by(range.len().div_ceil(4)).map(|index| sites.points().get(index).as_dvec3());
        let cost = |part: &usize| points.clone().map(|point| rulers[*part].probe(point).0.abs()).sum::<f64>().to_bits();
        parts[(0..rulers.len()).min_by_key(cost)?].members.push(member);
    }
    let pieces =
        |Grown { members, fit }| sites.components(members).into_iter().map(move |members| Grown { members, fit });
    let parts: Vec<_> = parts.into_iter().flat_map(pieces).filter(|part| part.members.len() >= FEWEST_SITES).collect();
    if parts.len() < 2 {
        return None;
    }
    let parts: Vec<_> = parts.into_iter().map(|part| settle(sites, part, None)).collect();

    let (mut together, mut apart, mut turned, mut count) = (0.0, 0.0, 0.0, 0);
    for part in &parts {
        let (sample, share) = (sample(sites, &part.members), part.members.len() as f64 / whole.members.len() as f64);
        together += share * Fit::of(whole.fit.primitive, &sample).misfit.powi(2);
        apart += share * part.fit.misfit.powi(2);
        turned += share * turn(&whole.fit.primitive, &part.fit.primitive, &sample).powi(2);
        count += sample.len();
    }
    let freedom = |part: &Grown| Primitive::freedom(part.fit.primitive.kind);
    let parameters = parts.iter().map(freedom).sum::<usize>().saturating_sub(freedom(whole));
    // Each part turns from the whole by about half of what the parts turn from each other.
    let may_taper = whole.fit.primitive.kind == Kind::Cone || is_turned(&whole.fit, &sample(sites, &whole.members));
    let turn = 2.0 * turned.sqrt() * if may_taper { TAPER } else { 1.0 };
    let gain = Gain { ratio: Gain::ratio(together.sqrt(), apart.sqrt()), turn, count, parameters };
    (gain.is_real() && (apart.sqrt() < WAVY || gain.ratio > WAVE_RATIO)).then_some(parts)
}
