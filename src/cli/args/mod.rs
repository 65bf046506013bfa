//! The options that several commands share: as typed, and what they mean once the job is asked.

mod choice;
mod combining;
mod ordering;
mod partitioner;
mod placing;
mod reading;
mod values;

pub(super) use combining::{MemoryArgs, OperationArgs};
pub(super) use ordering::SortKeyArgs;
pub(super) use partitioner::{Name, PartitionerArgs};
pub(super) use placing::{PlacingArgs, SelectorArgs, partition_count};
pub(super) use reading::{KeyArgs, ReadingArgs};
pub(super) use values::{Bytes, budget, bytes, size};

/// Adds an option and its value to the arguments of a command that we print.
pub(super) fn push_option(words: &mut Vec<String>, name: &str, value: impl AsRef<[u8]>) {
    let value = crate::job::words::option_value(value.as_ref());
    if value.is_empty() || value.starts_with('-') {
        words.push(format!("{name}={value}"));
    } else {
        words.extend([name.to_owned(), value]);
    }
}
