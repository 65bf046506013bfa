//! A file as the parquet crate reads it.
//!
//! The crate allocates by lengths that lie in its private page headers and inside compressed pages, so they cannot
//! be checked beforehand. Every call into it therefore runs under [`untrusted::decoding`].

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
use crate::io::untrusted::{self, UntrustedInput};

/// Enough for most page headers.
const HEADER_BUFFER: usize = 512;

pub(super) struct GuardedFile {
    pub name: String,
    file: Arc<File>,
    len: u64,
    /// The most bytes that one allocation may take.
    pub limit: usize,
    /// Where the last read began. Errors give it as the place of the damage.
    offset: AtomicU64,
}

impl GuardedFile {
    pub fn new(name: &str, file: File, limit: usize) -> io::Result<Self> {
        let len = file.metadata()?.len();
        // A low limit on lines must not refuse pages and dictionaries of the usual size.
        let limit = limit.max(untrusted::ALWAYS_ALLOWED);
        Ok(Self { name: name.into(), file: Arc::new(file), len, limit, offset: AtomicU64::new(0) })
    }

    /// Runs `work`, which calls the crate, and turns the crate's errors into ours.
    pub fn guard<T>(self: &Arc<Self>, work: impl FnOnce() -> Result<T>) -> io::Result<T> {
        untrusted::decoding(self.clone(), work).map_err(|error| match error {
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

impl UntrustedInput for GuardedFile {
    fn refuse_allocation(&self, bytes: usize) -> Option<Error> {
        (bytes > self.limit).then(|| self.too_long().about(&self.name))
    }

    fn explain_panic(&self, message: &str) -> Error {
        self.damaged(message).about(&self.name)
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

/// Reads from a position of its own, since the readers of all columns share one file.
pub(super) struct ReaderAt(Arc<File>, u64);

impl Read for ReaderAt {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read_at(buffer, self.1).inspect(|&count| self.1 += count as u64)
    }
}
