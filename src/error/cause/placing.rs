//! Why a partitioner refuses a key or its options, and what the user can do about it.

use crate::error::show::escape;

#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum PlaceFault {
    JavaThrows(Thrown),
    /// The number of split points implies this many partitions, and another number was given.
    NeedsPartitions(u64),
    /// A table names this partition, which does not exist.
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
    /// A timestamp has no offset, but its partition depends on the time zone.
    UnknownZone,
    /// The key is a tuple, whose hash depends on Spark's version of Scala, and that was not given.
    UnknownScala,
    /// Flink has fewer key groups than there are partitions.
    TooFewKeyGroups,
    SpecOrders(String),
    SpecPastKey {
        field: usize,
        has_columns: bool,
    },
    /// The key specs count fields by tabs, but the lines have this separator.
    SpecCountsTabs(Vec<u8>),
    NoToken,
    /// The job's partitioner is a Java class that we do not implement.
    UnknownClass,
    RemoteSplitPoints,
    RangesByComparator,
}

/// The reasons why a Java partitioner throws an exception on a key.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Thrown {
    NotAnInt,
    NotALong,
    EmptyKey,
    KeyTooShort,
    PositionOverflows,
    NullKey,
}

pub(super) fn remedy(fault: &PlaceFault) -> String {
    let remedy = match *fault {
        PlaceFault::JavaThrows(Thrown::NotAnInt) => {
            "-p int needs a 32-bit integer: try -p long, or --header if this line names the columns"
        }
        PlaceFault::JavaThrows(Thrown::NotALong) => {
            "-p long needs a 64-bit integer: use --header if this line names the columns"
        }
        PlaceFault::JavaThrows(Thrown::EmptyKey) => "BinaryPartitioner needs empty keys filtered out",
        PlaceFault::JavaThrows(Thrown::KeyTooShort) => "it is too short for --left-offset",
        PlaceFault::JavaThrows(Thrown::PositionOverflows) => "a byte position of -k overflows an int",
        PlaceFault::JavaThrows(Thrown::NullKey) => "filter such records out",
        PlaceFault::NeedsPartitions(count) => return format!("use -n {count}"),
        PlaceFault::NeedsPartition(partition) => return format!("use -n {} or more", u64::from(partition) + 1),
        PlaceFault::UnlistedNeedsPartition(partition) => {
            return format!("lower --unlisted, or use -n {} or more", u64::from(partition) + 1);
        }
        PlaceFault::Unlisted => "list it, or use --unlisted hash or --unlisted PARTITION",
        PlaceFault::UnsortedPoints => "sort the file with LC_ALL=C sort -u",
        PlaceFault::LacksType => "give the column one of those in --by, or name the engine that wrote the data with -p",
        PlaceFault::LacksColumns => "name fewer columns with --by",
        PlaceFault::NotOfType { is_empty: true } => "use --null '' if an empty cell is missing",
        PlaceFault::NotOfType { is_empty: false } => {
            "use --header if this line names the columns, --null if the text means missing, or another type"
        }
        PlaceFault::UnknownZone => "write each time with that zone's offset, as in 2024-01-01 10:00:00+01:00",
        PlaceFault::UnknownScala => "use --scala 2.12 for the default build of Spark 3, or --scala 2.13 for Spark 4",
        PlaceFault::SpecOrders(ref spec) => {
            return format!(
                "for an order, use --sort-key {spec} in place of -k {spec}; to hash those fields, drop the letters"
            );
        }
        PlaceFault::SpecPastKey { has_columns: true, .. } => "let -k count among the columns that were chosen",
        PlaceFault::SpecPastKey { field, .. } => return format!("use --key-fields {field}"),
        PlaceFault::SpecCountsTabs(ref separator) => {
            return format!(r"use --key-field-separator '{}', or '\t' to keep Hadoop's default", escape(separator));
        }
        PlaceFault::NoToken => "drop --unroute, or add partition --route",
        PlaceFault::UnknownClass => "name one that equals it with -p",
        PlaceFault::RemoteSplitPoints => "ship them with -files, and pass --split-points",
        PlaceFault::RangesByComparator => {
            "state the ranges with -p range --split-points FILE --sort-key SPEC, as job does"
        }
        PlaceFault::TooFewKeyGroups => "raise --max-parallelism, or lower -n",
    };
    remedy.to_owned()
}
