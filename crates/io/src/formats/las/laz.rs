//! Compressed points: chunks that are decoded on all threads, after their sizes have been checked against the file.

use std::io::Seek;

use glam::DVec3;
use laz::laszip::{ChunkTable, ChunkTableEntry};
use laz::{DecompressionSelection, LasZipDecompressor, LazItemType, LazVlr};

use super::envelope::{Envelope, LASZIP};
use crate::error::{Cause, Result, bail};
use crate::pieces::decode;
use crate::source::{BLOCK, Source, zeroed};
use crate::{Attributes, Scalar, Scan};

/// The compressor of the first releases, which wrote all points as one stream.
const UNCHUNKED: u8 = 1;
/// More chunks than this take over a tenth of a second to decode.
const MANY_CHUNKS: usize = 16;

/// Reads the points. `unpack` turns plain records into points and attribute bytes.
pub(super) fn read(
    source: &Source,
    envelope: &Envelope,
    attributes: &Attributes,
    unpack: impl Fn(&[u8], &mut [DVec3], &mut [u8]) + Sync,
) -> Result<Scan> {
    if envelope.count() == 0 {
        return decode(source, attributes, &[], |_, _, _, _, _| Ok(()));
    }
    let settings = envelope.find(LASZIP).ok_or("the points are compressed, but the record that says how is missing")?;
    let vlr =
        LazVlr::from_buffer(settings).map_err(|error| format!("the compression settings are damaged: {error}"))?;
    let (start, stride) = (u64::from(envelope.header.offset_to_point_data), envelope.stride());
    if vlr.items().iter().map(|item| usize::from(item.size())).sum::<usize>() != stride {
        bail!("the compression settings do not match records of {stride} bytes");
    }
    let selection = match attributes.stride() {
        0 => DecompressionSelection::base().decompress_z(),
        _ => DecompressionSelection::all(),
    };
    if settings[0] == UNCHUNKED {
        return read_stream(source, envelope, vlr, attributes, unpack);
    }
    let chunks = chunks(source, start, &vlr, envelope.count())?;
    let decompress = |(position, entry): (u64, ChunkTableEntry), records: &mut Vec<u8>| -> Result<()> {
        let chunk = source.bytes(position, entry.byte_count)?;
        check_layers(&chunk, &vlr, entry.point_count).map_err(|why| damaged(position, why))?;
        let len = (entry.point_count as usize).saturating_mul(stride);
        if records.len() != len {
            *records = zeroed(len)?;
        }
        laz::par_decompress_selective(&chunk, records, &vlr, &[entry], selection).map_err(|why| damaged(position, why))
    };
    // A header that promises a few points too many shows only in the last chunk, which a long file should not wait for.
    if chunks.len() > MANY_CHUNKS {
        decompress(chunks[chunks.len() - 1], &mut Vec::new())?;
    }
    let pieces: Vec<_> = chunks.iter().map(|(_, entry)| entry.point_count as usize).collect();
    decode(source, attributes, &pieces, |piece, _, records, points, bytes| {
        decompress(chunks[piece], records)?;
        // In runs that stay in the cache from one field to the next.
        let (run, width) = ((BLOCK / stride).max(1), attributes.stride());
        for (index, (records, points)) in records.chunks(run * stride).zip(points.chunks_mut(run)).enumerate() {
            unpack(records, points, &mut bytes[index * run * width..]);
        }
        Ok(())
    })
}

fn damaged(position: u64, why: impl std::fmt::Display) -> Cause {
    format!("byte {position}: the compressed points are damaged, or fewer than the header promises ({why})").into()
}

/// The position and sizes of each chunk that holds some of the `count` points.
fn chunks(source: &Source, start: u64, vlr: &LazVlr, count: u64) -> Result<Vec<(u64, ChunkTableEntry)>> {
    let offset_at = |position| Ok::<_, Cause>(Scalar::I64.get(&source.bytes(position, 8)?) as u64);
    // A writer that cannot seek puts the table's offset at the very end.
    let table = match offset_at(start)? {
        table if table > start => table,
        _ => offset_at(source.len() - 8)?,
    };
    let declared = Scalar::U32.get(&source.bytes(table, 8)?[4..]) as u64;
    if declared > table.saturating_sub(start) {
        bail!("byte {table}: the table of compressed chunks is damaged");
    }
    let entries = ChunkTable::read_from(source.reader(start), vlr).map_err(|_| {
        format!("truncated: the file ends at byte {}, within its table of compressed chunks", source.len())
    })?;
    let (mut chunks, mut position, mut left) = (Vec::new(), start + 8, count);
    for entry in entries.as_ref() {
        if entry.byte_count > table.saturating_sub(position) {
            bail!("byte {table}: the table of compressed chunks is damaged");
        }
        let point_count = entry.point_count.min(left);
        chunks.extend((point_count > 0).then_some((position, ChunkTableEntry { point_count, ..*entry })));
        (position, left) = (position + entry.byte_count, left - point_count);
    }
    if left > 0 {
        bail!(
            "the header promises {count} points, but the compressed chunks end at byte {table}, after at most {}",
            count - left
        );
    }
    Ok(chunks)
}

/// A chunk of point format 6 or later starts with a plain record, its number of points, and the size of each layer.
/// The decoder allocates those sizes unchecked.
fn check_layers(chunk: &[u8], vlr: &LazVlr, points: u64) -> Result<(), &'static str> {
    let layers = |item: &laz::LazItem| match item.item_type() {
        LazItemType::Point14 => 9,
        LazItemType::RGB14 | LazItemType::WavePacket14 => 1,
        LazItemType::RGBNIR14 => 2,
        LazItemType::Byte14(_) => usize::from(item.size()),
        _ => 0,
    };
    let layers: usize = vlr.items().iter().map(layers).sum();
    if layers == 0 {
        return Ok(());
    }
    let words = chunk.get(vlr.items_size() as usize..).and_then(|rest| rest.get(..4 * (layers + 1)));
    let mut words = words.ok_or("a chunk is too short")?.chunks(4).map(|word| Scalar::U32.get(word) as u64);
    let fits = words.next() >= Some(points) && words.sum::<u64>() <= chunk.len() as u64;
    fits.then_some(()).ok_or("a chunk is too short")
}

fn read_stream(
    source: &Source,
    envelope: &Envelope,
    vlr: LazVlr,
    attributes: &Attributes,
    unpack: impl Fn(&[u8], &mut [DVec3], &mut [u8]),
) -> Result<Scan> {
    let (start, stride) = (u64::from(envelope.header.offset_to_point_data), envelope.stride());
    let mut decoder = LasZipDecompressor::new(source.reader(start), vlr).map_err(|why| damaged(start, why))?;
    let (mut points, mut attributes, mut records) = (Vec::new(), attributes.clone(), Vec::new());
    // Memory grows with the points that are really there, whatever the header promises.
    while (points.len() as u64) < envelope.count() {
        let first = points.len();
        let len = (envelope.count() - first as u64).min((BLOCK / stride) as u64) as usize;
        records.resize(len * stride, 0);
        if let Err(why) = decoder.decompress_many(&mut records) {
            return Err(damaged(decoder.get_mut().stream_position()?, why));
        }
        points.resize(first + len, DVec3::ZERO);
        let width = attributes.stride();
        attributes.bytes.resize(points.len() * width, 0);
        unpack(&records, &mut points[first..], &mut attributes.bytes[first * width..]);
    }
    Ok(Scan { attributes, ..Scan::from(points) })
}
