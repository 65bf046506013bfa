//! Why records cannot be combined.

/// Options that cannot go together.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum RecipeFault {
    AggregateAmongOthers,
    BadJoin,
    /// Other operations name their columns, and this one does not.
    NoColumn(String),
    WholeLine,
    NeedsPlainLines,
    OneValue,
}

/// What is wrong with a row.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum RowFault {
    /// A cell is no number, and the message says all that is known.
    NotANumber,
    /// A cell is no number and nothing shows why.
    Text {
        may_be_header: bool,
    },
    /// The row seems to be separated by this byte.
    OtherSeparator(u8),
    NoValue,
    Empty,
    /// The cell is this word, such as NA.
    Missing(Vec<u8>),
    Quoted,
    ForeignPartial,
    /// A marked partial stands where no operation reads it.
    StrayPartial,
    /// Some rows have one value for a list of operations, and others one for each.
    MixedFeeding,
    TooWide,
    CannotRekey,
    BlurredKey,
}

/// What is wrong with an operation or its result.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum OpFault {
    UnknownName,
    MeanTooLarge,
    /// A sum of `aggregate` does not fit a Java long.
    Wraps,
}

/// Why the next stage would not read a partial result back.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum PartialFault {
    HoldsSeparator,
    HasBlanks,
    IsNull,
    TooLong,
}

/// What is wrong with a group, or with all of them.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum GroupFault {
    /// One key's values do not fit, and their operation cannot spill.
    Giant,
    NothingLeft,
}
