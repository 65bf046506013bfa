//! Where the values of a giant key go when they outgrow its share of the memory. Each way works on all threads.

mod buckets;
mod selection;
mod sorted;
mod store;

pub(super) use buckets::HashedMembers;
pub(super) use selection::StoredNumbers;
pub(super) use sorted::SortedMembers;

/// One thread takes about so many bytes of values at a time.
const TASK_SIZE: usize = 512 << 10;
/// After so many tasks the caller shows a sign of life.
const TASKS_PER_HEARTBEAT: usize = 256;
