//! ASTM E57: any number of scans, each with its pose, in Cartesian or spherical coordinates.
//!
//! The `e57` crate reads the XML that describes the scans. Its reader of points works on one thread, and stops at a
//! packet that completes no point, so the binary sections are decoded here.

mod pages;
mod setup;
mod streams;

use e57::E57Reader;
use gaussmap_core::Station;

use self::pages::Pages;
use self::setup::Setup;
use super::Format;
use crate::error::{Result, bail};
use crate::pieces::decode;
use crate::source::Source;
use crate::{Attributes, Keep, Scalar, Scan, crs};

pub(crate) const FORMAT: Format =
    Format { name: "E57", extensions: &["e57"], recognises: |head, _| head.starts_with(b"ASTM-E57"), read };

/// The bytes of the header, which has the file's length at byte 16 and the offset of the XML at byte 24.
const HEADER: u64 = 48;
/// The records that one thread decodes at a time: several packets' worth, which still stay in its cache.
const PIECE: u64 = 1 << 14;

fn read(source: &Source, keep: Keep) -> Result<Scan> {
    let header = source.bytes(0, HEADER)?;
    if !(FORMAT.recognises)(&header, 0) {
        bail!("not an E57 file: it does not start with `ASTM-E57`");
    }
    let [length, xml] = [16, 24].map(|at| Scalar::U64.get(&header[at..]) as u64);
    source.require(0, length, 1, "bytes")?;
    let file = E57Reader::new(source.reader(0)).map_err(|error| format!("byte {xml}: {}", describe(&error)))?;

    let (mut attributes, mut setups) = (Attributes::default(), Vec::new());
    for scan in file.pointclouds() {
        let setup = Setup::new(&mut Pages::new(source), &scan, keep, &mut attributes);
        setups.push(setup.map_err(|cause| format!("scan {}: {cause}", setups.len() + 1))?);
    }
    let runs = setups.iter().flat_map(|setup| {
        (0..setup.records).step_by(PIECE as usize).map(move |first| (setup, first..setup.records.min(first + PIECE)))
    });
    let runs: Vec<_> = runs.collect();
    let pieces: Vec<_> = runs.iter().map(|(_, records)| (records.end - records.start) as usize).collect();
    let mut scan = decode(source, &attributes.keeping(keep), &pieces, |piece, _, _, points, bytes| {
        let (setup, records) = &runs[piece];
        setup.decode(&mut Pages::new(source), records.clone(), points, bytes)
    })?;

    let mut end = 0;
    for setup in &setups {
        let records = end..end + setup.records as usize;
        end = records.end;
        let sensor = setup.sensor.filter(|_| !records.is_empty());
        scan.cloud.stations.extend(sensor.map(|position| Station { position, records }));
    }
    scan.format = format!("E57, {} scan{}", setups.len(), if setups.len() == 1 { "" } else { "s" });
    scan.cloud.units = Some("m".into());
    crs::apply_text(&mut scan, file.coordinate_metadata().unwrap_or_default());
    Ok(scan)
}

/// An error with its causes, on one line.
fn describe(error: &dyn std::error::Error) -> String {
    let chain = std::iter::successors(Some(error), |error| error.source());
    chain.map(|error| error.to_string().replace(char::is_control, " ")).collect::<Vec<_>>().join(": ")
}
