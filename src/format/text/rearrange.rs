//! Rewrites an input whose columns are in another order, or which has another separator. Afterwards its rows follow the
//! first input's header and the options' separator.

use super::Dialect;
use super::grid::{BATCH_CELLS, Grid};
use super::layout::TableLayout;
use super::reader::TextReader;
use crate::error::cause::ReadFault;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::io::Chunk;
use crate::record::{Header, is_spaces};
use crate::simd::Isa;
use crate::simd::slices::PADDING;

/// The limit on a rewritten chunk. Filling in missing columns can make short rows many times longer.
const LARGEST_CHUNK: usize = 16 << 20;

pub(super) struct Rearranger {
    isa: Isa,
    /// The layout of the rows as they are read.
    own: TableLayout,
    /// The layout of the rows after rewriting.
    wanted: TableLayout,
    sources: Option<Sources>,
    grid: Grid,
}

/// For each column of the first header, its index in another input. None if that input lacks it.
pub(super) type Sources = Vec<Option<usize>>;

/// Matches the columns of `own` to those of `first` by name. Returns None if they are already in the same order. A
/// named column that `first` lacks is an error.
pub(super) fn find_sources(own: &Header, first: &Header) -> Result<Option<Sources>> {
    if own.names == first.names {
        return Ok(None);
    }
    let mut sources = vec![None; first.names.len()];
    let places = own.places_in(first);
    for (column, (place, name)) in places.into_iter().zip(&own.names).enumerate() {
        match place {
            Some(place) => sources[place] = Some(column),
            None if is_spaces(name) && column >= first.names.len() => {}
            None => {
                let message = format!("the column {} is not in the first header, {}", quote(name), quote(&first.line));
                return Err(Error::data(message).because(ReadFault::ExtraColumn));
            }
        }
    }
    Ok(Some(sources).filter(|sources| sources.iter().enumerate().any(|(place, source)| *source != Some(place))))
}

impl Rearranger {
    pub fn new(isa: Isa, own: TableLayout, wanted: TableLayout, sources: Option<Sources>) -> Self {
        Self { isa, own, wanted, sources, grid: Grid::default() }
    }

    /// Rewrites the chunk's rows. If a bad row follows good ones, it is put back into `reader`, so that the good rows
    /// are processed first and the next chunk fails.
    pub fn rearrange(&mut self, chunk: &mut Chunk, reader: &mut TextReader) -> Result<()> {
        let Chunk { data, records } = chunk;
        let mut out = Vec::with_capacity(data.len());
        'rows: while records.start < records.end {
            self.grid.fill(self.isa, &self.own.dialect, data, records, BATCH_CELLS);
            for row in 0..self.grid.len() {
                match self.write_row(data, row, &mut out) {
                    Ok(()) if out.len() > LARGEST_CHUNK => {
                        reader.unread(&data[self.grid.row_start(row + 1).min(records.end)..records.end])
                    }
                    Ok(()) => continue,
                    Err(error) if out.is_empty() => return Err(error),
                    Err(_) => reader.unread(&data[self.grid.row_start(row)..records.end]),
                }
                break 'rows;
            }
        }
        *records = 0..out.len();
        out.resize(out.len() + PADDING, 0);
        *data = out;
        Ok(())
    }

    fn write_row(&self, data: &[u8], row: usize, out: &mut Vec<u8>) -> Result<()> {
        let grid = &self.grid;
        let dialect = &self.wanted.dialect;
        let line = self.grid.rows(data).get(row);
        let cell = |column| &data[grid.cell(row, column)];
        let is_full_width = self.own.named_width == Some(grid.width(row));
        // A blank row stays as it is, unless it is a record with a cell for each column.
        let is_blank =
            || self.own.is_blank_row(grid, data, row) || !is_full_width && self.own.dialect.is_blank_line(line);
        if self.own.is_repeated_header(line) {
            out.extend_from_slice(self.wanted.header_line.as_deref().unwrap_or_default());
        } else if let Some(sources) = self.sources.as_ref().filter(|_| !is_blank()) {
            self.own.check_row(grid, data, row)?;
            let missing = dialect.nulls.first().map_or(&[][..], Vec::as_slice);
            write_cells(dialect, sources.iter().map(|source| source.map_or(missing, cell)), out);
        } else {
            self.own.check_row(grid, data, row)?;
            write_cells(dialect, (0..grid.width(row)).map(cell), out);
        }
        out.push(b'\n');
        Ok(())
    }
}

/// Joins cells that still have their original quotes. If the separator has changed, an unquoted cell that holds the new
/// one gets quotes.
fn write_cells<'a>(dialect: &Dialect, cells: impl Iterator<Item = &'a [u8]>, out: &mut Vec<u8>) {
    for (index, cell) in cells.enumerate() {
        out.extend_from_slice(if index > 0 { dialect.separator.bytes() } else { b"" });
        if dialect.is_csv && !dialect.is_quoted(cell) && dialect.separator.find(cell).is_some() {
            dialect.write_cell(cell, out);
        } else {
            out.extend_from_slice(cell);
        }
    }
}
