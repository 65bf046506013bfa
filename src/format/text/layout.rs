//! Resolves the user's choice of columns against one input's header, and checks that rows have those columns.

use super::grid::{ColumnPlace, Grid};
use super::{Dialect, quotes};
use crate::error::cause::ReadFault;
use crate::error::show::{counted, grouped, quote};
use crate::error::{Error, Result};
use crate::format::{KeyForm, ReadPlan};
use crate::record::{Column, Header, Key, KeyRule, Selection, ValueCells, count_line_ends};
use crate::simd::slices::{Piece, Slices};

/// The most cells that a row may have if all of them are cut out. Each cell takes memory, even if it is empty.
pub(super) const MOST_CELLS: usize = 1 << 16;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Where the selected columns are in the rows of one input, and what those rows must look like.
#[derive(Clone)]
pub(super) struct TableLayout {
    pub dialect: Dialect,
    pub rule: KeyRule,
    pub selection: Selection,
    pub values: ValueCells,
    /// The partition key's columns. Empty if the key is the whole line, or there is no key.
    pub key_columns: Vec<ColumnPlace>,
    /// The order key's columns, if that differs from the partition key.
    pub order_columns: Option<Vec<ColumnPlace>>,
    /// Where each column of [`ValueCells::Columns`] is in a row.
    pub value_columns: Vec<ColumnPlace>,
    pub writes_keys_by_value: bool,
    has_named_columns: bool,
    /// The columns that every row must have, sorted by index. Each comes with the user's name for it, for error
    /// messages.
    needed: Vec<(usize, Column)>,
    /// The header line as written. A later row that equals it is skipped.
    pub header_line: Option<Vec<u8>>,
    /// The header's number of cells. It is set if a row with more cells must be refused, since its columns may have
    /// shifted.
    pub named_width: Option<usize>,
    pub refuses_open_quotes: bool,
    needs_single_lines: bool,
    keeps_empty_rows: bool,
}

impl TableLayout {
    pub fn new(plan: &ReadPlan, header: Option<&Header>) -> Result<Self> {
        let options = plan.options();
        let values = plan.needs().values.clone();
        let dialect = options.dialect();
        let rule = options.rule.clone();
        let selection = options.selection.clone();
        let mut needed = Vec::new();
        let mut find = |column: &Column| {
            let place = find(column, header, &rule)?;
            needed.push((place.needs(), column.clone()));
            Ok(place)
        };
        let keys = [&selection.partition_key, &selection.order_key];
        let [key_columns, order_columns] = keys.map(|key| match key {
            Key::Leading => Ok((0..rule.fields).map(ColumnPlace::Index).collect()),
            _ => key.columns().iter().map(|key| find(&key.column)).collect(),
        });
        let (key_columns, order_columns): (Vec<_>, Vec<_>) = (key_columns?, order_columns?);
        let mut value_columns = Vec::new();
        if let ValueCells::Columns(columns) = &values {
            for (column, in_partial) in
                columns.iter().zip((0..).map(ColumnPlace::Index).filter(|place| !key_columns.contains(place)))
            {
                value_columns.push(column.as_ref().map_or(Ok(in_partial), &mut find)?);
            }
        }
        // In plain lines, a line with too few fields is all key, as in Hadoop. In CSV or between blanks, it is an
        // error.
        if (dialect.is_csv || dialect.has_blanks) && keys.contains(&&Key::Leading) {
            needed.push((rule.fields - 1, Column::Number(rule.fields - 1)));
        }
        needed.sort_by_key(|(index, _)| *index);
        // If the whole line or the whole value is read as one text, shifted cells do no harm. Partial results for it
        // may also be wider than the header. So the width is not checked then.
        let is_whole_value =
            selection.partition_key == Key::Leading && values == ValueCells::Content && !dialect.is_csv;
        let reads_cells = selection.partition_key != Key::WholeLine;
        Ok(Self {
            header_line: header.map(|header| header.line.clone()),
            named_width: header.filter(|_| reads_cells && !is_whole_value).map(|header| header.names.len()),
            refuses_open_quotes: options.refuses_open_quotes && reads_cells && !dialect.is_csv,
            needs_single_lines: options.needs_single_lines,
            keeps_empty_rows: options.keeps_empty_rows,
            dialect,
            rule,
            order_columns: (selection.order_key != selection.partition_key).then_some(order_columns),
            writes_keys_by_value: plan.needs().key_form == KeyForm::ByValue,
            has_named_columns: plan.names().next().is_some(),
            selection,
            values,
            key_columns,
            value_columns,
            needed,
        })
    }

    /// A layout that checks an input's rows before they are rearranged, while they still have their own `dialect` and
    /// column order. `sources` gives this input's index for each column of the first header.
    pub(super) fn before_rearranging(
        &self,
        dialect: &Dialect,
        header: Option<&Header>,
        sources: Option<&[Option<usize>]>,
    ) -> Result<Self> {
        let mut own = Self { dialect: dialect.clone(), ..self.clone() };
        own.header_line = header.map(|header| header.line.clone());
        own.named_width = header.map(|header| header.names.len());
        let (Some(sources), Some(header)) = (sources, header) else { return Ok(own) };
        let lacks = |column: &Column| {
            let line = quote(&header.line);
            let first = quote(self.header_line.as_deref().unwrap_or_default());
            Error::data(format!("the header {line} lacks {column} of the first header, {first}"))
                .because(ReadFault::LacksColumn)
        };
        // A missing column is filled with an empty cell. That will not do for a key, and blanks cannot express it.
        let is_needed = |index| self.key_columns.contains(&ColumnPlace::Index(index)) || dialect.has_blanks;
        if let Some(index) = (0..sources.len()).find(|&index| sources[index].is_none() && is_needed(index)) {
            return Err(lacks(&Column::Number(index)));
        }
        for (index, column) in &mut own.needed {
            *index = sources.get(*index).copied().flatten().ok_or_else(|| lacks(column))?;
        }
        own.needed.sort_by_key(|(index, _)| *index);
        Ok(own)
    }

    /// Some if the fast line scanner is enough, because no cells need cutting. The inner value is the key rule, or None
    /// if the whole line is the key.
    pub fn plain_rule(&self) -> Option<Option<KeyRule>> {
        let Selection { partition_key: key, nulls, .. } = &self.selection;
        let values = &self.values;
        if self.dialect.is_csv
            || self.dialect.has_blanks
            || self.header_line.is_some()
            || *values != ValueCells::Uncut
            || !nulls.is_empty() && *key != Key::WholeLine
        {
            return None;
        }
        match key {
            Key::Leading => Some(Some(self.rule.clone())),
            Key::WholeLine => Some(None),
            // Column 1 alone is the same key as Hadoop's default rule gives, since every line has a first field.
            Key::Columns(_) if self.key_columns == [ColumnPlace::Index(0)] && self.rule.fields == 1 => {
                Some(Some(self.rule.clone()))
            }
            Key::Columns(_) | Key::None => None,
        }
    }

    /// Whether blank rows are skipped. To Hadoop a blank line is a record, but in CSV or with named columns it is not.
    pub(super) fn skips_blank_rows(&self) -> bool {
        (self.dialect.is_csv || self.has_named_columns) && self.selection.partition_key != Key::WholeLine
    }

    /// Whether a row is no record. Separators alone are a record if `--null ''` makes them missing cells.
    #[inline]
    pub(super) fn is_blank_row(&self, grid: &Grid, data: &[u8], row: usize) -> bool {
        if !self.dialect.is_blank_line(grid.rows(data).get(row)) {
            return false;
        }
        let is_record = match grid.width(row) {
            // CSV writes a lone empty cell in quotes.
            0 | 1 => self.keeps_empty_rows && !self.dialect.is_csv,
            _ => self.keeps_empty_rows || self.dialect.is_null(b""),
        };
        !is_record
    }

    /// Whether a line repeats the header, possibly after a byte-order mark. That happens when files were joined with
    /// `cat`.
    #[inline]
    pub(super) fn is_repeated_header(&self, line: Piece) -> bool {
        let Some(header @ [_, ..]) = self.header_line.as_deref() else { return false };
        may_be_header(line, header) && line.bytes().strip_prefix(BYTE_ORDER_MARK).unwrap_or(line.bytes()) == header
    }

    /// Whether all rows of the grid are known to be valid, so that [`Self::check_row`] can be skipped.
    pub(super) fn fits_all(&self, grid: &Grid, data: &[u8]) -> bool {
        let has_doubtful_quotes = grid.index.has_odd_quotes
            || self.needs_single_lines && grid.index.has_quoted_line_ends
            || self.refuses_open_quotes && quotes::may_open_a_cell(grid.rows(data).extent(), &self.dialect.separator);
        !has_doubtful_quotes && grid.common_width.is_some_and(|width| self.fits(width))
    }

    /// Whether a row of this many cells has every needed column, and not too many cells.
    fn fits(&self, width: usize) -> bool {
        self.needed.last().is_none_or(|(index, _)| *index < width)
            && width <= self.named_width.unwrap_or(MOST_CELLS).min(MOST_CELLS)
    }

    /// Refuses a row with broken quotes, or too few or too many cells. The error's record index counts lines from the
    /// row's start.
    pub(super) fn check_row(&self, grid: &Grid, data: &[u8], row: usize) -> Result<()> {
        if grid.index.has_odd_quotes
            && let Some(error) = grid.broken_quotes(data, row)
        {
            return Err(error);
        }
        let width = grid.width(row);
        let line = grid.rows(data).get(row);
        if self.refuses_open_quotes && quotes::may_open_a_cell(line.bytes(), &self.dialect.separator) {
            quotes::check_unquoted_row(line.bytes(), &self.dialect.separator)?;
        }
        if self.needs_single_lines && grid.index.has_quoted_line_ends && count_line_ends(line.bytes()) > 0 {
            let message = format!("a cell of {} holds a line end, which cannot cross Streaming", quote(line.bytes()));
            return Err(Error::data(message).because(ReadFault::LineEndInCell).at_record(0));
        }
        if self.fits(width) {
            return Ok(());
        }
        let is_blank_from = |start| self.dialect.is_blank(&data[start..line.end]);
        let (problem, fault) = match (self.needed.last(), self.named_width) {
            (Some((index, column)), _) if width <= *index && !is_blank_from(line.start) => {
                let other = self.rule.csv_separator(line.bytes()).filter(|_| width == 1);
                let fault = other.map_or(ReadFault::Width, |other| ReadFault::of_unsplit(line.bytes(), other));
                (format!("too few for {column}"), fault)
            }
            // Extra cells are harmless if they are all blank.
            (_, Some(names)) if width > names && !is_blank_from(grid.cell(row, names - 1).end) => {
                (format!("but the header has {names}, so they may have shifted"), ReadFault::LongRow)
            }
            _ if width > MOST_CELLS && self.values == ValueCells::Each => {
                (format!("more than the {} that can be read", grouped(MOST_CELLS as u64)), ReadFault::Width)
            }
            _ => return Ok(()),
        };
        let message = format!("{} has {}, {problem}", quote(line.bytes()), counted(width as u64, "field"));
        Err(Error::data(message).because(fault).at_record(0))
    }

    /// The indexes of the value cells in a row of `width` cells: all those that are not part of the key.
    pub fn value_cells(&self, width: usize) -> impl Iterator<Item = usize> + Clone {
        let width = if self.selection.partition_key == Key::WholeLine { 0 } else { width };
        (0..width).filter(move |&column| self.key_columns.iter().all(|place| place.in_row(width) != column))
    }

    /// False if the first byte and the length of each row show that it is neither blank nor a repeated header.
    pub(super) fn may_have_rows_to_skip(&self, rows: Slices) -> bool {
        let header = self.header_line.as_deref().unwrap_or_default();
        let separator = self.dialect.separator.bytes()[0];
        rows.iter().fold(false, |any, row| {
            let [first] = *row.head();
            any | (first <= b' ') | (first == separator) | may_be_header(row, header)
        })
    }
}

/// False if a line's first byte and length show that it is not the header, with or without a byte-order mark.
#[inline(always)]
fn may_be_header(line: Piece, header: &[u8]) -> bool {
    let [first] = *line.head();
    let header_start = header.first().copied().unwrap_or(0);
    (line.len() == header.len()) & (first == header_start) | (first == BYTE_ORDER_MARK[0])
}

fn find(column: &Column, header: Option<&Header>, rule: &KeyRule) -> Result<ColumnPlace> {
    match (column, header) {
        (Column::Number(index), _) => Ok(ColumnPlace::Index(*index)),
        (Column::FromEnd(count), None) => Ok(ColumnPlace::FromEnd(*count)),
        (Column::Name(name), None) => {
            Err(Error::usage(format!("{} is a column's name, but no header is read", quote(name)))
                .because(ReadFault::NoHeader))
        }
        (_, Some(header)) => {
            header.find(column).map(ColumnPlace::Index).map_err(|error| match rule.csv_separator(&header.line) {
                Some(separator) => error.because(ReadFault::of_unsplit(&header.line, separator)),
                None if header.names.iter().any(|name| name.starts_with(b"\"")) => error.because(ReadFault::Quoted),
                None => error,
            })
        }
    }
}
