//! Hadoop's SequenceFile: a header that names the classes, and then serialised keys and values.
//!
//! ```text
//! record: length, key length, key, value       a compressed value is a codec stream of its own
//! block:  sync, count, and four codec streams: key lengths, keys, value lengths, values
//! sync:   -1, and the header's 16 marker bytes: a place where a split can start
//! ```
//!
//! A [`SequenceReader`] only finds where records and blocks end. A [`SequenceUnpacker`] decompresses and splits them,
//! which can happen on any thread.

mod header;
mod reader;
mod records;
mod unpacker;
mod writer;

pub(crate) use header::{CompressionType, SequenceHeader};
pub(crate) use reader::SequenceReader;
pub(crate) use records::{decode, open};
pub(crate) use unpacker::SequenceUnpacker;
pub(crate) use writer::Writer;

use crate::error::Error;
use crate::error::cause::FileFault;
use crate::error::show::size;

const SYNC_ESCAPE: [u8; 4] = [0xff; 4];
const SYNC_LEN: usize = 20;
/// Hadoop ends a block once its keys and values total this many bytes.
const BLOCK_SIZE: usize = 1_000_000;

fn damaged(what: &str, offset: u64) -> Error {
    FileFault::Damaged.error(format!("the SequenceFile is cut off or damaged: {what} at byte {offset}"))
}

fn too_long(offset: u64, limit: usize) -> Error {
    FileFault::TooLong.error(format!("the SequenceFile's data at byte {offset} is longer than {}", size(limit)))
}
