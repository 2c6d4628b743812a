//! Parts a cloud at its gaps.

use foldhash::HashMap;
use gaussmap_normals::Graph;
use glam::DVec3;

use crate::surfels::size;

/// Each site is tried against so many of its nearest.
const NEIGHBOURS: usize = 14;
/// A site's spacing is the distance to this nearest neighbour, counted from 1.
const SPACING_RANK: usize = 4;
/// Two sites are of one surface within so many times the finer of their spacings.
const SPACINGS: f64 = 2.5;
/// But never across so many times the gap, or stray points would join into a cloud of their own.
const MOST_GAPS: f64 = 4.0;
/// Sites are no finer than this share of the whole, which keeps them distinct in single precision.
const FINEST: f64 = 1e-4;

/// Groups `records` into connected pieces, each ascending. Points join across `gap`, if that is known, across `noise`,
/// and across their own spacing.
pub(super) fn connected(points: &[DVec3], records: &[usize], gap: Option<f64>, noise: f64) -> Vec<Vec<usize>> {
    let points: Vec<_> = records.iter().map(|&record| points[record]).collect();
    let Some(&origin) = points.first() else { return Vec::new() };
    let sure = gap.unwrap_or(0.0).max(noise).max(FINEST * size(&points)).max(f64::MIN_POSITIVE);

    // A site is the first point in its cube. Its coordinates are in units of `sure`.
    let (mut cubes, mut sites) = (HashMap::default(), Vec::new());
    let site = |&point: &DVec3| {
        let at = ((point - origin) / sure).clamp_length_max(i32::MAX as f64 / 2.0);
        *cubes.entry((2.0 * at).floor().as_ivec3()).or_insert_with(|| {
            sites.push(at.as_vec3());
            sites.len() - 1
        })
    };
    let site_of: Vec<_> = points.iter().map(site).collect();
    let graph = Graph::new(&sites, NEIGHBOURS);
    let apart = |a: usize, b: usize| f64::from(sites[a].distance(sites[b]));
    let farthest = if gap.is_some() { MOST_GAPS } else { f64::INFINITY };
    let spacing = |site: usize| graph.links(site).take(SPACING_RANK).last().map_or(0.0, |near| apart(site, near));
    let reach: Vec<_> = (0..sites.len()).map(|site| (SPACINGS * spacing(site)).clamp(1.0, farthest)).collect();
    let joins = |a: usize, b: usize| apart(a, b) <= reach[a].min(reach[b]);

    let (mut piece_of, mut pieces) = (vec![None; sites.len()], Vec::new());
    for (&record, &seed) in records.iter().zip(&site_of) {
        let piece = piece_of[seed].unwrap_or(pieces.len());
        if piece == pieces.len() {
            pieces.push(Vec::new());
            let mut open = vec![seed];
            while let Some(site) = open.pop() {
                if piece_of[site].replace(piece).is_none() {
                    open.extend(graph.links(site).filter(|&next| piece_of[next].is_none() && joins(site, next)));
                }
            }
        }
        pieces[piece].push(record);
    }
    pieces
}
