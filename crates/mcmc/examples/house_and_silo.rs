//! Clusters a generated cloud with the synth, normals, em and mcmc crates alone.

use gaussmap_em::{Cluster, Normal};
use gaussmap_synth::Scene;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let cloud = Scene::preset("house-silo")?.generate()?.cloud;
    let normals = gaussmap_normals::estimate(&cloud, &Default::default())?;
    let normals = normals.iter().flatten().map(|n| Normal { direction: n.direction, sigma: n.sigma, weight: n.weight });
    let bins = gaussmap_em::bin_cloud(normals);

    let fit = gaussmap_em::fit(&bins, &gaussmap_em::Options::for_cloud(0));
    println!("EM");
    fit.mixture.clusters().iter().for_each(show);

    let (mixture, posterior) = gaussmap_mcmc::sample(&bins, &gaussmap_mcmc::Options::for_cloud(0));
    println!("MCMC: probability {:.2}, R-hat {:.2}", posterior.probability, posterior.r_hat);
    mixture.clusters().iter().for_each(show);
    Ok(())
}

fn show(cluster: &Cluster) {
    println!("  {:8} {:6.3}  D {:.3}  weight {:.3}", cluster.kind(), cluster.axis, cluster.offset(), cluster.weight);
}
