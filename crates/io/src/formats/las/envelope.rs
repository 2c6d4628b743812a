//! Everything in a LAS file but its points.

use glam::DVec3;
use las::raw::{Header, Vlr};

use super::slots::{self, Slot};
use crate::error::{Result, bail};
use crate::source::Source;
use crate::{Scalar, Scan, crs};

/// A variable-length record's user id and record id.
pub(super) type Key = (&'static str, u16);
pub(super) const LASZIP: Key = ("laszip encoded", 22204);
pub(super) const EXTRA_BYTES: Key = ("LASF_Spec", 4);
pub(super) const WKT: Key = ("LASF_Projection", 2112);
pub(super) const GEO_KEYS: Key = ("LASF_Projection", 34735);
const WAVEFORMS: Key = ("LASF_Spec", 65535);

/// The size of the header in LAS 1.0, which later versions add to. It states its own size at byte 94.
const LEAST_HEADER: u64 = 227;
/// The bits of the point format that mark it as compressed.
const COMPRESSED: u8 = 0b1100_0000;

/// The header and the variable-length records.
#[derive(Debug)]
pub(crate) struct Envelope {
    pub(super) header: Header,
    /// Those before the points, then the extended ones after them.
    pub(super) records: Vec<Vlr>,
}

pub(super) fn has_key(record: &Vlr, (user, id): Key) -> bool {
    record.record_id == id && slots::text(&record.user_id) == user
}

impl Envelope {
    pub(super) fn read(source: &Source) -> Result<Self> {
        if source.head(4)? != b"LASF" {
            bail!("not a LAS file: it does not start with `LASF`");
        }
        source.require(0, LEAST_HEADER, 1, "bytes of header")?;
        let header_size = Scalar::U16.get(&source.bytes(94, 2)?) as u64;
        source.require(0, header_size, 1, "bytes of header")?;
        let header = Header::read_from(source.reader(0)).map_err(|error| format!("the header is damaged: {error}"))?;
        let mut envelope = Self { header, records: Vec::new() };
        let (format, start) = (envelope.format(), u64::from(envelope.header.offset_to_point_data));
        let (scale, offset) = (envelope.scale(), envelope.offset());
        let Some(size) = slots::standard_size(format) else {
            bail!("byte 104: point format {format} is not one of 0 to 10");
        };
        if envelope.stride() < size {
            bail!("byte 105: records of point format {format} need {size} bytes");
        }
        if start < header_size {
            bail!("byte 96: the points start inside the header");
        }
        if !scale.is_finite() || scale.cmpeq(DVec3::ZERO).any() || !offset.is_finite() {
            bail!("byte 131: the scale {scale} and offset {offset} make no coordinates");
        }
        source.require(0, start, 1, "bytes before the points")?;
        envelope.read_records(source, header_size..start, envelope.header.number_of_variable_length_records, false)?;
        if let Some(extended) = envelope.header.evlr.filter(|extended| extended.number_of_evlrs > 0) {
            if !envelope.is_compressed() {
                source.require(start, envelope.count(), envelope.stride(), "points")?;
            }
            envelope.read_records(source, extended.start_of_first_evlr..u64::MAX, extended.number_of_evlrs, true)?;
        }
        Ok(envelope)
    }

    /// Reads up to `count` records. Writers miscount them, so those that would not fit in `room` are left.
    fn read_records(&mut self, source: &Source, room: std::ops::Range<u64>, count: u32, extended: bool) -> Result<()> {
        // A record's head has its user id from byte 2, its record id at byte 18, and the length of the rest at byte 20.
        let (length, head_size) = if extended { (Scalar::U64, 60) } else { (Scalar::U16, 54) };
        let mut position = room.start;
        for _ in 0..count {
            if !extended && position + head_size > room.end {
                break;
            }
            let head = source.bytes(position, head_size)?;
            let size = (length.get(&head[20..]) as u64).saturating_add(head_size);
            if !extended && position + size > room.end {
                break;
            }
            source.require(position, size, 1, "bytes of a variable-length record")?;
            if (slots::text(&head[2..18]).as_str(), Scalar::U16.get(&head[18..]) as u16) != WAVEFORMS {
                let record = Vlr::read_from(source.bytes(position, size)?.as_slice(), extended);
                self.records.push(record.map_err(|error| format!("byte {position}: {error}"))?);
            }
            position += size;
        }
        Ok(())
    }

    /// Checks that uncompressed points end before the file does, and before whatever follows them.
    pub(super) fn check_room(&self, source: &Source) -> Result<()> {
        let start = u64::from(self.header.offset_to_point_data);
        let end = source.require(start, self.count(), self.stride(), "points")?;
        let extended = self.header.evlr.filter(|extended| extended.number_of_evlrs > 0);
        let following =
            [extended.map(|extended| extended.start_of_first_evlr), self.header.start_of_waveform_data_packet_record];
        match following.into_iter().flatten().filter(|&next| next >= start).min() {
            Some(next) if next < end => {
                bail!("the header promises {} points, but they end at byte {next}", self.count())
            }
            // A writer that was stopped before it could finish its header leaves a count of zero.
            None if self.count() == 0 && source.len() - end >= self.stride() as u64 => {
                bail!("the header says there are no points, but {} bytes follow byte {end}", source.len() - end)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn find(&self, key: Key) -> Option<&[u8]> {
        self.records.iter().find(|record| has_key(record, key)).map(|record| record.data.as_slice())
    }

    pub(super) fn format(&self) -> u8 {
        self.header.point_data_record_format & !COMPRESSED
    }

    pub(super) fn is_compressed(&self) -> bool {
        self.header.point_data_record_format & COMPRESSED != 0
    }

    pub(super) fn stride(&self) -> usize {
        self.header.point_data_record_length.into()
    }

    pub(super) fn count(&self) -> u64 {
        let large = self.header.large_file.map_or(0, |large| large.number_of_point_records);
        large.max(self.header.number_of_point_records.into())
    }

    pub(super) fn scale(&self) -> DVec3 {
        DVec3::new(self.header.x_scale_factor, self.header.y_scale_factor, self.header.z_scale_factor)
    }

    pub(super) fn offset(&self) -> DVec3 {
        DVec3::new(self.header.x_offset, self.header.y_offset, self.header.z_offset)
    }

    /// The fields of a record, after its coordinates.
    pub(super) fn slots(&self) -> Vec<Slot> {
        slots::all(self.format(), self.stride(), self.find(EXTRA_BYTES).unwrap_or_default())
    }

    /// Notes the format and the reference system.
    pub(super) fn annotate(&self, scan: &mut Scan) {
        let name = if self.is_compressed() { "LAZ" } else { "LAS" };
        scan.format = format!("{name} {}, point format {}", self.header.version, self.format());
        let text = self.find(WKT).map(slots::text).filter(|text| text.contains('['));
        match (text, self.find(GEO_KEYS)) {
            (Some(text), _) => crs::apply_text(scan, &text),
            (None, Some(keys)) => crs::apply_geo_keys(scan, keys),
            (None, None) => {}
        }
    }
}
