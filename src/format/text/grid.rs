//! The rows of a batch, and their cells as they are written.

use std::ops::Range;

use super::{Dialect, quotes};
use crate::error::Error;
use crate::error::cause::ReadFault;
use crate::error::show::quote;
use crate::record::{after_terminator, count_line_ends};
use crate::simd::slices::{Slices, Spans};
use crate::simd::{CellIndex, Isa};

/// Enough to spread the cost of a batch, and few enough to stay in the first-level cache.
pub(super) const BATCH_CELLS: usize = 4096;

/// Where a column is in a row.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum ColumnPlace {
    /// From 0.
    Index(usize),
    /// The last is 1.
    FromEnd(usize),
}

impl ColumnPlace {
    /// The index in a row of this width. It is past the row's end if the row lacks the column.
    #[inline]
    pub fn in_row(self, width: usize) -> usize {
        match self {
            Self::Index(index) => index,
            Self::FromEnd(count) => width.checked_sub(count).unwrap_or(width),
        }
    }

    /// The last index that a row must have if it is to have this column.
    pub fn needs(self) -> usize {
        match self {
            Self::Index(index) => index,
            Self::FromEnd(count) => count - 1,
        }
    }
}

#[derive(Default)]
pub(super) struct Grid {
    pub index: CellIndex,
    /// The cells, where the index cannot find them: between blanks, or separators of several bytes. Otherwise empty.
    own_cells: Spans,
    words: Spans,
    /// These two have one entry more than there are rows.
    row_starts: Vec<u32>,
    first_cells: Vec<u32>,
    /// The number of cells in a row, if all have the same.
    pub common_width: Option<usize>,
}

impl Grid {
    /// Takes rows off the start of `data[records]` until they have `enough` cells.
    pub fn fill(&mut self, isa: Isa, dialect: &Dialect, data: &[u8], records: &mut Range<usize>, enough: usize) {
        let separator = &dialect.separator;
        match dialect.has_blanks {
            // The index then finds only the rows, and counts each as one cell.
            true => self.index.fill(isa, data, records.clone(), b'\n', false, enough.div_ceil(8)),
            false => self.index.fill(isa, data, records.clone(), separator.bytes()[0], dialect.is_csv, enough),
        }
        self.row_starts.clear();
        self.row_starts.push(records.start as u32);
        self.row_starts.extend(self.index.record_ends().iter().map(|&end| after_terminator(data, end as usize) as u32));
        records.start = (self.row_starts[self.len()] as usize).min(records.end);

        self.own_cells.clear();
        if dialect.has_blanks {
            isa.find_words(data, self.row_start(0)..records.start, &mut self.words);
            return self.deal_words();
        } else if separator.len() > 1 {
            for (&start, &end) in self.row_starts.iter().zip(self.index.record_ends()) {
                let mut at = start as usize;
                for cell in separator.split(&data[at..end as usize]) {
                    self.own_cells.push(at, at + cell.len());
                    at += cell.len() + separator.len();
                }
            }
        }
        let mut first_cells = std::mem::take(&mut self.first_cells);
        self.common_width = find_rows(self.cell_ends(), self.index.record_ends(), &mut first_cells);
        self.first_cells = first_cells;
    }

    /// Makes each row's words its cells. A row with none has one empty cell, as it has in other formats.
    fn deal_words(&mut self) {
        let Spans { starts, ends } = &self.words;
        let mut taken = 0;
        self.first_cells.clear();
        self.first_cells.push(0);
        for &row_end in self.index.record_ends() {
            let count = starts[taken..].iter().take_while(|&&start| start < row_end).count();
            self.own_cells.starts.extend_from_slice(if count > 0 {
                &starts[taken..taken + count]
            } else {
                std::slice::from_ref(&row_end)
            });
            self.own_cells.ends.extend_from_slice(if count > 0 {
                &ends[taken..taken + count]
            } else {
                std::slice::from_ref(&row_end)
            });
            self.first_cells.push(self.own_cells.ends.len() as u32);
            taken += count;
        }
        let width = self.first_cells.get(1).map_or(1, |&cells| cells as usize);
        self.common_width = (0..self.len()).all(|row| self.width(row) == width).then_some(width);
    }

    pub fn len(&self) -> usize {
        self.index.record_ends().len()
    }

    pub fn rows<'a>(&'a self, data: &'a [u8]) -> Slices<'a> {
        Slices { data, starts: &self.row_starts[..self.len()], ends: self.index.record_ends() }
    }

    /// Where a row starts. The row after the last has a start too.
    pub fn row_start(&self, row: usize) -> usize {
        self.row_starts[row] as usize
    }

    fn cell_ends(&self) -> &[u32] {
        if self.own_cells.ends.is_empty() { self.index.cell_ends() } else { &self.own_cells.ends }
    }

    #[inline]
    pub fn width(&self, row: usize) -> usize {
        (self.first_cells[row + 1] - self.first_cells[row]) as usize
    }

    /// A cell that the row lacks is empty, at its end.
    #[inline]
    pub fn cell(&self, row: usize, column: usize) -> Range<usize> {
        let first = self.first_cells[row] as usize;
        let ends = &self.cell_ends()[first..self.first_cells[row + 1] as usize];
        let (start, end) = match column {
            _ if column >= ends.len() => (ends[ends.len() - 1], ends[ends.len() - 1]),
            _ if !self.own_cells.starts.is_empty() => (self.own_cells.starts[first + column], ends[column]),
            0 => (self.row_starts[row], ends[0]),
            _ => (ends[column - 1] + 1, ends[column]),
        };
        start as usize..end as usize
    }

    /// [`Grid::cell`] for many rows.
    pub fn column(&self, rows: Range<usize>, place: ColumnPlace, cells: &mut Spans) {
        cells.clear();
        let Some(width) = self.common_width.filter(|&width| place.needs() < width) else {
            let cell = |row| self.cell(row, place.in_row(self.width(row)));
            return rows.map(cell).for_each(|cell| cells.push(cell.start, cell.end));
        };
        let column = place.in_row(width);
        let span = rows.start * width..rows.end * width;
        let ends = self.cell_ends()[span.clone()].chunks_exact(width);
        cells.ends.extend(ends.clone().map(|ends| ends[column]));
        match column {
            _ if !self.own_cells.starts.is_empty() => {
                cells.starts.extend(self.own_cells.starts[span].chunks_exact(width).map(|starts| starts[column]));
            }
            0 => cells.starts.extend_from_slice(&self.row_starts[rows]),
            _ => cells.starts.extend(ends.map(|ends| ends[column - 1] + 1)),
        }
    }

    /// What the first cells of a row hold.
    pub fn contents(&self, dialect: &Dialect, data: &[u8], row: usize, most: usize) -> Vec<Vec<u8>> {
        let content = |column| {
            let mut content = Vec::new();
            dialect.read_cell(&data[self.cell(row, column)], &mut content);
            content
        };
        (0..self.width(row).min(most)).map(content).collect()
    }

    /// The error if a cell goes on after its closing quote, or has spaces before an opening one. It counts lines from the row's start.
    ///
    /// That is also how a quote that was left open shows, once another follows.
    pub fn broken_quotes(&self, data: &[u8], row: usize) -> Option<Error> {
        let is_broken = |cell: &Range<usize>| match &data[cell.clone()] {
            [b'"', inner @ .., b'"'] => inner.split(|&byte| byte != b'"').any(|quotes| quotes.len() % 2 == 1),
            cell => cell.starts_with(b"\"") || quotes::is_left_open(cell),
        };
        let cell = (0..self.width(row)).map(|column| self.cell(row, column)).find(is_broken)?;
        let text = quote(&data[cell.clone()]);
        let lines = count_line_ends(&data[self.row_start(row)..cell.start]);
        let (message, fault) = match data[cell.start] {
            b'"' => (format!("the quoted cell {text} does not end with its closing quote"), ReadFault::BrokenQuotes),
            _ => (format!("the quote in {text} follows a space, so it opens no cell"), ReadFault::Padded),
        };
        Some(Error::data(message).because(fault).at_record(lines))
    }
}

/// Notes the first cell of each row, and returns the rows' width if they all have the same.
fn find_rows(cell_ends: &[u32], row_ends: &[u32], first_cells: &mut Vec<u32>) -> Option<usize> {
    let width = cell_ends.iter().position(|end| Some(end) == row_ends.first()).unwrap_or(0) + 1;
    first_cells.clear();
    if cell_ends.len() >= width * row_ends.len()
        && cell_ends.chunks_exact(width).zip(row_ends).all(|(ends, &row_end)| ends[width - 1] == row_end)
    {
        first_cells.extend((0..row_ends.len() as u32 + 1).map(|row| row * width as u32));
        return Some(width);
    }
    let mut cells = cell_ends.iter().zip(1..);
    first_cells.push(0);
    first_cells.extend(row_ends.iter().filter_map(|row_end| Some(cells.find(|(end, _)| *end == row_end)?.1)));
    None
}
