//! Reads the top of an input, to find the lines to skip, the header row and the separator.

use bstr::ByteSlice;

use super::grid::Grid;
use super::layout::MOST_CELLS;
use super::reader::TextReader;
use super::{Dialect, quotes};
use crate::error::cause::ReadFault;
use crate::error::show::{counted, grouped, quote};
use crate::error::{Error, ErrorKind, Result};
use crate::format::{ReadPlan, SourceOptions};
use crate::io::{Chunk, Limits};
use crate::record::{Delimiter, Header, Key, count_line_ends, first_line, is_spaces};

/// How far to look ahead if the first row does not settle the header or the separator.
const MOST_ROWS: usize = 102;
const MOST_BYTES: usize = 1 << 20;

pub(super) struct Heading {
    /// None if no header was asked for, or the input is blank.
    pub header: Option<Header>,
    /// How many lines come before the first record.
    pub lines: u64,
    /// This input's dialect. Its separator differs from the options' if a CSV file turns out to use semicolons or tabs.
    pub dialect: Dialect,
}

/// Consumes everything before the first record: skipped lines, a title and the header.
pub(super) fn read(reader: &mut TextReader, plan: &ReadPlan, is_named_csv: bool) -> Result<Heading> {
    let options = plan.options();
    let mut top = InputTop { reader, plan, options, lines: 0 };
    let mut dialect = options.dialect();
    if options.skip_lines > 0 {
        top.check_may_drop("the lines that are skipped")?;
    }
    top.skip_while(|_, number| number <= options.skip_lines)?;
    let reads_cells = dialect.is_csv || options.selection.partition_key != Key::WholeLine;
    let may_have_other = options.separator_is_open && reads_cells && (dialect.is_csv || options.header || is_named_csv);
    if options.header {
        top.skip_while(|line, _| dialect.is_blank(line))?;
    } else if !may_have_other {
        return Ok(Heading { header: None, lines: top.lines, dialect });
    }

    let mut rows = top.peek(&dialect, 1)?;
    // Some programs start a CSV file with a line such as `sep=;`, which tells Excel the separator. Skip it.
    if let Some(TopRow { cells, line: 1, .. }) = rows.first().filter(|_| dialect.is_csv)
        && let [b's', b'e', b'p', b'=', b',' | b';' | b'\t'] = cells.line[..]
    {
        top.check_may_drop("its sep= line")?;
        top.skip_while(|line, number| number == 1 || dialect.is_blank(line) && options.header)?;
        rows = top.peek(&dialect, 1)?;
    }
    let Some(first) = rows.first() else { return Ok(Heading { header: None, lines: top.lines, dialect }) };
    if may_have_other && is_named_csv && !dialect.is_csv && first.cells.names.len() == 1 {
        let message = format!("the file is named as CSV, and {} has no tab", quote(&first.cells.line));
        return Err(top.at(first, Error::data(message).because(ReadFault::NamedCsv)));
    }
    let has_other_separator = may_have_other && dialect.is_csv && first.cells.line.find_byteset(";\t").is_some();
    if has_other_separator || options.header && !top.is_plainly_header(first) {
        rows = top.peek(&dialect, MOST_ROWS)?;
        if may_have_other {
            top.try_other_separators(&mut dialect, &mut rows)?;
        }
    }
    let header = options.header.then(|| top.take_header(rows, &dialect)).transpose()?;
    Ok(Heading { header, lines: top.lines, dialect })
}

/// A row near the top that is not blank.
struct TopRow {
    cells: Header,
    /// The number of the line on which the row starts.
    line: u64,
    follows_blank: bool,
}

impl TopRow {
    /// The number of cells, not counting blank ones at the end.
    fn extent(&self) -> usize {
        self.cells.names.iter().rposition(|name| !is_spaces(name)).map_or(0, |last| last + 1)
    }
}

struct InputTop<'r, 'a> {
    reader: &'r mut TextReader<'a>,
    plan: &'r ReadPlan,
    options: &'r SourceOptions,
    /// How many lines have been consumed.
    lines: u64,
}

impl InputTop<'_, '_> {
    fn fill(&mut self, chunk: &mut Chunk, dialect: Option<&Dialect>) -> Result<bool> {
        let limits = Limits { chunk_size: 16 << 10, fills: false, ..self.plan.limits() };
        self.reader.fill(chunk, dialect, self.options.isa, limits)
    }

    fn check_may_drop(&self, what: &str) -> Result<()> {
        self.options.check_is_not_replaced(&self.reader.name, &format!("delete {what}"))
    }

    fn at(&self, row: &TopRow, error: Error) -> Error {
        error.at_line(&self.reader.name, row.line)
    }

    /// Consumes lines while `skips` returns true for the line and its number. Quotes are ignored, since a title need
    /// not be valid CSV.
    ///
    /// Before reading a line, this asks `skips` about an empty line with that number. If even that would not be
    /// skipped, it returns at once, and does not wait for a slow producer.
    fn skip_while(&mut self, skips: impl Fn(&[u8], u64) -> bool) -> Result<()> {
        let mut chunk = Chunk::default();
        while skips(b"", self.lines + 1)
            && (!chunk.records.is_empty()
                || self.fill(&mut chunk, None).map_err(|error| error.located(&self.reader.name, self.lines + 1))?)
            && let Some((line, rest)) = first_line(&chunk.data[chunk.records.clone()])
            && skips(line, self.lines + 1)
        {
            chunk.records.start = chunk.records.end - rest.len();
            self.lines += 1;
        }
        self.reader.unread(&chunk.data[chunk.records]);
        Ok(())
    }

    /// Returns up to `count` rows that are not blank, without consuming them. Bad data just ends the list, and is
    /// reported later when it is read for real. It is an error here only if a header is needed and no row came before
    /// it.
    fn peek(&mut self, dialect: &Dialect, count: usize) -> Result<Vec<TopRow>> {
        let mut chunk = Chunk::default();
        let mut grid = Grid::default();
        let mut text = Vec::new();
        let mut rows = Vec::new();
        let mut line = self.lines + 1;
        let mut follows_blank = false;
        let mut fault = Ok(());
        let mut taken = 0;
        while rows.len() < count && taken < MOST_BYTES {
            if chunk.records.is_empty() {
                let filled = self.fill(&mut chunk, Some(dialect));
                if filled.as_ref().is_err_and(|error| error.record().is_none()) {
                    return filled.map(|_| rows);
                }
                text.extend_from_slice(&chunk.data[chunk.records.clone()]);
                if !matches!(filled, Ok(true)) {
                    fault = filled.map(drop).map_err(|error| error.located(&self.reader.name, line));
                    break;
                }
            }
            let Chunk { data, records } = &mut chunk;
            grid.fill(self.options.isa, dialect, data, &mut records.clone(), 1);
            records.start = grid.row_start(1).min(records.end);
            let row = grid.rows(data).get(0).bytes();
            let is_blank = dialect.is_blank(row);
            if !is_blank {
                let cells = Header { line: row.to_vec(), names: grid.contents(dialect, data, 0, MOST_CELLS + 1) };
                rows.push(TopRow { cells, line, follows_blank });
            }
            (line, follows_blank, taken) = (line + 1 + count_line_ends(row) as u64, is_blank, taken + row.len() + 1);
        }
        self.reader.unread(&text);
        if rows.is_empty() && self.options.header { fault.map(|()| rows) } else { Ok(rows) }
    }

    fn names_in(&self, row: &TopRow) -> usize {
        self.plan.names().filter(|name| !row.cells.matches(name).is_empty()).count()
    }

    /// Whether a row is clearly the header: it has every column name that the options use. If they use none, any row of
    /// two or more cells will do, since a title has only one.
    fn is_plainly_header(&self, row: &TopRow) -> bool {
        match self.plan.names().count() {
            0 => row.extent() > 1,
            names => self.names_in(row) == names,
        }
    }

    /// The line on which the table starts, if `rows` were cut at a plausible separator: one that splits every row from
    /// there on.
    fn table_start(&self, rows: &[TopRow]) -> Option<u64> {
        let is_split = |row: &TopRow| row.cells.names.len() > 1;
        let header = || rows.iter().position(|row| self.is_plainly_header(row)).or(rows.iter().position(is_split));
        let table = &rows[if self.options.header { header()? } else { 0 }..];
        table.first().filter(|_| table.iter().all(is_split)).map(|row| row.line)
    }

    /// Tries the other usual separators. Returns the one that splits every row from the earliest line on, with that
    /// line and the rows as it cuts them.
    fn best_other_separator(&mut self, own: &Dialect) -> Result<Option<(u64, Dialect, Vec<TopRow>)>> {
        let mut candidates = Vec::new();
        for separator in if own.is_csv { *b";\t" } else { *b",;" } {
            let dialect = Dialect { separator: Delimiter::new(&[separator], "a separator")?, ..own.clone() };
            let rows = match self.peek(&dialect, MOST_ROWS) {
                Err(error) if error.kind() == ErrorKind::Data && error.line().is_some() => continue,
                rows => rows?,
            };
            candidates.extend(self.table_start(&rows).map(|start| (start, dialect, rows)));
        }
        Ok(candidates.into_iter().min_by_key(|(start, ..)| *start))
    }

    /// Checks whether another separator fits the rows better than ours. CSV then switches to it. For any other format,
    /// or if both fit, it is an error.
    fn try_other_separators(&mut self, dialect: &mut Dialect, rows: &mut Vec<TopRow>) -> Result<()> {
        let Some((start, other, other_rows)) = self.best_other_separator(dialect)? else { return Ok(()) };
        let mut table = other_rows.iter().filter(|row| row.line >= start).map(|row| &row.cells.line[..]);
        let first = table.clone().next().unwrap_or_default();
        let separator = other.separator.bytes()[0];
        let own_start = self.table_start(rows).unwrap_or(u64::MAX);
        let (problem, fault) = if start < own_start && dialect.is_csv {
            let loss = format!("turn each {} into a comma, unless -t names it", quote(&[separator]));
            self.options.check_is_not_replaced(&self.reader.name, &loss)?;
            *dialect = other;
            *rows = other_rows;
            return Ok(());
        } else if start < own_start {
            ("has no tab between its cells", ReadFault::of_unsplit(first, separator))
        } else if start == own_start && dialect.is_csv && table.all(has_only_decimal_commas) {
            ("may have decimal commas, or commas between its cells", ReadFault::TwoSeparators(separator))
        } else {
            return Ok(());
        };
        Err(Error::data(format!("{} {problem}", quote(first))).because(fault).at_line(&self.reader.name, start))
    }

    fn take_header(&mut self, mut rows: Vec<TopRow>, dialect: &Dialect) -> Result<Header> {
        let index = self.find_header(&rows)?;
        if index > 0 {
            self.check_may_drop("the lines above its header")?;
        }
        let row = rows.swap_remove(index);
        if row.cells.names.len() > MOST_CELLS {
            let message =
                format!("the header has more than the {} columns that can be read", grouped(MOST_CELLS as u64));
            return Err(self.at(&row, Error::data(message).because(ReadFault::Width)));
        }
        if self.options.refuses_open_quotes && !dialect.is_csv {
            quotes::check_unquoted_row(&row.cells.line, &dialect.separator).map_err(|error| self.at(&row, error))?;
        }
        let last_line = row.line + count_line_ends(&row.cells.line) as u64;
        self.skip_while(|_, number| number <= last_line)?;
        Ok(row.cells)
    }

    /// The index of the header among `rows`. Rows above it are dropped, so they must clearly be a title or comments. If
    /// one could be part of a table, that is an error.
    fn find_header(&self, rows: &[TopRow]) -> Result<usize> {
        let is_named = self.plan.names().next().is_some();
        let Some(index) = rows.iter().position(|row| self.is_plainly_header(row)) else {
            // No row has all the names. Pick the likeliest, whose names the caller's error will list. Among ties, pick
            // the first, since later rows are records.
            let likeliest = rows.iter().enumerate().rev().max_by_key(|(_, row)| (self.names_in(row), row.extent()));
            return Ok(likeliest.map_or(0, |(index, _)| index));
        };
        let header = &rows[index];
        let next = rows.get(index + 1);
        let is_set_apart = header.follows_blank
            && next.is_none_or(|next| !next.follows_blank && (is_named || next.cells.names.len() > 1));
        let is_comment = |row: &TopRow| row.cells.line.starts_with(b"# ");
        let follows_comments = rows[..index].iter().all(is_comment) && !is_comment(header);
        let earlier_row = rows[..index].iter().find(|row| !is_named || row.extent() >= header.extent());
        let Some(earlier_row) = earlier_row.filter(|_| !is_set_apart && !follows_comments) else { return Ok(index) };
        let text = quote(&earlier_row.cells.line);
        let line = header.line;
        let error = match self.plan.names().find(|name| earlier_row.cells.matches(name).is_empty()) {
            Some(name) => {
                Error::usage(format!("no column of {text} is named {}, only a cell of line {line}", quote(name)))
            }
            None => {
                let cells = counted(header.extent() as u64, "cell");
                Error::data(format!(
                    "{text} may be a title or a header, since it has one name and line {line} has {cells}"
                ))
            }
        };
        Err(self.at(earlier_row, error.because(ReadFault::Title(line - 1))))
    }
}

fn has_only_decimal_commas(line: &[u8]) -> bool {
    let is_digit = |at: usize| line.get(at).is_some_and(u8::is_ascii_digit);
    memchr::memchr_iter(b',', line).all(|at| is_digit(at.wrapping_sub(1)) && is_digit(at + 1))
}
