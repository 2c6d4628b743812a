//! From a ragged raw outline to few sides: creases where there is a neighbour, and lines or a circle elsewhere.

use gaussmap_core::Surface;
use glam::DVec2;

use crate::contact::{Neighbourhood, REACH};
use crate::footprint::Footprint;
use crate::guide::Guide;
use crate::planar::{distance_from_segment, edges, signed_area};
use crate::side::Side;
use crate::trace::{Node, places};

/// A free corner lies at most this many slacks from the raw outline, which cuts it.
const CORNER: f64 = 2.0;
/// Where two creases cross there is more reason to expect a corner, and it may lie this many slacks away.
const VERTEX: f64 = 3.5;
/// The outermost of very many labels stray across a crease until the surfaces are this many times the noise apart.
const FRAY: f64 = 10.0;
/// Creases that leave less than this share of a raw outline's area are not its edges.
const COLLAPSED: f64 = 0.5;
/// Chance puts dents of up to this many sides into a straight edge.
const MAX_DENT: usize = 3;
/// A ring whose sides are all shorter than this many slacks hardly fixes their directions, so a rectangle is tried.
const VAGUE: f64 = 10.0;
/// But not for a ring of more sides than a rectangle with one corner cut.
const VAGUE_SIDES: usize = 5;
/// Fewer nodes than this, two for each corner of a square, cannot show that a ring is round.
const FEWEST_ON_CIRCLE: usize = 8;
/// Two sides may be one if they turn by less than 60°, of which this is the cosine.
const ONWARD: f64 = 0.5;
/// A side only cuts a corner if the free sides beside it are this many times as long.
const OVERSHADOWING: f64 = 1.5;
/// A polygon of more sides than this, if a circle fits it too, is that circle.
const MANY: usize = 6;
/// On a plane, a side is squared with the longest if that costs this many slacks.
const SQUARING: f64 = 0.45;
/// On a curved surface, edges mostly run round the axis or along it, so squaring may cost more.
const SQUARING_ON_CURVED: f64 = 0.7;

/// The rings of a shape's boundary on its sheet. They may cross each other and the seams.
pub fn straighten(own: &Footprint, neighbourhood: &Neighbourhood) -> Vec<Vec<DVec2>> {
    let mut rings: Vec<_> = own.rings.iter().map(|ring| sides_among(own, ring, neighbourhood)).collect();
    let longest = rings.iter().flatten().max_by(|a, b| a.length().total_cmp(&b.length()));
    let (preferred, allowance) = match longest {
        Some(side) if own.sheet.is_flat() => {
            (side.guide.level(&own.sheet, side.first().at).1.normalize_or(DVec2::X), SQUARING)
        }
        _ => (DVec2::X, SQUARING_ON_CURVED),
    };
    for (sides, ring) in rings.iter_mut().zip(&own.rings) {
        if let Some(figure) = simple_figure(own, ring, sides, preferred) {
            *sides = figure;
        }
        sides.iter_mut().for_each(|side| side.align(preferred, allowance));
        let adjoining = |index: usize| [index + sides.len() - 1, index + 1].map(|other| &sides[other % sides.len()]);
        let guides: Vec<_> =
            sides.iter().enumerate().map(|(index, side)| side.enclosing(own, adjoining(index))).collect();
        for (side, guide) in sides.iter_mut().zip(guides) {
            side.guide = guide;
            if side.is_crease() && !own.sheet.is_flat() {
                side.level(own);
            }
        }
    }
    rings.iter().map(|sides| draw(own, sides)).collect()
}

/// The sides of a ring. A face that is narrower than its creases are certain keeps its own edges.
fn sides_among<'a>(own: &Footprint, ring: &[Node], neighbourhood: &Neighbourhood<'a>) -> Vec<Side<'a>> {
    let (creased, area) = (sides(own, ring, &neighbourhood.creases(own, ring)), signed_area(&places(ring)));
    let collapses = area > 0.0 && signed_area(&draw(own, &creased)) < COLLAPSED * area;
    if collapses { sides(own, ring, &vec![None; ring.len()]) } else { creased }
}

fn sides<'a>(own: &Footprint, ring: &[Node], creases: &[Option<&'a Surface>]) -> Vec<Side<'a>> {
    let mut stretches = stretches(ring, creases);
    absorb(own, &mut stretches);
    let mut sides = Vec::new();
    for stretch in stretches {
        if stretch.is_crease() { sides.push(stretch) } else { split(&stretch.nodes, &mut sides) }
    }
    join(own, &mut sides);
    absorb(own, &mut sides);
    sides
}

/// A rectangle or a circle in place of a ring of free sides, if one does as well as they do.
fn simple_figure<'a>(own: &Footprint, ring: &[Node], sides: &[Side], preferred: DVec2) -> Option<Vec<Side<'a>>> {
    if sides.iter().any(Side::is_crease) {
        return None;
    }
    let vague = sides.len() <= VAGUE_SIDES && sides.iter().all(|side| side.length() < VAGUE * side.slack());
    let rectangle = vague.then(|| Side::rectangle(own, ring, preferred)).flatten();
    let circle = (own.sheet.is_flat() && ring.len() >= FEWEST_ON_CIRCLE)
        .then(|| Side::round(ring))
        .filter(|circle| circle.fits(own));
    let Some(circle) = circle.map(|circle| vec![circle]) else { return rectangle };
    // Akaike's criterion.
    let cost = |sides: &[Side], parameters: usize| {
        let miss =
            |node: &Node| sides.iter().map(|side| side.guide.distance(&own.sheet, node.at)).fold(f64::MAX, f64::min);
        ring.len() as f64 * ring.iter().map(|node| miss(node).powi(2)).sum::<f64>().ln() + 2.0 * parameters as f64
    };
    let polygon = rectangle.as_ref().map_or(cost(sides, 2 * sides.len()), |rectangle| cost(rectangle, 4));
    if sides.len() > MANY || cost(&circle, 3) < polygon { Some(circle) } else { rectangle }
}

/// Cuts a ring wherever the crease changes, or else at an extreme node. Free stretches need not be straight yet.
fn stretches<'a>(ring: &[Node], creases: &[Option<&'a Surface>]) -> Vec<Side<'a>> {
    let count = ring.len();
    let from_first = |node: &usize| ring[*node].at.distance_squared(ring[0].at);
    let change = (0..count).find(|&node| creases[node] != creases[(node + count - 1) % count]);
    let start = change.or_else(|| (0..count).max_by(|a, b| from_first(a).total_cmp(&from_first(b)))).unwrap_or(0);
    let order: Vec<_> = (start..start + count).collect();
    let stretch = |run: &[usize]| {
        let nodes = (run[0]..=run[0] + run.len()).map(|node| ring[node % count]).collect();
        match creases[run[0] % count] {
            Some(surface) => Side { nodes, guide: Guide::Crease(surface) },
            None => Side::straight(nodes),
        }
    };
    order.chunk_by(|a, b| creases[a % count] == creases[b % count]).map(stretch).collect()
}

/// Douglas and Peucker's division of a stretch into straight sides.
fn split(nodes: &[Node], sides: &mut Vec<Side>) {
    let mut pending = vec![nodes];
    while let Some(nodes) = pending.pop() {
        let stray = |node: &Node| distance_from_segment(node.at, nodes[0].at, nodes[nodes.len() - 1].at);
        let inner = (1..nodes.len() - 1).map(|index| (index, stray(&nodes[index])));
        match inner.filter(|&(index, stray)| stray > nodes[index].slack).max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((index, _)) => pending.extend([&nodes[index..], &nodes[..=index]]),
            None => sides.push(Side::straight(nodes.to_vec())),
        }
    }
}

/// Joins straight sides that one line fits, with any dent of a few short sides between them.
fn join(own: &Footprint, sides: &mut Vec<Side>) {
    let mut unchanged = 0;
    while unchanged < sides.len() {
        let joined = (2..=MAX_DENT + 2).take_while(|count| sides.len() >= count + 2).find_map(|count| {
            let [first, dent @ .., last] = &sides[..count] else { return None };
            let onward = matches!((first.guide, last.guide),
                (Guide::Line { direction: a, .. }, Guide::Line { direction: b, .. }) if a.dot(b) > ONWARD);
            let small = dent.iter().all(|side| !side.is_crease() && side.length() < 2.0 * CORNER * side.slack());
            let nodes = || sides[1..count].iter().flat_map(|side| &side.nodes[1..]);
            let joined =
                (onward && small).then(|| Side::straight(first.nodes.iter().chain(nodes()).copied().collect()))?;
            joined.fits(own).then_some((count, joined))
        });
        if let Some((count, joined)) = joined {
            sides.splice(..count, [joined]);
            unchanged = 0;
        } else {
            sides.rotate_left(1);
            unchanged += 1;
        }
    }
}

/// Drops the sides that only cut the corner between two others, or interrupt a crease.
fn absorb(own: &Footprint, sides: &mut Vec<Side>) {
    let mut index = 0;
    while index < sides.len() && sides.len() > 1 {
        let (previous, next) = ((index + sides.len() - 1) % sides.len(), (index + 1) % sides.len());
        let (before, side, after) = (&sides[previous], &sides[index], &sides[next]);
        let stray =
            |node: &Node| before.guide.distance(&own.sheet, node.at).min(after.guide.distance(&own.sheet, node.at));
        let within = |slacks: f64| side.nodes.iter().all(|node| stray(node) < slacks * node.slack);
        let minor = !side.is_crease() || side.length() < side.slack();
        let within_crease = before.is_crease() && before.guide == after.guide;
        if minor
            && within_crease
            && (within(REACH + 1.0) || is_fray(own, side, before))
            && !runs_back(own, side, before)
        {
            if previous == next {
                sides[previous].nodes = [&before.nodes[..], &side.nodes].concat();
                sides.remove(index);
            } else {
                sides[previous].nodes = [&before.nodes[..], &side.nodes, &after.nodes].concat();
                sides.remove(index.max(next));
                sides.remove(index.min(next));
            }
        } else if minor && sides.len() > 3 && cuts_corner(own, before, side, after) && within(CORNER) {
            sides.remove(index);
            index = index.saturating_sub(1);
        } else {
            index += 1;
        }
    }
}

/// Whether a side runs against a crease, as the far edge of a narrow face such as a flange does.
fn runs_back(own: &Footprint, side: &Side, crease: &Side) -> bool {
    let along = |at: DVec2| crease.guide.level(&own.sheet, at).1.normalize_or_zero().perp();
    let travel = |side: &Side| -> f64 {
        side.nodes.windows(2).map(|pair| (pair[1].at - pair[0].at).dot(along(pair[0].at.midpoint(pair[1].at)))).sum()
    };
    travel(side) * travel(crease).signum() < -side.slack()
}

/// Whether a side is a narrow spike of points that the surface across a crease would have explained almost as well.
fn is_fray(own: &Footprint, side: &Side, crease: &Side) -> bool {
    let ambiguous = |node: &Node| crease.guide.level(&own.sheet, node.at).0.abs() < FRAY * own.noise;
    side.chord().length() < 2.0 * VERTEX * side.slack() && side.nodes.iter().all(ambiguous)
}

fn cuts_corner(own: &Footprint, before: &Side, side: &Side, after: &Side) -> bool {
    let length = side.length();
    let overshadowed = |other: &Side| other.is_crease() || (other.length() > OVERSHADOWING * length && other.fits(own));
    length < 2.0 * VERTEX * side.slack()
        && overshadowed(before)
        && overshadowed(after)
        && corner(own, before, after).is_some()
}

/// Where the guides of two sides cross, if that is near where one ends and the other starts.
fn corner(own: &Footprint, before: &Side, after: &Side) -> Option<DVec2> {
    let (end, start) = (before.last(), after.first());
    let slacks = if before.is_crease() && after.is_crease() { VERTEX } else { CORNER };
    let reach = (slacks * end.slack.max(start.slack)).hypot(end.at.distance(start.at) / 2.0);
    before.guide.crossing(&after.guide, &own.sheet, end.at.midpoint(start.at), reach)
}

fn draw(own: &Footprint, sides: &[Side]) -> Vec<DVec2> {
    let joints: Vec<_> = edges(sides).map(|(before, after)| joint(own, before, after)).collect();
    let mut corners = Vec::new();
    for (index, side) in sides.iter().enumerate() {
        let ([_, start], [end, next]) = (joints[(index + sides.len() - 1) % sides.len()], joints[index]);
        side.draw(own, start, end, &mut corners);
        corners.extend((end != next).then_some(end));
    }
    corners
}

/// Where a side ends and the next starts. Without a corner near by, a short step links them.
fn joint(own: &Footprint, before: &Side, after: &Side) -> [DVec2; 2] {
    if let Some(corner) = corner(own, before, after).filter(|_| before.guide != after.guide) {
        return [corner; 2];
    }
    let foot = |side: &Side, node: Node| {
        side.guide.foot(&own.sheet, node.at, side.length() + VERTEX * node.slack).unwrap_or(node.at)
    };
    let (end, start) = (foot(before, before.last()), foot(after, after.first()));
    let onward = before.chord().dot(after.chord()) > 0.0;
    let firmness = |side: &Side| (side.is_crease(), side.length());
    if before.guide == after.guide || (onward && end.distance(start) < before.last().slack) {
        [if firmness(before) > firmness(after) { end } else { start }; 2]
    } else {
        [end, start]
    }
}
