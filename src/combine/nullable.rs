//! A column that skips missing cells, and remembers which groups have had only missing ones.

use super::column::{StateColumn, Usage};
use super::operation::{Invalid, Out};
use crate::error::Result;
use crate::simd::Isa;
use crate::simd::slices::{Piece, Slices, Spans, select};
use crate::sort::Resources;
use crate::sort::budget::release;

/// The partial of any operation that has had no value. Users store it, so the format is fixed.
pub(super) const NO_VALUE: &[u8] = b"~partcomb1~none";

pub(super) struct Nullable {
    inner: Box<dyn StateColumn>,
    has_value: Vec<bool>,
    /// Whether any cell has been missing so far. Until one is, every group has a value and no flag needs setting.
    has_gaps: bool,
    /// The rows of the batch whose cells are not missing, or None if that is all of them. Only those are staged in
    /// `inner`.
    present: Option<Vec<u32>>,
    keys: Spans,
    cells: Spans,
    groups: Vec<u32>,
}

impl Nullable {
    pub fn around(inner: Box<dyn StateColumn>) -> Box<dyn StateColumn> {
        let (has_value, present, keys, cells, groups) = Default::default();
        Box::new(Self { inner, has_value, has_gaps: false, present, keys, cells, groups })
    }
}

impl StateColumn for Nullable {
    fn set_missing(&mut self, missing: &[bool]) {
        if !missing.contains(&true) {
            return self.present = None;
        }
        select(self.present.get_or_insert_default(), missing.iter().map(|missing| !missing));
    }

    fn stage(&mut self, isa: Isa, keys: Slices, cells: Slices) -> bool {
        let Some(present) = &self.present else { return self.inner.stage(isa, keys, cells) };
        for (all, kept) in [(keys, &mut self.keys), (cells, &mut self.cells)] {
            kept.clear();
            kept.starts.extend(present.iter().map(|&row| all.starts[row as usize]));
            kept.ends.extend(present.iter().map(|&row| all.ends[row as usize]));
        }
        self.inner.stage(isa, self.keys.of(keys.data), self.cells.of(cells.data))
    }

    fn check(&self, key: Piece, cell: Piece) -> Result<(), Invalid> {
        self.inner.check(key, cell)
    }

    fn add(&mut self, isa: Isa, cells: Slices, first_row: usize, groups: &[u32], group_count: usize) {
        let (cells, first, groups) = match &self.present {
            None => (cells, first_row, groups),
            Some(present) => {
                let before = |row: usize| present.partition_point(|&present| (present as usize) < row);
                let staged = before(first_row)..before(first_row + groups.len());
                self.groups.clear();
                self.groups.extend(present[staged.clone()].iter().map(|&row| groups[row as usize - first_row]));
                (self.cells.of(cells.data), staged.start, &self.groups[..])
            }
        };
        self.has_gaps |= self.present.is_some();
        self.has_value.resize(group_count, !self.has_gaps);
        if self.has_gaps {
            groups.iter().for_each(|&group| self.has_value[group as usize] = true);
        }
        self.inner.add(isa, cells, first, groups, group_count);
    }

    fn prefetch(&self, groups: &[u32]) {
        self.inner.prefetch(groups);
    }

    fn set_position(&mut self, position: u64) {
        self.inner.set_position(position);
    }

    fn pack(&mut self, group: usize, start: Option<usize>, size: usize, out: &mut Vec<u8>) -> Option<usize> {
        out.push(self.has_value[group].into());
        self.inner.pack(group, start, size, out)
    }

    fn merge(&mut self, group: usize, packed: &mut &[u8]) {
        if group == self.has_value.len() {
            self.has_value.push(false);
        }
        self.has_value[group] |= packed.split_off_first() == Some(&1);
        self.has_gaps |= !self.has_value[group];
        self.inner.merge(group, packed);
    }

    fn tidy(&mut self) {
        self.inner.tidy();
    }

    fn spill(&mut self, resources: &Resources) -> Result<()> {
        self.inner.spill(resources)
    }

    fn has_value(&self, group: usize) -> bool {
        self.has_value[group]
    }

    fn finish(&mut self, group: usize, out: &mut Out) -> Result<()> {
        self.inner.finish(group, out)
    }

    fn remove(&mut self, count: usize) {
        self.has_value.drain(..count);
        self.inner.remove(count);
    }

    fn clear(&mut self) {
        release(&mut self.has_value);
        self.has_gaps = false;
        self.inner.clear();
    }

    fn shrink(&mut self) {
        self.inner.shrink();
    }

    fn usage(&self) -> Usage {
        let inner = self.inner.usage();
        // Two bytes for each flag, since their vector grows by doubling.
        Usage { per_group: inner.per_group + 2, ..inner }
    }
}
