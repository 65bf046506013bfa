//! The partitioners. Each is a family that hashes keys; [`Partitioner`] is the one dispatch over them.

#[cfg(feature = "cli")]
mod choice;
mod placer;
pub(crate) mod route;
mod selector;
#[cfg(feature = "cli")]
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

#[cfg(feature = "cli")]
pub(crate) use choice::Choice;
pub use hadoop::range::SplitPoints;
#[cfg(feature = "cli")]
pub(crate) use hadoop::range::range_order;
pub use lookup::{Table, Unlisted};
pub(crate) use partitioner::MAX_PARTITIONS;
pub use partitioner::Partitioner;
pub(crate) use placer::{ANYWHERE, NULL_BUCKET, Placer};
#[cfg(feature = "cli")]
pub(crate) use reason::{Reason, Thrown};
#[cfg(feature = "cli")]
pub(crate) use scheme::PARTITIONERS;
pub use scheme::Scheme;
pub(crate) use selector::{Keys, Selector};
pub(crate) use typed::TypedCells;
