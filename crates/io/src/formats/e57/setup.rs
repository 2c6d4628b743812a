//! One scan of an E57 file: what its fields mean, and how they become points and attributes.

use std::ops::Range;

use e57::{PointCloud, Record, RecordDataType, RecordName, RecordValue};
use glam::{DAffine3, DQuat, DVec3};

use super::pages::Pages;
use super::streams::{self, Stream};
use crate::attributes::NORMALS;
use crate::error::Result;
use crate::records::check_field_count;
use crate::{Attributes, Field, Keep, Scalar};

pub(super) struct Setup {
    pub records: u64,
    /// Where the scanner stood. A merged cloud has no such place: its pose, if it has one, only shifts it.
    pub sensor: Option<DVec3>,
    pose: DAffine3,
    streams: Vec<Stream>,
    spherical: bool,
    /// The streams of x, y and z, or of range, azimuth and elevation, and of the flag that says they are invalid.
    coordinates: ([usize; 3], Option<usize>),
    /// Each attribute's stream and field, and the stored values that stand for 0 and 255 if it is a colour.
    attributes: Vec<(usize, Field, Option<[f64; 2]>)>,
}

impl Setup {
    /// Checks a scan against the file, and adds its fields to those of the file's `table`.
    pub fn new(pages: &mut Pages, scan: &PointCloud, keep: Keep, table: &mut Attributes) -> Result<Self> {
        use RecordName::*;
        check_field_count(scan.prototype.len() + table.fields().len())?;
        let find = |name| scan.prototype.iter().position(|field| field.name == name);
        let system = |[a, b, c, flag]: [RecordName; 4]| Some(([find(a)?, find(b)?, find(c)?], find(flag)));
        let cartesian = system([CartesianX, CartesianY, CartesianZ, CartesianInvalidState]);
        let spherical = system([SphericalRange, SphericalAzimuth, SphericalElevation, SphericalInvalidState]);
        let coordinates =
            cartesian.or(spherical).ok_or("the points have neither Cartesian nor spherical coordinates")?;

        let e57::Transform { rotation: q, translation: t } = scan.transform.clone().unwrap_or_default();
        // Some writers leave the rotation all zero when there is none.
        let rotation = DQuat::from_xyzw(q.x, q.y, q.z, q.w);
        let rotation = if rotation.length() > 0.0 { rotation.normalize() } else { DQuat::IDENTITY };
        let pose = DAffine3::from_rotation_translation(rotation, DVec3::new(t.x, t.y, t.z));
        let is_station = rotation.w.abs() != 1.0 || spherical.is_some() || scan.has_row_column();

        let attributes = scan.prototype.iter().enumerate().filter_map(|(stream, record)| {
            let (name, scalar) = attribute(record)?;
            let field = table.field(name).cloned().unwrap_or_else(|| table.add_field(name, scalar));
            Some((stream, field, colour_range(scan, record)))
        });
        Ok(Self {
            records: scan.records,
            sensor: Some(pose.translation).filter(|position| is_station && position.is_finite()),
            pose,
            streams: streams::locate(pages, scan)?,
            spherical: cartesian.is_none(),
            coordinates,
            attributes: attributes.filter(|_| keep == Keep::Attributes).collect(),
        })
    }

    /// Decodes a run of `records` into `points` and the attribute `bytes`.
    pub fn decode(&self, pages: &mut Pages, records: Range<u64>, points: &mut [DVec3], bytes: &mut [u8]) -> Result<()> {
        let mut values = |stream: usize| self.streams[stream].decode(pages, records.clone());
        let ([a, b, c], flag) = self.coordinates;
        for (point, ((a, b), c)) in points.iter_mut().zip(values(a)?.into_iter().zip(values(b)?).zip(values(c)?)) {
            let local = if self.spherical {
                let ((sin_azimuth, cos_azimuth), (sin, cos)) = (b.sin_cos(), c.sin_cos());
                DVec3::new(a * cos * cos_azimuth, a * cos * sin_azimuth, a * sin)
            } else {
                DVec3::new(a, b, c)
            };
            *point = self.pose.transform_point3(local);
        }
        if let Some(flag) = flag {
            points.iter_mut().zip(values(flag)?).filter(|(_, flag)| *flag != 0.0).for_each(|(p, _)| *p = DVec3::NAN);
        }
        let stride = (bytes.len() / points.len()).max(1);
        for (stream, field, range) in &self.attributes {
            for (record, value) in bytes.chunks_mut(stride).zip(values(*stream)?) {
                field.put(range.map_or(value, |[dark, bright]| 255.0 * (value - dark) / (bright - dark) + 0.5), record);
            }
        }
        let field = |name| self.attributes.iter().map(|(_, field, _)| field).find(|field| field.name == name);
        if let [Some(x), Some(y), Some(z)] = NORMALS.map(field) {
            for record in bytes.chunks_mut(stride) {
                let normal = self.pose.transform_vector3([x, y, z].map(|field| field.get(record)).into());
                [x, y, z].into_iter().zip(normal.to_array()).for_each(|(field, value)| field.put(value, record));
            }
        }
        Ok(())
    }
}

/// The name and type of the attribute that a field becomes, unless it is a coordinate or a flag.
fn attribute(record: &Record) -> Option<(&str, Scalar)> {
    Some(match &record.name {
        RecordName::ColorRed => ("red", Scalar::U8),
        RecordName::ColorGreen => ("green", Scalar::U8),
        RecordName::ColorBlue => ("blue", Scalar::U8),
        RecordName::Intensity => ("intensity", Scalar::F32),
        RecordName::RowIndex => ("row", Scalar::I32),
        RecordName::ColumnIndex => ("column", Scalar::I32),
        RecordName::ReturnIndex => ("return_index", Scalar::U8),
        RecordName::ReturnCount => ("return_count", Scalar::U8),
        RecordName::TimeStamp => ("time", Scalar::F64),
        RecordName::Unknown { name, .. } => match ["normalX", "normalY", "normalZ"].iter().position(|n| n == name) {
            Some(axis) => (NORMALS[axis], Scalar::F32),
            None => (name, Scalar::F64),
        },
        _ => return None,
    })
}

/// The darkest and brightest values of a colour: the scan's limits if it states them, or else those of the type.
fn colour_range(scan: &PointCloud, record: &Record) -> Option<[f64; 2]> {
    let limits = scan.color_limits.as_ref();
    let stated = match record.name {
        RecordName::ColorRed => limits.map(|limits| (&limits.red_min, &limits.red_max)),
        RecordName::ColorGreen => limits.map(|limits| (&limits.green_min, &limits.green_max)),
        RecordName::ColorBlue => limits.map(|limits| (&limits.blue_min, &limits.blue_max)),
        _ => return None,
    };
    let number = |limit: &Option<RecordValue>| match *limit.as_ref()? {
        RecordValue::Single(value) => Some(value.into()),
        RecordValue::Double(value) => Some(value),
        RecordValue::Integer(value) => Some(value as f64),
        RecordValue::ScaledInteger(_) => None,
    };
    let of_type = match record.data_type {
        RecordDataType::Integer { min, max } => [min as f64, max as f64],
        RecordDataType::ScaledInteger { min, max, scale, offset } => [min, max].map(|end| end as f64 * scale + offset),
        RecordDataType::Single { min, max } => [min.unwrap_or(0.0).into(), max.unwrap_or(1.0).into()],
        RecordDataType::Double { min, max } => [min.unwrap_or(0.0), max.unwrap_or(1.0)],
    };
    let stated = stated.and_then(|(min, max)| Some([number(min)?, number(max)?]));
    Some(stated.filter(|[dark, bright]| dark < bright).unwrap_or(of_type))
}
