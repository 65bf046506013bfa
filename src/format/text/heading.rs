//! What comes before an input's records: lines to skip, a title, and the header.

use super::Dialect;
use super::grid::Grid;
use super::reader::TextReader;
use crate::error::cause::ReadFault;
use crate::error::show::{counted, quote};
use crate::error::{Error, Result};
use crate::format::{Format, Reading, SourceOptions};
use crate::io::Chunk;
use crate::record::{Header, count_line_ends, first_line, is_spaces};

/// How many lines that are not blank may come before a header.
const MOST_NOTES: usize = 100;

/// A line that might be the header.
struct Candidate {
    header: Header,
    /// From 1.
    line: u64,
}

impl Candidate {
    fn filled_cells(&self) -> usize {
        self.header.names.iter().filter(|name| !is_spaces(name)).count()
    }
}

/// The header, unless there is to be none or the input is blank, and the number of lines taken.
pub(super) fn read(reader: &mut TextReader, reading: Reading) -> Result<(Option<Header>, u64)> {
    let options = reading.options;
    let mut rows = Rows { reader, reading, dialect: options.dialect(), chunk: Chunk::default(), lines: 0 };
    rows.skip_lines()?;
    let header = match options.header {
        false => None,
        true if options.selection.names().next().is_some() => rows.search()?,
        true => rows.take_first()?,
    };
    let Rows { reader, chunk, lines, .. } = rows;
    reader.unread(&chunk.data[chunk.records]);
    Ok((header, lines))
}

struct Rows<'r, 'a, 'm> {
    reader: &'r mut TextReader<'a>,
    reading: Reading<'r, 'm>,
    dialect: Dialect,
    chunk: Chunk,
    /// Those that have been taken.
    lines: u64,
}

impl Rows<'_, '_, '_> {
    /// False at the end of the input.
    fn fill(&mut self, format: Format) -> Result<bool> {
        if !self.chunk.records.is_empty() {
            return Ok(true);
        }
        // A stage may still change the size of its chunks once it has seen the header.
        let options = SourceOptions { fills_chunks: false, chunk_size: 16 << 10, ..self.reading.options.clone() };
        self.reader.fill(&mut self.chunk, format, &options).map_err(|error| self.locate(error))
    }

    fn locate(&self, error: Error) -> Error {
        match error.record() {
            Some(offset) => error.at_line(&self.reader.name, self.lines + 1 + offset as u64),
            None => error,
        }
    }

    /// Quotes count for nothing here, since what is skipped need not be CSV.
    fn skip_lines(&mut self) -> Result<()> {
        while self.lines < self.reading.options.skip_lines && self.fill(Format::Lines)? {
            let Chunk { data, records } = &mut self.chunk;
            records.start = records.end - first_line(&data[records.clone()]).map_or(0, |(_, rest)| rest.len());
            self.lines += 1;
        }
        self.reader.unread(&self.chunk.data[std::mem::take(&mut self.chunk.records)]);
        Ok(())
    }

    /// The next row that is not blank. If it is not to `wait`, only from what has been read.
    fn next(&mut self, wait: bool) -> Result<Option<Candidate>> {
        let mut grid = Grid::default();
        while !self.chunk.records.is_empty() || wait && self.fill(self.reading.options.format)? {
            let Chunk { data, records } = &mut self.chunk;
            grid.fill(self.reading.options.isa, &self.dialect, data, &mut records.clone(), 1);
            records.start = grid.row_start(1).min(records.end);
            let (row, line) = (grid.rows(data).get(0).bytes(), self.lines + 1);
            self.lines += 1 + count_line_ends(row) as u64;
            if !self.dialect.is_blank(row) {
                let header = Header { line: row.to_vec(), names: grid.contents(&self.dialect, data, 0) };
                return Ok(Some(Candidate { header, line }));
            }
        }
        Ok(None)
    }

    /// With no name to go by, the header is the first row. A title in its place can only be guessed at.
    fn take_first(&mut self) -> Result<Option<Header>> {
        let Some(first) = self.next(true)? else { return Ok(None) };
        if first.filled_cells() == 1 {
            let taken = (self.chunk.records.clone(), self.lines);
            let mut below = std::iter::from_fn(|| self.next(false).ok()?).take(MOST_NOTES);
            if let Some(wider) = below.find(|row| row.filled_cells() > 1) {
                self.warn(doubt_of_one_cell(&first, &wider, self.reading.options), first.line);
            }
            (self.chunk.records, self.lines) = taken;
        }
        Ok(Some(first.header))
    }

    /// The header is the first row that holds every name asked for.
    fn search(&mut self) -> Result<Option<Header>> {
        let names: Vec<_> = self.reading.options.selection.names().collect();
        let found = |row: &Candidate| names.iter().filter(|name| !row.header.matches(name).is_empty()).count();
        let mut notes: Vec<Candidate> = Vec::new();
        while notes.len() <= MOST_NOTES
            && let Some(row) = self.next(true)?
        {
            if found(&row) < names.len() {
                notes.push(row);
                continue;
            }
            // A mistyped name may be that of a cell, and then records would be lost in silence.
            if let Some(note) = notes.iter().find(|note| note.filled_cells() >= row.filled_cells().max(2)) {
                let message = format!(
                    "{} looks like a record, but was passed over: the names asked for are on line {}",
                    quote(&note.header.line),
                    row.line
                );
                self.warn(Error::data(message).because(ReadFault::Title(row.line - 1)), note.line);
            }
            return Ok(Some(row.header));
        }
        // Its names are the ones to list in the error that follows. The last of equals would be a record.
        let found_if_cut_otherwise = |row: &Candidate| {
            let words = row.header.line.split(|byte| b",;|\t\"".contains(byte)).map(Vec::from).collect();
            let header = Header { line: Vec::new(), names: words };
            names.iter().filter(|name| !header.matches(name).is_empty()).count()
        };
        let likeliest =
            notes.into_iter().rev().max_by_key(|row| (found(row), found_if_cut_otherwise(row), row.filled_cells()));
        Ok(likeliest.map(|row| {
            self.lines = row.line;
            row.header
        }))
    }

    fn warn(&self, warning: Error, line: u64) {
        self.reading.monitor.warn(warning.at_line(&self.reader.name, line));
    }
}

/// The warning for a header of one cell above a row of several.
fn doubt_of_one_cell(header: &Candidate, wider: &Candidate, options: &SourceOptions) -> Error {
    let line = quote(&header.header.line);
    if let Some(other) =
        options.rule.csv_separator(&header.header.line).filter(|other| wider.header.line.contains(other))
    {
        return Error::data(format!("the header {line} is one cell")).because(ReadFault::OtherSeparator(other));
    }
    let cells = counted(wider.filled_cells() as u64, "cell");
    Error::data(format!("{line} was taken for the header, but looks like a title: line {} has {cells}", wider.line))
        .because(ReadFault::Title(wider.line - 1))
}
