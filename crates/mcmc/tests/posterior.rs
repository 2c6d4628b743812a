//! The sampler on normals drawn from known shapes.

use gaussmap_core::Kind;
use gaussmap_likelihood::{Bins, Cluster, Mixture, Normal};
use gaussmap_mcmc::{Chain, Options, Proposal, cluster};
use glam::DVec3;
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

/// A plane facing x and a quarter of a cylinder about x, with `count` normals between them.
fn plane_and_arc(count: usize, seed: u64) -> Vec<Normal> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let normal = |index: usize| {
        let exact = if index.is_multiple_of(2) { DVec3::X } else { DVec3::Y.rotate_x(rng.random_range(0.0..1.57)) };
        let error = DVec3::from_array(std::array::from_fn(|_| rng.sample(StandardNormal))) * 0.03;
        Normal { direction: (exact + error).normalize().as_vec3(), sigma: 0.01, weight: 1.0 }
    };
    (0..count).map(normal).collect()
}

#[test]
fn the_intervals_cover_the_truth_about_as_often_as_they_claim() {
    let (mut right, mut covered, mut halfway) = (0, 0, 0);
    for seed in 0..50 {
        let (found, posterior) = cluster(&plane_and_arc(120, seed), &Options { sweeps: 300, ..Options::default() });
        let mut kinds: Vec<_> = found.clusters.iter().map(Cluster::kind).collect();
        kinds.sort();
        right += usize::from(kinds == [Kind::Plane, Kind::Cylinder]);
        for (cluster, interval) in found.clusters.iter().zip(&posterior.intervals) {
            let error = cluster.axis.x.abs().acos();
            covered += usize::from(error < interval.axis);
            halfway += usize::from(error < interval.axis / 2.0);
        }
    }
    assert!(right >= 48, "{right} of 50");
    assert!(covered >= 88 && halfway <= 75, "{covered} and {halfway} of 100");
}

#[test]
fn a_chain_finds_the_clusters_from_nothing() {
    let bins = Bins::new(&plane_and_arc(120, 0), 0.01);
    let proposal = Proposal::new(&bins, &[]);
    let mut chain = Chain::new(Mixture::new(&bins, Vec::new()), &proposal, 4, 0);
    (0..20_000).for_each(|_| chain.sweep());
    let clusters = chain.mixture().clusters();
    assert_eq!(clusters.len(), 2);
    assert!(clusters.iter().all(|cluster| cluster.axis.x.abs() > 0.999), "{clusters:?}");
}

#[test]
fn chains_agree_and_do_not_depend_on_the_threads() {
    let (normals, options) = (plane_and_arc(300, 1), Options { chains: 4, sweeps: 400, ..Options::default() });
    let on = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| cluster(&normals, &options))
    };
    let (found, posterior) = on(1);
    assert!(posterior.r_hat < 1.1 && posterior.counts[2] > 0.9, "{posterior:?}");
    assert_eq!((found, posterior), on(3));
}

#[test]
fn no_normals_give_no_clusters() {
    let (found, posterior) = cluster(&[], &Options::default());
    assert_eq!((found.clusters.len(), posterior.counts[0]), (0, 1.0));
}
