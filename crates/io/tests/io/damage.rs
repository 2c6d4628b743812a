//! Files that are cut short, promise too much, or are corrupt.

use gaussmap_io::{Keep, read_bytes};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{refusal, samples};

fn names_position(message: &str) -> bool {
    ["byte ", "line "].iter().any(|word| message.split(word).skip(1).any(|rest| rest.starts_with(char::is_numeric)))
}

#[test]
fn no_cut_passes_as_a_smaller_cloud() {
    let points = samples::cloud(30);
    for (name, whole) in samples::counted(&points) {
        for len in 1..whole.len() {
            match read_bytes(name, whole[..len].to_vec(), Keep::Attributes) {
                Ok(scan) => assert_eq!(scan.cloud.points.len(), points.len(), "{name} cut to {len} bytes"),
                Err(error) => {
                    let message = error.to_string();
                    assert!(message.starts_with(name) && (len < 16 || names_position(&message)), "{len}: {message}");
                }
            }
        }
    }
}

#[test]
fn a_header_that_promises_more_is_refused() {
    // Every count is spelled 300, and no other number at the top of a file is.
    for (name, whole) in samples::counted(&samples::cloud(300)) {
        for claim in [303, 40_000, 4_000_000_000u32] {
            let mut bytes = whole.clone();
            match name {
                "cloud.las" | "cloud.laz" => bytes[247..251].copy_from_slice(&claim.to_le_bytes()),
                "binary.stl" => bytes[80..84].copy_from_slice(&claim.to_le_bytes()),
                "cloud.ptx" => drop(bytes.splice(2..5, claim.to_string().into_bytes())),
                "text.stl" => continue,
                "cloud.e57" => bytes = e57_claiming(&whole, claim),
                _ => {
                    let at = whole.windows(3).position(|digits| digits == b"300").unwrap();
                    bytes.splice(at..at + 3, claim.to_string().into_bytes());
                }
            }
            let message = refusal(name, bytes);
            assert!(names_position(&message), "{claim}: {message}");
        }
    }
}

/// The file with another `recordCount` in its XML, and checksums to match.
fn e57_claiming(file: &[u8], claim: u32) -> Vec<u8> {
    let mut logical: Vec<u8> = file.chunks(1024).flat_map(|page| &page[..1020]).copied().collect();
    let (old, new) = (b"recordCount=\"300\"", format!("recordCount=\"{claim}\""));
    let at = logical.windows(old.len()).position(|text| text == old).unwrap();
    logical.splice(at..at + old.len(), new.bytes());
    let xml_len = u64::from_le_bytes(logical[32..40].try_into().unwrap()) + (new.len() - old.len()) as u64;
    logical[32..40].copy_from_slice(&xml_len.to_le_bytes());
    logical.resize(logical.len().next_multiple_of(1020), 0);
    logical.chunks(1020).flat_map(|page| [page, &crc32c::crc32c(page).to_be_bytes()].concat()).collect()
}

#[test]
fn las_records_with_too_many_extra_bytes_are_refused() {
    let mut bytes = samples::written(|out| gaussmap_io::write_las(out, &Default::default(), &Default::default()));
    bytes[105..107].copy_from_slice(&5000u16.to_le_bytes());
    assert!(refusal("wide.las", bytes).contains("more than the limit of 4096 fields"));
}

#[test]
fn a_flipped_bit_in_e57_points_is_noticed() {
    let (name, mut bytes) = samples::counted(&samples::cloud(3000)).pop().unwrap();
    bytes[5000] ^= 1;
    assert_eq!(refusal(name, bytes), "cloud.e57: byte 4096: the page is damaged: its checksum is wrong");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn changed_bytes_give_a_cloud_or_one_line(
        changes in prop::collection::vec((0..400usize, prop_oneof![any::<u8>(), Just(0), Just(255), b'0'..=b'9']), 1..4),
    ) {
        for (name, mut bytes) in samples::all(&samples::cloud(30)) {
            let len = bytes.len();
            changes.iter().for_each(|&(at, byte)| bytes[at % len] = byte);
            if let Err(error) = read_bytes(name, bytes, Keep::Attributes) {
                let message = error.to_string();
                // A panic ends as this message, and only the LAZ library may have one.
                prop_assert!(name.ends_with("laz") || !message.contains("cannot be decoded"), "{}", message);
                prop_assert!(!message.contains(char::is_control), "{}", message);
            }
        }
    }
}
