//! Handles quotes outside RFC 4180: quoted cells in a table that is not read as CSV, and Spark's backslash escapes.

use bstr::ByteSlice;

use crate::error::Error;
use crate::error::cause::ReadFault;
use crate::error::show::quote;
use crate::record::{Delimiter, first_line};

/// Whether a cell opens a quote and does not close it. A CSV reader would then take the next separator as part of the
/// cell.
pub(super) fn is_left_open(cell: &[u8]) -> bool {
    cell.trim_ascii_start().starts_with(b"\"") && cell.iter().filter(|&&byte| byte == b'"').count() % 2 == 1
}

/// A quick test for whether any cell in `rows` starts with a quote, perhaps after spaces. If not, no quote can be left
/// open.
pub(super) fn may_open_a_cell(rows: &[u8], separator: &Delimiter) -> bool {
    let ends_a_cell = |byte: &u8| b"\r\n".contains(byte) || separator.bytes().last() == Some(byte);
    memchr::memchr_iter(b'"', rows).any(|at| {
        rows[..at].iter().rfind(|byte| ends_a_cell(byte) || !byte.is_ascii_whitespace()).is_none_or(ends_a_cell)
    })
}

/// For a row that is not read as CSV: refuses it if a cell leaves a quote open. That suggests CSV whose quoted cell
/// holds a separator or a line end.
pub(super) fn check_unquoted_row(line: &[u8], separator: &Delimiter) -> Result<(), Error> {
    let Some(cell) = separator.split(line).find(|cell| is_left_open(cell)) else { return Ok(()) };
    let message = format!("the quote that opens {} in {} is not closed within its cell", quote(cell), quote(line));
    let fault = if cell.starts_with(b" ") { ReadFault::Padded } else { ReadFault::Quoted };
    Err(Error::data(message).because(fault).at_record(0))
}

/// Spark writes a quote inside a quoted cell as `\"`, where RFC 4180 has `""`. This rewrites such records in the
/// standard form. Returns None if there are none.
///
/// A record is rewritten only if it is not valid as standard CSV, so `"C:\"` keeps its meaning.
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
        // This record is invalid under both rules. The reader will stop at it with an error, so the rest can stay as it
        // is.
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
    /// Parses the first record of `text`, with `escape` as the byte that escapes a quote. None if a quote is never
    /// closed, or text follows a closing quote.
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
