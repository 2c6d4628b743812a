//! Joins the regions that are one surface, whether they touch or a shadow parts them.

use gaussmap_core::median;
use gaussmap_normals::Neighbours;
use rayon::prelude::*;

use crate::ends::{are_on, are_parted};

use crate::ground::Ground;
use crate::joint::Verdict;
use crate::piece::Piece;
use crate::region::Region;

/// The largest regions, whose form error is taken for that of the scene, and among which its floors are sought.
const LARGEST: usize = 8;

/// A piece that is smaller than another by this factor is a glimpse of it, whatever stands between them.
const SPECK: f64 = 40.0;
/// The sides of a face have their centres within so many times its reach, unless it is the top of a post.
const SIDES: f64 = 4.0;

/// Lets each region join the largest other that it continues, and so on until none does.
pub(crate) fn merge(ground: &dyn Ground, mut regions: Vec<Region>) -> Vec<Region> {
    regions.sort_by(|a, b| b.sample.weight().total_cmp(&a.sample.weight()));
    let forms = regions.iter().take(LARGEST).map(|region| region.form.0 * region.noise);
    let verdict = Verdict { ground, usual_form: median(forms).into() };
    // Each with whether it has pairs that are still to be tried.
    let mut pieces: Vec<_> = regions.into_par_iter().filter_map(|region| Some((Piece::new(region)?, true))).collect();
    while pieces.iter().any(|(_, is_open)| *is_open) {
        pieces.sort_by(|a, b| b.0.weight().total_cmp(&a.0.weight()));
        let centers = Neighbours::new(&pieces.iter().map(|(piece, _)| piece.center.as_vec3()).collect::<Vec<_>>());
        let is_parted = |large: &Piece, small: &Piece| {
            let around = |piece: &Piece| centers.within(piece.center.as_vec3(), (SIDES * piece.reach) as f32);
            let sides = || around(large).chain(around(small)).map(|side| &pieces[side as usize].0);
            large.region.is_plane()
                && small.region.is_plane()
                && ground.seam(large, small).is_empty()
                && large.weight() < SPECK * small.weight()
                && (are_parted(large, small, sides())
                    || pieces.iter().take(LARGEST).any(|(floor, _)| are_on(floor, large, small)))
        };
        let choose = |(small, candidates): (usize, Vec<usize>)| {
            let fit = |large: usize| Some((large, verdict.joint_fit(&pieces[large].0, &pieces[small].0)?));
            candidates.into_iter().filter_map(fit).find(|&(large, _)| !is_parted(&pieces[large].0, &pieces[small].0))
        };
        let choices: Vec<_> = candidates(&pieces, &centers).into_par_iter().enumerate().map(choose).collect();

        // A piece whose choice joins a third waits for the next pass.
        let (mut groups, mut places) = (Vec::new(), Vec::new());
        for ((piece, _), choice) in pieces.into_iter().zip(&choices) {
            places.push(groups.len());
            match *choice {
                Some((large, fit)) if choices[large].is_none() => {
                    let (_, _, joiners): &mut (Piece, bool, Vec<_>) = &mut groups[places[large]];
                    joiners.push((piece, fit));
                }
                _ => groups.push((piece, choice.is_some(), Vec::new())),
            }
        }
        let join = |(mut piece, is_open, joiners): (Piece, bool, Vec<_>)| {
            let (grows, mut left) = (!joiners.is_empty(), Vec::new());
            for (turn, (other, fit)) in joiners.into_iter().enumerate() {
                match if turn == 0 { Some(fit) } else { verdict.joint_fit(&piece, &other) } {
                    Some(fit) => piece.absorb(other, fit),
                    None => left.push((other, true)),
                }
            }
            let piece = if grows { piece.settled(ground) } else { piece };
            std::iter::once((piece, is_open || grows)).chain(left)
        };
        pieces = groups.into_par_iter().flat_map_iter(join).collect();
    }
    pieces.into_iter().map(|(piece, _)| piece.region).collect()
}

/// For each piece, the earlier ones that it may continue, in order.
fn candidates(pieces: &[(Piece, bool)], centers: &Neighbours) -> Vec<Vec<usize>> {
    // A pair is found from the piece that reaches farther.
    let pairs_of = |index: usize| {
        let (piece, is_open) = &pieces[index];
        let is_found_here = move |&other: &usize| {
            (*is_open || pieces[other].1) && (pieces[other].0.range(), other) < (piece.range(), index)
        };
        let near = centers.within(piece.center.as_vec3(), piece.range() as f32).map(|other| other as usize);
        let pairs = near.filter(is_found_here).map(move |other| [index.max(other), index.min(other)]);
        pairs.filter(|&[small, large]| pieces[large].0.may_continue_as(&pieces[small].0))
    };
    let mut pairs: Vec<_> = (0..pieces.len()).into_par_iter().flat_map_iter(pairs_of).collect();
    pairs.sort_unstable();
    let mut candidates = vec![Vec::new(); pieces.len()];
    pairs.into_iter().for_each(|[small, large]| candidates[small].push(large));
    candidates
}
