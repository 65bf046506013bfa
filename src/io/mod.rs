//! Bytes in and out: inputs, chunks of whole lines, and part files.

mod chunk;
#[cfg(feature = "cli")]
mod codec;
#[cfg(feature = "cli")]
pub(crate) mod detect;
#[cfg(feature = "cli")]
mod lookahead;
#[cfg(feature = "cli")]
pub(crate) mod parts;
pub(crate) mod sequence_file;
#[cfg(feature = "cli")]
mod signatures;
mod source;
#[cfg(feature = "cli")]
mod staged;
#[cfg(feature = "cli")]
mod unreadable;

pub(crate) use chunk::Chunk;
pub(crate) use source::{Input, Reader, Source, SourceOptions, read_error, starts_with_bom};
#[cfg(feature = "cli")]
pub(crate) use {
    codec::{Codec, Encoder},
    lookahead::Lookahead,
    staged::StagedFolder,
    unreadable::{Unreadable, carried},
};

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
