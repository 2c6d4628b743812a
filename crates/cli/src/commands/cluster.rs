use std::io::Write;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gaussmap::{ClusterMethod, ClusterOptions, ClusteredScan};

use crate::args::{Input, Outputs};
use crate::progress;

/// Cluster the normals: the directions of a scene's planes, cylinders and cones, or a rock face's joint sets
#[derive(clap::Args)]
pub struct Cluster {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    outputs: Outputs<ClusteredScan>,
    /// gmm finds only planes; em also cylinders and cones; mcmc also says how sure it is
    #[arg(
        long, default_value_t, ignore_case = true,
        value_parser = PossibleValuesParser::new(ClusterMethod::ALL.map(ClusterMethod::name))
            .try_map(|name| name.parse::<ClusterMethod>()),
    )]
    method: ClusterMethod,
    /// The seed of the random proposals
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Cluster {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let scan = self.input.read(self.outputs.check(&self.input.paths)?)?;
        let options = ClusterOptions { method: self.method, seed: self.seed, progress: progress::bar() };
        let clusters = gaussmap::cluster(&*self.input.select(&scan)?, &options)?;
        self.outputs.deliver(&ClusteredScan { clusters, scan: scan.into() }, out)
    }
}
