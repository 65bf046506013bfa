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
    /// Quotes enclose a separator or a line end, but quotes are read as any other byte.
    Quoted,
    /// A space stands before an opening quote.
    Padded,
    /// This byte seems to separate the cells.
    OtherSeparator(u8),
    /// This byte may separate the cells, and so may the commas.
    TwoSeparators(u8),
    /// The file's name says CSV, and no option does.
    NamedCsv,
    /// The line is a JSON object, which has no separator.
    Json,
    /// A row has too few cells, or far too many.
    Width,
    /// A row has more cells than its header.
    LongRow,
    /// A column was asked for by name, and no header is read.
    NoHeader,
    AmbiguousName,
    /// The header may come after this many lines.
    Title(u64),
    /// A later input lacks a column that was chosen.
    LacksColumn,
    /// A later input has a column for which the output has no place.
    ExtraColumn,
    /// A file that we wrote starts with a key that looks like a byte-order mark.
    MarkedKey,
    /// A key of too few fields, or one that ends in a part of the separator.
    KeyFallsApart,
}

impl ReadFault {
    /// For a line that lacks our separator, and holds `other`.
    pub fn of_unsplit(line: &[u8], other: u8) -> Self {
        if is_json_object(line) { Self::Json } else { Self::OtherSeparator(other) }
    }
}

pub(crate) fn is_json_object(line: &[u8]) -> bool {
    matches!(line.trim_ascii(), [b'{', .., b'}'])
}
