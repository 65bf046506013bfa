//! Says what is wrong with a row.

use bstr::ByteSlice;

use crate::combine::operation::Invalid;
use crate::combine::recipe::{MAX_COLUMNS, Recipe};
use crate::combine::shape::{RowShape, ValueLayout};
use crate::error::Error;
use crate::error::cause::{ReadFault, RowFault, is_json_object};
use crate::error::show::{counted, grouped, quote};
use crate::number::{Digits, MAX_DIGITS, NumberError};
use crate::record::{Delimiter, Key, is_spaces};

pub(super) fn invalid_cell(recipe: &Recipe, shape: &RowShape, line: &[u8], cell: &[u8], invalid: Invalid) -> Error {
    let text = quote(cell);
    match invalid {
        Invalid::Number(NumberError::Syntax) if shape.frames.is_some() => {
            Error::data(format!("the value {text} is not a number")).because(RowFault::NotANumber)
        }
        Invalid::Number(NumberError::Syntax) if is_json_object(line) => {
            Error::data(format!("{} is a JSON object, and not a key and a number", quote(line)))
                .because(ReadFault::Json)
        }
        Invalid::Number(NumberError::Syntax) => {
            let (message, fault) = not_a_number(recipe, shape, line, cell);
            Error::data(message).because(fault)
        }
        Invalid::Number(NumberError::TooLong) => Error::data(format!(
            "{text} has more than {} digits on one side of the point; round it",
            grouped(MAX_DIGITS as u64)
        )),
        Invalid::Mark => Error::data(format!("{text} is a partial result that this operation cannot read"))
            .because(RowFault::ForeignPartial),
        Invalid::JavaNumber(method) => {
            Error::data(format!("Java's {method} throws NumberFormatException on {text} in {}", quote(line)))
                .because(RowFault::NotANumber)
        }
        Invalid::AggregateType => Error::data(format!(
            "the key {} does not start with a type and a colon; the types are LongValueSum, LongValueMax, LongValueMin, \
             DoubleValueSum, StringValueMax, StringValueMin, UniqValueCount and ValueHistogram",
            quote(shape.rule.split(line).0)
        )),
    }
}

fn not_a_number(recipe: &Recipe, shape: &RowShape, line: &[u8], cell: &[u8]) -> (String, RowFault) {
    let rule = &shape.rule;
    let text = quote(cell);
    let row = quote(line);
    let word = cell.trim_ascii();
    let is_number_without = |marks: &[&str]| {
        let bare = marks.iter().fold(word.to_vec(), |bare, mark| bare.replace(mark, ""));
        bare != word && Digits::parse(&bare).is_ok()
    };
    let is_any = |names: &[&str]| {
        names.iter().any(|name| word.trim_start_with(|c| c == '-' || c == '+').eq_ignore_ascii_case(name.as_bytes()))
    };
    let message = if line.contains(&0) {
        format!("{row} holds NUL bytes, as UTF-16 without a byte-order mark does; convert the file with iconv")
    } else if shape.key != Key::None && cell.is_empty() && rule.split(line).0 == line {
        let separator = quote(rule.separator.bytes());
        return match rule.csv_separator(line) {
            Some(found) => (format!("{row} has no separator {separator}"), RowFault::OtherSeparator(found)),
            None => (format!("{row} has no {separator} and value after its key"), RowFault::NoValue),
        };
    } else if is_spaces(cell) {
        let may_trail = recipe.ops.len() > 1 && recipe.read.is_empty();
        let hint = if may_trail { ", or remove the separator if it only trails" } else { "" };
        return (format!("{row} has an empty cell where a number is needed; fill it in{hint}"), RowFault::Empty);
    } else if !shape.dialect.is_csv && (word.starts_with(b"\"") || word.starts_with(b"'")) {
        return (format!("{text} is quoted, and quotes are not special here"), RowFault::Quoted);
    } else if is_number_without(&[",", ".", " ", "'", "_", "\u{a0}", "\u{202f}"]) {
        format!("{text} has a decimal comma or thousands marks; write numbers as 1234.5")
    } else if matches!(word, b"-" | b"--" | b"?" | b".")
        || is_any(&["none", "nan", "inf", "infinity", "na", "n/a", "#n/a", "null", "\\N"])
    {
        return (
            format!("{text} stands for a missing or infinite value, not a number"),
            RowFault::Missing(cell.to_vec()),
        );
    } else {
        let may_be_header = shape.named_values == 0;
        return (format!("{text} in {row} is not a number"), RowFault::Text { may_be_header });
    };
    (message, RowFault::NotANumber)
}

pub(super) fn wrong_width(recipe: &Recipe, shape: &RowShape, line: &[u8], found: usize, width: usize) -> Error {
    let needed = match recipe.ops.len() {
        1 if shape.named_values > 0 => format!("the header names {width}; every row needs as many"),
        1 => format!("the first row has {width}; every row needs as many"),
        ops => format!("there are {ops} operations; give one column for all of them, or one for each"),
    };
    Error::data(format!("{} has {}, but {needed}", quote(line), counted(found as u64, "value column")))
}

pub(super) fn mixed_layouts(shape: &RowShape, line: &[u8], layout: ValueLayout) -> Error {
    let [own, others] = match layout {
        ValueLayout::Shared => ["one value", "one for each operation"],
        ValueLayout::Each | ValueLayout::Partial => ["a value for each operation", "one for all of them"],
    };
    let other = if shape.named_values > 0 { "the header" } else { "another row" };
    Error::data(format!("{} has {own}, but {other} has {others}", quote(line))).because(RowFault::MixedValueLayouts)
}

pub(super) fn stray_partial(line: &[u8]) -> Error {
    Error::data(format!("{} holds a partial result, but not where an operation reads it", quote(line)))
        .because(RowFault::StrayPartial)
}

pub(super) fn too_wide(line: &[u8]) -> Error {
    let most = grouped(MAX_COLUMNS as u64);
    Error::data(format!("{} has more than {most} value columns", quote(line))).because(RowFault::TooWide)
}

pub(super) fn cannot_rekey(key: &[u8], rekey: &Delimiter) -> Error {
    Error::data(format!("the key {} has no {} to cut at", quote(key), quote(rekey.bytes())))
        .because(RowFault::CannotRekey)
}

pub(super) fn blurred_key(key: &[u8]) -> Error {
    let message =
        format!("a cell of the key {} runs into the separator, so other cells could make the same key", quote(key));
    Error::data(message).because(RowFault::BlurredKey)
}
