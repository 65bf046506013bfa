//! Cuts the key and value cells out of a table's rows. A cell normally stays where it is in the chunk. It is copied to
//! scratch space only if it must be unquoted, rewritten or joined with others.

use std::ops::Range;

use super::dialect::write_key_tail;
use super::grid::{ColumnPlace, Grid};
use super::layout::TableLayout;
use super::scratch::Scratch;
use crate::error::Error;
use crate::number::read_integer;
use crate::record::{CellSpans, ColumnType, Key, Selected, ValueCells, is_spaces};
use crate::simd::Isa;
use crate::simd::slices::{Piece, Spans};

/// Cuts the keys and value cells that `layout` selects out of some `rows` of a grid.
pub(super) struct CellCutter<'a> {
    pub isa: Isa,
    pub layout: &'a TableLayout,
    pub grid: &'a Grid,
    pub rows: Range<usize>,
    pub scratch: Scratch<'a>,
    /// Where keys are grouped by value: the first row, counted within `rows`, whose key is not of its type.
    pub mistyped: Option<(usize, Error)>,
}

impl CellCutter<'_> {
    pub fn cut(&mut self, selected: &mut Selected) {
        selected.spans_lines = self.grid.index.has_quoted_line_ends;
        self.cut_keys(selected);
        self.cut_values(&mut selected.value_columns);
    }

    fn cut_keys(&mut self, Selected { keys, partition_keys, key_columns, .. }: &mut Selected) {
        let TableLayout { selection, key_columns: columns, order_columns, .. } = self.layout;
        self.cut_key(&selection.partition_key, columns, keys, partition_keys, key_columns);
        if let Some(columns) = order_columns {
            self.cut_key(&selection.order_key, columns, keys, &mut Spans::default(), &mut Vec::new());
        }
    }

    /// Cuts one key in three forms. `keys` is for comparing, `joined` is the text that Hadoop would hash, and `cells`
    /// has the key's columns one by one.
    fn cut_key(
        &mut self,
        key: &Key,
        columns: &[ColumnPlace],
        keys: &mut Spans,
        joined: &mut Spans,
        cells: &mut Vec<CellSpans>,
    ) {
        match key {
            Key::None => {
                self.grid.column(self.rows.clone(), ColumnPlace::Index(0), keys);
                keys.ends.clone_from(&keys.starts);
            }
            Key::WholeLine => self.cut_as_written(|width| 0..width, keys),
            Key::Leading if columns.len() > 1 => return self.cut_leading(keys, joined),
            Key::Leading | Key::Columns(_) => {
                self.cut_columns(columns.iter().copied(), cells);
                let is_rewritten = self.layout.writes_keys_by_value && self.write_by_value(key, cells);
                let are_in_place = !is_rewritten
                    && columns
                        .windows(2)
                        .all(|pair| matches!(pair, &[ColumnPlace::Index(left), ColumnPlace::Index(right)] if left + 1 == right));
                return self.join(are_in_place, cells, keys, joined);
            }
        }
        joined.clone_from(keys);
    }

    /// Whether adjacent cells already appear in the row as they would after joining: unquoted, with one separator
    /// between them.
    fn are_cells_verbatim(&self) -> bool {
        !self.grid.index.has_quotes && !self.layout.dialect.has_blanks
    }

    /// Cuts a key that is the first few fields, by Hadoop's rule. If a row has fewer fields, all of it is the key.
    fn cut_leading(&mut self, keys: &mut Spans, joined: &mut Spans) {
        let fields = Vec::from_iter((0..self.layout.rule.fields).map(ColumnPlace::Index));
        let mut cells = Vec::new();
        if !self.are_cells_verbatim() {
            self.cut_columns(fields.iter().copied(), &mut cells);
            return self.join(true, &cells, keys, joined);
        }
        self.grid.column(self.rows.clone(), ColumnPlace::Index(0), keys);
        self.grid.column(self.rows.clone(), ColumnPlace::Index(fields.len() - 1), joined);
        keys.ends.clone_from(&joined.ends);
        joined.starts.clone_from(&keys.starts);
    }

    fn cut_values(&mut self, values: &mut Vec<CellSpans>) {
        let layout = self.layout;
        match &layout.values {
            ValueCells::Uncut => {}
            ValueCells::Each => {
                let width = if self.rows.is_empty() { 0 } else { self.grid.width(self.rows.start) };
                self.cut_columns(layout.value_cells(width).map(ColumnPlace::Index), values);
            }
            joined @ (ValueCells::Joined | ValueCells::Content) => {
                let unquotes = *joined == ValueCells::Content;
                let lone = self.grid.common_width.map(|width| layout.value_cells(width));
                if let Some(lone) = lone.filter(|cells| cells.clone().count() == 1)
                    && (unquotes || !self.grid.index.has_quotes)
                {
                    return self.cut_columns(lone.map(ColumnPlace::Index), values);
                }
                values.resize_with(1, CellSpans::default);
                self.cut_as_written(|width| layout.value_cells(width), &mut values[0].spans);
                self.flag_nulls(&mut values[0]);
                if unquotes && self.grid.index.has_quotes {
                    self.unquote_lone_cells(&mut values[0].spans);
                }
            }
            ValueCells::Columns(asked) => {
                self.cut_columns(layout.value_columns.iter().copied(), values);
                values
                    .iter_mut()
                    .zip(asked)
                    .filter(|(_, asked)| asked.is_none())
                    .for_each(|(cells, _)| cells.nulls.clear());
            }
        }
    }

    fn cut_columns(&mut self, columns: impl Iterator<Item = ColumnPlace> + Clone, cut: &mut Vec<CellSpans>) {
        cut.resize_with(columns.clone().count(), CellSpans::default);
        for (column, cells) in columns.zip(cut) {
            self.grid.column(self.rows.clone(), column, &mut cells.spans);
            self.flag_nulls(cells);
            if self.grid.index.has_quotes {
                self.unquote(&mut cells.spans);
            }
        }
    }

    fn flag_nulls(&self, CellSpans { spans, nulls, .. }: &mut CellSpans) {
        let dialect = &self.layout.dialect;
        nulls.clear();
        // If the only null text is the empty string, the cells' lengths show whether any is null, without reading the
        // data.
        let has_empty = || spans.starts.iter().zip(&spans.ends).fold(false, |any, (start, end)| any | (start == end));
        if dialect.nulls.iter().any(|null| !null.is_empty() || has_empty()) && !self.scratch.has_overflowed() {
            nulls.extend(spans.of(self.scratch.data).iter().map(|cell| dialect.is_null(cell.bytes())));
        }
        if !nulls.contains(&true) {
            nulls.clear();
        }
    }

    fn unquote(&mut self, cells: &mut Spans) {
        let data = &self.scratch.data[..];
        let mut any_quoted = 0;
        let mut quoted = Vec::new();
        if self.grid.index.has_doubled_quotes {
            quoted.clone_from(&cells.starts);
        }
        // For an empty cell, this reads the separator or line end after it, which is never a quote.
        for (start, end) in cells.starts.iter_mut().zip(&mut cells.ends) {
            let is_quoted = u32::from(data[*start as usize] == b'"');
            (*start, *end) = (*start + is_quoted, *end - is_quoted);
            any_quoted |= is_quoted;
        }
        if any_quoted == 0 || quoted.is_empty() {
            return;
        }
        let mut first_quotes = Vec::new();
        let mut content = Vec::new();
        self.isa.find(cells.of(data), b'"', &mut first_quotes);
        for (row, (&first_quote, &written_start)) in first_quotes.iter().zip(&quoted).enumerate() {
            if first_quote != cells.ends[row] && written_start != cells.starts[row] {
                content.clear();
                let written = &self.scratch.data[written_start as usize..=cells.ends[row] as usize];
                self.layout.dialect.read_cell(written, &mut content);
                cells.starts[row] = self.scratch.end as u32;
                self.scratch.push(&content);
                cells.ends[row] = self.scratch.end as u32;
            }
        }
    }

    fn unquote_lone_cells(&mut self, values: &mut Spans) {
        let mut content = Vec::new();
        for (at, row) in self.rows.clone().enumerate() {
            let written = values.of(self.scratch.data).get(at);
            if !self.scratch.has_overflowed() && self.layout.value_cells(self.grid.width(row)).count() == 1 {
                content.clear();
                self.layout.dialect.read_cell(written.bytes(), &mut content);
                values.starts[at] = self.scratch.end as u32;
                self.scratch.push(&content);
                values.ends[at] = self.scratch.end as u32;
            }
        }
    }

    /// Rewrites the cells of typed key columns in canonical form, so that equal values such as `01` and `1` get the
    /// same text. Returns whether any cell changed.
    fn write_by_value(&mut self, key: &Key, columns: &mut [CellSpans]) -> bool {
        let layout = self.layout;
        let end = self.scratch.end;
        let mut text = Vec::new();
        for (key, CellSpans { spans, nulls, .. }) in key.columns().iter().zip(columns) {
            let Some(kind) = key.kind.filter(|kind| !kind.is_text()) else { continue };
            for row in (0..spans.starts.len()).filter(|&row| nulls.get(row) != Some(&true)) {
                let cell = spans.of(self.scratch.data).get(row);
                if is_written_by_value(kind, cell) {
                    continue;
                }
                let cell = cell.bytes();
                let Some(value) = kind.parse(cell) else {
                    // An empty cell is no other spelling of any value, so it may be a group of its own.
                    if !is_spaces(cell) && self.mistyped.as_ref().is_none_or(|(first, _)| row < *first) {
                        self.mistyped = Some((row, kind.refuse(cell)));
                    }
                    continue;
                };
                text.clear();
                value.write(&mut text);
                if text != cell && layout.dialect.separator.find(&text).is_none() {
                    spans.starts[row] = self.scratch.end as u32;
                    self.scratch.push(&text);
                    spans.ends[row] = self.scratch.end as u32;
                }
            }
        }
        self.scratch.end != end
    }

    /// Joins each row's cells with the separator, into `joined`. `keys` gets the same text, plus the cells' lengths if
    /// a cell holds the separator; see `write_key_tail`.
    ///
    /// `are_in_place` says that the cells are adjacent in their row. They are then not copied, unless the batch has
    /// quotes or blanks.
    fn join(&mut self, are_in_place: bool, cells: &[CellSpans], keys: &mut Spans, joined: &mut Spans) {
        let dialect = &self.layout.dialect;
        let has_quotes = self.grid.index.has_quotes;
        let [first, .., last] = cells else {
            joined.clone_from(&cells[0].spans);
            return keys.clone_from(joined);
        };
        if are_in_place && self.are_cells_verbatim() {
            joined.starts.clone_from(&first.spans.starts);
            joined.ends.clone_from(&last.spans.ends);
            return keys.clone_from(joined);
        }
        self.scratch.join(cells, dialect.separator.bytes(), joined);
        // As in Hadoop, an empty line has an empty key, even if the key has several columns.
        if self.grid.common_width.is_none_or(|width| width == 1) {
            for (at, row) in self.rows.clone().enumerate() {
                if self.grid.width(row) == 1 && self.grid.cell(row, 0).is_empty() {
                    joined.ends[at] = joined.starts[at];
                }
            }
        }
        keys.clone_from(joined);
        if has_quotes && !self.scratch.has_overflowed() {
            self.tell_cells_apart(cells, keys);
        }
    }

    /// Rewrites the joined keys in which a cell holds the separator.
    fn tell_cells_apart(&mut self, cells: &[CellSpans], keys: &mut Spans) {
        let dialect = &self.layout.dialect;
        let mut holds_separator = vec![false; keys.starts.len()];
        let mut found = Vec::new();
        for CellSpans { spans, .. } in cells {
            self.isa.find(spans.of(self.scratch.data), dialect.separator.bytes()[0], &mut found);
            holds_separator
                .iter_mut()
                .zip(found.iter().zip(&spans.ends))
                .for_each(|(holds, (at, end))| *holds |= at != end);
        }
        for (at, (start, end)) in
            keys.starts.iter_mut().zip(&mut keys.ends).enumerate().filter(|(at, _)| holds_separator[*at])
        {
            let text = &self.scratch.data[*start as usize..*end as usize];
            let Some(tail) = dialect.key_tail(text, cells.len()) else { continue };
            let head = *start as usize..*start as usize + tail;
            let lengths = cells.iter().map(|cells| (cells.spans.ends[at] - cells.spans.starts[at]) as usize);
            let tail = write_key_tail(&text[tail..], lengths);
            *start = self.scratch.end as u32;
            self.scratch.copy(head);
            self.scratch.push(&tail);
            *end = self.scratch.end as u32;
        }
    }

    /// For each row, joins the chosen cells with our own minimal quoting. So equal cells give equal text, however the
    /// input quoted them.
    fn cut_as_written<C: Iterator<Item = usize> + Clone>(&mut self, columns: impl Fn(usize) -> C, texts: &mut Spans) {
        let grid = self.grid;
        let dialect = &self.layout.dialect;
        let mut content = Vec::new();
        let mut text = Vec::new();
        texts.clear();
        for row in self.rows.clone() {
            let columns = columns(grid.width(row));
            let first = columns.clone().next().unwrap_or(usize::MAX);
            let count = columns.clone().count();
            let last = columns.clone().last().unwrap_or(first);
            let whole = grid.cell(row, first).start..grid.cell(row, last).end;
            let has_quotes = dialect.is_csv && self.scratch.data[whole.clone()].contains(&b'"');
            if last - first < count.max(1) && !has_quotes && (count < 2 || !dialect.has_blanks) {
                texts.push(whole.start, whole.end);
                continue;
            }
            text.clear();
            for column in columns {
                let written = &self.scratch.data[grid.cell(row, column)];
                if !dialect.is_csv || dialect.is_null(written) {
                    text.extend_from_slice(written);
                } else {
                    content.clear();
                    dialect.read_cell(written, &mut content);
                    dialect.write_cell(&content, &mut text);
                }
                text.extend_from_slice(dialect.separator.bytes());
            }
            let start = self.scratch.end;
            self.scratch.push(&text[..text.len() - dialect.separator.len()]);
            texts.push(start, self.scratch.end);
        }
    }
}

/// Whether a cell has the form in which its type is written. It is then left as it is, be it a valid value or not.
#[inline(always)]
fn is_written_by_value(kind: ColumnType, cell: Piece) -> bool {
    match kind {
        ColumnType::Date => has_form(cell, b"9999-99-99"),
        ColumnType::Timestamp => has_form(cell, b"9999-99-99 99:99:59"),
        ColumnType::TinyInt | ColumnType::SmallInt | ColumnType::Int | ColumnType::BigInt => {
            let [first, second] = *cell.head();
            let has_leading_zero = cell.len() > 1 && (first == b'0' || first == b'-' && second == b'0');
            !has_leading_zero && read_integer(cell).is_some()
        }
        _ => false,
    }
}

/// A digit in `form` stands for itself or any lower one.
#[inline(always)]
fn has_form<const N: usize>(cell: Piece, form: &[u8; N]) -> bool {
    let fits = |(&byte, &wanted): (&u8, &u8)| {
        let least = if wanted.is_ascii_digit() { b'0' } else { wanted };
        byte.wrapping_sub(least) <= wanted - least
    };
    cell.head::<N>().iter().zip(form).fold(cell.len() == N, |all, pair| all & fits(pair))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::slices::SliceList;

    #[test]
    fn a_cell_that_is_left_as_it_is_would_be_written_so() {
        let mut rng = fastrand::Rng::with_seed(10);
        let samples = [
            (ColumnType::Date, "0024-02-29"),
            (ColumnType::Timestamp, "2024-12-31 23:59:50"),
            (ColumnType::Int, "-10"),
        ];
        for (kind, sample) in samples {
            let changed = |_| {
                let mut text = sample.as_bytes().to_vec();
                (0..2).for_each(|_| text[rng.usize(..sample.len())] = b"00012369- T+"[rng.usize(..12)]);
                text.truncate(sample.len() - rng.usize(..2) * rng.usize(..3));
                text
            };
            let cells: SliceList = (0..5000).map(changed).collect();
            let left = cells.slices().iter().filter(|&cell| is_written_by_value(kind, cell));
            let valid = left.filter_map(|cell| Some((cell.bytes(), kind.parse(cell.bytes())?)));
            let checked = valid.inspect(|(cell, value)| {
                let mut text = Vec::new();
                value.write(&mut text);
                assert_eq!(text, *cell);
            });
            assert!(checked.count() > 200);
        }
    }
}
