//! A batch of records: the one form in which every input format passes records to every stage.

use std::ops::Range;

use super::{ColumnType, count_line_ends};
use crate::simd::Isa;
use crate::simd::slices::{Slices, Spans};

/// A few hundred consecutive records of one input. All their keys and cells point into the buffer `lines.data`.
#[derive(Clone, Copy)]
pub(crate) struct Batch<'a> {
    pub isa: Isa,
    /// Each record as it would be written to the output, without its line end.
    pub lines: Slices<'a>,
    keys: Slices<'a>,
    /// The cut columns, if there are any, and the row in them at which this batch starts.
    selected: Option<(&'a Selected, usize)>,
}

/// One column of a batch.
#[derive(Clone, Copy)]
pub(crate) struct Cells<'a> {
    pub slices: Slices<'a>,
    /// A flag for each cell that is missing. The slice is empty if no cell is.
    pub nulls: &'a [bool],
    /// Set if the cells are in a binary file's own form, and not text. [`ColumnType::decode`] reads them.
    pub native: Option<ColumnType>,
}

/// The positions of the keys and cells that a [`Selection`](super::Selection) picks from a batch. A scanner keeps one
/// of these, and refills it for each batch.
#[derive(Default)]
pub(crate) struct Selected {
    pub keys: Spans,
    pub partition_keys: Spans,
    pub key_columns: Vec<CellSpans>,
    pub value_columns: Vec<CellSpans>,
    /// Whether a record may span several lines of the input, because a quoted cell holds a line end.
    pub spans_lines: bool,
    /// For an empty batch: how many blank lines and repeated headers were skipped in its place.
    pub skipped_lines: usize,
}

/// The owned form of [`Cells`], without the buffer that the positions point into.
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
    /// A batch of lines that start with their keys. `key_ends` says where each key ends.
    pub fn of_lines(isa: Isa, lines: Slices<'a>, key_ends: &'a [u32]) -> Self {
        Self { isa, lines, keys: Slices { ends: key_ends, ..lines }, selected: None }
    }

    pub fn of_selected(isa: Isa, lines: Slices<'a>, selected: &'a Selected) -> Self {
        Self { isa, lines, keys: selected.keys.of(lines.data).range(0..lines.len()), selected: Some((selected, 0)) }
    }

    pub fn len(self) -> usize {
        self.lines.len()
    }

    /// The order keys: what records are grouped and sorted by.
    pub fn keys(self) -> Slices<'a> {
        self.keys
    }

    /// The partition keys as Hadoop's partitioners see them: the key's columns, joined by the separator.
    pub fn partition_keys(self) -> Slices<'a> {
        let Some((selected, first)) = self.selected else { return self.keys };
        selected.partition_keys.of(self.lines.data).range(first..first + self.len())
    }

    /// The partition key, one column at a time. A key that was not chosen by columns counts as a single column.
    pub fn key_columns(self) -> impl ExactSizeIterator<Item = Cells<'a>> + Clone {
        let columns = self.selected.map_or(&[][..], |(selected, _)| &selected.key_columns);
        (0..columns.len().max(1)).map(move |index| match columns.get(index) {
            Some(column) => self.cells(column),
            None => Cells { slices: self.partition_keys(), nulls: &[], native: None },
        })
    }

    /// The value cells that the reader was asked to cut. There are no columns if the value is just the rest of the
    /// line.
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

    /// How many lines of the input come between the batch's start and the record at `row`. Use it to find a line
    /// number.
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

    /// The same records, with each line and key starting at `starts`. This cuts off a prefix, such as a routing token.
    /// The keys must start their lines.
    pub fn starting_at(self, starts: &'a [u32]) -> Self {
        Self { lines: Slices { starts, ..self.lines }, keys: Slices { starts, ..self.keys }, ..self }
    }
}
