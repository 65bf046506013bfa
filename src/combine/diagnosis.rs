//! Says what is wrong with a row, and what to do about it.

use bstr::ByteSlice;

use super::op::Invalid;
use super::plan::{MAX_COLUMNS, Plan};
use crate::error::Error;
use crate::error::show::{counted, escape, grouped, quote};
use crate::number::{Decimal, MAX_DIGITS, NumberError};
use crate::record::{Delimiter, KeyRule, is_spaces};

const HEADER: &str = "if it is a header or a title, pass over one with --header and remove any others";

pub(super) fn invalid_cell(plan: &Plan, rule: &KeyRule, line: &[u8], cell: &[u8], invalid: Invalid) -> Error {
    let text = quote(cell);
    Error::data(match invalid {
        Invalid::Number(NumberError::Syntax) => {
            format!("{}; --skip-invalid drops such rows", not_a_number(plan, rule, line, cell))
        }
        Invalid::Number(NumberError::TooLong) => {
            format!("{text} has more than {} digits on one side of the point; round it", grouped(MAX_DIGITS as u64))
        }
        Invalid::Mark => {
            format!("{text} is a partial result that this --op cannot read; use the --op that combine was given")
        }
        Invalid::JavaNumber(method) => {
            format!(
                "Java's {method} throws NumberFormatException on {text} in {}; --skip-invalid drops such rows",
                quote(line)
            )
        }
        Invalid::AggregateType => format!(
            "the key {} does not start with a type and a colon; the types are LongValueSum, LongValueMax, LongValueMin, \
             DoubleValueSum, StringValueMax, StringValueMin, UniqValueCount and ValueHistogram",
            quote(rule.split(line).0)
        ),
    })
}

fn not_a_number(plan: &Plan, rule: &KeyRule, line: &[u8], cell: &[u8]) -> String {
    let (text, row, word) = (quote(cell), quote(line), cell.trim_ascii());
    let is_number_without = |marks: &[&str]| {
        let bare = marks.iter().fold(word.to_vec(), |bare, mark| bare.replace(mark, ""));
        bare != word && Decimal::parse(&bare).is_ok()
    };
    let is_any = |names: &[&str]| {
        names.iter().any(|name| word.trim_start_with(|c| c == '-' || c == '+').eq_ignore_ascii_case(name.as_bytes()))
    };
    if line.contains(&0) {
        format!("{row} holds NUL bytes, as UTF-16 without a byte-order mark does; convert the file with iconv")
    } else if rule.split(line).0 == line {
        let separator = quote(rule.separator.bytes());
        match rule.csv_separator(line) {
            Some(found) => {
                format!("{row} has no separator {separator}; use --separator '{}' (or, {HEADER})", escape(&[found]))
            }
            None => format!(
                "{row} has no value after its key; check --separator ({separator}), use --op count to count keys, or, {HEADER}"
            ),
        }
    } else if is_spaces(cell) {
        let hint = if plan.ops.len() > 1 { ", or remove the separator if it only trails" } else { "" };
        format!("{row} has an empty cell where a number is needed; fill it in{hint}")
    } else if word.starts_with(b"\"") || word.starts_with(b"'") {
        format!("{text} is quoted, and quotes are not special here; remove them, or, {HEADER}")
    } else if is_number_without(&[",", ".", " ", "'", "_", "\u{a0}", "\u{202f}"]) {
        format!("{text} has a decimal comma or thousands marks; write numbers as 1234.5")
    } else if is_any(&["nan", "inf", "infinity", "na", "n/a", "#n/a", "null", "\\N"]) {
        format!("{text} stands for a missing or infinite value, not a number; replace it")
    } else {
        format!("{text} in {row} is not a number; {HEADER}")
    }
}

pub(super) fn wrong_width(plan: &Plan, line: &[u8], found: usize, width: usize) -> Error {
    let needed = match plan.ops.len() {
        1 => format!("the first row has {width}; every row needs as many"),
        ops => format!("--op lists {ops} operations; give one column for all of them, or one for each"),
    };
    Error::data(format!("{} has {}, but {needed}", quote(line), counted(found as u64, "value column")))
}

pub(super) fn too_wide(line: &[u8]) -> Error {
    let most = grouped(MAX_COLUMNS as u64);
    Error::data(format!("{} has more than {most} value columns; check --separator and the line ends", quote(line)))
}

pub(super) fn cannot_rekey(key: &[u8], rekey: &Delimiter) -> Error {
    Error::data(format!("the key {} has no {} to cut at; check --rekey", quote(key), quote(rekey.bytes())))
}
