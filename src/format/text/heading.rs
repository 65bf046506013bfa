//! What the top of an input says: which lines to skip, which row is the header, and what separates the cells.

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

/// How far we look where the first row does not settle how an input is read.
const MOST_ROWS: usize = 102;
const MOST_BYTES: usize = 1 << 20;

pub(super) struct Heading {
    /// None if there is to be none, or the input is blank.
    pub header: Option<Header>,
    /// How many lines come before the first record.
    pub lines: u64,
    /// The input's own. Its separator differs from the options' in CSV that has semicolons or tabs.
    pub dialect: Dialect,
}

/// Reads up to the first record.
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
    // Excel reads such a first line for the separator, and some programs write it for that.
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
    let has_rival = may_have_other && dialect.is_csv && first.cells.line.find_byteset(";\t").is_some();
    if has_rival || options.header && !top.is_plainly_header(first) {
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
    /// The number of cells up to the last that holds something.
    fn extent(&self) -> usize {
        self.cells.names.iter().rposition(|name| !is_spaces(name)).map_or(0, |last| last + 1)
    }
}

struct InputTop<'r, 'a> {
    reader: &'r mut TextReader<'a>,
    plan: &'r ReadPlan,
    options: &'r SourceOptions,
    /// The lines that have been taken.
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

    /// `skips` sees each line and its number. Quotes count for nothing, since what is skipped need not be CSV.
    /// `skips` is first asked about an empty line, so that a slow producer's next line is not awaited in vain.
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

    /// The next rows, which stay to be read. A fault only ends the list, unless it leaves no row to be the header.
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

    /// Whether a row holds every name asked for. With no name to go by, any row of several cells does: a title has one.
    fn is_plainly_header(&self, row: &TopRow) -> bool {
        match self.plan.names().count() {
            0 => row.extent() > 1,
            names => self.names_in(row) == names,
        }
    }

    /// Where the table starts, if this separator is in each of its rows.
    fn table_start(&self, rows: &[TopRow]) -> Option<u64> {
        let is_split = |row: &TopRow| row.cells.names.len() > 1;
        let header = || rows.iter().position(|row| self.is_plainly_header(row)).or(rows.iter().position(is_split));
        let table = &rows[if self.options.header { header()? } else { 0 }..];
        table.first().filter(|_| table.iter().all(is_split)).map(|row| row.line)
    }

    /// The other separator that splits every row from the earliest line on, with that line and its rows.
    fn best_rival(&mut self, own: &Dialect) -> Result<Option<(u64, Dialect, Vec<TopRow>)>> {
        let mut rivals = Vec::new();
        for separator in if own.is_csv { *b";\t" } else { *b",;" } {
            let dialect = Dialect { separator: Delimiter::new(&[separator], "a separator")?, ..own.clone() };
            let rows = match self.peek(&dialect, MOST_ROWS) {
                Err(error) if error.kind() == ErrorKind::Data && error.line().is_some() => continue,
                rows => rows?,
            };
            rivals.extend(self.table_start(&rows).map(|start| (start, dialect, rows)));
        }
        Ok(rivals.into_iter().min_by_key(|(start, ..)| *start))
    }

    /// Changes to a separator that splits every row, where ours does not. Without CSV, that is an error.
    fn try_other_separators(&mut self, dialect: &mut Dialect, rows: &mut Vec<TopRow>) -> Result<()> {
        let Some((start, other, other_rows)) = self.best_rival(dialect)? else { return Ok(()) };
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

    /// What stands above the header must plainly be no table, or its records would be lost in silence.
    fn find_header(&self, rows: &[TopRow]) -> Result<usize> {
        let is_named = self.plan.names().next().is_some();
        let Some(index) = rows.iter().position(|row| self.is_plainly_header(row)) else {
            // The caller's error lists this row's names. The last of equals would be a record.
            let likeliest = rows.iter().enumerate().rev().max_by_key(|(_, row)| (self.names_in(row), row.extent()));
            return Ok(likeliest.map_or(0, |(index, _)| index));
        };
        let header = &rows[index];
        let next = rows.get(index + 1);
        let is_set_apart = header.follows_blank
            && next.is_none_or(|next| !next.follows_blank && (is_named || next.cells.names.len() > 1));
        let is_comment = |row: &TopRow| row.cells.line.starts_with(b"# ");
        let follows_comments = rows[..index].iter().all(is_comment) && !is_comment(header);
        let rival = rows[..index].iter().find(|row| !is_named || row.extent() >= header.extent());
        let Some(rival) = rival.filter(|_| !is_set_apart && !follows_comments) else { return Ok(index) };
        let text = quote(&rival.cells.line);
        let line = header.line;
        let error = match self.plan.names().find(|name| rival.cells.matches(name).is_empty()) {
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
        Err(self.at(rival, error.because(ReadFault::Title(line - 1))))
    }
}

fn has_only_decimal_commas(line: &[u8]) -> bool {
    let is_digit = |at: usize| line.get(at).is_some_and(u8::is_ascii_digit);
    memchr::memchr_iter(b',', line).all(|at| is_digit(at.wrapping_sub(1)) && is_digit(at + 1))
}
