//! The raw outline of a shape: the edge of an alpha shape of its rim points, with alpha following the local spacing.

use glam::DVec2;
use spade::handles::{DirectedEdgeHandle, VertexHandle};
use spade::{DelaunayTriangulation, Point2, Triangulation};

use crate::raster::{Cell, Raster};

type Delaunay = DelaunayTriangulation<Point2<f64>>;
type Vertex<'a> = VertexHandle<'a, Point2<f64>>;
type Edge<'a> = DirectedEdgeHandle<'a, Point2<f64>, (), (), ()>;

/// An empty circle is a hole once it is this many times as wide as is usual nearby. Chance makes one in a million.
const HOLE_RATIO: f64 = 2.6;
/// No empty circle whose radius is above this share of the shape's length or girth is filled: a thin ring is not a disc.
const WIDEST_SPAN: f64 = 1.0 / 6.0;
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

/// Closed rings with the shape on their left. Marks in `raster` the empty cells that they enclose.
/// `girth` is the way round the surface.
pub fn trace(raster: &mut Raster, rim: &[DVec2], noise: f64, girth: f64) -> Vec<Vec<Node>> {
    let rim = rim.iter().map(|spot| spade::mitigate_underflow(Point2::new(spot.x, spot.y))).collect();
    let Ok(mesh) = Delaunay::bulk_load(rim) else { return Vec::new() };
    let gaps = gaps(&mesh, raster);
    let alphas = alphas(&mesh, &gaps, raster, girth);

    let mut kept = vec![false; gaps.len()];
    let mut widest = vec![0.0f64; alphas.len()];
    for face in mesh.inner_faces() {
        let (gap, corners) = (gaps[face.index()], face.vertices().map(|vertex| vertex.index()));
        if corners.iter().any(|&corner| gap <= alphas[corner]) {
            kept[face.index()] = true;
            corners.iter().for_each(|&corner| widest[corner] = widest[corner].max(gap));
            if gap > raster.grain {
                let [a, b, c] = face.positions().map(place);
                raster.span(a.min(b).min(c), a.max(b).max(c));
            }
        }
    }
    let node = |vertex: Vertex| {
        let widest = widest[vertex.index()];
        let alpha = alphas[vertex.index()].clamp(widest, 2.0 * widest).max(raster.grain);
        Node { at: place(vertex.position()), slack: RAGGEDNESS * alpha + BLUR * noise }
    };
    rings(&mesh, &kept, node)
}

/// For each face, the radius of the empty circle through its corners, or its longest edge if that is less.
/// Where the raster shows that the circle holds points, the usual radius for the grain instead.
fn gaps(mesh: &Delaunay, raster: &Raster) -> Vec<f64> {
    let mut gaps = vec![f64::INFINITY; mesh.num_all_faces()];
    for face in mesh.inner_faces() {
        let (center, squared) = face.circumcircle();
        let filled = raster.at(place(face.center())) == Cell::Solid || raster.at(place(center)) >= Cell::Rim;
        let longest = face.adjacent_edges().map(|edge| edge.length_2()).into_iter().fold(0.0, f64::max);
        let radius = squared.min(longest).sqrt();
        gaps[face.index()] = if filled { radius.min(raster.grain / HOLE_RATIO) } else { radius };
    }
    gaps
}

/// For each vertex, the radius of the widest empty circle that is still part of the shape.
///
/// Near solid cells their counts tell. Elsewhere, the widest gap at a vertex inside the shape is the spacing
/// there, across scan lines if there are any. Low quantiles over the neighbours discard the gaps at edges.
/// High ones then let a sparse area reach a dense one.
fn alphas(mesh: &Delaunay, gaps: &[f64], raster: &Raster, girth: f64) -> Vec<f64> {
    let mut spacings = vec![0.0f64; mesh.num_vertices()];
    let mut links = vec![0; mesh.num_vertices() + 1];
    let mut neighbours = Vec::with_capacity(mesh.num_directed_edges() + mesh.num_vertices());
    for vertex in mesh.vertices() {
        let index = vertex.index();
        if let Some(grain) = raster.grain_near(place(vertex.position())) {
            spacings[index] = grain / HOLE_RATIO;
        } else {
            neighbours.push(index);
            for edge in vertex.out_edges() {
                spacings[index] = spacings[index].max(gaps[edge.face().index()]);
                neighbours.push(edge.to().index());
            }
        }
        links[index + 1] = neighbours.len();
    }
    let [low, high]: [fn(usize) -> usize; 2] = [|count| count / 3, |count| count.saturating_sub(2)];
    let mut nearby = Vec::new();
    for rank in [low, low, high, high] {
        let ranked = |(link, &own): (&[usize], &f64)| {
            nearby.clear();
            nearby.extend(neighbours[link[0]..link[1]].iter().map(|&neighbour| spacings[neighbour]));
            nearby.sort_unstable_by(f64::total_cmp);
            nearby.get(rank(nearby.len())).copied().unwrap_or(own)
        };
        spacings = links.windows(2).zip(&spacings).map(ranked).collect();
    }
    let widest = WIDEST_SPAN * (raster.bounds[1] - raster.bounds[0]).max_element().min(girth);
    spacings.iter().map(|spacing| (HOLE_RATIO * spacing).min(widest).max(raster.grain)).collect()
}

/// Walks round the kept faces. Where they touch at a vertex, the walk keeps to one hole.
fn rings(mesh: &Delaunay, kept: &[bool], node: impl Fn(Vertex) -> Node) -> Vec<Vec<Node>> {
    let is_kept = |edge: Edge| kept[edge.face().index()];
    let mut walked = vec![false; mesh.num_directed_edges()];
    let mut rings = Vec::new();
    for mut edge in mesh.directed_edges().filter(|&edge| is_kept(edge) && !is_kept(edge.rev())) {
        let mut ring = Vec::new();
        while !std::mem::replace(&mut walked[edge.index()], true) {
            ring.push(node(edge.from()));
            edge = edge.rev().ccw();
            while !is_kept(edge) {
                edge = edge.ccw();
            }
        }
        if !ring.is_empty() {
            rings.push(ring);
        }
    }
    rings
}

fn place(point: Point2<f64>) -> DVec2 {
    DVec2::new(point.x, point.y)
}
