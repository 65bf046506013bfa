//! Bytes in and out: inputs, chunks of whole lines, and part files.

mod chunk;
#[cfg(feature = "cli")]
pub(crate) mod format;
#[cfg(feature = "cli")]
pub(crate) mod parts;
pub(crate) mod sequence_file;
mod source;

pub(crate) use chunk::Chunk;
pub(crate) use source::{Input, Reader, Source, SourceOptions, read_error, starts_with_bom};

use crate::error::Error;

/// Hears what a run is doing. The library itself never prints.
pub(crate) trait Monitor: Sync {
    /// Called often while work goes on. `activity` is a word such as "merging".
    fn progress(&self, _activity: &'static str) {}

    /// Something doubtful that does not stop the run.
    fn warn(&self, _warning: Error) {}
}

pub(crate) struct Silent;

impl Monitor for Silent {}
