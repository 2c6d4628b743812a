//! The files that clusters are saved as.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use gaussmap_export::{ClusterReport, Ring};
use gaussmap_io::{Attributes, Scalar, Scan, write_npy};

use super::Clusters;
use crate::formats::labelled::{self, Labelled};
use crate::{ClusterRing, Format, Needs, Save, write_json};

/// Clusters with the scan whose records they label: all that any output needs. It displays as a table of them.
#[derive(Clone, Debug)]
pub struct ClusteredScan {
    /// The clusters, labels and normals.
    pub clusters: Clusters,
    /// The records.
    pub scan: Arc<Scan>,
}

impl Labelled for ClusteredScan {
    const CONTENT: &str = "the points with their attributes, cluster ids and normals";

    fn scan(&self) -> &Scan {
        &self.scan
    }

    fn added(&self) -> Attributes {
        let Clusters { labels, normals, .. } = &self.clusters;
        let fields = [("cluster_id", Scalar::I32), ("nx", Scalar::F32), ("ny", Scalar::F32), ("nz", Scalar::F32)];
        Attributes::from_fn(fields, labels.len(), |record| {
            let [x, y, z] = normals[record].map_or([f32::NAN; 3], |normal| normal.direction.to_array());
            [labels[record].into(), x.into(), y.into(), z.into()]
        })
    }
}

impl ClusteredScan {
    fn write_report(&self, out: &mut dyn Write) -> io::Result<()> {
        let Clusters { model, labels, normals } = &self.clusters;
        let ring = |ClusterRing { axis, polar_angle, meridian, half_extent, .. }| Ring {
            axis,
            polar_angle,
            meridian,
            half_extent,
        };
        let report = ClusterReport {
            summary: model,
            rings: model.clusters.iter().map(|cluster| ring(cluster.ring)).collect(),
            traces: model.posterior.as_ref().map_or(&[][..], |posterior| &posterior.traces),
            labels,
            sources: self.inputs(),
        };
        report.write(|record| normals[record].map(|normal| normal.direction), out)
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(
            out,
            "id,kind,points,a,b,c,d,sigma,weight,mean_arc_error,dip_deg,dip_direction_deg,half_angle_deg,arc_deg,\
             axis_interval_deg"
        )?;
        for c in &self.clusters.model.clusters {
            let always = [c.axis.x, c.axis.y, c.axis.z, c.offset, c.sigma, c.weight, c.mean_arc_error].map(Some);
            let some = [c.dip_deg, c.dip_direction_deg, c.half_angle_deg, c.arc_deg, c.interval.map(|i| i.axis_deg)];
            let cells = always.iter().chain(&some).map(|value| value.map(|v| format!("{v:.6}")).unwrap_or_default());
            writeln!(out, "{},{},{},{}", c.id, c.kind, c.points, cells.collect::<Vec<_>>().join(","))?;
        }
        Ok(())
    }
}

impl Save for ClusteredScan {
    const FORMATS: &[Format<Self>] = &[
        Format {
            extension: "json",
            content: "the clusters",
            needs: Needs::Nothing,
            write: |found, out| write_json(&found.clusters.model, out),
        },
        Format { extension: "csv", content: "a row for each cluster", needs: Needs::Nothing, write: Self::write_table },
        Format {
            extension: "html",
            content: "a report with the sphere of normals and charts of the search",
            needs: Needs::Points,
            write: Self::write_report,
        },
        Format {
            extension: "npy",
            content: "a cluster id, or -1, for each input record",
            needs: Needs::Points,
            write: |found, out| write_npy(out, &Attributes::ids("cluster_id", &found.clusters.labels)),
        },
        labelled::ply(),
        labelled::las(),
        labelled::laz(),
    ];

    fn inputs(&self) -> &[PathBuf] {
        &self.scan.paths
    }
}
