//! Compares where records were found with where they belong.

use foldhash::HashMap;

use super::Found;
use crate::error::Result;
use crate::partition::Placer;
use crate::record::{Batch, KeyRule};
use crate::simd::slices::Spans;

/// One record that failed a check.
pub(crate) struct Fault {
    pub file: String,
    pub line_number: u64,
    pub line: Vec<u8>,
    pub key: Vec<u8>,
    pub found: u32,
    pub problem: Problem,
}

pub(crate) enum Problem {
    Misplaced { expected: u32 },
    OutOfOrder { after: Vec<u8> },
}

pub(crate) struct Checker {
    pub rule: KeyRule,
    pub placer: Placer,
    pub misplaced: u64,
    /// Counted only if order is checked.
    pub out_of_order: Option<u64>,
    /// The first few of each kind.
    pub faults: Vec<Fault>,
    shown: u64,
    key_spans: Spans,
    /// The input at hand, and its last key in each partition.
    last_keys: (usize, HashMap<u32, Vec<u8>>),
}

impl Checker {
    pub fn new(rule: KeyRule, placer: Placer, checks_order: bool, shown: u64) -> Self {
        let (faults, key_spans, last_keys) = Default::default();
        Self {
            rule,
            placer,
            misplaced: 0,
            out_of_order: checks_order.then_some(0),
            faults,
            shown,
            key_spans,
            last_keys,
        }
    }

    pub fn passed(&self) -> bool {
        self.misplaced == 0 && self.out_of_order.unwrap_or(0) == 0
    }

    pub fn check(&mut self, found: Found) -> Result<()> {
        // Checkers may differ in their key fields, so each cuts its own keys.
        self.rule.separator.select(found.isa, found.lines, self.rule.fields - 1, &mut self.key_spans);
        let batch = Batch::of_lines(found.isa, found.lines, &self.key_spans.ends);
        let mut note = |count: &mut u64, at: usize, key: &[u8], problem: &dyn Fn() -> Problem| {
            *count += 1;
            if *count <= self.shown {
                let (file, line_number) = (found.name.to_owned(), found.first_line + at as u64);
                let (line, key) = (found.lines.get(at).bytes().to_vec(), key.to_vec());
                self.faults.push(Fault {
                    file,
                    line_number,
                    line,
                    key,
                    found: found.partitions[at],
                    problem: problem(),
                });
            }
        };

        let placed = self.placer.place(batch);
        if placed.partitions != found.partitions {
            for (at, &expected) in
                placed.partitions.iter().enumerate().filter(|&(at, &expected)| expected != found.partitions[at])
            {
                note(&mut self.misplaced, at, placed.selected.get(at).bytes(), &|| Problem::Misplaced { expected });
            }
        }
        if let Some(out_of_order) = &mut self.out_of_order {
            if self.last_keys.0 != found.input {
                self.last_keys = (found.input, HashMap::default());
            }
            for (at, key) in batch.keys().iter().enumerate() {
                let last = self.last_keys.1.entry(found.partitions[at]).or_default();
                if key.bytes() < &last[..] {
                    note(out_of_order, at, key.bytes(), &|| Problem::OutOfOrder { after: last.clone() });
                }
                key.bytes().clone_into(last);
            }
        }
        placed.fault
    }
}
