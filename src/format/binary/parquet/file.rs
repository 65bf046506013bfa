//! A file as the parquet crate reads it.
//!
//! The crate trusts a file: on a damaged one it may panic, or allocate whatever a length claims. Neither can
//! be caught, so the process's panic hook and allocator ask [`blame_panic`] and [`blame_allocation`].

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, Length};
use rustix::buffer::spare_capacity;

use crate::error::Error;
use crate::error::cause::FileFault;
use crate::error::show::{escape, size};
use crate::io::carried;

/// So that a low limit on lines does not refuse the usual pages and dictionaries.
const LOWEST_LIMIT: usize = 16 << 20;
/// Enough for most page headers.
const HEADER_BUFFER: usize = 512;

thread_local! {
    /// The file on which the crate is at work.
    static GUARDED: RefCell<Option<Arc<GuardedFile>>> = const { RefCell::new(None) };
}

/// What is wrong with the file, if it is the crate that is panicking.
pub(crate) fn blame_panic(message: &str) -> Option<Error> {
    guarded().map(|file| file.damaged(message).about(&file.name))
}

/// What is wrong with the file, if it is the crate that wants so much memory, and it may not have it.
#[inline(always)]
pub(crate) fn blame_allocation(len: usize) -> Option<Error> {
    if len <= LOWEST_LIMIT {
        return None;
    }
    guarded().filter(|file| len > file.limit).map(|file| file.too_long().about(&file.name))
}

fn guarded() -> Option<Arc<GuardedFile>> {
    GUARDED.try_with(|file| file.borrow().clone()).ok()?
}

pub(super) struct GuardedFile {
    pub name: String,
    file: Arc<File>,
    len: u64,
    pub limit: usize,
    /// Where the last read began, which is where a fault lies.
    offset: AtomicU64,
}

impl GuardedFile {
    pub fn new(name: &str, file: File, limit: usize) -> io::Result<Self> {
        let len = file.metadata()?.len();
        let limit = limit.max(LOWEST_LIMIT);
        Ok(Self { name: name.into(), file: Arc::new(file), len, limit, offset: AtomicU64::new(0) })
    }

    /// Calls the crate, and gives its complaints our form.
    pub fn guard<T>(self: &Arc<Self>, work: impl FnOnce() -> Result<T>) -> io::Result<T> {
        GUARDED.set(Some(self.clone()));
        let result = work();
        GUARDED.set(None);
        result.map_err(|error| match error {
            ParquetError::External(cause) => match cause.downcast::<io::Error>() {
                Ok(failure) if failure.raw_os_error().is_some() => *failure,
                Ok(failure) => carried(self.damaged(&failure.to_string())),
                Err(cause) => carried(self.damaged(&cause.to_string())),
            },
            error => carried(self.damaged(&error.to_string())),
        })
    }

    fn damaged(&self, cause: &str) -> Error {
        let offset = self.offset.load(Ordering::Relaxed);
        let cause = escape(cause.as_bytes());
        if ["encrypt", "Disabled feature", "NYI"].iter().any(|words| cause.contains(words)) {
            return FileFault::ParquetFeature.error(format!("the Parquet file cannot be read ({cause})"));
        }
        // Only a missing end and a wrong checksum prove that the fault is the file's, and not the crate's.
        let mut end = [0; 4];
        let has_end = self.file.read_exact_at(&mut end, self.len.saturating_sub(4)).is_ok() && end == *b"PAR1";
        if has_end && !cause.contains("CRC") {
            return FileFault::ParquetUnreadable.error(format!("the Parquet reader fails at byte {offset} ({cause})"));
        }
        FileFault::Damaged.error(format!("the Parquet file is cut off or damaged at byte {offset} ({cause})"))
    }

    pub fn too_long(&self) -> Error {
        let offset = self.offset.load(Ordering::Relaxed);
        let limit = size(self.limit);
        FileFault::TooLong.error(format!("the Parquet data at byte {offset} is longer than {limit}"))
    }
}

impl Length for GuardedFile {
    fn len(&self) -> u64 {
        self.len
    }
}

impl ChunkReader for GuardedFile {
    type T = BufReader<ReaderAt>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        self.offset.store(start, Ordering::Relaxed);
        Ok(BufReader::with_capacity(HEADER_BUFFER, ReaderAt(self.file.clone(), start)))
    }

    fn get_bytes(&self, start: u64, len: usize) -> Result<Bytes> {
        self.offset.store(start, Ordering::Relaxed);
        let too_short = || ParquetError::EOF("the file ends too soon".into());
        if start.saturating_add(len as u64) > self.len {
            return Err(too_short());
        }
        let mut bytes = Vec::with_capacity(len);
        while bytes.len() < len {
            let at = start + bytes.len() as u64;
            if rustix::io::pread(&self.file, spare_capacity(&mut bytes), at).map_err(io::Error::from)? == 0 {
                return Err(too_short());
            }
        }
        bytes.truncate(len);
        Ok(bytes.into())
    }
}

/// It has a position of its own, since columns take turns.
pub(super) struct ReaderAt(Arc<File>, u64);

impl Read for ReaderAt {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read_at(buffer, self.1).inspect(|&count| self.1 += count as u64)
    }
}
