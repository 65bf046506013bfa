//! Why a partitioner refuses a key or its options.

#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum PlaceFault {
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
    /// A tuple whose partition depends on the version of Scala.
    UnknownScala,
    /// Flink has fewer key groups than there are partitions.
    TooFewKeyGroups,
    SpecOrders(String),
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
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Thrown {
    NotAnInt,
    NotALong,
    EmptyKey,
    KeyTooShort,
    PositionOverflows,
    NullKey,
}
