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
/// Each line is judged alone, and RFC 4180 comes first, so `"C:\"` keeps its meaning.
pub(super) fn double_escaped_quotes(text: &[u8], separator: u8) -> Option<Vec<u8>> {
    text.find(b"\\\"")?;
    let (mut rest, mut out, mut is_changed) = (text, Vec::with_capacity(text.len()), false);
    while !rest.is_empty() {
        let (line, after) = first_line(rest).unwrap_or((rest, &[]));
        let is_suspect = line.contains_str(b"\\\"") && as_rfc(line, separator, b'"').is_none();
        let rewritten = is_suspect.then(|| as_rfc(line, separator, b'\\')).flatten();
        is_changed |= rewritten.is_some();
        out.extend_from_slice(rewritten.as_deref().unwrap_or(line));
        out.extend_from_slice(&rest[line.len()..rest.len() - after.len()]);
        rest = after;
    }
    is_changed.then_some(out)
}

/// The line with its escaped quotes doubled. None unless each quote is escaped, or opens or closes a cell.
fn as_rfc(line: &[u8], separator: u8, escape: u8) -> Option<Vec<u8>> {
    let (mut rest, mut out, mut is_inside) = (line, Vec::new(), false);
    while let [byte, after @ ..] = rest {
        let next = after.first().copied();
        rest = after;
        if is_inside && *byte == escape && (next == Some(b'"') || next == Some(escape)) {
            out.extend_from_slice(if next == Some(b'"') { b"\"\"" } else { b"\\" });
            rest = &after[1..];
            continue;
        }
        if *byte == b'"' {
            let outside = if is_inside { next } else { out.last().copied() };
            outside.is_none_or(|byte| byte == separator).then_some(())?;
            is_inside = !is_inside;
        }
        out.push(*byte);
    }
    (!is_inside).then_some(out)
}
