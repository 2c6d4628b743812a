use std::path::PathBuf;
use std::sync::Arc;

use gaussmap_core::{Cloud, Station};
use glam::DVec3;
use rayon::prelude::*;

use crate::Attributes;
use crate::error::Result;
use crate::formats::las::Envelope;

/// A cloud, with everything else that its files hold.
#[derive(Clone, Debug, Default)]
pub struct Scan {
    /// The coordinates, and what is known of the sensor, the reference system and the unit.
    pub cloud: Cloud,
    /// The other fields of each record. Only their names if they were not asked for.
    pub attributes: Attributes,
    /// The files that it was read from.
    pub paths: Vec<PathBuf>,
    /// The format in words, such as `LAS 1.4, point format 6`.
    pub format: String,
    /// Whether x and y are longitude and latitude, in which lengths and angles mean nothing.
    pub geographic: bool,
    /// What the user should know before trusting a result, one line each.
    pub warnings: Vec<String>,
    /// What a LAS file needs to be written again as it was.
    pub(crate) las: Option<Arc<Envelope>>,
}

/// How many points of a cloud are finite, and the box that holds them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    /// The number of finite points.
    pub points: usize,
    /// Their least coordinates; infinite if there are none.
    pub min: DVec3,
    /// Their greatest coordinates; infinite if there are none.
    pub max: DVec3,
}

impl Extent {
    /// The extent of no points.
    pub const EMPTY: Self = Self { points: 0, min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// Measures `points`.
    pub fn of(points: &[DVec3]) -> Self {
        let measure = |run: &[DVec3]| {
            run.iter()
                .filter(|p| p.is_finite())
                .map(|&p| Self { points: 1, min: p, max: p })
                .fold(Self::EMPTY, Self::join)
        };
        points.par_chunks(1 << 14).map(measure).reduce(|| Self::EMPTY, Self::join)
    }

    /// The extent of two clouds together.
    pub fn join(self, other: Self) -> Self {
        Self { points: self.points + other.points, min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

impl Scan {
    /// The unit normal that the file gives for each record, if it has normals. One that is zero or not finite is `None`.
    pub fn normals(&self) -> Option<Vec<Option<DVec3>>> {
        let fields = [self.attributes.field("nx")?, self.attributes.field("ny")?, self.attributes.field("nz")?];
        let normal = |record| DVec3::from(fields.map(|field| self.attributes.value(field, record))).try_normalize();
        Some((0..self.cloud.points.len()).into_par_iter().map(normal).collect())
    }

    /// For a scan from LAS, a file of no points with the same layout, scale and reference system. A scan that is read
    /// from those bytes, and is then given this cloud and these attributes, is written as LAS just as this one is.
    pub fn las_header(&self) -> Option<Vec<u8>> {
        let (empty, mut bytes) = (Self { las: Some(self.las.clone()?), ..Self::default() }, Vec::new());
        crate::write_las(&mut bytes, &empty, &Attributes::default()).ok().map(|()| bytes)
    }

    /// Notes that all records were measured from `position`.
    pub(crate) fn measured_from(&mut self, position: DVec3) {
        if position.is_finite() && !self.cloud.points.is_empty() {
            self.cloud.stations = vec![Station { position, records: 0..self.cloud.points.len() }];
        }
    }

    /// The records of several scans, one after another. What describes the whole comes from the first that states it.
    pub(crate) fn concatenate(mut scans: Vec<Self>) -> Result<Self> {
        if scans.len() == 1 {
            return Ok(scans.remove(0));
        }
        let tables: Vec<_> = scans.iter().map(|scan| (&scan.attributes, scan.cloud.points.len())).collect();
        let mut all = Self { attributes: Attributes::concatenate(&tables)?, ..Self::default() };
        all.cloud.points.reserve_exact(tables.iter().map(|(_, records)| records).sum());
        let mut formats = Vec::new();
        for Self { cloud, paths, format, geographic, warnings, las, .. } in scans {
            let first = all.cloud.points.len();
            all.cloud.stations.extend(cloud.stations.into_iter().map(|station| Station {
                records: first + station.records.start..first + station.records.end,
                ..station
            }));
            all.cloud.points.extend(cloud.points);
            all.cloud.crs = all.cloud.crs.or(cloud.crs);
            all.cloud.units = all.cloud.units.or(cloud.units);
            all.paths.extend(paths);
            all.geographic |= geographic;
            all.warnings.extend(warnings);
            all.las = all.las.or(las);
            if !formats.contains(&format) {
                formats.push(format);
            }
        }
        all.format = formats.join("; ");
        Ok(all)
    }
}

impl From<Cloud> for Scan {
    fn from(cloud: Cloud) -> Self {
        Self { cloud, ..Self::default() }
    }
}

impl From<Vec<DVec3>> for Scan {
    fn from(points: Vec<DVec3>) -> Self {
        Cloud::from(points).into()
    }
}
