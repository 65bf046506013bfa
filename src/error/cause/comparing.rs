//! Why two outputs cannot be compared.

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum DiffFault {
    /// The records that may still find a close one do not fit the memory.
    Crowded,
}
