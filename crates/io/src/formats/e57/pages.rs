//! The bottom layer of an E57 file: pages that each end in a checksum. Logical positions skip the checksums.

use std::ops::Range;

use crate::error::{Result, bail};
use crate::source::Source;

const PAGE: usize = 1024;
const PAYLOAD: usize = PAGE - 4;

pub(super) fn logical(physical: u64) -> u64 {
    physical - physical / PAGE as u64 * (PAGE - PAYLOAD) as u64
}

pub(super) fn physical(logical: u64) -> u64 {
    logical.saturating_add(logical / PAYLOAD as u64 * (PAGE - PAYLOAD) as u64)
}

/// Reads logical ranges, and checks every page that it touches.
pub(super) struct Pages<'a> {
    source: &'a Source,
    buffer: Vec<u8>,
}

impl<'a> Pages<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, buffer: Vec::new() }
    }

    /// Appends the bytes of a logical `range` to `out`.
    pub fn append(&mut self, range: Range<u64>, out: &mut Vec<u8>) -> Result<()> {
        let pages = range.start / PAYLOAD as u64..range.end.div_ceil(PAYLOAD as u64);
        let [start, end] = [pages.start, pages.end].map(|page| page.saturating_mul(PAGE as u64));
        self.source.fill(start..end, &mut self.buffer)?;
        for (page, bytes) in pages.zip(self.buffer.as_chunks::<PAGE>().0) {
            let (payload, checksum) = bytes.split_at(PAYLOAD);
            if crc32c::crc32c(payload).to_be_bytes() != checksum {
                bail!("byte {}: the page is damaged: its checksum is wrong", page * PAGE as u64);
            }
            let within = |position: u64| position.saturating_sub(page * PAYLOAD as u64).min(PAYLOAD as u64) as usize;
            out.extend(&payload[within(range.start)..within(range.end)]);
        }
        Ok(())
    }

    pub fn bytes(&mut self, start: u64, len: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.append(start..start.saturating_add(len as u64), &mut bytes)?;
        Ok(bytes)
    }
}
