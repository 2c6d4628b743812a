use std::fs::File;
use std::io::{self, BufReader, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use positioned_io::{ReadAt, Size, SizeCursor};

use crate::error::{Result, bail};

/// Work is shared out in pieces of about this many bytes, which stay in a core's cache.
pub(crate) const BLOCK: usize = 1 << 18;
/// So many bytes at either end of a file are enough to tell its format, or whether it is cut short.
pub(crate) const GLIMPSE: usize = 4096;
/// No header and no line of text may be longer.
pub(crate) const LONGEST_TEXT: usize = 1 << 20;

/// The bytes of an input, which many threads may read at once.
pub(crate) struct Source {
    content: Arc<Content>,
    /// The records that are wanted, which a decoder rounds to its own pieces.
    window: Range<usize>,
    /// The records that decoders have come upon, wanted or not.
    passed: AtomicUsize,
}

enum Content {
    File(File, u64),
    Memory(Vec<u8>),
}

/// The window that takes every record.
pub(crate) const ALL: Range<usize> = 0..usize::MAX;

impl Source {
    /// Opens a file. A pipe, which can be read only once, goes into memory.
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_dir() {
            return Err(is_a_directory().into());
        }
        if metadata.is_file() { Ok(Self::new(Content::File(file, metadata.len()))) } else { Self::drain(file) }
    }

    pub fn drain(mut reader: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes)?;
        Ok(Self::memory(bytes))
    }

    pub fn memory(bytes: Vec<u8>) -> Self {
        Self::new(Content::Memory(bytes))
    }

    fn new(content: Content) -> Self {
        Self { content: content.into(), window: ALL, passed: 0.into() }
    }

    pub fn is_in_memory(&self) -> bool {
        matches!(*self.content, Content::Memory(_))
    }

    /// The same bytes, of which only the pieces that start within `window` are decoded.
    pub fn within(&self, window: Range<usize>) -> Self {
        Self { content: self.content.clone(), window, passed: 0.into() }
    }

    pub fn window(&self) -> Range<usize> {
        self.window.clone()
    }

    /// Counts the records of the next `pieces`. Gives the index and the records of each that is wanted.
    pub fn wanted(&self, pieces: &[usize]) -> Vec<(usize, Range<usize>)> {
        let (before, mut end) = (self.passed.fetch_add(pieces.iter().sum(), Ordering::Relaxed), 0);
        let records = pieces.iter().map(|len| {
            end += len;
            end - len..end
        });
        records.enumerate().filter(|(_, records)| self.window.contains(&(before + records.start))).collect()
    }

    /// Whether there are records beyond the window. A reader that cannot skip gives them all, and leaves none.
    pub fn has_more(&self) -> bool {
        self.passed.load(Ordering::Relaxed) > self.window.end
    }

    pub fn len(&self) -> u64 {
        match &*self.content {
            Content::File(_, len) => *len,
            Content::Memory(bytes) => bytes.len() as u64,
        }
    }

    /// The end of `count` items of `size` bytes from `start`, or an error if the file ends before they do.
    pub fn require(&self, start: u64, count: u64, size: usize, items: &str) -> Result<u64> {
        match count.checked_mul(size as u64).and_then(|bytes| bytes.checked_add(start)) {
            Some(end) if end <= self.len() => Ok(end),
            _ => {
                let held = self.len().saturating_sub(start) / size.max(1) as u64;
                bail!("truncated: the file ends at byte {}, after {held} of {count} {items}", self.len())
            }
        }
    }

    /// Fills `buffer` with the bytes of `range`.
    pub fn fill(&self, range: Range<u64>, buffer: &mut Vec<u8>) -> Result<()> {
        if range.end > self.len() {
            bail!("truncated: the file ends at byte {}, but its content runs to byte {}", self.len(), range.end);
        }
        buffer.resize((range.end - range.start) as usize, 0);
        Ok(self.read_exact_at(range.start, buffer)?)
    }

    pub fn bytes(&self, start: u64, len: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.fill(start..start.saturating_add(len), &mut bytes)?;
        Ok(bytes)
    }

    /// The first `len` bytes, or all if there are fewer.
    pub fn head(&self, len: usize) -> Result<Vec<u8>> {
        self.bytes(0, self.len().min(len as u64))
    }

    /// The last `len` bytes, or all if there are fewer.
    pub fn tail(&self, len: usize) -> Result<Vec<u8>> {
        let len = self.len().min(len as u64);
        self.bytes(self.len() - len, len)
    }

    pub fn reader(&self, start: u64) -> BufReader<SizeCursor<&Self>> {
        BufReader::with_capacity(1 << 16, SizeCursor::new_pos(self, start))
    }
}

impl ReadAt for Source {
    fn read_at(&self, position: u64, buffer: &mut [u8]) -> io::Result<usize> {
        match &*self.content {
            Content::File(file, _) => file.read_at(position, buffer),
            Content::Memory(bytes) => bytes.read_at(position, buffer),
        }
    }
}

impl Size for Source {
    fn size(&self) -> io::Result<Option<u64>> {
        Ok(Some(self.len()))
    }
}

pub(crate) fn is_a_directory() -> io::Error {
    io::Error::new(io::ErrorKind::IsADirectory, "is a directory, not a file")
}

/// `len` zeros, or an error if there is no room for them. Their pages are not touched until they are written.
pub(crate) fn zeroed<T: bytemuck::Zeroable>(len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| {
        let megabytes = (len as u128 * size_of::<T>() as u128) >> 20;
        io::Error::new(io::ErrorKind::OutOfMemory, format!("not enough memory for {megabytes} MB of points")).into()
    })
}
