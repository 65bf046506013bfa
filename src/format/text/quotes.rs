//! Quotes that RFC 4180 does not account for: those in a table that is not read as CSV, and Spark's escapes.

use bstr::ByteSlice;

use crate::error::Error;
use crate::error::cause::ReadFault;
use crate::error::show::quote;
use crate::record::{Delimiter, first_line};

/// Whether a cell opens a quote and does not close it. A reader of CSV would go on past the cell's end.
pub(super) fn is_left_open(cell: &[u8]) -> bool {
    cell.trim_ascii_start().starts_with(b"\"") && cell.iter().filter(|&&byte| byte == b'"').count() % 2 == 1
}

/// False if every quote in these rows follows other text in its cell, so that none can be left open.
pub(super) fn may_open_a_cell(rows: &[u8], separator: &Delimiter) -> bool {
    let ends_a_cell = |byte: &u8| b"\r\n".contains(byte) || separator.bytes().last() == Some(byte);
    memchr::memchr_iter(b'"', rows).any(|at| {
        rows[..at].iter().rfind(|byte| ends_a_cell(byte) || !byte.is_ascii_whitespace()).is_none_or(ends_a_cell)
    })
}

/// The error if a row that is cut at every separator has a cell whose quotes enclose one, or a line end.
pub(super) fn check_unquoted_row(line: &[u8], separator: &Delimiter) -> Result<(), Error> {
    let Some(cell) = separator.split(line).find(|cell| is_left_open(cell)) else { return Ok(()) };
    let message = format!("the quote that opens {} in {} is not closed within its cell", quote(cell), quote(line));
    let fault = if cell.starts_with(b" ") { ReadFault::Padded } else { ReadFault::Quoted };
    Err(Error::data(message).because(fault).at_record(0))
}

/// Rewrites the lines that are CSV only if a backslash escapes a quote, as it does for Spark. None if there is none.
///
/// Each record is judged alone, and RFC 4180 comes first, so `"C:\"` keeps its meaning.
pub(super) fn double_escaped_quotes(text: &[u8], separator: u8) -> Option<Vec<u8>> {
    text.find(b"\\\"")?;
    let mut rest = text;
    let mut out = Vec::with_capacity(text.len());
    let mut is_changed = false;
    while !rest.is_empty() {
        let line = first_line(rest).map_or(rest, |(line, _)| line);
        let standard = Parsed::record(rest, separator, b'"');
        let is_suspect = line.contains_str(b"\\\"") && standard.as_ref().is_none_or(|record| record.has_stray_quote);
        let escaped = is_suspect.then(|| Parsed::record(line, separator, b'\\')).flatten();
        let escaped = escaped.filter(|record| !record.has_stray_quote);
        is_changed |= escaped.is_some();
        // A record that is broken either way is the reader's next error, so nothing after it matters.
        let Some(record) = escaped.or(standard) else { break };
        out.extend(record.text.iter().chain(rest.get(record.len)));
        rest = rest.get(record.len + 1..).unwrap_or_default();
    }
    is_changed.then(|| [&out, rest].concat())
}

/// One CSV record.
struct Parsed {
    /// The record with its escaped quotes doubled.
    text: Vec<u8>,
    /// The record's length as it was written, without its line end.
    len: usize,
    has_stray_quote: bool,
}

impl Parsed {
    /// The first record of `text`. None if a quote stays open, or text follows a closing one.
    fn record(text: &[u8], separator: u8, escape: u8) -> Option<Self> {
        let mut record = Self { text: Vec::new(), len: 0, has_stray_quote: false };
        let mut is_inside = false;
        while let Some(&byte) = text.get(record.len).filter(|byte| is_inside || !b"\r\n".contains(byte)) {
            let next = text.get(record.len + 1).copied();
            if is_inside && byte == escape && (next == Some(b'"') || next == Some(escape)) {
                record.text.extend_from_slice(if next == Some(b'"') { b"\"\"" } else { b"\\" });
                record.len += 2;
                continue;
            } else if byte == b'"' && is_inside {
                next.is_none_or(|next| [separator, b'\r', b'\n'].contains(&next)).then_some(())?;
                is_inside = false;
            } else if byte == b'"' {
                is_inside = record.text.last().is_none_or(|&last| last == separator);
                record.has_stray_quote |= !is_inside;
            }
            record.text.push(byte);
            record.len += 1;
        }
        (!is_inside).then_some(record)
    }
}
