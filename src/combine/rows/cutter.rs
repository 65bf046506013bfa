//! Cuts records into rows, and has the columns parse them.

use super::diagnosis;
use super::positions::Rows;
use super::tally::Tally;
use crate::combine::columns::Columns;
use crate::combine::op::is_marked;
use crate::combine::operation::Invalid;
use crate::combine::recipe::{MAX_COLUMNS, Recipe};
use crate::error::Result;
use crate::number::NumberError;
use crate::record::{Batch, KeyRule, is_spaces};
use crate::simd::slices::{Piece, Slices};

pub(in crate::combine) struct Cutter<'r> {
    pub recipe: &'r Recipe,
    rule: &'r KeyRule,
    pub rows: Rows,
    pub tally: Tally,
    /// Whether the first row had a value for each operation, so that an empty cell is a missing one.
    expects_value_each: bool,
    positions: Vec<u32>,
}

impl<'r> Cutter<'r> {
    pub fn new(recipe: &'r Recipe, rule: &'r KeyRule) -> Self {
        Self {
            recipe,
            rule,
            rows: Rows::default(),
            tally: Tally::default(),
            expects_value_each: false,
            positions: Vec::new(),
        }
    }

    /// For another thread, which must read rows by what the first one showed.
    pub fn fork(&self) -> Self {
        Self { expects_value_each: self.expects_value_each, ..Self::new(self.recipe, self.rule) }
    }

    /// Stages the batch's rows, up to the first fault. Empty `columns` are set by the first row.
    pub fn cut(&mut self, batch: Batch, columns: &mut Columns) -> Result<()> {
        let data = batch.lines.data;
        if columns.width() > 0 && self.cut_regular(batch, columns.width()) && stage(columns, &self.rows, data) {
            self.note_forms(data);
            return Ok(());
        }
        self.rows.clear(columns.width());
        let mut cells = Vec::new();
        let mut records = batch.lines.iter().zip(batch.keys().iter()).enumerate();
        let result = records.try_for_each(|(index, (line, key))| {
            self.cut_row(line, key, &mut cells, columns).map_err(|error| error.at_record(index))
        });
        stage(columns, &self.rows, data);
        self.note_forms(data);
        result
    }

    fn note_forms(&mut self, data: &[u8]) {
        let ([_, _, ..], [first, second, ..]) = (&self.recipe.ops[..], &self.rows.cells[..]) else { return };
        let marked = self.recipe.ops.iter().position(|op| !op.has_plain_partial());
        for (row, (first, second)) in first.starts.iter().zip(&second.starts).enumerate() {
            if first == second {
                self.tally.has_shared_value = true;
            } else if !self.tally.has_value_each {
                self.tally.has_value_each =
                    marked.is_none_or(|column| !is_marked(self.rows.cells[column].of(data).get(row)));
            }
        }
    }

    /// Cuts all rows at once. False unless they are all alike and need no tidying.
    fn cut_regular(&mut self, batch: Batch, width: usize) -> bool {
        let Self { recipe, rule: KeyRule { separator, fields: key_fields }, rows, positions, .. } = self;
        let (isa, lines) = (batch.isa, batch.lines);
        let none_end_at =
            |ends: &[u32], others: &[u32]| ends.iter().zip(others).fold(true, |all, (a, b)| all & (a != b));

        // A row whose every cell is a number is neither blank nor short, if no number holds a separator.
        let numbers_tell = recipe.spreads() && matches!(separator.bytes(), b"\t" | b"," | b";");
        let may_be_blank =
            |line: Piece| line.len() == 0 || [b' ', separator.bytes()[0]].contains(&line.data[line.start]);
        let needs_value = *key_fields > 1 || separator.len() > 1;
        if !numbers_tell
            && (lines.iter().any(may_be_blank) || needs_value && !none_end_at(batch.keys().ends, lines.ends))
        {
            return false;
        }
        if let Some(rekey) = &recipe.rekey {
            rekey.find_all(isa, batch.keys(), positions);
            if !none_end_at(positions, batch.keys().ends) {
                return false;
            }
        }

        rows.clear(width);
        rows.keys.set(batch.keys());
        let shares_one_cell = recipe.ops.len() > 1 && separator.find(self.rule.split(lines.get(0).bytes()).1).is_none();
        let (cut, shared) = rows.cells.split_at_mut(if shares_one_cell { 1 } else { width });
        let (mut previous_ends, last) = (batch.keys().ends, cut.len() - 1);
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
        line: Piece<'a>,
        key: Piece,
        cells: &mut Vec<Piece<'a>>,
        columns: &mut Columns,
    ) -> Result<()> {
        let (recipe, rule) = (self.recipe, self.rule);
        if rule.is_blank(line.bytes()) {
            return Ok(());
        }
        let value = Piece { start: (key.end + rule.separator.len()).min(line.end), ..line };
        cells.clear();
        if recipe.reads_whole_value() {
            cells.push(value);
        } else {
            let mut start = value.start;
            for cell in rule.separator.split(value.bytes()) {
                if cells.len() < MAX_COLUMNS {
                    cells.push(Piece { start, end: start + cell.len(), ..line });
                } else if !is_spaces(cell) {
                    return Err(diagnosis::too_wide(line.bytes()));
                }
                start += cell.len() + rule.separator.len();
            }
            self.fit(cells, columns.width())
                .map_err(|found| diagnosis::wrong_width(recipe, line.bytes(), found, columns.width()))?;
        }

        let new_columns = (columns.width() == 0).then(|| recipe.columns(cells.len()));
        let mut checks = new_columns.as_ref().unwrap_or(columns).all.iter().zip(&*cells).enumerate();
        match checks.find_map(|(index, (column, &cell))| Some((column.check(key, cell).err()?, index, cell))) {
            Some((Invalid::Number(NumberError::Syntax) | Invalid::JavaNumber(_), index, cell))
                if recipe.skip_invalid =>
            {
                // Operations may share the first value.
                self.tally.skip(if cell.start == cells[0].start { 0 } else { index });
                return Ok(());
            }
            Some((invalid, _, cell)) => {
                return Err(diagnosis::invalid_cell(recipe, rule, line.bytes(), cell.bytes(), invalid));
            }
            None => {}
        }
        if key.end == line.end {
            rule.check_key_survives(key.bytes(), &[key.bytes(), rule.separator.bytes()].concat())?;
        }
        if let Some(rekey) = recipe.rekey.as_ref().filter(|rekey| rekey.find(key.bytes()).is_none()) {
            return Err(diagnosis::cannot_rekey(key.bytes(), rekey));
        }

        if let Some(new_columns) = new_columns {
            *columns = new_columns;
            self.expects_value_each = cells.get(1).is_some_and(|second| second.start != cells[0].start);
            self.rows.clear(columns.width());
        }
        self.rows.keys.push(key.start, key.end);
        self.rows.cells.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell.start, cell.end));
        Ok(())
    }

    /// Leaves one cell for each column, or else gives the number of values. Trailing separators
    /// do not count. `width` is zero before the first row.
    fn fit(&self, cells: &mut Vec<Piece>, width: usize) -> Result<(), usize> {
        let values = cells.iter().rposition(|cell| !is_spaces(cell.bytes())).map_or(0, |last| last + 1);
        let width = match width {
            _ if !self.recipe.spreads() => self.recipe.ops.len(),
            0 => values.max(1),
            known => known,
        };
        // No partial has an empty number, so in a file of single values such a cell only trails.
        let only_trails =
            values == 1 && !self.expects_value_each && self.recipe.ops[1..].iter().any(|op| op.is_numeric());
        if (values..=cells.len()).contains(&width) && !only_trails {
            cells.truncate(width);
        } else if values == 0 || values == 1 && !self.recipe.spreads() {
            *cells = vec![cells[0]; width];
        } else {
            return Err(values);
        }
        Ok(())
    }
}

fn stage(columns: &mut Columns, rows: &Rows, data: &[u8]) -> bool {
    columns.all.iter_mut().zip(rows.columns(data)).all(|(column, cells)| column.stage(rows.keys.of(data), cells))
}
