//! Scans a table: cuts the selected cells out of its rows, and makes keys of them.

use std::ops::Range;

use super::cutter::CellCutter;
use super::grid::{BATCH_CELLS, Grid};
use super::layout::TableLayout;
use super::scratch::Scratch;
use crate::error::{Error, Result};
use crate::format::{ReadPlan, Scanner};
use crate::io::Chunk;
use crate::record::{Batch, Header, Selected, ValueCells, count_line_ends};
use crate::simd::Isa;
use crate::simd::slices::{PADDING, Slices};

pub(super) struct TableScanner {
    isa: Isa,
    layout: TableLayout,
    grid: Grid,
    batch_cells: usize,
    skips_blank_rows: bool,
    skips_headers: bool,
    /// Whether all rows of the grid are known to be valid, so that none needs checking.
    fits_all: bool,
    /// False if no row of the grid is blank or repeats the header.
    may_skip_any: bool,
    selected: Selected,
    /// The rows of the grid that have not been put into a batch yet.
    rows_left: Range<usize>,
}

impl TableScanner {
    pub fn new(isa: Isa, layout: TableLayout) -> Self {
        Self {
            isa,
            grid: Grid::default(),
            batch_cells: BATCH_CELLS,
            skips_blank_rows: layout.skips_blank_rows(),
            skips_headers: layout.header_line.is_some(),
            fits_all: false,
            may_skip_any: true,
            selected: Selected::default(),
            rows_left: 0..0,
            layout,
        }
    }

    /// Chooses the rows of the next batch, and returns the error of the row after them, if it is bad. Blank rows and
    /// repeated headers are consumed as an empty batch, which keeps line numbers right.
    fn take_rows(&mut self, data: &[u8]) -> (Range<usize>, Result<()>) {
        let grid = &self.grid;
        let mut rows = self.rows_left.clone();
        if self.layout.values == ValueCells::Each && grid.common_width.is_none() {
            rows.end = rows.clone().find(|&row| grid.width(row) != grid.width(rows.start)).unwrap_or(rows.end);
        }
        self.selected.skipped_lines = 0;
        let lines = grid.rows(data);
        if self.may_skip_any {
            let is_skipped = |row: &usize| {
                self.skips_blank_rows && self.layout.is_blank_row(grid, data, *row)
                    || self.skips_headers && self.layout.is_repeated_header(lines.get(*row))
            };
            rows.end = rows.clone().find(is_skipped).unwrap_or(rows.end);
            if rows.is_empty() {
                for row in self.rows_left.clone().take_while(is_skipped) {
                    self.selected.skipped_lines += 1 + count_line_ends(lines.get(row).bytes());
                    self.rows_left.start += 1;
                }
                return (rows, Ok(()));
            }
        }
        self.rows_left.start = rows.end;
        if self.fits_all {
            return (rows, Ok(()));
        }
        match rows.clone().find_map(|row| Some((row, self.layout.check_row(grid, data, row).err()?))) {
            Some((row, error)) => (rows.start..row, Err(error.after_records(row - rows.start))),
            None => (rows, Ok(())),
        }
    }
}

impl Scanner for TableScanner {
    fn next<'a>(&'a mut self, Chunk { data, records }: &'a mut Chunk) -> Option<(Batch<'a>, Result<()>)> {
        if records.start >= records.end {
            return None;
        }
        if self.rows_left.is_empty() {
            self.grid.fill(self.isa, &self.layout.dialect, data, &mut records.clone(), self.batch_cells);
            self.rows_left = 0..self.grid.len();
            self.fits_all = self.layout.fits_all(&self.grid, data);
            self.may_skip_any = (self.skips_blank_rows || self.skips_headers)
                && self.layout.may_have_rows_to_skip(self.grid.rows(data));
        }
        let (mut rows, mut fault) = self.take_rows(data);
        records.start = self.grid.row_start(self.rows_left.start).min(records.end);

        let scratch = Scratch { data, end: records.end };
        let Self { isa, ref layout, ref grid, .. } = *self;
        let mut cutter = CellCutter { isa, layout, grid, rows: rows.clone(), scratch, mistyped: None };
        cutter.cut(&mut self.selected);
        if let Some((good_rows, error)) = cutter.mistyped.take() {
            rows.end = rows.start + good_rows;
            fault = Err(error.at_record(good_rows));
            cutter.rows = rows.clone();
            cutter.cut(&mut self.selected);
        }
        if cutter.scratch.has_overflowed() {
            rows.end = rows.start;
            fault = Err(Error::data("the columns chosen from this line take more than 4G").at_record(0));
        }
        Some((Batch::of_selected(self.isa, self.grid.rows(data).range(rows), &self.selected), fault))
    }
}

/// Cuts keys and cells out of records that are already in memory, as a reader with this plan would.
pub(crate) struct Recutter {
    scanner: TableScanner,
    chunk: Chunk,
}

impl Recutter {
    pub fn new(plan: &ReadPlan, header: Option<&Header>) -> Result<Self> {
        let isa = plan.options().isa;
        let layout = TableLayout::new(plan, header)?;
        let scanner = TableScanner {
            batch_cells: usize::MAX,
            skips_blank_rows: false,
            skips_headers: false,
            ..TableScanner::new(isa, layout)
        };
        Ok(Self { scanner, chunk: Chunk::default() })
    }

    /// Returns the records as a batch. If one is bad, the batch stops before it, and its error is returned too.
    pub fn cut(&mut self, records: Slices) -> (Batch<'_>, Result<()>) {
        let data = &mut self.chunk.data;
        data.clear();
        for record in records.iter() {
            data.extend_from_slice(record.bytes());
            data.push(b'\n');
        }
        self.chunk.records = 0..data.len();
        data.extend_from_slice(&[0; PADDING]);
        let isa = self.scanner.isa;
        let nothing = Slices { data: &[0; PADDING], starts: &[], ends: &[] };
        self.scanner.next(&mut self.chunk).unwrap_or((Batch::of_lines(isa, nothing, &[]), Ok(())))
    }
}
