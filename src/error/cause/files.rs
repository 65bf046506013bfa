//! Why a file cannot be read or written.

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum FileFault {
    /// Compressed in a way that we read, but its name does not say so.
    Compressed {
        extension: &'static str,
        title: &'static str,
    },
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
    /// A column cannot be written as a cell.
    ParquetNested,
    /// A cell can be written only in quotes.
    NeedsQuotes,
    /// A row has nothing but a null, which has no text.
    LoneNull,
    /// Encryption, or a rare codec.
    ParquetFeature,
    /// The parquet crate gives up on a file that may well be sound.
    ParquetUnreadable,
    /// A file names its writer's time zone, and this machine has no rules for it.
    UnknownZone,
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
    TooManyParts,
    /// The folder for temporary files is missing, closed or full.
    SpillFailed,
}
