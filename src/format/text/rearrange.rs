//! Brings the cells of a later input into the order of the first header.

use super::grid::{BATCH_CELLS, Grid};
use super::layout::Layout;
use super::reader::TextReader;
use crate::error::cause::ReadFault;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::format::Reading;
use crate::io::Chunk;
use crate::record::{Header, is_spaces};
use crate::simd::Isa;
use crate::simd::slices::PADDING;

/// Filling in missing columns can make short rows many times as long.
const LARGEST_CHUNK: usize = 16 << 20;

pub(super) struct Rearranger {
    isa: Isa,
    /// That of the input as it is.
    layout: Layout,
    /// For each column of the first header, this input's, if it has one.
    sources: Vec<Option<usize>>,
    grid: Grid,
}

impl Rearranger {
    /// None if the records can stay as they are.
    pub fn new(own: &Header, first: &Header, name: &str, reading: Reading) -> Result<Option<Self>> {
        if own.names == first.names {
            return Ok(None);
        }
        let goes_by_name = reading.options.selection.names().next().is_some();
        if goes_by_name && !reading.fits_first_header {
            return Ok(None);
        }
        let mut sources = vec![None; first.names.len()];
        let mut extra = None;
        for (column, own_name) in own.names.iter().enumerate() {
            match first.matches(own_name).into_iter().find(|&place| sources[place].is_none()) {
                Some(place) => sources[place] = Some(column),
                None if is_spaces(own_name) && column >= first.names.len() => {}
                None => extra = extra.or(Some(own_name)),
            }
        }
        if extra.is_none() && sources.iter().enumerate().all(|(place, source)| *source == Some(place)) {
            return Ok(None);
        }
        if !goes_by_name {
            let message = format!("the header {} differs from the first, {}", quote(&own.line), quote(&first.line));
            reading.monitor.warn(Error::data(message).about(name).because(ReadFault::HeadersDiffer));
            return Ok(None);
        }
        if let Some(extra) = extra {
            let message = format!("the column {} is not in the first header, {}", quote(extra), quote(&first.line));
            return Err(Error::data(message).because(ReadFault::ExtraColumn));
        }
        let layout = Layout::new(reading.options, Some(own))?;
        Ok(Some(Self { isa: reading.options.isa, layout, sources, grid: Grid::default() }))
    }

    /// A row at fault is given back to the reader, to fail the next chunk, after the rows before it.
    pub fn rearrange(&mut self, chunk: &mut Chunk, reader: &mut TextReader) -> Result<()> {
        let Chunk { data, records } = chunk;
        let mut out = Vec::with_capacity(data.len());
        'rows: while records.start < records.end {
            self.grid.fill(self.isa, &self.layout.dialect, data, records, BATCH_CELLS);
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
        let (grid, dialect) = (&self.grid, &self.layout.dialect);
        let line = grid.rows(data).get(row).bytes();
        if dialect.is_blank(line) {
            out.extend_from_slice(line);
        } else {
            self.layout.check_row(grid, data, row)?;
            let missing = dialect.nulls.first().map_or(&[][..], Vec::as_slice);
            for source in &self.sources {
                out.extend_from_slice(source.map_or(missing, |column| &data[grid.cell(row, column)]));
                out.extend_from_slice(dialect.separator.bytes());
            }
            out.truncate(out.len() - dialect.separator.len());
        }
        out.push(b'\n');
        Ok(())
    }
}
