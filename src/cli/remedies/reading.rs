//! Remedies for reading records.

use crate::error::cause::ReadFault;
use crate::error::show::escape;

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
