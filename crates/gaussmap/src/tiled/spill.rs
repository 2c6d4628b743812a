//! Values that wait on disk.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use bytemuck::Pod;

use crate::Error;

/// A growing array in a temporary file. The file has no name, so it goes with the process, however that ends.
pub(super) struct Spill<T> {
    file: Mutex<File>,
    len: usize,
    values: PhantomData<T>,
}

impl<T: Pod> Spill<T> {
    pub fn new() -> Result<Self, Error> {
        Ok(Self { file: tempfile::tempfile().map_err(failure)?.into(), len: 0, values: PhantomData })
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Appends values, and says where they are.
    pub fn push(&mut self, values: &[T]) -> Result<Range<usize>, Error> {
        self.at(self.len, |file| file.write_all(bytemuck::cast_slice(values)))?;
        self.len += values.len();
        Ok(self.len - values.len()..self.len)
    }

    /// The values of some ranges, one after another.
    pub fn read(&self, ranges: impl IntoIterator<Item = Range<usize>> + Clone) -> Result<Vec<T>, Error> {
        let mut values = bytemuck::zeroed_vec(ranges.clone().into_iter().map(|range| range.len()).sum());
        let mut rest = values.as_mut_slice();
        for range in ranges {
            let share = rest.split_off_mut(..range.len()).expect("room for every range");
            self.at(range.start, |file| file.read_exact(bytemuck::cast_slice_mut(share)))?;
        }
        Ok(values)
    }

    fn at(&self, index: usize, work: impl FnOnce(&mut File) -> io::Result<()>) -> Result<(), Error> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(index as u64 * size_of::<T>() as u64)).and_then(|_| work(&mut file)).map_err(failure)
    }
}

fn failure(cause: io::Error) -> Error {
    let cause =
        io::Error::new(cause.kind(), format!("cannot keep the tiles here: {cause}; TMPDIR names another folder"));
    gaussmap_io::Error::new(std::env::temp_dir(), cause).into()
}
