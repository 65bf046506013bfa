//! A file as the parquet crate reads it, but with a limit on the lengths that the crate would trust.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, Length};

use crate::error::show::{escape, size};
use crate::io::{Unreadable, carried};

/// So that a low limit on lines does not refuse the usual pages.
const LOWEST_LIMIT: usize = 8 << 20;
/// Enough for most page headers.
const HEADER_BUFFER: usize = 512;

pub(super) struct GuardedFile {
    file: Arc<File>,
    len: u64,
    pub limit: usize,
    /// Where the last read began, which is where a fault lies.
    offset: AtomicU64,
}

impl GuardedFile {
    pub fn new(file: File, limit: usize) -> io::Result<Self> {
        let (len, limit) = (file.metadata()?.len(), limit.max(LOWEST_LIMIT));
        Ok(Self { file: Arc::new(file), len, limit, offset: AtomicU64::new(0) })
    }

    /// Calls the crate, and gives its complaints our form.
    pub fn guard<T>(&self, work: impl FnOnce() -> Result<T>) -> io::Result<T> {
        work().map_err(|error| {
            let error = match error {
                ParquetError::External(cause) => {
                    match cause.downcast::<crate::Error>().map_err(|cause| cause.downcast::<io::Error>()) {
                        Ok(own) => return carried(*own),
                        Err(Ok(failure)) if failure.raw_os_error().is_some() => return *failure,
                        Err(Ok(failure)) => failure.to_string(),
                        Err(Err(cause)) => cause.to_string(),
                    }
                }
                error => error.to_string(),
            };
            let (offset, cause) = (self.offset.load(Ordering::Relaxed), escape(error.as_bytes()));
            if cause.contains("encrypt") || cause.contains("Disabled feature") || cause.starts_with("NYI") {
                return Unreadable::ParquetFeature.io_error(format!("the Parquet file cannot be read ({cause})"));
            }
            Unreadable::Damaged.io_error(format!("the Parquet file is cut off or damaged at byte {offset} ({cause})"))
        })
    }

    fn check_len(&self, len: u64) -> Result<()> {
        if len <= self.limit as u64 {
            return Ok(());
        }
        let (offset, limit) = (self.offset.load(Ordering::Relaxed), size(self.limit));
        let message = format!("the Parquet page or footer at byte {offset} is longer than {limit}");
        Err(ParquetError::External(Box::new(Unreadable::TooLong.error(message))))
    }
}

impl Length for GuardedFile {
    fn len(&self) -> u64 {
        self.len
    }
}

impl ChunkReader for GuardedFile {
    type T = BufReader<ReaderAt>;

    /// The crate reads each page's header through this.
    fn get_read(&self, start: u64) -> Result<Self::T> {
        use io::BufRead;
        self.offset.store(start, Ordering::Relaxed);
        let mut reader = BufReader::with_capacity(HEADER_BUFFER, ReaderAt(self.file.clone(), start));
        let is_end_of_footer = self.len.saturating_sub(start) <= 8;
        if !is_end_of_footer {
            self.check_len(plain_len(reader.fill_buf()?).ok_or_else(|| ParquetError::General("no page".into()))?)?;
        }
        Ok(reader)
    }

    fn get_bytes(&self, start: u64, len: usize) -> Result<Bytes> {
        self.offset.store(start, Ordering::Relaxed);
        if start.saturating_add(len as u64) > self.len {
            return Err(ParquetError::EOF("the file ends too soon".into()));
        }
        self.check_len(len as u64)?;
        let mut bytes = Vec::with_capacity(len);
        while bytes.len() < len {
            let at = start + bytes.len() as u64;
            if rustix::io::pread(&self.file, rustix::buffer::spare_capacity(&mut bytes), at).map_err(io::Error::from)?
                == 0
            {
                return Err(ParquetError::EOF("the file has shrunk".into()));
            }
        }
        bytes.truncate(len);
        Ok(bytes.into())
    }
}

/// A page's header starts with two of Thrift's 32-bit numbers: its type and its length once decompressed.
fn plain_len(header: &[u8]) -> Option<u64> {
    const NEXT_FIELD: u8 = 0x15;
    let [NEXT_FIELD, _kind, NEXT_FIELD, number @ ..] = header else { return None };
    let digits = &number[..=number.iter().take(5).position(|byte| byte & 0x80 == 0)?];
    Some(digits.iter().rev().fold(0, |zigzag, byte| zigzag << 7 | u64::from(byte & 0x7f)) >> 1)
}

/// It has a position of its own, since columns take turns.
pub(super) struct ReaderAt(Arc<File>, u64);

impl Read for ReaderAt {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read_at(buffer, self.1).inspect(|&count| self.1 += count as u64)
    }
}
