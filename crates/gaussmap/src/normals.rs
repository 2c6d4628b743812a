use std::fmt;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use gaussmap_core::quantile;
use gaussmap_io::{Attributes, Scalar, Scan, write_npy_matrix};
use gaussmap_normals::PointNormal;

use crate::figures::decimals;
use crate::formats::labelled::{self, Labelled};
use crate::{Align, Format, Needs, Save, Table};

/// A normal for each record of a scan, and how far it can be trusted. It displays as a summary.
#[derive(Clone, Debug)]
pub struct Normals {
    /// The records.
    pub scan: Arc<Scan>,
    /// `None` for a record that is not finite, or whose neighbours fix no normal.
    pub normals: Vec<Option<PointNormal>>,
}

impl Normals {
    /// The names of the values that [`Normals::values`] gives.
    pub const FIELDS: [&str; 6] = ["nx", "ny", "nz", "normal_sigma_deg", "spacing", "noise"];

    /// A record's normal, its standard error in degrees, and the local spacing and noise; NaN if it has no normal.
    pub fn values(&self, record: usize) -> [f32; 6] {
        self.normals[record].map_or([f32::NAN; 6], |PointNormal { direction, sigma, spacing, noise, .. }| {
            [direction.x, direction.y, direction.z, sigma.to_degrees(), spacing, noise]
        })
    }

    fn write_text(&self, out: &mut dyn Write, separator: u8, header: bool) -> io::Result<()> {
        gaussmap_io::write_text(out, &self.scan.cloud.points, &self.added(), separator, header)
    }
}

impl Labelled for Normals {
    const CONTENT: &str = "the points with their attributes, normals, normal_sigma_deg, spacing and noise";

    fn scan(&self) -> &Scan {
        &self.scan
    }

    fn added(&self) -> Attributes {
        let fields = Self::FIELDS.map(|name| (name, Scalar::F32));
        Attributes::from_fn(fields, self.normals.len(), |record| self.values(record).map(f64::from))
    }
}

impl Save for Normals {
    const FORMATS: &[Format<Self>] = &[
        labelled::ply(),
        labelled::las(),
        labelled::laz(),
        Format {
            extension: "npy",
            content: "a row for each input record: nx, ny, nz, normal_sigma_deg, spacing, noise",
            needs: Needs::Points,
            write: |normals, out| {
                let rows = (0..normals.normals.len()).map(|record| normals.values(record));
                write_npy_matrix(out, rows, Self::FIELDS.len())
            },
        },
        Format {
            extension: "csv",
            content: "the same rows, after x, y and z, with a header",
            needs: Needs::Points,
            write: |normals, out| normals.write_text(out, b',', true),
        },
        Format {
            extension: "xyz",
            content: "the same rows, after x, y and z, with blanks between them",
            needs: Needs::Points,
            write: |normals, out| normals.write_text(out, b' ', false),
        },
    ];

    fn inputs(&self) -> &[PathBuf] {
        &self.scan.paths
    }
}

impl fmt::Display for Normals {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        /// Enough for percentiles to two digits.
        const SAMPLE: usize = 10_000;
        let count = self.normals.iter().flatten().count();
        let sample = (0..self.normals.len()).filter(|&record| self.normals[record].is_some());
        let sample: Vec<_> = sample.step_by(count.div_ceil(SAMPLE).max(1)).map(|record| self.values(record)).collect();
        let mut table =
            Table::new([("", Align::Left), ("10%", Align::Right), ("median", Align::Right), ("90%", Align::Right)]);
        for (column, name) in Self::FIELDS.iter().enumerate().skip(3) {
            let values: Vec<f64> = sample.iter().map(|values| values[column].into()).collect();
            if let [Some(low), Some(median), Some(high)] =
                [0.1, 0.5, 0.9].map(|share| quantile(values.iter().copied(), share))
            {
                let spelled = |value: f64| format!("{value:.*}", decimals(median / 100.0));
                table.row([name.to_string(), spelled(low), spelled(median), spelled(high)]);
            }
        }
        let side = if self.scan.cloud.stations.is_empty() {
            "the sensor's position is unknown, so their signs are arbitrary"
        } else {
            "they face the sensor"
        };
        let gap = if count > 0 { "\n" } else { "" };
        writeln!(f, "{table}{gap}{count} of {} records have a normal; {side}.", self.normals.len())
    }
}
