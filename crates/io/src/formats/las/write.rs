use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};

use laz::ParLasZipCompressor;

use super::plan::Plan;
use crate::batches::{Specimen, Tally};
use crate::{Attributes, Batches, Scan};

/// Writes the finite points of a scan as LAS, in order, with its attributes and then those of `added`, which replace
/// any of the same name. A scan read from LAS keeps its version, point format, integers and reference system.
/// Whatever has no standard field that holds it exactly goes into extra bytes.
pub fn write_las(out: &mut dyn Write, scan: &Scan, added: &Attributes) -> io::Result<()> {
    plain(out, Plan::new(scan, added, Tally::of(scan))?, &|visit| visit(scan, added))
}

/// Writes a scan as [`write_las`] does, compressed.
pub fn write_laz(out: &mut dyn Write, scan: &Scan, added: &Attributes) -> io::Result<()> {
    compressed(out, Plan::new(scan, added, Tally::of(scan))?, &|visit| visit(scan, added), Cursor::new(Vec::new()))
}

/// Writes as [`write_las`] does, from a scan that comes in batches, which it goes through twice.
pub fn write_las_batches(out: &mut dyn Write, batches: Batches) -> io::Result<()> {
    let Specimen { scan, added, tally } = Specimen::of(batches)?;
    plain(out, Plan::new(&scan, &added, tally)?, batches)
}

/// The same, compressed, by way of a temporary file.
pub fn write_laz_batches(out: &mut dyn Write, batches: Batches) -> io::Result<()> {
    let Specimen { scan, added, tally } = Specimen::of(batches)?;
    compressed(out, Plan::new(&scan, &added, tally)?, batches, tempfile::tempfile()?)
}

fn plain(out: &mut dyn Write, plan: Plan, batches: Batches) -> io::Result<()> {
    let points_end = plan.preamble(0)?.len() + plan.plain_size();
    out.write_all(&plan.preamble(points_end as u64)?)?;
    batches(&mut |scan, added| plan.encode(scan, added, |records| out.write_all(records)))?;
    plan.write_records(out, true)
}

/// The compressor seeks back, and notes offsets from the start, so it writes to an empty `file` first.
fn compressed(
    out: &mut dyn Write,
    mut plan: Plan,
    batches: Batches,
    mut file: impl Read + Write + Seek + Send + Sync,
) -> io::Result<()> {
    let settings = plan.compress()?;

    file.write_all(&plan.preamble(0)?)?;
    let mut compressor = ParLasZipCompressor::new(&mut file, settings).map_err(io::Error::other)?;
    compressor.reserve_offset_to_chunk_table()?;
    batches(&mut |scan, added| plan.encode(scan, added, |records| compressor.compress_many(records)))?;
    compressor.done().map_err(io::Error::other)?;
    let preamble = plan.preamble(file.seek(SeekFrom::End(0))?)?;
    out.write_all(&preamble)?;
    file.seek(SeekFrom::Start(preamble.len() as u64))?;
    io::copy(&mut file, out)?;
    plan.write_records(out, true)
}
