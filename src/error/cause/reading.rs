//! Why records cannot be read as they were asked for.

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum ReadFault {
    LongLine,
    /// A quote is still open at the limit on a line's length.
    LongQuote,
    /// A quote is open at the end of the input, or text follows a closing one.
    BrokenQuotes,
    /// A quoted cell holds a line end, where each record must be one line.
    LineEndInCell,
    /// Cells seem to be quoted, but quotes are read as any other byte.
    Quoted,
    /// A space follows each separator of CSV.
    Padded,
    /// This byte seems to separate the cells.
    OtherSeparator(u8),
    /// A row has too few cells, or far too many.
    Width,
    /// A row has more cells than its header.
    LongRow,
    /// A column was asked for by name, and no header is read.
    NoHeader,
    AmbiguousName,
    /// The header seems to come after this many lines.
    Title(u64),
    /// Inputs are read by position, and their headers differ.
    HeadersDiffer,
    /// A later input has a column for which the output has no place.
    ExtraColumn,
    /// A file that we wrote starts with a key that looks like a byte-order mark.
    MarkedKey,
    /// A key of too few fields, or one that ends in a part of the separator.
    KeyFallsApart,
}
