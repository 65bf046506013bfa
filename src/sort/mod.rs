//! Sorting. Every order is encoded as bytes, one in-cache sort orders those, and the shuffle builds an external sort on
//! it.
//!
//! Entries go through a `Feed` into a `Block`, which is sorted and stored as a `Run`. A `Merge` cuts all runs into
//! ranges of keys, and returns each range as a sorted `Block` again.

mod block;
pub(crate) mod budget;
mod collation;
mod entry;
mod groups;
mod keys;
mod line_order;
mod merge;
pub(crate) mod order;
mod record_order;
mod run;
mod run_memory;
mod separator_check;
mod shuffle;
mod spill;

pub(crate) use block::{Block, ties_differ};
pub(crate) use budget::Resources;
pub(crate) use entry::{EntryLayout, Repeats};
pub(crate) use groups::EntryGroup;
pub(crate) use keys::SortKeys;
pub(crate) use line_order::LineOrder;
pub(crate) use merge::Merge;
pub(crate) use record_order::{RecordOrder, write_reversed};
pub(crate) use separator_check::SeparatorCheck;
pub(crate) use shuffle::{Feed, Shuffle};
pub(crate) use spill::Spill;
