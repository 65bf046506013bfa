//! The temporary file of a shuffle.
//!
//! All runs share one unnamed file. So the limit on open files does not limit the runs, and nothing is left behind,
//! however the process ends.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::error::cause::FileFault;
use crate::error::show::path_name;
use crate::error::{Error, Result};

pub(crate) struct Spill {
    folder: PathBuf,
    /// Created on first use, since most sorts never spill.
    file: OnceLock<File>,
    len: AtomicU64,
}

impl Spill {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, file: OnceLock::new(), len: AtomicU64::new(0) }
    }

    fn file(&self) -> io::Result<&File> {
        match self.file.get() {
            Some(file) => Ok(file),
            None => tempfile::tempfile_in(&self.folder).map(|file| self.file.get_or_init(|| file)),
        }
    }

    /// Appends bytes, and returns their range in the file. Consecutive appends are contiguous if no other thread
    /// appends in between.
    pub fn append(&self, bytes: &[u8]) -> Result<Range<u64>> {
        let start = self.len.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        self.file().and_then(|file| file.write_all_at(bytes, start)).map_err(|error| self.failure(error))?;
        Ok(start..start + bytes.len() as u64)
    }

    pub fn read(&self, start: u64, bytes: &mut [u8]) -> Result<()> {
        self.file().and_then(|file| file.read_exact_at(bytes, start)).map_err(|error| self.failure(error))
    }

    /// Frees the disk space of a range by punching a hole, if the file system can. A failure only wastes space, so it
    /// is ignored.
    pub fn discard(&self, _bytes: Range<u64>) {
        #[cfg(target_os = "linux")]
        if let Some(file) = self.file.get() {
            use rustix::fs::{FallocateFlags, fallocate};
            let hole = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
            let _ = fallocate(file, hole, _bytes.start, _bytes.end - _bytes.start);
        }
    }

    fn failure(&self, error: io::Error) -> Error {
        Error::io(format_args!("use a temporary file in {}", path_name(&self.folder)), error)
            .because(FileFault::SpillFailed)
    }
}
