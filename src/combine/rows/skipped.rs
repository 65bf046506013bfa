//! The rows that were dropped as invalid.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::AddAssign;

#[derive(Clone, Default)]
pub(crate) struct SkippedRows {
    /// The rows dropped as invalid, by the first value column at fault.
    skipped: BTreeMap<usize, u64>,
}

impl SkippedRows {
    pub(super) fn skip(&mut self, column: usize) {
        *self.skipped.entry(column).or_default() += 1;
    }

    pub fn skipped(&self) -> u64 {
        self.skipped.values().sum()
    }

    /// The value column, from 0, for which the most rows were dropped.
    pub fn worst_column(&self) -> Option<usize> {
        self.skipped.iter().min_by_key(|&(_, rows)| Reverse(rows)).map(|(&column, _)| column)
    }
}

impl AddAssign<&Self> for SkippedRows {
    fn add_assign(&mut self, other: &Self) {
        other.skipped.iter().for_each(|(&column, rows)| *self.skipped.entry(column).or_default() += rows);
    }
}
