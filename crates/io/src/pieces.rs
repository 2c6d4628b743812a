//! Records decoded and encoded piece by piece, on all threads.

use std::ops::Range;

use glam::DVec3;
use rayon::prelude::*;

use crate::error::Result;
use crate::source::{BLOCK, Source, zeroed};
use crate::{Attributes, Scan};

/// The numbers of records in pieces of about one block each.
pub(crate) fn even_pieces(records: usize, stride: usize) -> Vec<usize> {
    let step = (BLOCK / stride.max(1)).max(1);
    (0..records).step_by(step).map(|first| step.min(records - first)).collect()
}

/// Builds a scan on all threads from `pieces` of so many records each, as far as `source` wants them. `fill` gets a
/// piece's index, its records, a scratch buffer, and its shares of the points and of the attribute bytes.
/// The error of the earliest piece wins.
pub(crate) fn decode(
    source: &Source,
    attributes: &Attributes,
    pieces: &[usize],
    fill: impl Fn(usize, Range<usize>, &mut Vec<u8>, &mut [DVec3], &mut [u8]) -> Result<()> + Sync,
) -> Result<Scan> {
    let mut attributes = attributes.clone();
    let pieces = source.wanted(pieces);
    let (count, stride) = (pieces.iter().map(|(_, records)| records.len()).sum::<usize>(), attributes.stride());
    let mut points = zeroed(count)?;
    attributes.bytes = zeroed(count.saturating_mul(stride))?;
    let (mut points_left, mut bytes_left) = (points.as_mut_slice(), attributes.bytes.as_mut_slice());
    let mut shares = Vec::with_capacity(pieces.len());
    for (piece, records) in pieces {
        let len = records.len();
        let share = points_left.split_off_mut(..len).zip(bytes_left.split_off_mut(..len * stride));
        shares.push((piece, records, share.expect("room for every piece")));
    }
    let outcomes = shares
        .into_par_iter()
        .map_init(Vec::new, |buffer, (piece, records, share)| fill(piece, records, buffer, share.0, share.1));
    outcomes.find_map_first(Result::err).map_or(Ok(()), Err)?;
    Ok(Scan { attributes, ..Scan::from(points) })
}

/// Hands `sink` the binary form of `count` records, in order and in runs, which `encode` makes on all threads.
pub(crate) fn encode(
    count: usize,
    stride: usize,
    encode: impl Fn(usize, &mut [u8]) + Sync,
    mut sink: impl FnMut(&[u8]) -> std::io::Result<()>,
) -> std::io::Result<()> {
    // Many LAZ chunks long, so that compression keeps all threads busy.
    const RUN_BYTES: usize = 1 << 24;
    let (run, mut buffer) = ((RUN_BYTES / stride).max(1), Vec::new());
    for first in (0..count).step_by(run) {
        buffer.clear();
        buffer.resize(run.min(count - first) * stride, 0);
        buffer.par_chunks_mut(stride).enumerate().for_each(|(index, record)| encode(first + index, record));
        sink(&buffer)?;
    }
    Ok(())
}
