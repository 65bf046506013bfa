//! Bytes in and out: inputs, chunks of whole lines, spill runs and part files.

mod chunk;
#[cfg(feature = "cli")]
pub(crate) mod format;
#[cfg(feature = "cli")]
pub(crate) mod parts;
pub(crate) mod sequence_file;
mod sorter;
mod source;
mod spill;

pub(crate) use chunk::Chunk;
pub(crate) use sorter::Sorter;
pub(crate) use source::{Input, Reader, Source, SourceOptions, read_error, starts_with_bom};
pub(crate) use spill::Spill;

/// Hears what a run is doing. The library itself never prints.
pub(crate) trait Monitor: Sync {
    /// Called often while work goes on. `activity` is a word such as "merging".
    fn progress(&self, _activity: &'static str) {}

    fn warn(&self, _message: &str) {}
}

pub(crate) struct Silent;

impl Monitor for Silent {}
