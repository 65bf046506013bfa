//! The options that several commands share: as typed, and what they mean once the job is asked.

mod columns;
mod combining;
mod executable;
mod job;
mod local;
mod ordering;
mod partitioner;
mod placing;
mod reading;
mod records;
mod resources;
mod values;
mod without;

pub(super) use columns::{ColumnArgs, KeyArgs};
pub(super) use combining::OperationArgs;
pub(super) use executable::ExecutableArgs;
pub(super) use job::JobArgs;
pub(super) use local::LocalArgs;
pub(super) use ordering::SortKeyArgs;
pub(super) use partitioner::{PartitionerArgs, read_partitioners_file};
pub(super) use placing::{PlacingArgs, SelectorArgs, partition_count};
pub(super) use reading::ReadingArgs;
pub(super) use records::RecordArgs;
pub(super) use resources::{BudgetArgs, LineLimitArgs, MemoryArgs, SpillArgs, ThreadArgs};
pub(super) use values::{Bytes, budget, bytes, fraction, usage_error};
pub(super) use without::{UnusedOptions, Without};

pub(super) use crate::job::words::push_option;
