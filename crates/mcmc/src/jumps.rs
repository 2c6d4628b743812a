//! Moves that exchange some clusters for others, and may change their number or kind.
//!
//! New clusters are drawn afresh from a [`Proposal`], so the only Jacobians are those of the weights. A move and its
//! reverse are tried equally often.

use std::f64::consts::{FRAC_PI_2, PI};

use gaussmap_core::Kind;
use gaussmap_likelihood::Cluster;
use rand::Rng;

use crate::chain::Proposed;
use crate::prior::background;
use crate::proposal::Proposal;

fn take(clusters: &mut Vec<Cluster>, rng: &mut impl Rng) -> Option<Cluster> {
    (!clusters.is_empty()).then(|| clusters.remove(rng.random_range(0..clusters.len())))
}

/// The ratio for the birth of `born` beside `others`, with a uniform share of the background.
fn birth_ratio(others: &[Cluster], born: &Cluster, proposal: &Proposal) -> f64 {
    background(others) / ((others.len() + 1) as f64 * proposal.density(&[], born))
}

pub(crate) fn birth(mut clusters: Vec<Cluster>, proposal: &Proposal, rng: &mut impl Rng) -> Option<Proposed> {
    let born = Cluster { weight: rng.random::<f64>() * background(&clusters), ..proposal.draw(&[], rng)? };
    let ratio = birth_ratio(&clusters, &born, proposal);
    clusters.push(born);
    Some(Proposed { clusters, ratio })
}

pub(crate) fn death(mut clusters: Vec<Cluster>, proposal: &Proposal, rng: &mut impl Rng) -> Option<Proposed> {
    let dead = take(&mut clusters, rng)?;
    Some(Proposed { ratio: birth_ratio(&clusters, &dead, proposal).recip(), clusters })
}

/// The ratio for a split beside `others` clusters, with a uniform share of the parent's weight for each child.
///
/// One of k clusters is chosen, and the children come in either order; the reverse chooses one of (k + 1) k / 2 pairs.
fn split_ratio(others: usize, parent: &Cluster, children: &[Cluster; 2], proposal: &Proposal) -> f64 {
    let forward: f64 = children.iter().map(|child| proposal.density(&[*parent], child)).product();
    parent.weight * proposal.density(children, parent) / ((others + 2) as f64 * forward)
}

pub(crate) fn split(mut clusters: Vec<Cluster>, proposal: &Proposal, rng: &mut impl Rng) -> Option<Proposed> {
    let (parent, share) = (take(&mut clusters, rng)?, rng.random::<f64>());
    let mut child = |share: f64| Some(Cluster { weight: parent.weight * share, ..proposal.draw(&[parent], rng)? });
    let children = [child(share)?, child(1.0 - share)?];
    let ratio = split_ratio(clusters.len(), &parent, &children, proposal);
    clusters.extend(children);
    Some(Proposed { clusters, ratio })
}

pub(crate) fn combine(mut clusters: Vec<Cluster>, proposal: &Proposal, rng: &mut impl Rng) -> Option<Proposed> {
    let children = [take(&mut clusters, rng)?, take(&mut clusters, rng)?];
    let parent = Cluster { weight: children[0].weight + children[1].weight, ..proposal.draw(&children, rng)? };
    let ratio = split_ratio(clusters.len(), &parent, &children, proposal).recip();
    clusters.push(parent);
    Some(Proposed { clusters, ratio })
}

/// Replaces a cluster by one of the same weight, drawn from anywhere or from near those that `anchors` makes of it.
pub(crate) fn replace(
    mut clusters: Vec<Cluster>,
    anchors: fn(&Cluster) -> Vec<Cluster>,
    proposal: &Proposal,
    rng: &mut impl Rng,
) -> Option<Proposed> {
    let old = take(&mut clusters, rng)?;
    let new = Cluster { weight: old.weight, ..proposal.draw(&anchors(&old), rng)? };
    clusters.push(new);
    Some(Proposed { clusters, ratio: proposal.density(&anchors(&new), &old) / proposal.density(&anchors(&old), &new) })
}

/// The clusters of other forms that look most like this one.
pub(crate) fn other_forms(cluster: &Cluster) -> Vec<Cluster> {
    let Cluster { sigma, weight, .. } = *cluster;
    let middle = cluster.point(0.0);
    if cluster.kind() == Kind::Plane {
        let arc = Cluster {
            meridian: middle,
            half_extent: 3.0 * sigma,
            weight,
            ..Cluster::cylinder(cluster.meridian, sigma)
        };
        return vec![arc];
    }
    let polar_angle = if cluster.kind() == Kind::Cone { FRAC_PI_2 } else { FRAC_PI_2 - sigma };
    let half_extent = if cluster.is_partial() { PI } else { 0.9 * cluster.closing_extent() };
    vec![
        Cluster { polar_angle, ..*cluster },
        Cluster { half_extent, ..*cluster },
        Cluster { weight, ..Cluster::plane(middle, sigma) },
    ]
}
