//! Why records cannot be put in the order that was asked for.

#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum OrderFault {
    /// A field that is ordered as a number is not one.
    NotPlainDecimal,
    /// The lines may have another separator.
    FieldNeverFound,
}
