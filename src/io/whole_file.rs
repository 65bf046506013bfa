//! A file that must not shrink while it is read.

use std::fs::File;
use std::io::{self, Read};

use crate::error::show::grouped;

/// A regular file. Reaching its end is an error if it is now shorter than `size`, which it had when the run began.
pub(crate) struct WholeFile {
    pub file: File,
    pub size: u64,
}

impl Read for WholeFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        if count == 0 && !buffer.is_empty() && self.file.metadata()?.len() < self.size {
            let size = grouped(self.size);
            return Err(io::Error::other(format!("it had {size} bytes, and has shrunk while it was being read")));
        }
        Ok(count)
    }
}
