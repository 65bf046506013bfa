//! The `-k` options of `KeyFieldBasedPartitioner` and `KeyFieldBasedComparator`, read as Hadoop reads them.

use std::fmt;

use super::delimiter::Delimiter;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::number::java;

/// `-k FIELD[.BYTE][n][r][,FIELD[.BYTE][n][r]]`, counted from 1. An end of 0 means "to the end".
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) struct KeySpec {
    pub first_field: i32,
    pub first_byte: i32,
    pub last_field: i32,
    pub last_byte: i32,
    /// The partitioner ignores this and the next.
    pub numeric: bool,
    pub reverse: bool,
}

const WHOLE_KEY: KeySpec =
    KeySpec { first_field: 1, first_byte: 1, last_field: 0, last_byte: 0, numeric: false, reverse: false };

impl KeySpec {
    pub fn parse(text: &str) -> Result<Self> {
        parse_spec(text).map_err(|exception| {
            Error::usage(format!(
                "Java throws {exception} on the key spec {}; write FIELD[.BYTE][,FIELD[.BYTE]], as in 2,2",
                quote(text.as_bytes())
            ))
        })
    }

    /// The positions of the first and the last byte, from 0, unless the key ends before the first.
    /// They count bytes, run past the ends of fields, and may cross or be negative.
    pub fn locate(&self, key: &[u8], separator: &Delimiter) -> Option<(i32, i32)> {
        let len = key.len() as i32;
        let first = field(key, separator, self.first_field)?.0.wrapping_add(self.first_byte);
        let last = match field(key, separator, self.last_field).filter(|_| self.last_field != 0) {
            None => len,
            Some((offset, len)) => offset.wrapping_add(if self.last_byte == 0 { len } else { self.last_byte }),
        };
        // Java counts from 0, which wraps the smallest int around to the largest.
        (first <= len && len > 0).then(|| (first.wrapping_sub(1), last.min(len).wrapping_sub(1)))
    }

    /// The first and last field, from 0, if all that is asked for is a run of whole fields.
    pub fn whole_fields(&self) -> Option<(usize, Option<usize>)> {
        let Self { first_field: first @ 1.., first_byte: 1, last_field: last, last_byte: 0, .. } = *self else {
            return None;
        };
        (last == 0 || last >= first).then(|| (first as usize - 1, (last as usize).checked_sub(1)))
    }
}

/// As it is typed after `-k`.
impl fmt::Display for KeySpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let byte = |byte: i32, default| if byte == default { String::new() } else { format!(".{byte}") };
        write!(f, "{}{}", self.first_field, byte(self.first_byte, 1))?;
        if self.last_field != 0 {
            write!(f, ",{}{}", self.last_field, byte(self.last_byte, 0))?;
        }
        write!(f, "{}{}", if self.numeric { "n" } else { "" }, if self.reverse { "r" } else { "" })
    }
}

/// The start and length that Hadoop computes for a field, if the key has it.
///
/// Hadoop steps one byte past each separator while it measures fields, but a whole separator
/// while it adds them up. So a longer separator misaligns every field after the first.
fn field(key: &[u8], separator: &Delimiter, field: i32) -> Option<(i32, i32)> {
    let (mut start, mut rest) = (0i32, key);
    for _ in 1..field {
        let len = separator.find(rest)?;
        start = start.wrapping_add((len + separator.len()) as i32);
        rest = &rest[len + 1..];
    }
    Some((start, separator.find(rest).unwrap_or(rest.len()) as i32))
}

/// The words `-n`, `-r` and `-nr` reach each spec that has neither letter. Hadoop ignores all others.
pub(crate) fn parse_options(options: &str) -> Result<Vec<KeySpec>> {
    let (mut specs, mut numeric, mut reverse) = (Vec::new(), false, false);
    let mut words = options.split_ascii_whitespace();
    while let Some(word) = words.next() {
        numeric |= matches!(word, "-n" | "-nr");
        reverse |= matches!(word, "-r" | "-nr");
        let spec = if word == "-k" { words.next() } else { word.strip_prefix("-k") };
        specs.extend(spec.map(KeySpec::parse).transpose()?);
    }
    if specs.is_empty() {
        specs.push(WHOLE_KEY);
    }
    for spec in specs.iter_mut().filter(|spec| !spec.numeric && !spec.reverse) {
        (spec.numeric, spec.reverse) = (numeric, reverse);
    }
    Ok(specs)
}

/// The highest field at which a spec starts, or 0 if there is no spec.
#[cfg(any(feature = "cli", test))]
pub(crate) fn highest_first_field(options: &str) -> usize {
    let specs = parse_options(options).ok().filter(|_| !options.is_empty()).unwrap_or_default();
    specs.iter().map(|spec| spec.first_field.max(1) as usize).max().unwrap_or(0)
}

type Exception = &'static str;

const MARKS: [char; 4] = ['n', 'r', '.', ','];

fn parse_spec(mut text: &str) -> Result<KeySpec, Exception> {
    let mut spec = KeySpec { numeric: text.contains('n'), reverse: text.contains('r'), ..WHOLE_KEY };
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
