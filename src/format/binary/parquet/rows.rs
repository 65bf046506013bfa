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
use crate::record::{Batch, Column, Key, KeyColumn};

struct Rows<'a> {
    table: Box<dyn Chunks + 'a>,
    scanner: Box<dyn Scanner>,
    plan: ReadPlan,
    /// Its first null is the one that is written.
    dialect: Dialect,
    chunk: Chunk,
    text: Cursor<Vec<u8>>,
}

/// A null is written as the options name it, or else as Spark's CSV and Hive's text have it.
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
    let header = super::open(name, file.try_clone()?, &plan_for(Key::WholeLine), bytes_read)?.header().cloned();
    let names = header.map(|header| header.names).unwrap_or_default();
    // Asked for one by one, a column that cannot be read is refused, and not taken for null.
    let columns = (0..names.len()).map(|index| KeyColumn { column: Column::Number(index), kind: None });
    let plan = plan_for(Key::Columns(columns.collect()));
    let table = super::open(name, file, &plan, bytes_read).map_err(|error| match error.downcast::<Error>() {
        Ok(error) => carried(error.because(FileFault::ParquetNested)),
        Err(error) => error,
    })?;
    let text = Cursor::new(if given.header { [&dialect.join_names(&names)[..], b"\n"].concat() } else { Vec::new() });
    let rows = Rows { scanner: table.scanner(given.isa), table, plan, dialect, chunk: Chunk::default(), text };
    // The file has no title to pass over.
    Ok(Box::new(io::repeat(b'\n').take(given.skip_lines).chain(rows)))
}

impl Rows<'_> {
    /// False at the end of the file.
    fn fill(&mut self) -> Result<bool> {
        self.text.set_position(0);
        self.text.get_mut().clear();
        let has_rows = self.table.fill(&mut self.chunk, &self.plan)?;
        while has_rows && let Some((batch, fault)) = self.scanner.next(&mut self.chunk) {
            write_rows(batch, &self.dialect, self.text.get_mut()).and(fault)?;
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

fn write_rows(batch: Batch, dialect: &Dialect, out: &mut Vec<u8>) -> Result<()> {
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
        out.push(b'\n');
    }
    Ok(())
}
