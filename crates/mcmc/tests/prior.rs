//! With the likelihood switched off, each move must leave the prior as it is.

use std::f64::consts::{FRAC_PI_2, PI};

use gaussmap_core::Kind;
use gaussmap_likelihood::{Bins, Cluster, MAX_SIGMA, Mixture, Normal};
use gaussmap_mcmc::{Chain, Move, Proposal};
use glam::{DVec3, Vec3};

const FLOOR: f64 = 0.1;
const MAX_CLUSTERS: usize = 4;

/// The states of a chain that takes `steps`. Its proposals are lopsided, so only true ratios can give the prior.
fn states(steps: usize, step: impl Fn(&mut Chain)) -> Vec<Vec<Cluster>> {
    let bins = Bins::new(&[Normal { direction: Vec3::Z, sigma: 0.3, weight: 4.0 }], FLOOR);
    let suggested = [
        Cluster::plane(DVec3::Z, 0.2),
        Cluster { half_extent: 0.8, ..Cluster::cylinder(DVec3::X, 0.15) },
        Cluster { half_extent: 2.0, ..Cluster::ring(DVec3::Y, 0.7, 0.2) },
    ];
    let proposal = Proposal::new(&bins, &suggested);
    let start = Mixture::new(&bins, vec![Cluster { weight: 0.6, ..suggested[2] }]);
    let mut chain = Chain::new(start, &proposal, MAX_CLUSTERS, 1).without_likelihood();
    let state = |_| {
        step(&mut chain);
        chain.mixture().clusters().to_vec()
    };
    (0..steps).map(state).collect()
}

fn assert_mean(values: impl Iterator<Item = f64>, expected: f64, what: &str) {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    assert!((sum / count - expected).abs() < 0.015, "{what}: {} for {expected}", sum / count);
}

/// `odds` are those of 0, 1, 2... clusters.
fn assert_counts(states: &[Vec<Cluster>], odds: [f64; MAX_CLUSTERS + 1]) {
    for (count, odd) in odds.iter().enumerate() {
        let is_count = states.iter().map(|state| f64::from(state.len() == count));
        assert_mean(is_count, odd / odds.iter().sum::<f64>(), &format!("{count} clusters"));
    }
}

fn assert_places_and_spreads(states: &[Vec<Cluster>]) {
    let all = || states.iter().flatten();
    let arcs = || all().filter(|c| c.is_partial());
    assert_mean(all().map(|c| c.axis.y.abs()), 0.5, "axis");
    assert_mean(all().map(|c| (c.sigma / FLOOR).ln() / (MAX_SIGMA / FLOOR).ln()), 0.5, "sigma");
    assert_mean(all().filter(|c| c.kind() == Kind::Cone).map(|c| c.polar_angle / FRAC_PI_2), 0.5, "polar angle");
    assert_mean(arcs().map(|c| c.half_extent / c.closing_extent()), 0.5, "extent");
    assert_mean(arcs().map(|c| c.meridian.z.abs()), 0.5, "meridian");
}

fn assert_clusters(states: &[Vec<Cluster>]) {
    for kind in [Kind::Plane, Kind::Cylinder, Kind::Cone] {
        assert_mean(states.iter().flatten().map(|c| f64::from(c.kind() == kind)), 1.0 / 3.0, "kind");
    }
    assert_mean(states.iter().flatten().map(|c| f64::from(c.half_extent < PI)), 1.0 / 3.0, "partial");
    assert_places_and_spreads(states);
}

const POISSON: [f64; 5] = [1.0, 1.0, 1.0 / 2.0, 1.0 / 6.0, 1.0 / 24.0];

#[test]
fn births_and_deaths_return_the_prior() {
    let states = states(300_000, |chain| chain.attempt_either([Move::Birth, Move::Death]));
    assert_counts(&states, POISSON);
    assert_clusters(&states);
}

#[test]
fn splits_and_combinations_return_the_prior() {
    // They keep the clusters' summed weight w, whose density with k clusters is k w^(k − 1).
    let states = states(400_000, |chain| chain.attempt_either([Move::Split, Move::Combine]));
    let weight: f64 = states[0].iter().map(|cluster| cluster.weight).sum();
    assert_counts(&states, std::array::from_fn(|k| POISSON[k] * k as f64 * weight.powi(k as i32 - 1)));
    assert_clusters(&states);
}

#[test]
fn global_updates_and_switches_return_the_prior() {
    for kind in [Move::Global, Move::Switch] {
        assert_clusters(&states(150_000, |chain| chain.attempt_either([kind; 2])));
    }
}

#[test]
fn local_updates_return_the_prior() {
    assert_places_and_spreads(&states(300_000, |chain| chain.attempt_either([Move::Place, Move::Spread])));
    let weights = states(100_000, |chain| chain.attempt_either([Move::Weight; 2]));
    assert_mean(weights.iter().map(|state| state[0].weight.powi(2)), 1.0 / 3.0, "squared weight");
}

#[test]
fn whole_sweeps_return_the_prior() {
    let states = states(60_000, |chain| chain.sweep());
    assert_counts(&states, POISSON);
    assert_clusters(&states);
}
