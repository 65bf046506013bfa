//! Why records cannot be put in the order that was asked for, and what the user can do about it.

use crate::error::show::escape;
use crate::error::show::shell_words;

#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum OrderFault {
    /// This field is ordered as a number, and is not one.
    NotANumber(Vec<u8>),
    /// A field of a plain line is ordered as a number, and has a number and then more words.
    WordsAfterNumber,
    /// No line has the sort key's field, so the lines probably have another separator.
    FieldNeverFound,
    /// Repeats are to be dropped by the first field, and the lines may have their fields between blanks.
    SpacesButNoTab,
    /// `--unique` met different lines with the same key, and no option says whether those count as repeats.
    TiesDiffer,
    /// The same, for different lines that start with equal numbers.
    NumbersTie,
    /// `sort --check` found a record out of order.
    Disorder,
    UnknownLetter(char),
}

pub(super) fn remedy(fault: &OrderFault) -> String {
    let remedy = match fault {
        OrderFault::NotANumber(field) if !field.iter().any(u8::is_ascii_digit) => {
            let null = shell_words(&["--null".to_owned(), escape(&field[..field.len().min(40)])]);
            return format!(
                "use --header if this line names the columns, {null} if that means missing, or in sort the letter g \
                 to put text first"
            );
        }
        OrderFault::NotANumber(field) => match field[..] {
            [.., b'0'..=b'9', b'k' | b'K' | b'M' | b'G' | b'T'] => "sort orders such sizes by the letter h",
            _ => {
                "check --separator, and write numbers with a point and no thousands separator; in sort, the letter V \
                 orders versions and names that hold numbers"
            }
        },
        OrderFault::WordsAfterNumber => {
            "use -W if blanks separate the fields, or -t for another separator; a number may have no thousands marks"
        }
        OrderFault::FieldNeverFound => "fields are cut at tabs, unless --separator, -W or --csv says otherwise",
        OrderFault::SpacesButNoTab => r"use -W to cut at blanks, as GNU sort does, or -t '\t' to keep each line whole",
        OrderFault::NumbersTie => {
            "use -k 1 to keep each number's first line, as GNU sort does; to keep each different line, run \
             sort -u --whole-line first, and this sort without -u"
        }
        OrderFault::TiesDiffer => {
            "use --whole-line to keep each different line, as sort -u does, or --by 1 to keep each key's first"
        }
        OrderFault::Disorder => "sort the records with the same options",
        OrderFault::UnknownLetter('b') => "use --blanks where fields are padded",
        OrderFault::UnknownLetter(_) => "the other letters of GNU sort are not supported",
    };
    remedy.to_owned()
}
