//! The report of clusters of normals.

use std::io::{self, Write};
use std::path::PathBuf;

use glam::Vec3;
use serde::Serialize;
use serde_json::json;

use super::page::{Page, web};
use super::sphere::{self, Ring};

/// A page with the sphere of normals, a table of the clusters, and charts of how their number was chosen.
#[derive(Clone, Debug)]
pub struct ClusterReport<'a, Summary, Trace> {
    /// What `gaussmap cluster` writes as JSON.
    pub summary: &'a Summary,
    /// One for each of its clusters.
    pub rings: Vec<Ring>,
    /// For each chain of the sampler, the lists `clusters` and `log_likelihood`.
    pub traces: &'a [Trace],
    /// For each record, a cluster's index or a negative number.
    pub labels: &'a [i32],
    /// The files that the normals come from. Only their names are shown.
    pub sources: &'a [PathBuf],
}

impl<Summary: Serialize, Trace: Serialize> ClusterReport<'_, Summary, Trace> {
    /// Writes the page. `normal` gives a record's unit normal, if it has one.
    pub fn write(&self, normal: impl Fn(usize) -> Option<Vec3>, out: &mut dyn Write) -> io::Result<()> {
        let slot = |record: usize| u16::try_from(self.labels[record] + 1).unwrap_or(0);
        let normals = sphere::pack(self.labels.len(), |record| Some((normal(record)?, slot(record))));
        let [body] = web!["clusters.html"];
        let data = json!({"summary": self.summary, "rings": self.rings, "traces": self.traces});
        Page { body, scripts: &web!["clusters.js"], sources: self.sources, data, arrays: &[("normals", &normals)] }
            .write(out)
    }
}
