//! How wide a gap between points may be, from place to place, and still be part of the shape.

use crate::delaunay::Delaunay;
use crate::raster::Raster;

/// An empty circle is a hole once it is this many times as wide as is usual nearby. Chance makes one in a million.
pub const HOLE_RATIO: f64 = 2.6;
/// No empty circle whose radius is above this share of the shape's length or girth is filled: a thin ring is not a disc.
const WIDEST_SPAN: f64 = 1.0 / 6.0;
/// It takes this many linked points to show that an area is sparsely scanned. Fewer are strays.
const SPARSE_AREA: usize = 16;

/// For each vertex, the radius of the widest empty circle that is still part of the shape.
///
/// Near solid cells their counts tell. Elsewhere, the widest gap at a vertex inside the shape is the spacing
/// there, across scan lines if there are any. Low quantiles over the neighbours discard the gaps at edges.
/// High ones then let a sparse area reach a dense one.
pub fn alphas(mesh: &Delaunay, gaps: &[f64], raster: &Raster, girth: f64) -> Vec<f64> {
    let known: Vec<_> = mesh.places.iter().map(|&place| raster.grain_near(place)).collect();
    let mut spacings = vec![0.0f64; known.len()];
    for (edge, &vertex) in mesh.starts.iter().enumerate() {
        spacings[vertex] = spacings[vertex].max(mesh.twin(edge).map_or(f64::INFINITY, |_| gaps[edge / 3]));
    }
    spacings.iter_mut().zip(&known).for_each(|(spacing, grain)| *spacing = grain.map_or(*spacing, |g| g / HOLE_RATIO));
    let links = Links::new(mesh, |vertex| known[vertex].is_none());
    let (low, high) = (|count: usize| count / 3, |count: usize| count.saturating_sub(2));
    let mut spacings = links.ranked(&links.ranked(&spacings, low), low);
    links.level_peaks(&mut spacings, raster.grain / HOLE_RATIO);
    let spacings = links.ranked(&links.ranked(&spacings, high), high);
    let widest = WIDEST_SPAN * (raster.bounds[1] - raster.bounds[0]).max_element().min(girth);
    spacings.iter().map(|spacing| (HOLE_RATIO * spacing).min(widest).max(raster.grain)).collect()
}

/// Each vertex with its neighbours. One whose spacing is already known has none.
struct Links {
    starts: Vec<usize>,
    neighbours: Vec<usize>,
}

impl Links {
    fn new(mesh: &Delaunay, linked: impl Fn(usize) -> bool) -> Self {
        let visit_pairs = |visit: &mut dyn FnMut(usize, usize)| {
            (0..mesh.places.len()).for_each(|vertex| visit(vertex, vertex));
            for (edge, &from) in mesh.starts.iter().enumerate() {
                let to = mesh.starts[mesh.next(edge)];
                visit(from, to);
                if mesh.twin(edge).is_none() {
                    visit(to, from);
                }
            }
        };
        let mut starts = vec![0; mesh.places.len() + 1];
        visit_pairs(&mut |vertex, _| starts[vertex] += usize::from(linked(vertex)));
        (1..starts.len()).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
        let mut neighbours = vec![0; starts[mesh.places.len()]];
        visit_pairs(&mut |vertex, neighbour| {
            if linked(vertex) {
                starts[vertex] -= 1;
                neighbours[starts[vertex]] = neighbour;
            }
        });
        Self { starts, neighbours }
    }

    fn of(&self, vertex: usize) -> &[usize] {
        &self.neighbours[self.starts[vertex]..self.starts[vertex + 1]]
    }

    /// For each vertex, the value of some rank among its neighbours', given their number.
    fn ranked(&self, values: &[f64], rank: impl Fn(usize) -> usize) -> Vec<f64> {
        let mut nearby = Vec::new();
        let ranked = |vertex: usize| {
            // The bits of numbers that are not negative sort as the numbers do, and faster.
            nearby.clear();
            nearby.extend(self.of(vertex).iter().map(|&neighbour| values[neighbour].to_bits()));
            nearby.sort_unstable();
            nearby.get(rank(nearby.len())).map_or(values[vertex], |&bits| f64::from_bits(bits))
        };
        (0..values.len()).map(ranked).collect()
    }

    /// An area opening: lowers each value above `floor` to the greatest that enough linked vertices reach.
    fn level_peaks(&self, values: &mut [f64], floor: f64) {
        let mut order: Vec<_> = (0..values.len()).filter(|&v| values[v] > floor && !self.of(v).is_empty()).collect();
        order.sort_unstable_by(|&a, &b| values[b].total_cmp(&values[a]).then(a.cmp(&b)));
        // A vertex's parent comes later in that order, and a size of 0 marks one that has not come yet.
        let (mut parents, mut sizes) = ((0..values.len()).collect::<Vec<_>>(), vec![0; values.len()]);
        for &vertex in &order {
            sizes[vertex] = 1;
            for &neighbour in self.of(vertex) {
                let mut root = neighbour;
                while parents[root] != root {
                    root = parents[root];
                }
                if root != vertex && sizes[root] > 0 {
                    sizes[vertex] = (sizes[vertex] + sizes[root]).min(SPARSE_AREA);
                    if sizes[root] < SPARSE_AREA {
                        parents[root] = vertex;
                    }
                }
            }
        }
        for &vertex in order.iter().rev().filter(|&&vertex| sizes[vertex] < SPARSE_AREA) {
            values[vertex] = if parents[vertex] == vertex { floor } else { values[parents[vertex]] };
        }
    }
}
