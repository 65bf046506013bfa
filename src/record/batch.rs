//! Records in the form in which every format hands them to every kernel.

use std::ops::Range;

use super::{ColumnType, count_line_ends};
use crate::simd::Isa;
use crate::simd::slices::{Slices, Spans};

/// A few hundred consecutive records of one input. Keys and cells lie in `lines.data`.
#[derive(Clone, Copy)]
pub(crate) struct Batch<'a> {
    pub isa: Isa,
    /// The records as they are written back, without line ends.
    pub lines: Slices<'a>,
    keys: Slices<'a>,
    /// What else was selected, if anything, and the row there of the first record.
    selected: Option<(&'a Selected, usize)>,
}

/// One column of a batch.
#[derive(Clone, Copy)]
pub(crate) struct Cells<'a> {
    pub slices: Slices<'a>,
    /// Which cells are missing. Empty if none is.
    pub nulls: &'a [bool],
    /// The file's own type, if the cells are in its native form and not text.
    pub native: Option<ColumnType>,
}

/// Where a [`Selection`](super::Selection) lies in a batch. A scanner keeps one, and fills it again for each.
#[derive(Default)]
pub(crate) struct Selected {
    pub keys: Spans,
    pub partition_keys: Spans,
    pub key_columns: Vec<CellSpans>,
    pub value_columns: Vec<CellSpans>,
    /// Whether a record may take several lines of its input.
    pub spans_lines: bool,
    /// The blank lines and repeated headers that an empty batch stands for.
    pub skipped_lines: usize,
}

/// [`Cells`], owned.
#[derive(Clone, Default)]
pub(crate) struct CellSpans {
    pub spans: Spans,
    pub nulls: Vec<bool>,
    pub native: Option<ColumnType>,
}

impl CellSpans {
    pub fn of<'a>(&'a self, data: &'a [u8]) -> Cells<'a> {
        Cells { slices: self.spans.of(data), nulls: &self.nulls, native: self.native }
    }
}

impl Cells<'_> {
    pub fn is_null(self, row: usize) -> bool {
        self.nulls.get(row) == Some(&true)
    }
}

impl<'a> Batch<'a> {
    /// Lines that start with their keys.
    pub fn of_lines(isa: Isa, lines: Slices<'a>, key_ends: &'a [u32]) -> Self {
        Self { isa, lines, keys: Slices { ends: key_ends, ..lines }, selected: None }
    }

    pub fn of_selected(isa: Isa, lines: Slices<'a>, selected: &'a Selected) -> Self {
        Self { isa, lines, keys: selected.keys.of(lines.data).range(0..lines.len()), selected: Some((selected, 0)) }
    }

    pub fn len(self) -> usize {
        self.lines.len()
    }

    /// The order keys, by which records are grouped and sorted.
    pub fn keys(self) -> Slices<'a> {
        self.keys
    }

    /// The partition keys as Hadoop's partitioners see them: their columns, joined by the separator.
    pub fn partition_keys(self) -> Slices<'a> {
        let Some((selected, first)) = self.selected else { return self.keys };
        selected.partition_keys.of(self.lines.data).range(first..first + self.len())
    }

    /// The same, column by column. A key that was not chosen by columns counts as one.
    pub fn key_columns(self) -> impl ExactSizeIterator<Item = Cells<'a>> + Clone {
        let columns = self.selected.map_or(&[][..], |(selected, _)| &selected.key_columns);
        (0..columns.len().max(1)).map(move |index| match columns.get(index) {
            Some(column) => self.cells(column),
            None => Cells { slices: self.partition_keys(), nulls: &[], native: None },
        })
    }

    /// None if the value is simply what follows the key in the line.
    pub fn value_columns(self) -> impl ExactSizeIterator<Item = Cells<'a>> + Clone {
        let columns = self.selected.map_or(&[][..], |(selected, _)| &selected.value_columns);
        columns.iter().map(move |column| self.cells(column))
    }

    fn cells(self, column: &'a CellSpans) -> Cells<'a> {
        let first = self.selected.map_or(0, |(_, first)| first);
        let rows = first..first + self.len();
        Cells {
            slices: column.spans.of(self.lines.data).range(rows.clone()),
            nulls: column.nulls.get(rows).unwrap_or_default(),
            native: column.native,
        }
    }

    /// How many lines of the input lie between the batch's start and a record.
    pub fn lines_before(self, row: usize) -> usize {
        let Some((selected, _)) = self.selected else { return row };
        let spanning = self.lines.iter().take(if selected.spans_lines { row } else { 0 });
        selected.skipped_lines + row + spanning.map(|line| count_line_ends(line.bytes())).sum::<usize>()
    }

    pub fn range(self, rows: Range<usize>) -> Self {
        Self {
            isa: self.isa,
            selected: self.selected.map(|(selected, first)| (selected, first + rows.start)),
            lines: self.lines.range(rows.clone()),
            keys: self.keys.range(rows),
        }
    }

    pub fn take(self, count: usize) -> Self {
        self.range(0..count)
    }

    /// The same records, with something cut off the front of their keys, which start their lines.
    pub fn starting_at(self, starts: &'a [u32]) -> Self {
        Self { lines: Slices { starts, ..self.lines }, keys: Slices { starts, ..self.keys }, ..self }
    }
}
