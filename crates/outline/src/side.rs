//! A stretch of raw outline, and the one curve that replaces it.

use std::f64::consts::TAU;

use glam::DVec2;

use crate::footprint::Footprint;
use crate::guide::Guide;
use crate::planar::{band, fit_circle, long_axis, signed_area};
use crate::trace::{Node, mean_slack, places};

/// A chord strays from its arc by at most this share of its length, which gives a circle 64 sides.
const SAGITTA: f64 = 0.0125;
/// Or by this share of the noise, if that is more.
const NEGLIGIBLE: f64 = 0.05;
/// An arc is halved at most this often.
const MAX_HALVINGS: u32 = 6;
/// A side is turned onto a preferred direction by at most 25°, of which this is the sine.
const MAX_TURN: f64 = 0.42;
/// A direction is nearer to another than to its perpendicular within 45°, of which this is about the cosine.
const ALONG: f64 = 0.7;

/// A guide fits if it misses no node by more than this many slacks.
const MISFIT: f64 = 1.1;
/// Where it misses them by less than `CLOSE` on average, a dent may go as deep as `DENT`.
const CLOSE: f64 = 0.3;
const DENT: f64 = 1.75;
/// A rectangle fits if each node is within this many slacks of one side or another.
const CORNERED: f64 = 0.8;

pub struct Side<'a> {
    /// At least two. The ends are shared with the sides before and after.
    pub nodes: Vec<Node>,
    pub guide: Guide<'a>,
}

impl<'a> Side<'a> {
    /// The straight side that fits the nodes.
    pub fn straight(nodes: Vec<Node>) -> Self {
        let (axis, chord) = (long_axis(&middle(&nodes)), nodes[nodes.len() - 1].at - nodes[0].at);
        let direction =
            if axis.dot(chord).abs() > axis.perp_dot(chord).abs() { axis } else { chord.normalize_or(axis) };
        Self { guide: median_line(&nodes, direction * direction.dot(chord).signum()), nodes }
    }

    /// The circle that fits a whole ring.
    pub fn round(ring: &[Node]) -> Self {
        let (center, radius) = fit_circle(&places(ring));
        Self { nodes: [ring, &ring[..1]].concat(), guide: Guide::Circle { center, radius } }
    }

    /// The four sides, along and across `direction`, that fit a whole ring, if they do.
    pub fn rectangle(own: &Footprint, ring: &[Node], direction: DVec2) -> Option<Vec<Self>> {
        let sense = signed_area(&places(ring)).signum();
        let across = direction.perp() * sense;
        let directions = [direction, across, -direction, -across];
        let end = |side: usize| {
            let diagonal = directions[side % 4] - directions[(side + 1) % 4];
            (0..ring.len()).max_by(|&a, &b| ring[a].at.dot(diagonal).total_cmp(&ring[b].at.dot(diagonal)))
        };
        let side = |side: usize| {
            let (start, end) = (end(side + 3)?, end(side)?);
            let count = (end + ring.len() - start) % ring.len() + 1;
            let nodes: Vec<_> = ring.iter().cycle().skip(start).take(count).copied().collect();
            (count > 1).then(|| Self { guide: median_line(&nodes, directions[side]), nodes })
        };
        let sides: Vec<_> = (0..4).map(side).collect::<Option<_>>()?;
        let near =
            |node: &Node| sides.iter().any(|side| side.guide.distance(&own.sheet, node.at) < CORNERED * node.slack);
        ring.iter().all(near).then_some(sides)
    }

    pub fn first(&self) -> Node {
        self.nodes[0]
    }

    pub fn last(&self) -> Node {
        self.nodes[self.nodes.len() - 1]
    }

    pub fn chord(&self) -> DVec2 {
        self.last().at - self.first().at
    }

    pub fn slack(&self) -> f64 {
        mean_slack(&self.nodes)
    }

    /// The distance of its furthest node from its first.
    pub fn length(&self) -> f64 {
        self.nodes.iter().map(|node| node.at.distance_squared(self.nodes[0].at)).fold(0.0, f64::max).sqrt()
    }

    pub fn is_crease(&self) -> bool {
        matches!(self.guide, Guide::Crease(_))
    }

    /// Whether the nodes keep close enough to the guide to be put down to chance.
    pub fn fits(&self, own: &Footprint) -> bool {
        let misfits = || self.nodes.iter().map(|node| self.guide.distance(&own.sheet, node.at) / node.slack);
        let mean = misfits().sum::<f64>() / self.nodes.len() as f64;
        misfits().all(|misfit| misfit < if mean < CLOSE { DENT } else { MISFIT })
    }

    /// Turns a straight side along or across `preferred`, if that widens its band by less than `allowance` slacks.
    pub fn align(&mut self, preferred: DVec2, allowance: f64) {
        let Guide::Line { direction, .. } = self.guide else { return };
        let axis = if direction.dot(preferred).abs() > ALONG { preferred } else { preferred.perp() };
        let middle = middle(&self.nodes);
        let widening = band(&middle, axis) - band(&middle, direction);
        if direction.perp_dot(axis).abs() < MAX_TURN && widening < allowance * self.slack() {
            self.guide = median_line(&self.nodes, axis * axis.dot(direction).signum());
        }
    }

    /// The guide, moved outward to enclose the nodes but for their noise, unless it is a crease.
    /// At a concave corner with a side that `adjoins`, the nodes that are nearer to that side are left to it.
    pub fn enclosing(&self, own: &Footprint, adjoins: [&Self; 2]) -> Guide<'a> {
        if let Guide::Circle { center, .. } = self.guide {
            let outward = signed_area(&places(&self.nodes)).signum();
            let radius =
                outward * (outer_limit(self.nodes.iter().map(|node| outward * node.at.distance(center))) - own.bleed);
            return Guide::Circle { center, radius };
        }
        let Guide::Line { point, direction } = self.guide else { return self.guide };
        let height = |node: &Node| (node.at - point).perp_dot(direction);
        let concave = [adjoins[0].chord().perp_dot(direction) < 0.0, direction.perp_dot(adjoins[1].chord()) < 0.0];
        let ceded = |node: &Node, end: usize| {
            concave[end] && adjoins[end].guide.distance(&own.sheet, node.at) < height(node) + node.slack / 2.0
        };
        let heights = self.nodes.iter().filter(|node| !ceded(node, 0) && !ceded(node, 1)).map(height);
        let heights: Vec<_> = heights.chain([0.0]).collect();
        Guide::Line { point: point - direction.perp() * (outer_limit(heights.into_iter()) - own.bleed), direction }
    }

    /// Replaces a crease by a line of constant u or v, where the noise cannot tell them apart.
    /// A pipe that stands on a floor then ends in a true circle.
    pub fn level(&mut self, own: &Footprint) {
        let feet = self.feet(own);
        let chord = self.chord();
        let along =
            if chord.x.abs() > chord.y.abs() { DVec2::X * chord.x.signum() } else { DVec2::Y * chord.y.signum() };
        if band(&feet, along) <= own.noise / 2.0 + 1e-4 * self.slack() {
            self.guide = Guide::Line { point: feet.iter().sum::<DVec2>() / feet.len() as f64, direction: along };
        }
    }

    /// Appends the corners of a polyline along the guide from `start`, which it includes, up to `end`.
    pub fn draw(&self, own: &Footprint, start: DVec2, end: DVec2, corners: &mut Vec<DVec2>) {
        corners.push(start);
        match self.guide {
            Guide::Line { .. } => {}
            Guide::Circle { center, .. } => {
                // A chord over the angle θ strays from its arc by θ/8 of its length.
                let sides = (TAU / (8.0 * SAGITTA)).ceil();
                let step = TAU / sides * signed_area(&places(&self.nodes)).signum();
                corners.extend(
                    (1..sides as u32).map(|k| center + DVec2::from_angle(step * k as f64).rotate(start - center)),
                );
            }
            Guide::Crease(_) => self.follow(own, start, &self.feet(own), end, corners),
        }
    }

    fn feet(&self, own: &Footprint) -> Vec<DVec2> {
        let reach = self.length() + 4.0 * self.slack();
        self.nodes.iter().map(|node| self.guide.foot(&own.sheet, node.at, reach).unwrap_or(node.at)).collect()
    }

    /// Breaks the way at the furthest of `feet` until the rest is an arc that is flat enough to halve.
    fn follow(&self, own: &Footprint, start: DVec2, feet: &[DVec2], end: DVec2, corners: &mut Vec<DVec2>) {
        let chord = end - start;
        let stray = |foot: &DVec2| {
            chord.try_normalize().map_or(foot.distance(start), |direction| direction.perp_dot(foot - start).abs())
        };
        match feet.iter().map(stray).enumerate().max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((index, stray)) if stray > (0.25 * chord.length()).min(2.0 * self.slack()) => {
                self.follow(own, start, &feet[..index], feet[index], corners);
                corners.push(feet[index]);
                self.follow(own, feet[index], &feet[index + 1..], end, corners);
            }
            _ => self.halve(own, start, end, MAX_HALVINGS, corners),
        }
    }

    fn halve(&self, own: &Footprint, start: DVec2, end: DVec2, halvings: u32, corners: &mut Vec<DVec2>) {
        let length = start.distance(end);
        let stray = |share: f64| self.guide.distance(&own.sheet, start.lerp(end, share));
        let allowed = (SAGITTA * length).min(self.slack() / 4.0).max(NEGLIGIBLE * own.noise);
        if halvings > 0
            && stray(0.5).max(stray(0.25)) > allowed
            && let Some(middle) = self.guide.foot(&own.sheet, start.midpoint(end), length / 2.0)
        {
            self.halve(own, start, middle, halvings - 1, corners);
            corners.push(middle);
            self.halve(own, middle, end, halvings - 1, corners);
        }
    }
}

/// The places of the nodes, without those near the ends, where the raw outline cuts the corner.
fn middle(nodes: &[Node]) -> Vec<DVec2> {
    let ends = [nodes[0], nodes[nodes.len() - 1]];
    let clear = |node: &&Node| ends.iter().all(|end| end.at.distance(node.at) > end.slack);
    let middle: Vec<_> = nodes.iter().filter(clear).map(|node| node.at).collect();
    if middle.len() >= 4 && 2 * middle.len() >= nodes.len() { middle } else { places(nodes) }
}

fn median_line(nodes: &[Node], direction: DVec2) -> Guide<'static> {
    let mut places = middle(nodes);
    let half = places.len() / 2;
    let by_height = |a: &DVec2, b: &DVec2| direction.perp_dot(*a).total_cmp(&direction.perp_dot(*b));
    Guide::Line { point: *places.select_nth_unstable_by(half, by_height).1, direction }
}

/// The greatest height, short of any that stands out by more than two standard deviations.
fn outer_limit(heights: impl ExactSizeIterator<Item = f64> + Clone) -> f64 {
    let count = heights.len() as f64;
    let mean = heights.clone().sum::<f64>() / count;
    let deviation = (heights.clone().map(|height| (height - mean).powi(2)).sum::<f64>() / count).sqrt();
    heights.fold(f64::MIN, f64::max).min(mean + 2.0 * deviation)
}
