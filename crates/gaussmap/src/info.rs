use std::fmt;

use gaussmap_core::DVec3;
use gaussmap_io::{Extent, Scan};
use serde::Serialize;

use crate::figures::decimals;
use crate::{Align, Table};

/// Coordinates are shown to this share of the cloud's thinnest side, with from three to six decimals.
const RESOLUTION: f64 = 1e-3;
/// So many decimals of a degree are about a centimetre.
const DEGREE_DECIMALS: usize = 7;

/// What a scan holds. Its serde form is the output of `gaussmap info --json`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Info {
    /// The file format, in words.
    pub format: String,
    /// The number of finite points.
    pub points: usize,
    /// The number of records that are invalid or not finite.
    pub dropped: usize,
    /// The least coordinates, if there are any points.
    pub min: Option<DVec3>,
    /// The greatest coordinates, if there are any points.
    pub max: Option<DVec3>,
    /// The names of the other fields of each record.
    pub attributes: Vec<String>,
    /// The known positions of the sensor.
    pub sensors: Vec<DVec3>,
    /// The coordinate reference system, as the file states it.
    pub crs: Option<String>,
    /// The unit of length, as the file states it.
    pub units: Option<String>,
    /// Whether x and y are longitude and latitude.
    pub geographic: bool,
    /// What to know before trusting a result.
    pub warnings: Vec<String>,
}

impl From<&Scan> for Info {
    fn from(scan: &Scan) -> Self {
        let Extent { points, min, max } = Extent::of(&scan.cloud.points);
        Self {
            format: scan.format.clone(),
            points,
            dropped: scan.cloud.points.len() - points,
            min: (points > 0).then_some(min),
            max: (points > 0).then_some(max),
            attributes: scan.attributes.names().map(String::from).collect(),
            sensors: scan.cloud.stations.iter().map(|station| station.position).collect(),
            crs: scan.cloud.crs.clone(),
            units: scan.cloud.units.clone(),
            geographic: scan.geographic,
            warnings: scan.warnings.clone(),
        }
    }
}

impl fmt::Display for Info {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let size = self.min.zip(self.max).map(|(min, max)| max - min);
        let thinnest = size.unwrap_or_default().min_element();
        let places = if self.geographic { DEGREE_DECIMALS } else { decimals(RESOLUTION * thinnest).clamp(3, 6) };
        let vector = |v: DVec3| format!("{:.places$}  {:.places$}  {:.places$}", v.x, v.y, v.z);
        let units = if self.geographic { Some("degrees of longitude and latitude".into()) } else { self.units.clone() };
        let sensors = match self.sensors[..] {
            [] => None,
            [position] => Some(vector(position)),
            _ => Some(format!("{} positions", self.sensors.len())),
        };
        // Well-known text starts with the system's name, in quotes.
        let crs = self.crs.as_ref().map(|crs| crs.split('"').nth(1).unwrap_or(crs).to_owned());
        let lines = [
            ("format", Some(self.format.clone())),
            ("points", Some(self.points.to_string())),
            ("dropped", (self.dropped > 0).then(|| format!("{} (invalid or not finite)", self.dropped))),
            ("min", self.min.map(vector)),
            ("max", self.max.map(vector)),
            ("size", size.map(vector)),
            ("units", units),
            ("crs", crs),
            ("sensor", sensors),
            ("attributes", (!self.attributes.is_empty()).then(|| self.attributes.join(", "))),
        ];
        let mut table = Table::new([("", Align::Left); 2]);
        for (name, value) in lines {
            if let Some(value) = value {
                table.row([name.into(), value]);
            }
        }
        table.fmt(f)
    }
}
