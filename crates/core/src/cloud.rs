use std::ops::Range;

use glam::DVec3;

/// A scan, in the coordinates of its source.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cloud {
    /// One entry for each input record, in input order. An invalid record keeps its place, with a non-finite coordinate.
    pub points: Vec<DVec3>,
    /// Where the records were measured from, as far as that is known: ascending ranges that do not overlap.
    pub stations: Vec<Station>,
    /// The coordinate reference system, as the source states it.
    pub crs: Option<String>,
    /// The unit of length, as the source states it.
    pub units: Option<String>,
}

/// A place from which a run of records was measured.
#[derive(Clone, Debug, PartialEq)]
pub struct Station {
    /// The sensor's position, in the cloud's coordinates.
    pub position: DVec3,
    /// Indices into [`Cloud::points`].
    pub records: Range<usize>,
}

impl Cloud {
    /// The position of the sensor that measured a record, if it is known.
    pub fn sensor(&self, record: usize) -> Option<DVec3> {
        let station = self.stations.get(self.stations.partition_point(|s| s.records.end <= record))?;
        station.records.contains(&record).then_some(station.position)
    }
}

impl From<Vec<DVec3>> for Cloud {
    fn from(points: Vec<DVec3>) -> Self {
        Self { points, ..Self::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_between_stations_have_no_sensor() {
        let stations =
            vec![Station { position: DVec3::X, records: 0..2 }, Station { position: DVec3::Y, records: 3..4 }];
        let cloud = Cloud { stations, ..Cloud::default() };
        let sensors: Vec<_> = (0..5).map(|record| cloud.sensor(record)).collect();
        assert_eq!(sensors, [Some(DVec3::X), Some(DVec3::X), None, Some(DVec3::Y), None]);
    }
}
