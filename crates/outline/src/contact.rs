//! Which stretches of a raw outline run along a crease with another shape.

use gaussmap_core::{Kind, Surface};
use glam::DVec2;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use crate::footprint::Footprint;
use crate::guide::Guide;
use crate::trace::Node;

/// An outline is drawn out to a crease from this many slacks away.
pub const REACH: f64 = 1.5;
/// It is cut back to one by no more than the noise, and this many slacks.
const CUT: f64 = 0.1;
/// Points within this many standard deviations of both surfaces may have gone to either.
const AMBIGUITY: f64 = 2.5;
/// A neighbour's noise counts up to this many times the shape's own.
const NOISIEST: f64 = 2.0;
/// A shallow crease spreads those points over a band. Unless the neighbour's own points lie there too, that moves an
/// outline by no more than this many slacks.
const MAX_SPREAD: f64 = 1.5;
/// The sine of the shallowest crease between kinds that cannot be tangent: 2°.
const SHALLOW: f64 = 0.035;
/// The same for kinds that often are, where the fitted surfaces cross at random: 12°.
const NEAR_TANGENT: f64 = 0.2;
/// The outline's heading at a node is that from this many nodes before it to as many after.
const HEADING: isize = 2;
/// Nodes look for neighbours in batches of this many.
const BATCH: usize = 12;

/// The footprints of all shapes, by their place in space.
pub struct Neighbourhood<'a>(RTree<GeomWithData<Rectangle<[f64; 3]>, &'a Footprint>>);

/// A node that lies near a crease.
struct Contact<'a> {
    node: usize,
    neighbour: &'a Footprint,
    /// The unit direction of the crease.
    along: DVec2,
    /// From 1 on the crease to ½ at the limit of reach.
    closeness: f64,
}

impl<'a> Neighbourhood<'a> {
    pub fn new(footprints: &'a [Option<Footprint>]) -> Self {
        let placed = footprints.iter().flatten().filter(|footprint| footprint.bounds.iter().all(|b| b.is_finite()));
        let boxed =
            |f: &'a Footprint| GeomWithData::new(Rectangle::from_corners(f.bounds[0].into(), f.bounds[1].into()), f);
        Self(RTree::bulk_load(placed.map(boxed).collect()))
    }

    /// For the edge from each node of a ring to the next, the surface whose crease it follows.
    /// Where several are in reach, the longest and closest run of edges wins.
    pub fn creases(&self, own: &Footprint, ring: &[Node]) -> Vec<Option<&'a Surface>> {
        let contacts = self.contacts(own, ring);
        let edge = |node: usize| ring[(node + 1) % ring.len()].at - ring[node].at;
        let mut runs = Vec::new();
        for run in contacts.chunk_by(|a, b| a.neighbour.id == b.neighbour.id && a.node + 1 == b.node) {
            let starts = &run[..run.len() - 1];
            let follows = |contact: &Contact| {
                let edge = edge(contact.node);
                edge.dot(contact.along).abs() > edge.perp_dot(contact.along).abs()
            };
            if let (Some(first), Some(last)) = (starts.iter().position(follows), starts.iter().rposition(follows)) {
                let starts = &starts[first..=last];
                runs.push((starts.iter().map(|c| c.closeness * edge(c.node).length()).sum::<f64>(), starts));
            }
        }
        runs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut creases = vec![None; ring.len()];
        for contact in runs.iter().flat_map(|run| run.1) {
            creases[contact.node].get_or_insert(&contact.neighbour.sheet.chart.surface);
        }
        creases
    }

    /// Sorted by neighbour, then by node. The first node comes again as the last, numbered on.
    fn contacts(&self, own: &Footprint, ring: &[Node]) -> Vec<Contact<'a>> {
        let mut contacts = Vec::new();
        for start in (0..=ring.len()).step_by(BATCH) {
            let batch = start..(start + BATCH).min(ring.len() + 1);
            let corners = batch.clone().flat_map(|node| {
                let Node { at, slack } = ring[node % ring.len()];
                let point = own.sheet.lift(at).0;
                [(point - REACH * slack).into(), (point + REACH * slack).into()]
            });
            let envelope = AABB::from_points(&corners.collect::<Vec<_>>());
            for found in self.0.locate_in_envelope_intersecting(&envelope).filter(|found| found.data.id != own.id) {
                contacts.extend(batch.clone().filter_map(|node| contact(own, ring, node, found.data)));
            }
        }
        contacts.sort_unstable_by_key(|contact| (contact.neighbour.id, contact.node));
        contacts
    }
}

fn contact<'a>(own: &Footprint, ring: &[Node], node: usize, neighbour: &'a Footprint) -> Option<Contact<'a>> {
    let nearby = |step: isize| ring[(node as isize + step).rem_euclid(ring.len() as isize) as usize];
    let (Node { at, slack }, surface) = (nearby(0), &neighbour.sheet.chart.surface);
    let (level, gradient) = Guide::Crease(surface).level(&own.sheet, at);
    let blur = AMBIGUITY * (own.noise + neighbour.noise.min(NOISIEST * own.noise));
    let slope = gradient.length();
    if level.abs() > REACH * slack * slope + blur {
        return None;
    }
    let step = -gradient * level / (slope * slope);
    let inward = (nearby(HEADING).at - nearby(-HEADING).at).perp_dot(step) > 0.0;
    let mingled = neighbour.raster.covers(neighbour.sheet.place(own.sheet.lift(at).0), 0.0);
    let blur = if mingled { blur / slope } else { (blur / slope).min(blur + MAX_SPREAD * slack) };
    let reach = REACH * slack + blur;
    if inward && step.length() > CUT * slack + blur {
        return None;
    }
    let foot = own.sheet.lift(Guide::Crease(surface).foot(&own.sheet, at, reach)?).0;
    let sine = own.sheet.chart.surface.normal(foot).cross(surface.normal(foot)).length();
    let shallowest = match (own.sheet.chart.surface.kind(), surface.kind()) {
        (Kind::Plane | Kind::Cone, Kind::Plane) | (Kind::Plane | Kind::Cylinder | Kind::Cone, Kind::Cone) => SHALLOW,
        (Kind::Cone, Kind::Cylinder) => SHALLOW,
        _ => NEAR_TANGENT,
    };
    let meets =
        sine > shallowest && neighbour.raster.covers(neighbour.sheet.place(foot), reach + neighbour.raster.grain);
    meets.then(|| Contact {
        node,
        neighbour,
        along: gradient.perp() / slope,
        closeness: 1.0 - step.length() / reach / 2.0,
    })
}

#[cfg(test)]
mod tests {
    use gaussmap_core::{DVec3, Plane, Shape};

    use super::*;

    /// A unit square of points, from the x axis `towards` one side.
    fn square(id: usize, towards: DVec3) -> Option<Footprint> {
        let points: Vec<_> =
            (0..121).map(|i| (DVec3::X * f64::from(i % 11) + towards * f64::from(i / 11)) / 10.0).collect();
        let plane = Surface::Plane(Plane { point: DVec3::ZERO, normal: DVec3::X.cross(towards) });
        Footprint::new(&Shape::new(id, plane), &points, &Vec::from_iter(0..121))
    }

    #[test]
    fn a_ring_of_very_few_nodes_finds_its_crease() {
        let footprints = [square(0, DVec3::Y), square(1, DVec3::Z)];
        let (neighbourhood, floor) = (Neighbourhood::new(&footprints), footprints[0].as_ref().unwrap());
        let beside_wall = [0.3, 0.5, 0.7].map(|x| Node { at: floor.sheet.place(DVec3::new(x, 0.01, 0.0)), slack: 0.2 });
        for count in 1..=3 {
            let contacts = neighbourhood.contacts(floor, &beside_wall[..count]);
            let found: Vec<_> = contacts.iter().map(|contact| (contact.neighbour.id, contact.node)).collect();
            assert_eq!(found, Vec::from_iter((0..=count).map(|node| (1, node))));
        }
    }
}
