//! The kernel, an EM step and a sweep of the sampler on the house and silo, and a whole search on one small region.

use criterion::{Criterion, Throughput};
use gaussmap_em::{Normal, Options};
use gaussmap_likelihood::Column;
use gaussmap_mcmc::{Chain, Proposal};
use gaussmap_synth::Scene;

fn normals(preset: &str) -> Vec<Normal> {
    let cloud = Scene::preset(preset).and_then(|scene| scene.noise(0.03).generate()).expect("a preset").cloud;
    let normals = gaussmap_normals::estimate(&cloud, &Default::default()).expect("nothing cancels it");
    normals.iter().flatten().map(|n| Normal { direction: n.direction, sigma: n.sigma, weight: n.weight }).collect()
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let (bins, options) = (gaussmap_em::bin_cloud(normals("house-silo").into_iter()), Options::for_cloud(0));
    let fit = gaussmap_em::fit(&bins, &options);
    let clusters = fit.mixture.clusters();

    let mut group = criterion.benchmark_group("house-silo");
    group.throughput(Throughput::Elements(bins.means().len() as u64));
    group.bench_function("kernel", |bench| bench.iter(|| Column::new(&clusters[0], &bins)));
    group.bench_function("EM step", |bench| bench.iter(|| gaussmap_em::step(&fit.mixture, 0..clusters.len())));
    let proposal = Proposal::new(&bins, &fit.candidates);
    let mut chain = Chain::new(fit.mixture.clone(), &proposal, options.max_clusters, 0);
    group.bench_function("sweep", |bench| bench.iter(|| chain.sweep()));
    group.finish();

    let region: Vec<_> =
        normals("cone-cylinder").into_iter().step_by(80).map(|normal| Normal { weight: 1.0, ..normal }).collect();
    criterion.bench_function("region", |bench| bench.iter(|| gaussmap_em::cluster(&region, &Options::default())));
    criterion.final_summary();
}
