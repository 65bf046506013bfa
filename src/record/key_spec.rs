//! The options of `KeyFieldBasedPartitioner`, read as Hadoop reads them.

use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::number::java;

/// `-k FIELD[.BYTE][,FIELD[.BYTE]]`, counted from 1. An end of 0 means "to the end".
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) struct KeySpec {
    pub first_field: i32,
    pub first_byte: i32,
    pub last_field: i32,
    pub last_byte: i32,
}

const WHOLE_KEY: KeySpec = KeySpec { first_field: 1, first_byte: 1, last_field: 0, last_byte: 0 };

/// Other words are options for sorting, which the partitioner ignores.
pub(crate) fn parse_options(options: &str) -> Result<Vec<KeySpec>> {
    let mut specs = Vec::new();
    let mut words = options.split_ascii_whitespace();
    while let Some(word) = words.next() {
        let spec = if word == "-k" { words.next() } else { word.strip_prefix("-k") };
        if let Some(spec) = spec {
            specs.push(parse_spec(spec).map_err(|exception| {
                Error::usage(format!(
                    "Java throws {exception} on the key spec {}; write FIELD[.BYTE][,FIELD[.BYTE]], as in -k 2,2",
                    quote(spec.as_bytes())
                ))
            })?);
        }
    }
    if specs.is_empty() {
        specs.push(WHOLE_KEY);
    }
    Ok(specs)
}

/// The highest field at which a spec starts, or 0 if there is no spec.
pub(crate) fn highest_first_field(options: &str) -> usize {
    let specs = parse_options(options).ok().filter(|_| !options.is_empty()).unwrap_or_default();
    specs.iter().map(|spec| spec.first_field.max(1) as usize).max().unwrap_or(0)
}

type Exception = &'static str;

const MARKS: [char; 4] = ['n', 'r', '.', ','];

fn parse_spec(mut text: &str) -> Result<KeySpec, Exception> {
    let mut spec = WHOLE_KEY;
    (spec.first_field, spec.first_byte) = position(&mut text, WHOLE_KEY.first_byte)?;
    if let Some(rest) = text.strip_prefix(',') {
        text = rest;
        (spec.last_field, spec.last_byte) = position(&mut text, WHOLE_KEY.last_byte)?;
    }
    if text.is_empty() { Ok(spec) } else { Err("IllegalArgumentException") }
}

fn position(text: &mut &str, mut byte: i32) -> Result<(i32, i32), Exception> {
    let field = number(text)?;
    if let Some(rest) = text.strip_prefix('.') {
        *text = rest;
        byte = number(text)?;
    }
    *text = text.trim_start_matches(['n', 'r']);
    Ok((field, byte))
}

fn number(text: &mut &str) -> Result<i32, Exception> {
    if text.is_empty() {
        return Err("NoSuchElementException");
    }
    let (digits, rest) = text.split_at(text.find(MARKS).unwrap_or(text.len()));
    *text = rest;
    java::parse_int(digits.as_bytes()).ok_or("NumberFormatException")
}
