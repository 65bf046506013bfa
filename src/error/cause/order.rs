//! Why records cannot be put in the order that was asked for.

#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum OrderFault {
    /// This field is ordered as a number, and is not one.
    NotANumber(Vec<u8>),
    /// The lines may have another separator.
    FieldNeverFound,
    /// Repeats are to be dropped, and nothing says whether the key or the whole line makes one.
    TiesDiffer,
    /// A check has found a record before one that should precede it.
    Disorder,
    UnknownLetter(char),
}
