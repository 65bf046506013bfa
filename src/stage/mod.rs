//! The stages, each of which reads records from a pipeline and writes its result: partition, sort, group and split.

mod group;
mod output;
#[cfg(feature = "cli")]
pub(crate) mod side_files;
mod sort;
#[cfg(feature = "cli")]
mod split;
mod tag;
#[cfg(test)]
mod tests;

pub(crate) use group::group;
pub use group::{Combiner, Group};
pub(crate) use sort::{Sorting, sort};
pub(crate) use tag::{Tag, tag};
#[cfg(feature = "cli")]
pub(crate) use {
    sort::{RecordSorter, first_disorder},
    split::{split, split_sorted},
};

/// How many records a run has read, written and skipped.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub struct Totals {
    /// Lines read, not counting headers.
    pub read: u64,
    /// Lines written, not counting headers.
    pub written: u64,
    /// Records dropped because a value was not a number.
    pub skipped: u64,
}
