//! The partitioners. Each one implements the trait `Family`, which hashes keys. [`Partitioner`] calls it, and turns the
//! hash into a partition. A `Selector` picks what is hashed, and a `Placer` runs both over batches of records.

mod choice;
mod placer;
pub(crate) mod route;
mod selector;
mod traps;

mod partitioner;
mod scheme;

mod engines;
mod hadoop;
mod length;
mod lookup;

mod family;
mod function;
mod reason;
mod typed;

pub use engines::spark_rdd::ScalaVersion;
pub use hadoop::range::SplitPoints;
pub use lookup::{Table, Unlisted};
pub use partitioner::Partitioner;
pub(crate) use placer::Placer;
pub use scheme::Scheme;
pub(crate) use selector::Selector;
pub(crate) use {
    choice::Choice, hadoop::range::range_order, partitioner::MAX_PARTITIONS, placer::ANYWHERE, placer::NULL_BUCKET,
    placer::Placed, scheme::PARTITIONERS, selector::PartitionKeys, typed::TypedCells,
};
