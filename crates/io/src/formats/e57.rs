//! ASTM E57: any number of scans, each with its pose, in Cartesian or spherical coordinates.

use e57::{CartesianCoordinate, E57Reader, PointCloud};
use glam::DVec3;
use rayon::prelude::*;

use super::Format;
use crate::attributes::COLOURS;
use crate::error::{Cause, Result, bail};
use crate::source::Source;
use crate::{Attributes, Keep, Scalar, Scan, crs};

pub(crate) const FORMAT: Format =
    Format { name: "E57", extensions: &["e57"], recognises: |head, _| head.starts_with(b"ASTM-E57"), read };

fn read(source: &Source, keep: Keep) -> Result<Scan> {
    let header = source.bytes(0, 48)?;
    if !(FORMAT.recognises)(&header, 0) {
        bail!("not an E57 file: it does not start with `ASTM-E57`");
    }
    source.require(0, Scalar::U64.get(&header[16..]) as u64, 1, "bytes")?;
    let file = E57Reader::new(source.reader(0)).map_err(describe)?;
    let scans: Vec<Result<Scan>> = (file.pointclouds().par_iter().enumerate())
        .map(|(index, scan)| {
            read_scan(source, scan, keep).map_err(|cause| format!("scan {}, {cause}", index + 1).into())
        })
        .collect();
    let count = scans.len();
    let mut scan = Scan::concatenate(scans.into_iter().collect::<Result<_>>()?)?;
    scan.format = format!("E57, {count} scan{}", if count == 1 { "" } else { "s" });
    scan.cloud.units = Some("m".into());
    crs::apply_text(&mut scan, file.coordinate_metadata().unwrap_or_default());
    Ok(scan)
}

fn read_scan(source: &Source, stored: &PointCloud, keep: Keep) -> Result<Scan> {
    // No scanner writes a point in less than a bit.
    if stored.records / 8 > source.len() {
        bail!("byte {}: the header promises {} points, which the file cannot hold", stored.file_offset, stored.records);
    }
    let mut attributes = Attributes::default();
    let mut field =
        |present: bool, name, scalar| (present && keep == Keep::Attributes).then(|| attributes.add_field(name, scalar));
    let colours = COLOURS.map(|name| field(stored.has_color(), name, Scalar::U8));
    let intensity = field(stored.has_intensity(), "intensity", Scalar::F32);
    let grid = ["row", "column"].map(|name| field(stored.has_row_column(), name, Scalar::I32));
    let fields: Vec<_> = colours.into_iter().chain([intensity]).chain(grid).collect();

    let mut file = E57Reader::new(source.reader(0)).map_err(describe)?;
    let mut reader = file.pointcloud_simple(stored).map_err(describe)?;
    reader.intensity_to_color(false);
    reader.normalize_intensity(false);
    let (mut points, mut record) = (Vec::new(), vec![0; attributes.stride()]);
    for point in reader {
        let point = point
            .map_err(|error| format!("after {} of {} points: {}", points.len(), stored.records, describe(error)))?;
        points.push(match point.cartesian {
            CartesianCoordinate::Valid { x, y, z } => DVec3::new(x, y, z),
            _ => DVec3::NAN,
        });
        if !record.is_empty() {
            let [red, green, blue] =
                point.color.map_or([0.0; 3], |c| [c.red, c.green, c.blue].map(|c| (c * 255.0).round()));
            let values = [red, green, blue, point.intensity.unwrap_or(f32::NAN), point.row as f32, point.column as f32];
            for (field, value) in fields.iter().zip(values) {
                field.iter().for_each(|field| field.put(value.into(), &mut record));
            }
            attributes.bytes.extend(&record);
        }
    }
    let mut scan = Scan { attributes, ..Scan::from(points) };
    // A merged cloud has no sensor: its pose, if it has one, only shifts it.
    let turned = stored.transform.as_ref().is_some_and(|pose| pose.rotation.w.abs() != 1.0);
    if turned || stored.has_spherical() || stored.has_row_column() {
        let shift = stored.transform.clone().unwrap_or_default().translation;
        scan.measured_from(DVec3::new(shift.x, shift.y, shift.z));
    }
    Ok(scan)
}

/// An error of the library with its causes, on one line.
fn describe(error: e57::Error) -> Cause {
    let chain = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    chain.map(|error| error.to_string().replace(char::is_control, " ")).collect::<Vec<_>>().join(": ").into()
}
