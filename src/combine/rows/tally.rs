//! What reading noticed, to be reported at the end.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::AddAssign;

#[derive(Clone, Default)]
pub(crate) struct Tally {
    /// The rows dropped as invalid, by the first value column at fault.
    skipped: BTreeMap<usize, u64>,
    /// Whether a row had one value for a whole list of operations.
    pub(super) has_shared_value: bool,
    /// Whether a row had a cell for each.
    pub(super) has_cell_each: bool,
    /// Whether such a row was not marked as a partial.
    pub(super) has_value_each: bool,
    /// Whether the first row holds a marked partial that no operation reads as one.
    pub has_stray_partial: bool,
}

impl Tally {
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

    /// Whether no row had the form of a header with so many value columns, for a list of operations.
    pub fn contradicts(&self, named_values: usize) -> bool {
        match named_values {
            0 => false,
            1 => self.has_value_each && !self.has_shared_value,
            _ => self.has_shared_value && !self.has_cell_each,
        }
    }

    /// Plain partials among raw records look just like a table with cells missing.
    pub fn mixes_forms(&self) -> bool {
        self.has_shared_value && self.has_value_each
    }
}

impl AddAssign<&Self> for Tally {
    fn add_assign(&mut self, other: &Self) {
        other.skipped.iter().for_each(|(&column, rows)| *self.skipped.entry(column).or_default() += rows);
        self.has_shared_value |= other.has_shared_value;
        self.has_cell_each |= other.has_cell_each;
        self.has_value_each |= other.has_value_each;
        self.has_stray_partial |= other.has_stray_partial;
    }
}
