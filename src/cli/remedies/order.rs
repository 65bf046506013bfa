//! Remedies for sorting.

use crate::error::cause::OrderFault;
use crate::error::show::escape;
use crate::job::words::shell_words;

pub(super) fn remedy(fault: &OrderFault) -> String {
    let remedy = match fault {
        OrderFault::NotANumber(field) if field.len() <= 20 => {
            let null = shell_words(&["--null".to_owned(), escape(field)]);
            return format!(
                "use --header if this line names the columns, {null} if that means missing, or in sort the letter g \
                 to put text first, or h for sizes such as 2K"
            );
        }
        OrderFault::NotANumber(_) | OrderFault::FieldNeverFound => {
            "fields are cut at tabs, unless --separator or --csv says otherwise"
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
