//! Why a key or a set-up was refused. The remedy depends on the caller.

use crate::error::Error;
use crate::error::show::quote;
use crate::record::key_spec::KeySpec;

#[cfg_attr(not(feature = "cli"), expect(dead_code))]
#[derive(Clone, Debug)]
pub(crate) enum Reason {
    JavaThrows(Thrown),
    /// The split points make this many partitions.
    NeedsPartitions(u64),
    /// A table names this partition.
    NeedsPartition(u32),
    UnlistedNeedsPartition(u32),
    Unlisted,
    UnsortedPoints,
    /// The partitioner has no such type, or takes fewer columns.
    LacksType,
    LacksColumns,
    NotOfType {
        is_empty: bool,
    },
    /// A timestamp whose partition depends on a zone that it does not give.
    UnknownZone,
    /// Flink has fewer key groups than there are partitions.
    TooFewKeyGroups,
    SeveralSpecs,
    SpecOrders(KeySpec),
    SpecPastKey {
        field: usize,
        has_columns: bool,
    },
    /// The lines have this separator.
    SpecCountsTabs(Vec<u8>),
    NoToken,
    /// A job's partitioner cannot be followed.
    UnknownClass,
    RemoteSplitPoints,
    RangesByComparator,
}

/// Where Java throws on a key.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Thrown {
    NotAnInt,
    NotALong,
    EmptyKey,
    KeyTooShort,
    PositionOverflows,
    NullKey,
}

impl Thrown {
    pub fn exception(self) -> &'static str {
        match self {
            Self::NotAnInt | Self::NotALong => "NumberFormatException",
            Self::EmptyKey => "ArithmeticException",
            Self::KeyTooShort | Self::PositionOverflows => "ArrayIndexOutOfBoundsException",
            Self::NullKey => "NullPointerException",
        }
    }
}

#[cold]
pub(super) fn java_throws(key: &[u8], thrown: Thrown) -> Error {
    let key = if matches!(thrown, Thrown::NullKey) { "null".to_owned() } else { quote(key) };
    Error::data(format!("Java throws {} on the key {key}", thrown.exception())).because(Reason::JavaThrows(thrown))
}
