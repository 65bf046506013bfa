//! Why records cannot be read as they were asked for, and what the user can do about it.

use crate::error::show::escape;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum ReadFault {
    LongLine,
    /// A quote is still open at the limit on a line's length.
    LongQuote,
    /// A quote is open at the end of the input, or text follows a closing one.
    BrokenQuotes,
    /// A quoted cell holds a line end, where each record must be one line.
    LineEndInCell,
    /// A cell seems to be quoted around a separator or a line end, but the input is not being read as CSV.
    Quoted,
    /// A space stands before an opening quote.
    Padded,
    /// This byte seems to separate the cells, and not our separator.
    OtherSeparator(u8),
    /// It is ambiguous whether this byte or the comma separates the cells.
    TwoSeparators(u8),
    /// The file's name ends in `.csv`, but `--csv` was not given.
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
    /// This many lines may be a title above the real header.
    Title(u64),
    /// A later input lacks a column that was chosen.
    LacksColumn,
    /// A later input has a column that the first input's header lacks.
    ExtraColumn,
    /// A file that we wrote starts with a key that looks like a byte-order mark.
    MarkedKey,
    /// A key would be read back differently, since it has too few fields or ends with a part of the separator.
    KeyFallsApart,
}

impl ReadFault {
    /// The fault for a line that lacks our separator but contains the byte `other`.
    pub fn of_unsplit(line: &[u8], other: u8) -> Self {
        if is_json_object(line) { Self::Json } else { Self::OtherSeparator(other) }
    }
}

pub(crate) fn is_json_object(line: &[u8]) -> bool {
    matches!(line.trim_ascii(), [b'{', .., b'}'])
}

pub(super) fn remedy(fault: ReadFault) -> String {
    let remedy = match fault {
        ReadFault::LongLine => "if this is text, raise --max-line",
        ReadFault::LongQuote => "close it, or raise --max-line if the cell is that long",
        ReadFault::BrokenQuotes => "close the quote and double any inside it, or drop --csv if quotes are only text",
        ReadFault::LineEndInCell => "replace such line ends first, or run partcomb on the files outside a job",
        ReadFault::Quoted => "use --csv, with the same --separator, or --raw if quotes are only text",
        ReadFault::Padded => {
            "remove the spaces after the separators and use --csv, or --raw alone if quotes are only text"
        }
        ReadFault::OtherSeparator(b',') => "use --csv, or --separator ',' if no cell is quoted",
        ReadFault::OtherSeparator(found) => return format!("use --separator '{}'", escape(&[found])),
        ReadFault::TwoSeparators(other) => return format!("use --separator '{}' or --separator ','", escape(&[other])),
        ReadFault::NamedCsv => r"use --csv, or --separator '\t' if its lines are keys and values",
        ReadFault::Json => "turn JSON lines into a table first, as with jq -r '[.KEY, .VALUE] | @tsv'",
        ReadFault::Width => "check --separator, or pass over a title with --skip-lines",
        ReadFault::LongRow => {
            "a cell that holds the separator needs quotes and --csv; to go by position, use --skip-lines in place of --header"
        }
        ReadFault::NoHeader => "add --header, or give the column's number",
        ReadFault::AmbiguousName => "give the column's number",
        ReadFault::Title(lines) => return format!("if line {} is the header, pass --skip-lines {lines}", lines + 1),
        ReadFault::LacksColumn => "to go by position, use --skip-lines 1 in place of --header",
        ReadFault::ExtraColumn => {
            "name first the input that has every column, or, to go by position, use --skip-lines 1 in place of --header"
        }
        ReadFault::MarkedKey => "verify keeps it, and other commands do with --raw",
        ReadFault::KeyFallsApart => "change --key-fields or --separator",
    };
    remedy.to_owned()
}
