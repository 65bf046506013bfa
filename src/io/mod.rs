//! Bytes in and out: inputs, chunks of whole records, and part files.

pub(crate) mod byte_order_mark;
mod chunk;
#[cfg(feature = "cli")]
mod codec;
#[cfg(feature = "cli")]
pub(crate) mod detect;
mod lookahead;
#[cfg(feature = "cli")]
pub(crate) mod parts;
#[cfg(feature = "cli")]
mod replaced;
#[cfg(feature = "cli")]
mod signatures;
#[cfg(feature = "cli")]
mod staged;
mod stream;
mod unreadable;
#[cfg(feature = "cli")]
pub(crate) mod untrusted;
mod whole_file;

pub(crate) use chunk::{Chunk, ChunkReader, Filled, Limits};
pub(crate) use stream::{Cancellation, Reader, read_error};
#[cfg(feature = "cli")]
pub(crate) use {
    codec::{Codec, Encoder, ShortZlib},
    lookahead::Lookahead,
    replaced::{ReplacedFile, names_a_descriptor},
    signatures::is_parquet,
    staged::{StagedFolder, rename_if_absent},
    unreadable::carried,
    whole_file::WholeFile,
};

use crate::error::Error;

/// Hears what a run is doing. The library itself never prints.
pub(crate) trait Monitor: Sync {
    /// Called often while work goes on. `activity` is a word such as "merging".
    fn progress(&self, _activity: &'static str) {}

    /// Called for each block of a shuffle's last merge, with the share of it that is done.
    fn merged(&self, _share: f32) {
        self.progress("merging");
    }

    /// Called often while a job's tasks run. `activity` is a word such as "mapping", and `share` is
    /// about how much of that work is done.
    fn tasks_done(&self, _activity: &'static str, _done: usize, _total: usize, _share: f64) {}

    /// Lines of a command's stderr, without the last one's LF.
    fn log(&self, _line: &[u8]) {}

    /// Something doubtful that does not stop the run.
    fn warn(&self, _warning: Error) {}
}

pub(crate) struct Silent;

impl Monitor for Silent {}
