//! Cuts a chunk into batches of records.

use std::ops::Range;

use super::{KeyRule, after_terminator};
use crate::simd::slices::{Slices, Spans};
use crate::simd::{Isa, LineIndex};

/// A few hundred consecutive records: the unit that every kernel works on.
#[derive(Clone, Copy)]
pub(crate) struct Batch<'a> {
    pub isa: Isa,
    /// Without their terminators.
    pub lines: Slices<'a>,
    pub key_ends: &'a [u32],
}

impl<'a> Batch<'a> {
    pub fn len(self) -> usize {
        self.key_ends.len()
    }

    pub fn keys(self) -> Slices<'a> {
        Slices { ends: self.key_ends, ..self.lines }
    }

    pub fn take(self, count: usize) -> Self {
        Self { lines: self.lines.range(0..count), key_ends: &self.key_ends[..count], ..self }
    }
}

/// The [`KeyRule`], applied to many lines at once.
pub(crate) struct Scanner {
    isa: Isa,
    rule: KeyRule,
    index: LineIndex,
    starts: Vec<u32>,
    last_key_fields: Spans,
}

impl Scanner {
    pub fn new(isa: Isa, rule: KeyRule) -> Self {
        Self { isa, rule, index: LineIndex::new(), starts: Vec::new(), last_key_fields: Spans::default() }
    }

    /// Takes the next batch off `data[rest]`, which is whole lines followed by padding.
    pub fn next<'a>(&'a mut self, data: &'a [u8], rest: &mut Range<usize>) -> Option<Batch<'a>> {
        if rest.start >= rest.end {
            return None;
        }
        let separator = &self.rule.separator;
        self.isa.index_lines(data, rest.start, rest.end, separator.bytes()[0], &mut self.index);
        let ends = self.index.ends();

        self.starts.clear();
        self.starts.push(rest.start as u32);
        if self.index.has_cr() {
            self.starts.extend(ends.iter().map(|&end| after_terminator(data, end as usize) as u32));
        } else {
            self.starts.extend(ends.iter().map(|end| end + 1));
        }
        rest.start = self.starts[ends.len()] as usize;
        let lines = Slices { data, starts: &self.starts[..ends.len()], ends };

        let key_ends = if self.rule.fields == 1 && separator.len() == 1 {
            self.index.field_ends()
        } else {
            separator.select(self.isa, lines, self.rule.fields - 1, &mut self.last_key_fields);
            &self.last_key_fields.ends
        };
        Some(Batch { isa: self.isa, lines, key_ends })
    }
}
