//! Finds the rows of a batch and the cells of each row. Cells keep their quotes here.

use std::ops::Range;

use super::{Dialect, quotes};
use crate::error::Error;
use crate::error::cause::ReadFault;
use crate::error::show::quote;
use crate::record::{after_terminator, count_line_ends};
use crate::simd::slices::{Slices, Spans};
use crate::simd::{CellIndex, Isa};

/// The number of cells in a batch. It is enough to spread the fixed cost of a batch, and few enough to stay in the L1
/// cache.
pub(super) const BATCH_CELLS: usize = 4096;

/// Where a column is in a row.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum ColumnPlace {
    /// An index from the start of the row, counted from 0.
    Index(usize),
    /// A count from the end of the row, where the last column is 1.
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

    /// The lowest index that must exist in a row for the row to have this column.
    pub fn needs(self) -> usize {
        match self {
            Self::Index(index) => index,
            Self::FromEnd(count) => count - 1,
        }
    }
}

/// The positions of the rows and cells of one batch, within its chunk's buffer.
#[derive(Default)]
pub(super) struct Grid {
    pub index: CellIndex,
    /// The cells, if `index` cannot find them because blanks or a separator of several bytes divide them. Otherwise
    /// empty.
    own_cells: Spans,
    words: Spans,
    /// Where each row starts, and (`first_cells`) the number of its first cell. Both have one extra entry for the end.
    row_starts: Vec<u32>,
    first_cells: Vec<u32>,
    /// The number of cells in a row, if all have the same.
    pub common_width: Option<usize>,
}

impl Grid {
    /// Indexes whole rows from the start of `data[records]` until it has about `enough` cells, and advances `records`
    /// past them.
    pub fn fill(&mut self, isa: Isa, dialect: &Dialect, data: &[u8], records: &mut Range<usize>, enough: usize) {
        let separator = &dialect.separator;
        match dialect.has_blanks {
            // With a line feed as the separator, the index finds only the rows. It counts each as one cell, so ask for
            // fewer.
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
            return self.assign_words_to_rows();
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

    /// Assigns the words that were found to their rows, as cells. A row without words gets one empty cell, as a blank
    /// row does in other formats.
    fn assign_words_to_rows(&mut self) {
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

    /// Where a row starts. `row` may be the number of rows, which gives the end of the last.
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

    /// Where one cell lies. If the row has no such column, the result is an empty range at the row's end.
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

    /// Replaces `cells` with one column's cell in each of `rows`, as [`Grid::cell`] would find it.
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

    /// The contents of up to `most` cells of a row, with their quotes removed.
    pub fn contents(&self, dialect: &Dialect, data: &[u8], row: usize, most: usize) -> Vec<Vec<u8>> {
        let content = |column| {
            let mut content = Vec::new();
            dialect.read_cell(&data[self.cell(row, column)], &mut content);
            content
        };
        (0..self.width(row).min(most)).map(content).collect()
    }

    /// Returns an error if text follows a cell's closing quote, or spaces come before its opening quote. The error's
    /// record index counts lines from the row's start.
    ///
    /// A quote that was never closed also shows up here, once a later cell's opening quote is taken for its end.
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

/// Fills `first_cells` with the number of each row's first cell. Returns the number of cells in a row, if all rows have
/// the same.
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
