//! The envelope of gaussmap's own binary files, and the only module that knows bincode.
//!
//! A file is a magic number of 8 bytes, the format version as a little-endian `u32`, the value in bincode 2's standard
//! encoding, and the little-endian CRC-32 of all that precedes it.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use bincode::config::{self, Config};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Cause, Error, Result, bail};

/// The largest file, and the most memory that decoding may claim: some tens of times the largest classifier.
const MAX_BYTES: usize = (1 << 31) - 1;

fn encoding() -> impl Config {
    config::standard().with_limit::<MAX_BYTES>()
}

/// One kind of versioned file.
///
/// bincode stores no field names, so a stored type must not use serde's `tag`, `flatten` or `skip_serializing_if`,
/// and any change to it needs a new version.
#[derive(Clone, Copy, Debug)]
pub struct Container {
    /// What messages call the file, such as `model`.
    pub name: &'static str,
    /// The first bytes of every such file.
    pub magic: [u8; 8],
    /// The version that is written and read.
    pub version: u32,
}

impl Container {
    /// Writes a whole file that holds `value`.
    pub fn write(&self, out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
        let mut bytes = [&self.magic[..], &self.version.to_le_bytes()].concat();
        bincode::serde::encode_into_std_write(value, &mut bytes, encoding()).map_err(io::Error::other)?;
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        if bytes.len() > MAX_BYTES {
            return Err(io::Error::other(format!("a {} file holds at most 2 GiB", self.name)));
        }
        out.write_all(&bytes)
    }

    /// Reads the value in the file at `path`.
    pub fn read<T: DeserializeOwned>(&self, path: impl AsRef<Path>) -> Result<T, Error> {
        let read = || {
            let (mut file, mut bytes) = (File::open(&path)?, Vec::new());
            (&file).take(self.magic.len() as u64).read_to_end(&mut bytes)?;
            if bytes == self.magic {
                (&mut file).take(MAX_BYTES as u64).read_to_end(&mut bytes)?;
            }
            self.decode(&bytes)
        };
        read().map_err(|cause| Error::new(path.as_ref(), cause))
    }

    /// The value in the bytes of a file.
    pub fn decode<T: DeserializeOwned>(&self, bytes: &[u8]) -> Result<T, Cause> {
        let Self { name, magic, version: known } = self;
        let damaged = || Cause::from(format!("the {name} file is damaged or cut short"));
        let Some(rest) = bytes.strip_prefix(magic) else {
            bail!("not a gaussmap {name} file");
        };
        let (version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
        let version = u32::from_le_bytes(*version);
        if version != *known {
            bail!("the {name} file has format version {version}, and this release of gaussmap reads version {known}");
        }
        let (body, checksum) = rest.split_last_chunk().ok_or_else(damaged)?;
        if crc32fast::hash(&bytes[..bytes.len() - checksum.len()]) != u32::from_le_bytes(*checksum) {
            return Err(damaged());
        }
        match bincode::serde::decode_from_slice(body, encoding()) {
            Ok((value, used)) if used == body.len() => Ok(value),
            _ => Err(damaged()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOTE: Container = Container { name: "note", magic: *b"TESTNOTE", version: 1 };
    type Note = (String, Vec<f32>);

    fn bytes(container: Container, value: &impl Serialize) -> Vec<u8> {
        let mut bytes = Vec::new();
        container.write(&mut bytes, value).unwrap();
        bytes
    }

    fn message(bytes: &[u8]) -> String {
        NOTE.decode::<Note>(bytes).unwrap_err().to_string()
    }

    #[test]
    fn the_layout_is_the_documented_one() {
        let written = bytes(NOTE, &("hi", vec![1.0f32]));
        assert_eq!(written[..written.len() - 4], *b"TESTNOTE\x01\0\0\0\x02hi\x01\0\0\x80\x3f");
        assert_eq!(NOTE.decode::<Note>(&written).unwrap(), ("hi".into(), vec![1.0]));
    }

    #[test]
    fn every_cut_and_every_changed_byte_is_refused() {
        let whole = bytes(NOTE, &("hi", vec![1.0f32, 2.0]));
        for at in 0..whole.len() {
            let mut changed = whole.clone();
            changed[at] ^= 0x40;
            assert!(NOTE.decode::<Note>(&changed).is_err() && NOTE.decode::<Note>(&whole[..at]).is_err());
        }
    }

    #[test]
    fn the_cause_is_named() {
        assert_eq!(message(b"ply\n"), "not a gaussmap note file");
        assert!(message(&bytes(Container { version: 2, ..NOTE }, &0)).contains("format version 2"));
        assert_eq!(message(&bytes(NOTE, &u64::MAX)), "the note file is damaged or cut short");
    }
}
