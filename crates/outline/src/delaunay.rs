//! A Delaunay triangulation in flat arrays. Edge `e` belongs to face `e / 3`, which lies on its left.

use glam::DVec2;

pub struct Delaunay<'a> {
    pub places: &'a [DVec2],
    /// The vertex that each edge starts from.
    pub starts: Vec<usize>,
    twins: Vec<usize>,
}

impl<'a> Delaunay<'a> {
    /// Places in a line give no faces.
    pub fn new(places: &'a [DVec2]) -> Self {
        // The library's faces run clockwise, so it is given a mirror image.
        let mirrored: Vec<_> = places.iter().map(|place| delaunator::Point { x: place.x, y: -place.y }).collect();
        let found = delaunator::triangulate(&mirrored);
        Self { places, starts: found.triangles, twins: found.halfedges }
    }

    /// The vertices of each face.
    pub fn faces(&self) -> &[[usize; 3]] {
        self.starts.as_chunks().0
    }

    /// The same edge the other way, unless it is on the hull.
    pub fn twin(&self, edge: usize) -> Option<usize> {
        Some(self.twins[edge]).filter(|&twin| twin != delaunator::EMPTY)
    }

    /// The edge that follows in the same face.
    pub fn next(&self, edge: usize) -> usize {
        delaunator::next_halfedge(edge)
    }
}
