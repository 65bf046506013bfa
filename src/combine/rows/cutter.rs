//! Cuts records into rows, and has the columns parse them.

use bstr::ByteSlice;

use super::positions::RowSpans;
use super::skipped::SkippedRows;
use super::{diagnosis, whole_lines};
use crate::combine::columns::StateColumns;
use crate::combine::nullable::NO_VALUE;
use crate::combine::op::{MARK, Op, is_marked};
use crate::combine::operation::Invalid;
use crate::combine::recipe::{MAX_COLUMNS, PartialSign, Recipe};
use crate::combine::shape::{Cut, RowShape, ValueLayout};
use crate::error::Result;
use crate::number::NumberError;
use crate::record::{Batch, Key, KeyRule, is_spaces};
use crate::simd::Isa;
use crate::simd::slices::{Piece, Slices};

pub(in crate::combine) struct RowCutter<'r> {
    pub recipe: &'r Recipe,
    shape: &'r RowShape,
    pub rows: RowSpans,
    pub skipped: SkippedRows,
    positions: Vec<u32>,
}

#[derive(Clone, Copy)]
struct ValueCell<'a> {
    text: Piece<'a>,
    is_null: bool,
}

impl<'r> RowCutter<'r> {
    pub fn new(recipe: &'r Recipe, shape: &'r RowShape) -> Self {
        let is_scattered = shape.dialect.is_csv || matches!(shape.cut, Cut::PerOp | Cut::Each);
        let rows = RowSpans { is_scattered, ..RowSpans::default() };
        Self { recipe, shape, rows, skipped: SkippedRows::default(), positions: Vec::new() }
    }

    pub fn fork(&self) -> Self {
        Self::new(self.recipe, self.shape)
    }

    /// Cuts and stages the batch's rows, up to the first bad one. If there are no `columns` yet, the first row decides
    /// how many.
    pub fn cut(&mut self, batch: Batch, columns: &mut StateColumns) -> Result<()> {
        let data = batch.lines.data;
        let width = columns.width();
        let is_regular = match self.shape.cut {
            Cut::WholeLine => {
                if width == 0 {
                    *columns = self.recipe.columns(1);
                }
                whole_lines::cut(batch, &self.shape.count_mark(), &mut self.rows);
                true
            }
            Cut::AfterKey => width > 0 && self.cut_regular(batch, width),
            Cut::PerOp | Cut::Each => width > 0 && self.take_regular(batch, width),
        };
        if is_regular
            && self.has_known_layout(data)
            && !self.may_hide_partials(batch)
            && stage(batch.isa, columns, &self.rows, data)
        {
            return Ok(());
        }
        self.rows.clear(columns.width());
        let mut cells = Vec::new();
        let result = (0..batch.len())
            .try_for_each(|row| self.cut_row(batch, row, &mut cells, columns).map_err(|error| error.at_record(row)));
        stage(batch.isa, columns, &self.rows, data);
        result
    }

    /// Whether the rows that were cut at once have the same [`ValueLayout`] as all earlier rows.
    fn has_known_layout(&self, data: &[u8]) -> bool {
        let Some(sign) = self.recipe.partial_sign() else { return true };
        let cells = &self.rows.cells;
        let known = self.shape.layout.get();
        if cells[0].starts == cells[1].starts {
            return known == Some(&ValueLayout::Shared);
        }
        known == Some(&ValueLayout::Each)
            || match sign {
                PartialSign::Mark(column) | PartialSign::Space(column) => {
                    cells[column].of(data).iter().all(shows_a_partial)
                }
                PartialSign::EmptyCell => false,
            }
    }

    /// Whether a row that was cut at once may hold a marked partial result that no operation reads as one.
    fn may_hide_partials(&self, batch: Batch) -> bool {
        let is_read = |row| self.rows.columns(batch.lines.data).any(|cells| is_marked(cells.get(row)));
        self.could_miss_partials() && batch.lines.extent().contains_str(MARK) && !(0..self.rows.len()).all(is_read)
    }

    /// Whether a partial result could pass for plain text. It cannot where a number is expected, or in a whole line.
    fn could_miss_partials(&self) -> bool {
        self.shape.cut != Cut::WholeLine
            && self.shape.frames.is_none()
            && !self.recipe.ops.iter().all(|op| op.is_numeric())
    }

    /// Refuses a row that has a stray partial result, or whose [`ValueLayout`] differs from that of earlier rows.
    fn check_form(&self, line: Piece, cells: &[ValueCell], has_more_cells: bool, is_first: bool) -> Result<()> {
        let Self { recipe, shape, .. } = self;
        if self.could_miss_partials() && !cells.iter().any(|cell| is_marked(cell.text)) {
            // A key may look like a mark. Only a first row with no separator is taken for a partial result that has no
            // key.
            let may_be_keyless = is_first && shape.rule.separator.find(line.bytes()).is_none();
            let mut others = shape.rule.separator.split(line.bytes()).skip(usize::from(!may_be_keyless));
            if others.any(|cell| cell.starts_with(MARK)) {
                return Err(diagnosis::stray_partial(line.bytes()));
            }
        }
        let Some(sign) = recipe.partial_sign() else { return Ok(()) };
        let is_partial = match sign {
            PartialSign::Mark(column) | PartialSign::Space(column) => shows_a_partial(cells[column].text),
            PartialSign::EmptyCell => has_more_cells,
        };
        let layout = match cells {
            [first, second, ..] if first.text.start == second.text.start => ValueLayout::Shared,
            _ if is_partial => ValueLayout::Partial,
            _ => ValueLayout::Each,
        };
        shape.first_layout.get_or_init(|| layout);
        if layout == ValueLayout::Partial || *shape.layout.get_or_init(|| layout) == layout {
            return Ok(());
        }
        Err(diagnosis::mixed_layouts(shape, line.bytes(), layout))
    }

    /// Takes all rows at once, as the reader cut them. False unless they are all alike and need no tidying.
    fn take_regular(&mut self, batch: Batch, width: usize) -> bool {
        let cut = batch.value_columns();
        let shape = self.shape;
        let shares_one_cell = shape.cut == Cut::Each && cut.len() == 1 && self.recipe.ops.len() > 1;
        let has_blank = || batch.lines.iter().any(|line| shape.dialect.is_blank_line(line));
        let has_short_key = || batch.keys().ends.iter().zip(batch.lines.ends).any(|(key, line)| key == line);
        if cut.len() != width && !shares_one_cell
            || shape.frames.is_none() && has_blank()
            || self.keys_may_be_short() && (shape.rule.fields > 1 || shape.rule.separator.len() > 1) && has_short_key()
            || !self.can_rekey(batch)
            || batch.keys().iter().take_while(|_| self.keys_may_blur()).any(|key| self.is_blurred(key))
        {
            return false;
        }
        self.rows.clear(width);
        self.rows.keys.set(batch.keys());
        for (column, cells) in cut.cycle().take(width).enumerate() {
            self.rows.cells[column].set(cells.slices);
            let lengths = cells.slices.starts.iter().zip(cells.slices.ends).map(|(start, end)| end - start);
            let may_have_no_value = || lengths.fold(false, |any, len| any | (len == NO_VALUE.len() as u32));
            if self.recipe.has_nulls && (!cells.nulls.is_empty() || may_have_no_value()) {
                let cells =
                    cells.slices.iter().enumerate().map(|(row, text)| ValueCell { text, is_null: cells.is_null(row) });
                self.rows.missing[column].extend(cells.map(is_missing(self.recipe, column)));
            }
        }
        true
    }

    /// Whether a line may have too few fields for its key. Hadoop then takes the whole line as the key.
    fn keys_may_be_short(&self) -> bool {
        self.shape.key == Key::Leading && self.shape.keys_start_lines()
    }

    /// Whether different cells may join to the same key. With `::` as the separator, `a:` and `b` do, as `a` and `:b`
    /// do.
    fn keys_may_blur(&self) -> bool {
        matches!(self.shape.key, Key::Columns(_)) && self.shape.rule.fields > 1 && self.shape.rule.separator.len() > 1
    }

    fn is_blurred(&self, key: Piece) -> bool {
        self.shape.rule.separator.count_overlapping(key.bytes()) >= self.shape.rule.fields
    }

    fn can_rekey(&mut self, batch: Batch) -> bool {
        self.recipe.rekey.as_ref().is_none_or(|rekey| {
            rekey.find_all(batch.isa, batch.keys(), &mut self.positions);
            none_end_at(&self.positions, batch.keys().ends)
        })
    }

    /// Cuts all rows out of plain lines at once. False unless they are all alike and need no tidying.
    fn cut_regular(&mut self, batch: Batch, width: usize) -> bool {
        let recipe = self.recipe;
        let rule = &self.shape.rule;
        let isa = batch.isa;
        let lines = batch.lines;
        let KeyRule { separator, fields: key_fields } = rule;

        // A row whose every cell is a number is neither blank nor short, if no number holds a separator.
        let numbers_tell = recipe.applies_to_each_column() && matches!(separator.bytes(), b"\t" | b"," | b";");
        let may_be_blank =
            |line: Piece| line.len() == 0 || [b' ', separator.bytes()[0]].contains(&line.data[line.start]);
        let needs_value = *key_fields > 1 || separator.len() > 1;
        if !numbers_tell
            && (lines.iter().any(may_be_blank) || needs_value && !none_end_at(batch.keys().ends, lines.ends))
        {
            return false;
        }
        if !self.can_rekey(batch) {
            return false;
        }

        let rows = &mut self.rows;
        rows.clear(width);
        rows.keys.set(batch.keys());
        let shares_one_cell = recipe.ops.len() > 1 && separator.find(rule.split(lines.get(0).bytes()).1).is_none();
        let (cut, shared) = rows.cells.split_at_mut(if shares_one_cell { 1 } else { width });
        let mut previous_ends = batch.keys().ends;
        let last = cut.len() - 1;
        for (column, cells) in cut.iter_mut().enumerate() {
            separator.next_starts(previous_ends, lines.ends, &mut cells.starts);
            if column == last && (numbers_tell || recipe.reads_whole_value()) {
                cells.ends.extend_from_slice(lines.ends);
            } else {
                separator.find_all(isa, Slices { starts: &cells.starts, ..lines }, &mut cells.ends);
                if !(if column == last { cells.ends == lines.ends } else { none_end_at(&cells.ends, lines.ends) }) {
                    return false;
                }
            }
            previous_ends = &cells.ends;
        }
        shared.iter_mut().for_each(|cells| cells.set(cut[0].of(lines.data)));
        true
    }

    /// Adds one record's row, unless it is blank or to be skipped.
    fn cut_row<'a>(
        &mut self,
        batch: Batch<'a>,
        row: usize,
        cells: &mut Vec<ValueCell<'a>>,
        columns: &mut StateColumns,
    ) -> Result<()> {
        let recipe = self.recipe;
        let shape = self.shape;
        let line = batch.lines.get(row);
        let key = batch.keys().get(row);
        if shape.frames.is_none() && shape.dialect.is_blank(line.bytes()) && !recipe.refuses_blank_lines {
            return Ok(());
        }
        self.find_cells(batch, row, cells)?;
        let found = cells.len();
        if shape.cut != Cut::PerOp && !recipe.reads_whole_value() {
            let width = if columns.width() == 0 { shape.named_values } else { columns.width() };
            self.fit(cells, width)
                .map_err(|found| diagnosis::wrong_width(recipe, shape, line.bytes(), found, width))?;
        }

        let new_columns = (columns.width() == 0).then(|| recipe.columns(cells.len()));
        let checks = new_columns.as_ref().unwrap_or(columns).all.iter().zip(&*cells).enumerate();
        let mut checks = checks.filter(|&(index, (_, &cell))| !is_missing(recipe, index)(cell));
        match checks.find_map(|(index, (column, cell))| Some((column.check(key, cell.text).err()?, index, cell.text))) {
            Some((Invalid::Number(NumberError::Syntax) | Invalid::JavaNumber(_), index, cell))
                if recipe.skip_invalid =>
            {
                // Operations may share the first value.
                let is_shared = recipe.read.is_empty() && cell.start == cells[0].text.start;
                self.skipped.skip(if is_shared { 0 } else { index });
                return Ok(());
            }
            Some((invalid, _, cell)) => {
                return Err(diagnosis::invalid_cell(recipe, shape, line.bytes(), cell.bytes(), invalid));
            }
            None => {}
        }
        if self.keys_may_be_short() && key.end == line.end {
            shape.rule.check_key_survives(key.bytes(), &[key.bytes(), shape.rule.separator.bytes()].concat())?;
        }
        if self.keys_may_blur() && self.is_blurred(key) {
            return Err(diagnosis::blurred_key(key.bytes()));
        }
        if let Some(rekey) = recipe.rekey.as_ref().filter(|rekey| rekey.find(key.bytes()).is_none()) {
            return Err(diagnosis::cannot_rekey(key.bytes(), rekey));
        }

        self.check_form(line, cells, found > cells.len(), new_columns.is_some())?;

        if let Some(new_columns) = new_columns {
            *columns = new_columns;
            self.rows.clear(columns.width());
        }
        self.rows.keys.push(key.start, key.end);
        for (column, &cell) in cells.iter().enumerate() {
            self.rows.cells[column].push(cell.text.start, cell.text.end);
            self.rows.missing[column].extend(recipe.has_nulls.then(|| is_missing(recipe, column)(cell)));
        }
        Ok(())
    }

    /// A record's value cells. It has at least an empty one.
    fn find_cells<'a>(&self, batch: Batch<'a>, row: usize, cells: &mut Vec<ValueCell<'a>>) -> Result<()> {
        let line = batch.lines.get(row);
        let separator = &self.shape.rule.separator;
        cells.clear();
        let mut push = |text: Piece<'a>, is_null| {
            if cells.len() < MAX_COLUMNS {
                cells.push(ValueCell { text, is_null });
            } else if !is_spaces(text.bytes()) {
                return Err(diagnosis::too_wide(line.bytes()));
            }
            Ok(())
        };
        if self.shape.cut != Cut::AfterKey {
            return match batch.value_columns() {
                cut if cut.len() == 0 => push(line.skip(line.len()), self.shape.dialect.is_null(b"")),
                mut cut => cut.try_for_each(|cut| push(cut.slices.get(row), cut.is_null(row))),
            };
        }
        let value = Piece { start: (batch.keys().get(row).end + separator.len()).min(line.end), ..line };
        if self.recipe.reads_whole_value() {
            return push(value, false);
        }
        let mut start = value.start;
        for cell in separator.split(value.bytes()) {
            push(Piece { start, end: start + cell.len(), ..line }, false)?;
            start += cell.len() + separator.len();
        }
        Ok(())
    }

    /// Leaves one cell for each column. If that is impossible, the error is the number of values found. Trailing
    /// separators do not count, unless an empty cell means a missing value. `width` is zero until a header or a row has
    /// set it.
    fn fit(&self, cells: &mut Vec<ValueCell>, width: usize) -> Result<(), usize> {
        let up_to_last = |is_it: fn(&ValueCell) -> bool| cells.iter().rposition(is_it).map_or(0, |last| last + 1);
        let values = up_to_last(|cell| !is_spaces(cell.text.bytes()));
        let nulls = up_to_last(|cell| cell.is_null);
        let width = match width {
            _ if !self.recipe.applies_to_each_column() => self.recipe.ops.len(),
            0 => values.max(nulls).max(1),
            known => known,
        };
        // With `sum,max`, the row `k,1,` may be one value and a trailing separator, or two with the second empty.
        // It is the latter where that is no error: where the cell is missing, or such rows are to be dropped.
        let only_trails = values == 1
            && match self.shape.layout.get() {
                _ if self.shape.named_values > 0 => self.shape.named_values == 1 && width > 1,
                Some(ValueLayout::Each) => false,
                _ => {
                    nulls < width && !self.recipe.skip_invalid && self.recipe.ops[1..].iter().any(|op| op.is_numeric())
                }
            };
        if (values..=cells.len()).contains(&width) && !only_trails {
            cells.truncate(width);
        } else if values == 0 || values == 1 && !self.recipe.applies_to_each_column() {
            *cells = vec![cells[0]; width];
        } else {
            return Err(values);
        }
        Ok(())
    }
}

/// Tells whether a column passes over a cell. A count that names no column counts records, whatever they hold.
fn is_missing(recipe: &Recipe, column: usize) -> impl Fn(ValueCell) -> bool {
    let has_nulls = recipe.has_nulls;
    let heeds_nulls = recipe.op(column) != Op::Count || !recipe.read.is_empty();
    move |ValueCell { text, is_null }| {
        has_nulls && (is_null && heeds_nulls || is_marked(text) && text.bytes() == NO_VALUE)
    }
}

/// Whether the cell that a [`PartialSign`] names is that of a partial result.
fn shows_a_partial(cell: Piece) -> bool {
    is_marked(cell) || cell.bytes().ends_with(b" ")
}

fn none_end_at(ends: &[u32], others: &[u32]) -> bool {
    ends.iter().zip(others).fold(true, |all, (end, other)| all & (end != other))
}

fn stage(isa: Isa, columns: &mut StateColumns, rows: &RowSpans, data: &[u8]) -> bool {
    columns.all.iter_mut().zip(rows.columns(data)).zip(&rows.missing).all(|((column, cells), missing)| {
        column.set_missing(missing);
        column.stage(isa, rows.keys.of(data), cells)
    })
}
