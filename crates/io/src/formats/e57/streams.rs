//! A scan's binary section: one stream of packed values for each field, cut up and interleaved in packets.

use std::ops::Range;

use e57::{PointCloud, RecordDataType};

use super::pages::{Pages, logical, physical};
use crate::Scalar;
use crate::error::{Result, bail};

const SECTION_HEADER: usize = 32;
const COMPRESSED_VECTOR: u8 = 1;
/// A packet starts with its type, flags, and its length less one. A data packet goes on with its number of streams.
const PACKET_HEADER: usize = 6;
const DATA_PACKET: u8 = 1;

/// Where the values of one field lie, so that any run of them can be decoded by itself.
pub(super) struct Stream {
    coding: RecordDataType,
    /// For each part, its offset within the stream and its logical range in the file.
    parts: Vec<(u64, Range<u64>)>,
}

/// Finds the streams of a scan, in the order of its prototype, and checks that they hold all its records.
pub(super) fn locate(pages: &mut Pages, scan: &PointCloud) -> Result<Vec<Stream>> {
    let new = |field: &e57::Record| Stream { coding: field.data_type.clone(), parts: Vec::new() };
    let mut streams: Vec<_> = scan.prototype.iter().map(new).collect();
    let held = |streams: &[Stream]| streams.iter().filter_map(Stream::values).min().unwrap_or(0);
    if scan.records == 0 {
        return Ok(streams);
    }
    let section = pages.bytes(logical(scan.file_offset), SECTION_HEADER)?;
    if section[0] != COMPRESSED_VECTOR {
        bail!("byte {}: this is not the start of its points", scan.file_offset);
    }
    let [length, first] = [8, 16].map(|at| Scalar::U64.get(&section[at..]) as u64);
    let (mut position, end) = (logical(first), logical(scan.file_offset).saturating_add(length));
    while held(&streams) < scan.records {
        if position >= end {
            let (promised, held) = (scan.records, held(&streams));
            bail!("the header promises {promised} points, but they end at byte {}, after {held}", physical(end));
        }
        let header = pages.bytes(position, PACKET_HEADER + 2 * streams.len())?;
        let word = |at: usize| Scalar::U16.get(&header[at..]) as u64;
        let next = position + word(2) + 1;
        if header[0] == DATA_PACKET {
            let mut start = position + header.len() as u64;
            for (index, stream) in streams.iter_mut().enumerate() {
                let part = start..start + word(PACKET_HEADER + 2 * index);
                start = part.end;
                stream.parts.extend((!part.is_empty()).then(|| (stream.len(), part)));
            }
            if word(4) != streams.len() as u64 || start > next {
                bail!("byte {}: the packet does not match the fields of the scan", physical(position));
            }
        }
        position = next;
    }
    Ok(streams)
}

impl Stream {
    /// The bits that a value takes: none if it is a constant.
    fn width(&self) -> u64 {
        match self.coding {
            RecordDataType::Single { .. } => 32,
            RecordDataType::Double { .. } => 64,
            RecordDataType::Integer { min, max } | RecordDataType::ScaledInteger { min, max, .. } => {
                (u64::BITS - max.abs_diff(min).leading_zeros()).into()
            }
        }
    }

    fn len(&self) -> u64 {
        self.parts.last().map_or(0, |(offset, range)| offset + (range.end - range.start))
    }

    /// How many values it holds, unless it is a constant.
    fn values(&self) -> Option<u64> {
        (8 * self.len()).checked_div(self.width())
    }

    /// The values of `records`.
    pub fn decode(&self, pages: &mut Pages, records: Range<u64>) -> Result<Vec<f64>> {
        let width = self.width();
        let wanted = records.start * width / 8..(records.end * width).div_ceil(8);
        let first = self.parts.partition_point(|(offset, _)| *offset <= wanted.start).saturating_sub(1);
        let mut bytes = Vec::new();
        for (offset, range) in self.parts[first..].iter().take_while(|(offset, _)| *offset < wanted.end) {
            let within = |position: u64| range.end.min(range.start + position.saturating_sub(*offset));
            pages.append(within(wanted.start)..within(wanted.end), &mut bytes)?;
        }
        bytes.extend([0; size_of::<u128>()]);
        let mask = ((1u128 << width) - 1) as u64;
        let stored = records.map(|record| {
            let bit = record * width - 8 * wanted.start;
            let window = bytes[(bit / 8) as usize..].first_chunk().expect("room for a whole window");
            (u128::from_le_bytes(*window) >> (bit % 8)) as u64 & mask
        });
        Ok(match self.coding {
            RecordDataType::Single { .. } => stored.map(|bits| f32::from_bits(bits as u32).into()).collect(),
            RecordDataType::Double { .. } => stored.map(f64::from_bits).collect(),
            RecordDataType::Integer { min, .. } => stored.map(|bits| min.wrapping_add_unsigned(bits) as f64).collect(),
            RecordDataType::ScaledInteger { min, scale, offset, .. } => {
                stored.map(|bits| min.wrapping_add_unsigned(bits) as f64 * scale + offset).collect()
            }
        })
    }
}
