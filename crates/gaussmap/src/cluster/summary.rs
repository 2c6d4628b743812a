//! Clusters as a table for people to read.

use std::fmt;

use gaussmap_mcmc::Posterior;

use super::{ClusterModel, ClusteredScan};
use crate::Align::{Left, Right};
use crate::Table;
use crate::figures::{counted, fixed};

/// Numbers of clusters that are less probable than this would print as 0%.
const LEAST_PROBABILITY: f64 = 0.005;

impl fmt::Display for ClusteredScan {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.clusters.model.fmt(f)
    }
}

impl fmt::Display for ClusterModel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some(error) = self.mean_arc_error else {
            return writeln!(f, "No clusters in {}.", counted(self.normals, "normal"));
        };
        let titles = ["id", "kind", "A", "B", "C", "D", "±", "weight", "sigma", "error", "dip/direction", "shape"];
        let mut table =
            Table::new(titles.map(|title| (title, if matches!(title, "kind" | "shape") { Left } else { Right })));
        for cluster in &self.clusters {
            let dip = cluster.dip_deg.zip(cluster.dip_direction_deg);
            let half_angle = cluster.half_angle_deg.map(|angle| format!("half angle {angle:.1}°"));
            let shape: Vec<_> = half_angle.into_iter().chain(cluster.arc_deg.map(|a| format!("arc {a:.0}°"))).collect();
            table.row([
                cluster.id.to_string(),
                cluster.kind.to_string(),
                fixed(cluster.axis.x, 4),
                fixed(cluster.axis.y, 4),
                fixed(cluster.axis.z, 4),
                fixed(cluster.offset, 4),
                cluster.interval.map(|interval| format!("{:.2}°", interval.axis_deg)).unwrap_or_default(),
                format!("{:.1}%", 100.0 * cluster.weight),
                format!("{:.1}°", cluster.sigma.to_degrees()),
                fixed(cluster.mean_arc_error, 4),
                dip.map(|(dip, to)| format!("{dip:.1}/{:03.0}", to.round() % 360.0)).unwrap_or_default(),
                shape.join(", "),
            ]);
        }
        writeln!(
            f,
            "{table}\n{} in {}, with {:.1}% background. Mean arc error {error:.4} rad.",
            counted(self.clusters.len(), "cluster"),
            counted(self.normals, "normal"),
            100.0 * self.background,
        )?;
        self.posterior.iter().try_for_each(|posterior| diagnostics(posterior, f))
    }
}

fn diagnostics(posterior: &Posterior, f: &mut fmt::Formatter) -> fmt::Result {
    let likely = posterior.counts.iter().enumerate().filter(|(_, share)| **share >= LEAST_PROBABILITY);
    let counts: Vec<_> = likely.map(|(count, share)| format!("{count} ({:.0}%)", 100.0 * share)).collect();
    let rates = posterior.acceptance.iter().map(|moves| {
        format!("{:?} {:.1}%", moves.kind, 100.0 * moves.accepted as f64 / moves.tried.max(1) as f64).to_lowercase()
    });
    writeln!(f, "Posterior number of clusters: {}. ± holds 95% of the draws of an axis.", counts.join(", "))?;
    writeln!(f, "Accepted: {}.", rates.collect::<Vec<_>>().join(", "))?;
    writeln!(
        f,
        "R-hat {:.2} over {} of {} sweeps: {}.",
        posterior.r_hat,
        counted(posterior.traces.len(), "chain"),
        posterior.traces.first().map_or(0, |trace| trace.clusters.len()),
        if posterior.has_converged() { "they agree" } else { "they differ, so other mixtures fit about as well" },
    )
}
