//! The fast scanner, for lines that start with their keys. It finds line ends and key ends, and cuts no other cells.

use super::quotes;
use crate::error::Result;
use crate::format::Scanner;
use crate::io::Chunk;
use crate::record::{Batch, KeyRule, after_terminator};
use crate::simd::slices::{Slices, Spans};
use crate::simd::{Isa, LineIndex};

/// A [`KeyRule`], applied to many lines at once.
pub(super) struct LineScanner {
    isa: Isa,
    /// None if the whole line is the key.
    rule: Option<KeyRule>,
    refuses_open_quotes: bool,
    index: LineIndex,
    starts: Vec<u32>,
    last_key_fields: Spans,
}

impl LineScanner {
    pub fn new(isa: Isa, rule: Option<KeyRule>, refuses_open_quotes: bool) -> Self {
        Self {
            isa,
            rule,
            refuses_open_quotes,
            index: LineIndex::new(),
            starts: Vec::new(),
            last_key_fields: Spans::default(),
        }
    }
}

impl Scanner for LineScanner {
    fn next<'a>(&'a mut self, Chunk { data, records }: &'a mut Chunk) -> Option<(Batch<'a>, Result<()>)> {
        if records.start >= records.end {
            return None;
        }
        let data = &data[..];
        let separator = self.rule.as_ref().map_or(b'\n', |rule| rule.separator.bytes()[0]);
        self.isa.index_lines(data, records.start, records.end, separator, &mut self.index);
        let ends = self.index.ends();

        self.starts.clear();
        self.starts.push(records.start as u32);
        if self.index.has_cr() {
            self.starts.extend(ends.iter().map(|&end| after_terminator(data, end as usize) as u32));
        } else {
            self.starts.extend(ends.iter().map(|end| end + 1));
        }
        records.start = self.starts[ends.len()] as usize;
        let lines = Slices { data, starts: &self.starts[..ends.len()], ends };

        let key_ends = match &self.rule {
            None => ends,
            Some(KeyRule { separator, fields: 1 }) if separator.len() == 1 => self.index.field_ends(),
            Some(KeyRule { separator, fields }) => {
                separator.select(self.isa, lines, fields - 1, &mut self.last_key_fields);
                &self.last_key_fields.ends
            }
        };
        let batch = Batch::of_lines(self.isa, lines, key_ends);
        if let Some(rule) = self.rule.as_ref().filter(|_| self.refuses_open_quotes)
            && memchr::memchr(b'"', lines.extent()).is_some()
        {
            for (row, line) in lines.iter().enumerate() {
                if let Err(error) = quotes::check_unquoted_row(line.bytes(), &rule.separator) {
                    return Some((batch.take(row), Err(error.at_record(row))));
                }
            }
        }
        Some((batch, Ok(())))
    }
}
