//! All of a Parquet file's rows, as the lines of a table.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::sync::atomic::AtomicU64;

use bstr::ByteSlice;

use crate::error::cause::FileFault;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::format::{Chunks, Dialect, KeyForm, Needs, ReadPlan, Scanner, SourceOptions};
use crate::io::{Chunk, Reader, carried};
use crate::record::{Batch, Column, Key, KeyColumn, is_spaces};

struct Rows<'a> {
    table: Box<dyn Chunks + 'a>,
    scanner: Box<dyn Scanner>,
    plan: ReadPlan,
    /// A null is written as the first of its `nulls`.
    dialect: Dialect,
    /// The header's line, if one is written.
    header: Option<Vec<u8>>,
    chunk: Chunk,
    text: Cursor<Vec<u8>>,
}

/// The lines, in the dialect of `given`. A null is written as `--null` names it, or else as nothing in CSV and as `\N`
/// in other text.
pub(crate) fn read<'a>(
    name: &str,
    file: File,
    given: &SourceOptions,
    bytes_read: &'a AtomicU64,
) -> io::Result<Reader<'a>> {
    let mut dialect = given.dialect();
    dialect.nulls.push(if dialect.is_csv { Vec::new() } else { br"\N".to_vec() });
    let plan_for = |key| {
        let mut options = given.clone();
        options.selection.set_key(key);
        ReadPlan::new(options, Needs { key_form: KeyForm::Unused, ..Needs::KEYS })
    };
    // The remedy for an unreadable column is not to choose another key, since every column is needed.
    let open = |file, plan: &ReadPlan| {
        super::open(name, file, plan, bytes_read).map_err(|error| match error.downcast::<Error>() {
            Ok(error) if error.is_due_to(FileFault::NoKeyColumn) => carried(error.because(FileFault::ParquetNested)),
            Ok(error) => carried(error),
            Err(error) => error,
        })
    };
    let header = open(file.try_clone()?, &plan_for(Key::WholeLine))?.header().cloned();
    let names = header.map(|header| header.names).unwrap_or_default();
    // Ask for each column by number, so that one which cannot be read is refused and not taken for null.
    let columns = (0..names.len()).map(|index| KeyColumn { column: Column::Number(index), kind: None });
    let plan = plan_for(Key::Columns(columns.collect()));
    let table = open(file, &plan)?;
    let header = given.header.then(|| dialect.join_names(&names));
    let text = Cursor::new(header.as_ref().map_or_else(Vec::new, |line| [&line[..], b"\n"].concat()));
    let rows = Rows { scanner: table.scanner(given.isa), table, plan, dialect, header, chunk: Chunk::default(), text };
    // A Parquet file has no title, so `--skip-lines` gets blank lines to skip.
    Ok(Box::new(io::repeat(b'\n').take(given.skip_lines).chain(rows)))
}

impl Rows<'_> {
    /// False at the end of the file.
    fn fill(&mut self) -> Result<bool> {
        self.text.set_position(0);
        self.text.get_mut().clear();
        let has_rows = self.table.fill(&mut self.chunk, &self.plan)?;
        while has_rows && let Some((batch, fault)) = self.scanner.next(&mut self.chunk) {
            write_rows(batch, &self.dialect, self.header.as_deref(), self.text.get_mut()).and(fault)?;
        }
        Ok(has_rows)
    }
}

impl Read for Rows<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.text.position() == self.text.get_ref().len() as u64 && self.fill().map_err(carried)? {}
        self.text.read(buffer)
    }
}

/// The reader of text reads these lines next, so each is written in a way that it neither skips nor splits otherwise.
fn write_rows(batch: Batch, dialect: &Dialect, header: Option<&[u8]>, out: &mut Vec<u8>) -> Result<()> {
    let columns = Vec::from_iter(batch.key_columns());
    let separator = dialect.separator.bytes();
    let mut cell = Vec::new();
    for row in 0..batch.len() {
        let start = out.len();
        for (index, cells) in columns.iter().enumerate() {
            out.extend_from_slice(if index > 0 { separator } else { b"" });
            let kind = cells.native.filter(|_| !cells.is_null(row));
            let Some(value) = kind.and_then(|kind| kind.decode(cells.slices.get(row).bytes())) else {
                out.extend_from_slice(&dialect.nulls[0]);
                continue;
            };
            cell.clear();
            value.write(&mut cell);
            if !dialect.is_csv && (cell.contains_str(separator) || cell.find_byteset("\r\n").is_some()) {
                return Err(FileFault::NeedsQuotes.error(format!("{} holds the separator or a line end", quote(&cell))));
            }
            dialect.write_cell(&cell, out);
        }
        if dialect.is_csv && out.len() == start {
            return Err(FileFault::LoneNull.error("a row of one null would be a blank line, which CSV passes over"));
        }
        let line = &out[start..];
        let is_doubtful_lone_cell = columns.len() == 1 && (is_spaces(line) || line.find_byteset(";\t").is_some());
        if header == Some(line) || dialect.is_csv && is_doubtful_lone_cell && !dialect.is_quoted(line) {
            quote_a_cell(dialect, start, out)?;
        }
        out.push(b'\n');
    }
    Ok(())
}

/// Puts quotes around the first cell of the line at `start`, which changes the line but not its contents.
#[cold]
fn quote_a_cell(dialect: &Dialect, start: usize, out: &mut Vec<u8>) -> Result<()> {
    let line = &out[start..];
    let first = dialect.separator.split(line).next().unwrap_or(line);
    if !dialect.is_csv || dialect.is_quoted(first) || dialect.is_null(first) {
        return Err(FileFault::RowLikeHeader.error(format!("the row {} would be taken for the header", quote(line))));
    }
    out.insert(start + first.len(), b'"');
    out.insert(start, b'"');
    Ok(())
}
