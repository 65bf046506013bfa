//! Why a file's bytes cannot be taken for records.

use std::io;

use super::Codec;
use crate::error::Error;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Unreadable {
    /// Compressed in a way that we read, but its name does not say so.
    Compressed(Codec),
    /// Its name promises a codec that its bytes do not have.
    Misnamed,
    /// This command turns it into text.
    NeedsCommand(&'static str),
    Orc,
    Avro,
    /// Parquet from a pipe or inside a compressed file, where its footer is out of reach.
    ParquetStream,
    /// Parquet for a command that needs whole records, or in a build without it.
    ParquetRecords,
    /// Encryption, or a rare codec.
    #[cfg(feature = "parquet")]
    ParquetFeature,
    #[cfg(feature = "parquet")]
    NoKeyColumn,
    /// Some binary format that we do not know.
    Binary,
    Damaged,
    /// A record or block is longer than the limit for a line.
    TooLong,
    /// As `TooLong`, which is also how anything else looks when it is read as binary records.
    LongRecord,
    NotFramed,
    NotSequenceFile,
    /// A record that cannot be a line.
    HoldsLineEnd,
    /// Only Java can read it.
    UnknownClass,
}

impl Unreadable {
    pub fn error(self, message: impl Into<String>) -> Error {
        Error::data(message).because(self)
    }

    pub fn io_error(self, message: impl Into<String>) -> io::Error {
        carried(self.error(message))
    }
}

/// An error in the form in which a reader can return it. [`read_error`](super::read_error) unwraps it.
pub(crate) fn carried(error: Error) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, error)
}
