//! Why two outputs cannot be compared, and what the user can do about it.

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum DiffFault {
    /// Under `--tolerance`, the records that are still waiting for a match do not fit in memory.
    Crowded,
}

pub(super) fn remedy(fault: DiffFault) -> &'static str {
    match fault {
        DiffFault::Crowded => "raise --memory, or put more columns into the key",
    }
}
