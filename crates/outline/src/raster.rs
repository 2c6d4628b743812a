//! A grid over a shape's points, which sets aside all but those near its edges.

use glam::{DVec2, IVec2, Vec2};

/// With six points to a cell, hardly any is empty by chance, and the smallest significant hole empties one.
const POINTS_PER_CELL: f64 = 6.0;
/// The grid is made finer if its cells with points hold this many times as many as that.
const CROWDED: f64 = 2.0;
/// Small shapes get this many cells in spite of that, so that their corners survive.
const MIN_CELLS: f64 = 128.0;
/// More cells than this add corners that nobody needs.
const MAX_CELLS: f64 = 200_000.0;
/// A cell is at least this share of its coordinates, or their rounding could move a point into the grid's empty frame.
const FINEST: f64 = 1e-12;
/// The steps to a cell's eight neighbours.
const AROUND: [[i32; 2]; 8] = [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Cell {
    Empty,
    /// Without points, but within the shape.
    Spanned,
    /// With points, beside an empty cell.
    Rim,
    /// With points, as have all its neighbours.
    Solid,
}

pub struct Raster {
    /// The least and greatest coordinates of the points.
    pub bounds: [DVec2; 2],
    /// The side of a square that holds six points on average, or of a cell if that is larger.
    pub grain: f64,
    origin: DVec2,
    per_length: f64,
    size: IVec2,
    cells: Vec<Cell>,
    counts: Vec<u8>,
}

impl Raster {
    /// The raster of at least one point, with the outermost points of its rim.
    pub fn new(spots: &[Vec2]) -> (Self, Vec<DVec2>) {
        let cells = spots.len() as f64 / POINTS_PER_CELL;
        let (mut raster, mut homes) = Self::with_cells(spots, cells);
        // A frame or an L fills little of its box, so its points lie closer together than the box suggests.
        let crowding = cells / raster.counts.iter().filter(|&&count| count > 0).count() as f64;
        if crowding > CROWDED && cells < MAX_CELLS {
            (raster, homes) = Self::with_cells(spots, cells * crowding);
        }
        let rim = raster.rim(spots, &homes);
        (raster, rim)
    }

    /// A grid with about so many `cells` in the box round the points, and the cell of each point.
    fn with_cells(spots: &[Vec2], cells: f64) -> (Self, Vec<u32>) {
        let (low, high) = spots.iter().fold((spots[0], spots[0]), |(low, high), &s| (low.min(s), high.max(s)));
        let (low, high) = (low.as_dvec2(), high.as_dvec2());
        let extent = high - low;
        let side = |cells: f64| (extent.element_product() / cells).sqrt().max(extent.max_element() / cells);
        let cells = cells.min(MAX_CELLS);
        let cell = Some(side(cells.max(MIN_CELLS))).filter(|&cell| cell > 0.0).unwrap_or(1.0);
        let cell = cell.max(FINEST * low.abs().max_element());
        // At least one empty cell frames the points on each side, so every cell with points has eight neighbours.
        let size = (extent / cell).as_ivec2() + 4;
        let mut raster = Self {
            bounds: [low, high],
            grain: side(cells),
            origin: low - 1.5 * cell,
            per_length: cell.recip(),
            size,
            cells: Vec::new(),
            counts: vec![0; size.element_product() as usize],
        };
        let homes: Vec<_> = spots.iter().map(|spot| raster.index(raster.locate(spot.as_dvec2())) as u32).collect();
        for &home in &homes {
            raster.counts[home as usize] = raster.counts[home as usize].saturating_add(1);
        }
        raster.cells = raster.counts.iter().map(|&count| if count > 0 { Cell::Solid } else { Cell::Empty }).collect();
        (raster, homes)
    }

    pub fn at(&self, place: DVec2) -> Cell {
        self.cells[self.index(self.locate(place))]
    }

    /// Marks the empty cells of a box as within the shape.
    pub fn span(&mut self, low: DVec2, high: DVec2) {
        for row in self.rows(low, high) {
            self.cells[row].iter_mut().filter(|cell| **cell == Cell::Empty).for_each(|cell| *cell = Cell::Spanned);
        }
    }

    /// Whether any of the shape lies within about `reach` of a place.
    pub fn covers(&self, place: DVec2, reach: f64) -> bool {
        self.rows(place - reach, place + reach).any(|row| self.cells[row].iter().any(|&cell| cell != Cell::Empty))
    }

    /// The side of a square that holds six points, going by the solid cells within two cells of a place, if any.
    pub fn grain_near(&self, place: DVec2) -> Option<f64> {
        let reach = 2.0 / self.per_length;
        let solid = self.rows(place - reach, place + reach).flatten().filter(|&index| self.cells[index] == Cell::Solid);
        let (cells, points) = solid.fold((0u32, 0u32), |sum, index| (sum.0 + 1, sum.1 + u32::from(self.counts[index])));
        (cells > 0).then(|| (POINTS_PER_CELL * f64::from(cells) / f64::from(points)).sqrt() / self.per_length)
    }

    /// Tells rim cells from solid ones, and picks from each the point furthest towards its empty neighbours.
    /// A cell that is open on several sides gives the furthest point in the opposite direction as well.
    fn rim(&mut self, spots: &[Vec2], homes: &[u32]) -> Vec<DVec2> {
        struct Pick {
            outward: Vec2,
            both_ways: bool,
            extremes: [(f32, Vec2); 2],
        }
        let steps = AROUND.map(|[x, y]| (x + y * self.size.x) as isize);
        let mut slots = vec![u32::MAX; self.cells.len()];
        let mut picks = Vec::new();
        for (index, slot) in slots.iter_mut().enumerate() {
            if self.cells[index] == Cell::Empty {
                continue;
            }
            let open = steps.map(|step| self.cells[index.wrapping_add_signed(step)] == Cell::Empty);
            if open.contains(&true) {
                let ways = || AROUND.iter().zip(open).filter(|way| way.1).map(|way| IVec2::from(*way.0).as_vec2());
                let sum: Vec2 = ways().sum();
                let both_ways = ways().count() >= 4 || sum == Vec2::ZERO;
                // Where the open sides cancel out, their mean axis follows from their doubled angles.
                let across = || Vec2::from_angle(ways().map(|way| way.rotate(way)).sum::<Vec2>().to_angle() / 2.0);
                let outward = if both_ways && sum.length() < 2.0 { across() } else { sum };
                self.cells[index] = Cell::Rim;
                *slot = picks.len() as u32;
                picks.push(Pick { outward, both_ways, extremes: [(f32::NEG_INFINITY, spots[0]); 2] });
            }
        }
        for (&spot, &home) in spots.iter().zip(homes) {
            if let Some(pick) = picks.get_mut(slots[home as usize] as usize) {
                let height = spot.dot(pick.outward);
                for (extreme, height) in pick.extremes.iter_mut().zip([height, -height]) {
                    *extreme = if height > extreme.0 { (height, spot) } else { *extreme };
                }
            }
        }
        let kept = |pick: &Pick| 1 + usize::from(pick.both_ways && pick.extremes[0].1 != pick.extremes[1].1);
        picks.iter().flat_map(|pick| &pick.extremes[..kept(pick)]).map(|extreme| extreme.1.as_dvec2()).collect()
    }

    /// The cell of a place, or the nearest of the empty cells that frame the grid.
    fn locate(&self, place: DVec2) -> IVec2 {
        ((place - self.origin) * self.per_length).as_ivec2().clamp(IVec2::ZERO, self.size - 1)
    }

    fn index(&self, cell: IVec2) -> usize {
        (cell.y * self.size.x + cell.x) as usize
    }

    fn rows(&self, low: DVec2, high: DVec2) -> impl Iterator<Item = std::ops::Range<usize>> + use<> {
        let (low, high, width) = (self.locate(low), self.locate(high), self.size.x);
        (low.y..=high.y).map(move |y| (y * width + low.x) as usize..(y * width + high.x + 1) as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As on a cone whose apex is very far away.
    #[test]
    fn a_short_row_far_from_the_origin_stays_within_the_frame() {
        let spots: Vec<_> = (0..2000).map(|index| Vec2::new(index as f32 / 300.0, 2e17)).collect();
        let (raster, rim) = Raster::new(&spots);
        assert!(!rim.is_empty() && spots.iter().all(|spot| raster.at(spot.as_dvec2()) == Cell::Rim));
    }
}
