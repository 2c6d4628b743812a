//! Clusters generated scenes at several levels of noise, and counts the runs that are exactly right.

mod trial;

use std::fmt::Write;
use std::fs;
use std::num::NonZero;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use gaussmap::ClusterMethod;
use gaussmap_synth::{Scene, THESIS_PRESETS};

use crate::trial::Trial;

/// The first so many of the thesis's scenes hold only planes.
const PLANAR_SCENES: usize = 6;

/// Cluster scenes × noise × method × seeds. Prints a Markdown table, and saves it with a CSV row for each run.
#[derive(Parser)]
#[command(bin_name = "cargo xtask sweep")]
struct Sweep {
    /// Presets of `gaussmap generate` [default: the twelve of the thesis, and for gmm the six planar ones]
    #[arg(long, value_delimiter = ',')]
    scenes: Vec<String>,
    /// Variances of the noise in each coordinate
    #[arg(long, value_delimiter = ',', default_value = "0.0001,0.001,0.005")]
    variances: Vec<f64>,
    /// Methods
    #[arg(long, value_delimiter = ',', default_value = "gmm,em,mcmc")]
    methods: Vec<ClusterMethod>,
    /// Runs of each
    #[arg(long, default_value = "10")]
    seeds: NonZero<u64>,
    /// Points of each cloud; 0 keeps each preset's own number
    #[arg(long, default_value_t = 10_000)]
    points: usize,
    /// Take normals from 18 neighbours, with a condition number of at least 25
    #[arg(long)]
    thesis_normals: bool,
    /// The folder for sweep.csv and sweep.md
    #[arg(long, default_value = "target")]
    out: PathBuf,
}

fn main() -> Result<()> {
    let sweep = Sweep::parse();
    fs::create_dir_all(&sweep.out).with_context(|| sweep.out.display().to_string())?;
    let mut csv =
        String::from("method,variance,scene,seed,right,expected,found,axis_error_deg,mean_arc_error,seconds\n");
    let mut table = String::from("| Method | Variance | Scene | Right | Axis error | Mean arc error | Seconds |\n");
    table += "|---|---|---|---|---|---|---|\n";
    for (&method, &variance) in sweep.methods.iter().flat_map(|m| sweep.variances.iter().map(move |v| (m, v))) {
        eprintln!("{method} at variance {variance}");
        let mut all = Vec::new();
        for name in sweep.scenes_for(method) {
            let trials = sweep.trials(name, variance, method)?;
            for (seed, trial) in (1..).zip(&trials) {
                writeln!(csv, "{method},{variance},{name},{seed},{}", cells(trial))?;
            }
            writeln!(table, "| {method} | {variance} | {name} | {} |", summary(&trials))?;
            all.extend(trials);
        }
        writeln!(table, "| {method} | {variance} | **all** | {} |", summary(&all))?;
    }
    print!("{table}");
    fs::write(sweep.out.join("sweep.csv"), csv)?;
    Ok(fs::write(sweep.out.join("sweep.md"), table)?)
}

impl Sweep {
    fn scenes_for(&self, method: ClusterMethod) -> Vec<&str> {
        match method {
            _ if !self.scenes.is_empty() => self.scenes.iter().map(String::as_str).collect(),
            ClusterMethod::Gmm => THESIS_PRESETS[..PLANAR_SCENES].into(),
            _ => THESIS_PRESETS.into(),
        }
    }

    fn trials(&self, name: &str, variance: f64, method: ClusterMethod) -> Result<Vec<Trial>> {
        let scene = Scene::preset(name)?.noise(variance.sqrt());
        let scene = if self.points > 0 { scene.points(self.points) } else { scene };
        (1..=self.seeds.get()).map(|seed| Trial::run(scene.clone(), seed, method, self.thesis_normals)).collect()
    }
}

fn cells(trial: &Trial) -> String {
    let [axis, arc] =
        [trial.axis_error_deg, trial.mean_arc_error].map(|value| value.map(|v| format!("{v:.5}")).unwrap_or_default());
    let right = u8::from(trial.axis_error_deg.is_some());
    format!("{right},{},{},{axis},{arc},{:.4}", trial.expected, trial.found, trial.seconds)
}

/// The number of right runs, and medians.
fn summary(trials: &[Trial]) -> String {
    let median = |field: fn(&Trial) -> Option<f64>, decimals: usize, unit: &str| {
        let mut values: Vec<_> = trials.iter().filter_map(field).collect();
        values.sort_by(f64::total_cmp);
        values.get(values.len() / 2).map(|value| format!("{value:.decimals$}{unit}")).unwrap_or_default()
    };
    format!(
        "{}/{} | {} | {} | {}",
        trials.iter().filter(|trial| trial.axis_error_deg.is_some()).count(),
        trials.len(),
        median(|trial| trial.axis_error_deg, 2, "°"),
        median(|trial| trial.mean_arc_error, 4, ""),
        median(|trial| Some(trial.seconds), 3, ""),
    )
}
