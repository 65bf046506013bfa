//! Bytes in and out: inputs, chunks of whole records, and part files.

pub(crate) mod byte_order_mark;
mod chunk;
#[cfg(feature = "cli")]
mod codec;
#[cfg(feature = "cli")]
pub(crate) mod detect;
mod lookahead;
mod monitor;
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
pub(crate) use monitor::{Monitor, Phase, Silent};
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
