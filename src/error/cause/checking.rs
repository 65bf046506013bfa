//! Why there is no report or plan.

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum CheckFault {
    NoPartFile,
    NoRecord,
    UnnamedPart,
    NotTagged,
    /// A temporary file cannot be written.
    NoRoom,
    TooManyPartitions,
    TooFewKeys {
        is_sampled: bool,
    },
}
