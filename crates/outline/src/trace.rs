//! The raw outline of a shape: the edge of an alpha shape of its rim points, with alpha following the local spacing.

use std::f64::consts::TAU;

use glam::DVec2;

use crate::alpha::{HOLE_RATIO, alphas};
use crate::delaunay::Delaunay;
use crate::raster::{Cell, Raster};

/// A hole must be this many times as wide as a gap beside it that belongs to a sparse area.
const PORE: f64 = 1.25;
/// A gap belongs to a sparse area if it is as many grains wide, or this many times the grain of a dense area nearby.
const DENSER: f64 = 1.7;
/// How far the raw outline strays from a straight edge, as a share of alpha.
const RAGGEDNESS: f64 = 0.8;
/// The blur of an edge, in standard deviations of the noise.
const BLUR: f64 = 1.5;

/// A point on a raw outline.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub at: DVec2,
    /// How far from the true edge it may lie.
    pub slack: f64,
}

pub fn places(nodes: &[Node]) -> Vec<DVec2> {
    nodes.iter().map(|node| node.at).collect()
}

pub fn mean_slack(nodes: &[Node]) -> f64 {
    nodes.iter().map(|node| node.slack).sum::<f64>() / nodes.len() as f64
}

/// Closed rings with the shape on their left. Marks in `raster` the empty cells that they enclose.
/// `girth` is the way round the surface.
pub fn trace(raster: &mut Raster, rim: &[DVec2], noise: f64, girth: f64) -> Vec<Vec<Node>> {
    let mesh = Delaunay::new(rim);
    let gaps: Vec<_> = mesh.faces().iter().map(|face| gap(face.map(|vertex| rim[vertex]), raster)).collect();
    let alphas = alphas(&mesh, &gaps, raster, girth);
    let faces = || mesh.faces().iter().zip(&gaps);
    let mut kept: Vec<_> = faces().map(|(face, &gap)| face.iter().any(|&vertex| gap <= alphas[vertex])).collect();
    fill_pores(&mesh, &gaps, raster, &mut kept);

    for ((face, &gap), &kept) in faces().zip(&kept) {
        if kept && gap > raster.grain {
            let [a, b, c] = face.map(|vertex| rim[vertex]);
            raster.span(a.min(b).min(c), a.max(b).max(c));
        }
    }
    let widest = widest_gaps(&mesh, &gaps, &kept);
    let node = |vertex: usize| {
        let alpha = alphas[vertex].clamp(widest[vertex], 2.0 * widest[vertex]).max(raster.grain);
        Node { at: rim[vertex], slack: RAGGEDNESS * alpha + BLUR * noise }
    };
    rings(&mesh, &kept, node)
}

/// The radius of the empty circle through the corners of a face, or its longest edge if that is less.
/// Where the raster shows that the circle holds points, the usual radius for the grain instead.
fn gap([a, b, c]: [DVec2; 3], raster: &Raster) -> f64 {
    let (b, c) = (b - a, c - a);
    let center = (c * b.length_squared() - b * c.length_squared()).perp() / (2.0 * c.perp_dot(b));
    let longest = b.length_squared().max(c.length_squared()).max(b.distance_squared(c));
    let radius = center.length_squared().min(longest).sqrt();
    let cells = [(b + c) / 3.0, center].map(|offset| raster.at(a + offset));
    let filled = cells.contains(&Cell::Solid) || cells == [Cell::Rim; 2];
    if filled { radius.min(raster.grain / HOLE_RATIO) } else { radius }
}

/// Keeps each hole that is hardly wider than a gap beside it. Such holes line the border of a dense area and a sparse one.
fn fill_pores(mesh: &Delaunay, gaps: &[f64], raster: &Raster, kept: &mut [bool]) {
    let widest = widest_gaps(mesh, gaps, kept);
    let mut seen = kept.to_vec();
    let mut hole = Vec::new();
    for start in 0..kept.len() {
        if std::mem::replace(&mut seen[start], true) {
            continue;
        }
        hole.clear();
        hole.push(start);
        let (mut done, mut width, mut beside) = (0, 0.0f64, 0.0f64);
        while let Some(&face) = hole.get(done) {
            done += 1;
            width = width.max(gaps[face]);
            for edge in 3 * face..3 * face + 3 {
                beside = beside.max(widest[mesh.starts[edge]]);
                match mesh.twin(edge).map(|twin| twin / 3) {
                    None => width = f64::INFINITY,
                    Some(next) => hole.extend((!std::mem::replace(&mut seen[next], true)).then_some(next)),
                }
            }
        }
        let corners = hole.iter().flat_map(|&face| mesh.faces()[face]);
        let mut grains = corners.filter_map(|vertex| raster.grain_near(mesh.places[vertex]));
        if width < PORE * beside && (beside > PORE * raster.grain || grains.any(|grain| beside > DENSER * grain)) {
            hole.iter().for_each(|&face| kept[face] = true);
        }
    }
}

/// For each vertex, the widest gap among its kept faces.
fn widest_gaps(mesh: &Delaunay, gaps: &[f64], kept: &[bool]) -> Vec<f64> {
    let mut widest = vec![0.0f64; mesh.places.len()];
    for ((face, &gap), _) in mesh.faces().iter().zip(gaps).zip(kept).filter(|(_, kept)| **kept) {
        face.iter().for_each(|&vertex| widest[vertex] = widest[vertex].max(gap));
    }
    widest
}

/// Walks round the kept faces. Where they touch at a vertex, the walk keeps to one hole.
fn rings(mesh: &Delaunay, kept: &[bool], node: impl Fn(usize) -> Node) -> Vec<Vec<Node>> {
    let borders = |edge: &usize| kept[edge / 3] && !mesh.twin(*edge).is_some_and(|twin| kept[twin / 3]);
    let ends = |edge: usize| (mesh.starts[edge], mesh.starts[mesh.next(edge)]);
    let mut edges: Vec<_> = (0..mesh.starts.len()).filter(borders).map(ends).collect();
    edges.sort_unstable();
    let successor = |(from, to): (usize, usize)| {
        let way = |vertex: usize| mesh.places[vertex] - mesh.places[to];
        let turn = |edge: usize| way(from).angle_to(way(edges[edge].1)).rem_euclid(TAU);
        let onward = (edges.partition_point(|edge| edge.0 < to)..edges.len()).take_while(|&edge| edges[edge].0 == to);
        onward.min_by(|&a, &b| turn(a).total_cmp(&turn(b)))
    };
    let mut walked = vec![false; edges.len()];
    let ring = |first: usize| {
        let walk = std::iter::successors(Some(first), |&edge| successor(edges[edge]));
        let fresh = walk.take_while(|&edge| !std::mem::replace(&mut walked[edge], true));
        fresh.map(|edge| node(edges[edge].0)).collect::<Vec<_>>()
    };
    (0..edges.len()).map(ring).filter(|ring| !ring.is_empty()).collect()
}
