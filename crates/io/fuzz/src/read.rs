//! Reads arbitrary bytes, and writes again whatever passes as a cloud. Small files of each format make a good corpus.

#![no_main]

use std::panic;

use gaussmap_io::{Attributes, Extent, Keep, read_bytes, write_las, write_ply};

libfuzzer_sys::fuzz_target!(init: prepare(), |bytes: &[u8]| check(bytes));

fn prepare() {
    // On one thread the coverage of an input is the same every time.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("the first pool");
    // The readers turn a panic of the LAZ library into an error. Any other is a finding.
    let abort = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|place| place.file().contains("/laz-")) {
            abort(panic);
        }
    }));
}

fn check(bytes: &[u8]) {
    let mut bytes = bytes.to_vec();
    if bytes.starts_with(b"ASTM-E57") {
        // Changes would not get past the checksums.
        for page in bytes.as_chunks_mut::<1024>().0 {
            let (payload, checksum) = page.split_at_mut(1020);
            checksum.copy_from_slice(&crc32c::crc32c(payload).to_be_bytes());
        }
    }
    // A count on the first line is the only sign of PTS.
    let name = if bytes.len().is_multiple_of(4) { "input.pts" } else { "input" };
    let Ok(scan) = read_bytes(name, bytes.clone(), Keep::Attributes) else { return };
    let extent = Extent::of(&scan.cloud.points);
    let bare = read_bytes(name, bytes, Keep::Points).expect("the points alone");
    assert_eq!(bare.cloud.points.len(), scan.cloud.points.len());

    let (mut ply, mut las) = (Vec::new(), Vec::new());
    write_ply(&mut ply, &scan, &Attributes::default()).expect("PLY holds any cloud");
    assert_eq!(Extent::of(&read_bytes("out", ply, Keep::Attributes).expect("our PLY").cloud.points), extent);
    if write_las(&mut las, &scan, &Attributes::default()).is_ok() {
        assert_eq!(read_bytes("out", las, Keep::Attributes).expect("our LAS").cloud.points.len(), extent.points);
    }
}
