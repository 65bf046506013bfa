//! Remedies for reading records.

use crate::error::Error;
use crate::error::show::escape;
use crate::record::Fault;

pub(super) fn remedy(error: &Error) -> Option<String> {
    let remedy = match *error.reason::<Fault>()? {
        Fault::LongLine => "if this is text, raise --max-line",
        Fault::LongQuote => "close it, or raise --max-line if the cell is that long",
        Fault::BrokenQuotes => "close the quote and double any inside it, or drop --csv if quotes are only text",
        Fault::LineEndInCell => "replace such line ends first, or run partcomb on the files outside a job",
        Fault::Quoted => "use --csv, with the same --separator, or --raw if quotes are only text",
        Fault::Padded => "remove them, or drop --csv and make the space a part of --separator",
        Fault::OtherSeparator(b',') => "use --csv, or --separator ',' if no cell is quoted",
        Fault::OtherSeparator(found) => return Some(format!("use --separator '{}'", escape(&[found]))),
        Fault::Width => "check --separator, or pass over a title with --skip-lines",
        Fault::LongRow => "a cell that holds the separator needs quotes and --csv; or choose columns by number",
        Fault::NoHeader => "add --header, or give the column's number",
        Fault::AmbiguousName => "give the column's number",
        Fault::Title(lines) => return Some(format!("if it is a title or a note, pass --skip-lines {lines}")),
        Fault::HeadersDiffer => "columns go by position, unless --by names them",
        Fault::ExtraColumn => "name first the input that has every column, or choose columns by number",
        Fault::MarkedKey => "verify keeps it, and other commands do with --raw",
        Fault::KeyFallsApart => "change --key-fields or --separator",
    };
    Some(remedy.to_owned())
}
