//! The header, the variable-length records and the layout of the points of a file that is to be written.

use std::io::{self, Write};

use gaussmap_core::Cloud;
use las::raw::header::{Evlr, LargeFile};
use las::raw::vlr::RecordLength;
use las::raw::{Header, Vlr};
use laz::{LazVlr, LazVlrBuilder};

use super::envelope::{EXTRA_BYTES, Envelope, GEO_KEYS, Key, LASZIP, WKT, has_key};
use super::grid::Grid;
use super::slots::{self, Coding, Slot, padded};
use crate::attributes::COLOURS;
use crate::batches::Tally;
use crate::pieces::encode;
use crate::{Attributes, Field, Scan, crs};

/// The bit of the global encoding that says that the reference system is well-known text, and not GeoTIFF keys.
const HAS_WKT: u16 = 1 << 4;
/// The bit of the point format that LASzip sets.
const LASZIP_BIT: u8 = 1 << 7;
/// The byte of a record that holds its return number and the number of returns.
const RETURNS: usize = 14;
/// The first of one return, in the point formats that a scan from another kind of file gets.
const ONLY_RETURN: u8 = 0x11;

/// What goes where in the file.
pub(super) struct Plan<'a> {
    scan: &'a Scan,
    tally: Tally,
    grid: Grid,
    header: Header,
    records: Vec<Vlr>,
    /// Each with whether it is among the added attributes.
    columns: Vec<(bool, &'a Field, Slot)>,
    stride: usize,
}

impl<'a> Plan<'a> {
    pub fn new(scan: &'a Scan, added: &'a Attributes, tally: Tally) -> io::Result<Self> {
        let points = &scan.cloud.points;
        let fresh;
        let (envelope, grid) = match scan.las.as_deref() {
            Some(envelope) => (envelope, Some(Grid { scale: envelope.scale(), offset: envelope.offset() })),
            None => {
                fresh = new_envelope(scan);
                (&fresh, None)
            }
        };
        let is_stale = |record: &Vlr| {
            has_key(record, LASZIP) || has_key(record, EXTRA_BYTES) || slots::text(&record.user_id) == "copc"
        };
        let copy = |record: &Vlr| Vlr { data: record.data.clone(), ..*record };
        let mut plan = Self {
            scan,
            tally,
            grid: grid.filter(|grid| grid.holds(points)).map_or_else(|| Grid::spanning(points), Ok)?,
            header: Header { point_data_record_format: envelope.format(), ..envelope.header.clone() },
            records: envelope.records.iter().filter(|record| !is_stale(record)).map(copy).collect(),
            columns: Vec::new(),
            stride: envelope.stride(),
        };
        plan.place_attributes(envelope, added)?;
        plan.describe_points();
        plan.state_units(envelope);
        Ok(plan)
    }

    /// LAS has a unit only as part of a reference system. One that lacks it gains it, and a cloud without a system gets
    /// a local one. A system that is spelled out, or has a unit already, stays as it is.
    fn state_units(&mut self, envelope: &Envelope) {
        let mut stated = Scan::default();
        envelope.annotate(&mut stated);
        let (Cloud { crs: system, units: known, .. }, keys) = (stated.cloud, envelope.find(GEO_KEYS));
        let is_settled = stated.geographic || system.is_some_and(|system| known.is_some() || system.contains('['));
        let is_news = |units: &&str| !is_settled && known.as_deref() != Some(units);
        let Some(units) = self.scan.cloud.units.as_deref().filter(is_news) else { return };
        let allows_text = self.header.version.minor >= 4;
        let coded = crs::geo_keys_in(keys.unwrap_or_default(), units).filter(|_| keys.is_some() || !allows_text);
        let text = crs::text_in(units).filter(|_| keys.is_none());
        let (key, data) = match (coded, text) {
            (Some(keys), _) => (GEO_KEYS, keys),
            (None, Some(text)) => (WKT, [text.as_bytes(), &[0]].concat()),
            (None, None) => return,
        };
        self.records.retain(|record| !has_key(record, WKT) && !has_key(record, GEO_KEYS));
        self.records.push(new_record(key, data));
        self.header.global_encoding &= !HAS_WKT;
        self.header.global_encoding |= if key == WKT && allows_text { HAS_WKT } else { 0 };
    }

    /// Gives each attribute a slot, and describes the extra bytes.
    fn place_attributes(&mut self, envelope: &Envelope, added: &'a Attributes) -> io::Result<()> {
        let standard_size = slots::standard_size(envelope.format()).unwrap_or(0);
        let (mut descriptors, mut described_end) = (Vec::new(), standard_size);
        let known = envelope.find(EXTRA_BYTES).unwrap_or_default();
        for (descriptor, scalar, count) in slots::described(known, self.stride - standard_size) {
            descriptors.extend(descriptor);
            described_end += scalar.size() * count;
        }
        let mut slots = envelope.slots();
        // The slots under the names that reading gave them.
        let names = Attributes::new(slots.iter().map(|slot| (&slot.name, slot.scalar)));
        for (table, field) in self.scan.attributes.with(added) {
            let namesake = names.fields().iter().position(|known| known.is_called(&field.name));
            let slot = match namesake.map(|index| slots[index].clone()) {
                Some(slot) if COLOURS.contains(&slot.name.as_str()) && self.scan.las.is_none() => {
                    Slot { coding: Coding::Scaled { scale: table.colour_depth() / 65535.0, shift: 0.0 }, ..slot }
                }
                Some(slot) if slot.holds(table, field) => slot,
                unfit => {
                    let name = format!("{}{}", field.plain_name(), if unfit.is_some() { "_exact" } else { "" });
                    slots.push(Slot { name, offset: self.stride, scalar: field.scalar, coding: Coding::Plain });
                    self.stride += field.scalar.size();
                    slots[slots.len() - 1].clone()
                }
            };
            self.columns.push((std::ptr::eq(table, added), field, slot));
        }
        descriptors.extend(slots.iter().filter(|slot| slot.offset >= described_end).flat_map(Slot::descriptor));
        if descriptors.len().max(self.stride) > u16::MAX.into() {
            return Err(io::Error::other("the points have more attributes than LAS can describe; write .ply instead"));
        }
        self.records.extend((!descriptors.is_empty()).then(|| new_record(EXTRA_BYTES, descriptors)));
        Ok(())
    }

    /// Fills in the header's counts, bounds and grid.
    fn describe_points(&mut self) {
        const INTERNAL_WAVEFORMS: u16 = 1 << 1;
        let (header, extent) = (&mut self.header, self.tally.extent);
        let has_returns = self.columns.iter().any(|(_, _, slot)| slot.name == "return_number");
        let (count, by_return) = (extent.points as u64, if has_returns { self.tally.by_return } else { [0; 15] });
        let legacy =
            |count: u64| u32::try_from(count).ok().filter(|_| header.point_data_record_format < 6).unwrap_or(0);
        (header.number_of_point_records, header.number_of_points_by_return) =
            (legacy(count), std::array::from_fn(|index| legacy(by_return[index])));
        header.large_file = Some(LargeFile { number_of_point_records: count, number_of_points_by_return: by_return });
        let bound = |corner| if count == 0 { [0.0; 3] } else { self.grid.snap(corner).to_array() };
        [header.min_x, header.min_y, header.min_z] = bound(extent.min);
        [header.max_x, header.max_y, header.max_z] = bound(extent.max);
        [header.x_scale_factor, header.y_scale_factor, header.z_scale_factor] = self.grid.scale.to_array();
        [header.x_offset, header.y_offset, header.z_offset] = self.grid.offset.to_array();
        header.point_data_record_length = self.stride as u16;
        header.generating_software = padded("gaussmap");
        header.global_encoding &= !INTERNAL_WAVEFORMS;
        header.start_of_waveform_data_packet_record = None;
        header.padding.clear();
        header.header_size = header.version.header_size();
    }

    /// Marks the points as compressed, and gives the settings to compress them with.
    pub fn compress(&mut self) -> io::Result<LazVlr> {
        let format = self.header.point_data_record_format;
        let extra_bytes = self.stride - slots::standard_size(format).unwrap_or(0);
        let settings =
            LazVlrBuilder::default().with_point_format(format, extra_bytes as u16).map_err(io::Error::other)?.build();
        let mut data = Vec::new();
        settings.write_to(&mut data)?;
        self.records.push(new_record(LASZIP, data));
        self.header.point_data_record_format |= LASZIP_BIT;
        Ok(settings)
    }

    /// The bytes of all points, uncompressed.
    pub fn plain_size(&self) -> usize {
        self.tally.extent.points * self.stride
    }

    /// All that comes before the points, given the offset of their end.
    pub fn preamble(&self, points_end: u64) -> io::Result<Vec<u8>> {
        let mut records = Vec::new();
        self.write_records(&mut records, false)?;
        if self.header.version.minor == 0 {
            records.extend(las::raw::POINT_DATA_START_SIGNATURE);
        }
        let count = |extended| self.records.iter().filter(|record| is_extended(record) == extended).count() as u32;
        let header = Header {
            offset_to_point_data: u32::from(self.header.header_size) + records.len() as u32,
            number_of_variable_length_records: count(false),
            evlr: (count(true) > 0).then(|| Evlr { start_of_first_evlr: points_end, number_of_evlrs: count(true) }),
            ..self.header.clone()
        };
        let mut bytes = Vec::new();
        header.write_to(&mut bytes).map_err(io::Error::other)?;
        Ok([bytes, records].concat())
    }

    /// Writes the variable-length records that come after the points if `extended`, or else those before them.
    pub fn write_records(&self, mut out: &mut dyn Write, extended: bool) -> io::Result<()> {
        let mut records = self.records.iter().filter(|record| is_extended(record) == extended);
        records.try_for_each(|record| record.write_to(&mut out).map_err(io::Error::other))
    }

    /// Hands `sink` the plain records of a batch.
    pub fn encode(&self, scan: &Scan, added: &Attributes, sink: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        let lacks_returns = self.scan.las.is_none() && !self.columns.iter().any(|(_, _, slot)| slot.offset == RETURNS);
        // LAS has no way to write points that are not finite.
        let points = &scan.cloud.points;
        let kept: Vec<_> = (0..points.len()).filter(|&index| points[index].is_finite()).collect();
        let record = |index: usize, record: &mut [u8]| {
            let index = kept[index];
            let integers = self.grid.integers(points[index]);
            record[..slots::COORDINATES].copy_from_slice(integers.map(i32::to_le_bytes).as_flattened());
            for (is_added, field, slot) in &self.columns {
                slot.pack(if *is_added { added } else { &scan.attributes }.record(index), field, record);
            }
            if lacks_returns {
                record[RETURNS] = ONLY_RETURN;
            }
        };
        encode(kept.len(), self.stride, record, sink)
    }
}

/// A LAS 1.4 envelope for a scan from another kind of file.
fn new_envelope(scan: &Scan) -> Envelope {
    let format = if COLOURS.iter().all(|name| scan.attributes.field(name).is_some()) { 7 } else { 6 };
    let crs = scan.cloud.crs.as_deref().unwrap_or_default();
    let keys = crs::geo_keys(crs, scan.geographic).map(|keys| new_record(GEO_KEYS, keys));
    let header = Header {
        version: las::Version::new(1, 4),
        global_encoding: if keys.is_none() { HAS_WKT } else { 0 },
        point_data_record_format: format,
        point_data_record_length: slots::standard_size(format).unwrap_or(0) as u16,
        ..Header::default()
    };
    let text = crs.contains('[').then(|| new_record(WKT, [crs.as_bytes(), &[0]].concat()));
    Envelope { header, records: keys.into_iter().chain(text).collect() }
}

fn new_record((user, record_id): Key, data: Vec<u8>) -> Vlr {
    let length = u16::try_from(data.len()).map_or(RecordLength::Evlr(data.len() as u64), RecordLength::Vlr);
    Vlr {
        reserved: 0,
        user_id: padded(user),
        record_id,
        record_length_after_header: length,
        description: [0; 32],
        data,
    }
}

fn is_extended(record: &Vlr) -> bool {
    matches!(record.record_length_after_header, RecordLength::Evlr(_))
}
