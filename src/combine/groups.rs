//! Groups with their states, held within a memory budget.

use super::columns::{GroupEntry, StateColumns};
use super::grouping::{Grouping, KeyTable, Neighbours};
use super::rows::RowSpans;
use crate::error::Result;
use crate::simd::Isa;
use crate::simd::slices::SliceList;
use crate::sort::order;

/// This many groups are prefetched together, so that their cache misses overlap.
const FETCHED_TOGETHER: usize = 256;

pub(crate) struct Groups<G> {
    keys: G,
    pub columns: StateColumns,
    numbers: Vec<u32>,
    /// The memory that all groups together may take.
    pub budget: usize,
    /// The memory that the collected values of one group may take.
    pub group_budget: usize,
}

impl<G: Grouping> Groups<G> {
    /// The budgets start unlimited.
    pub fn new(columns: StateColumns) -> Self {
        Self { keys: G::default(), columns, numbers: Vec::new(), budget: usize::MAX, group_budget: usize::MAX }
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn memory(&self) -> usize {
        self.keys.memory() + self.columns.usage().map(|usage| self.len() * usage.per_group + usage.heap).sum::<usize>()
    }

    fn is_over_budget(&self) -> bool {
        self.memory() > self.budget
    }

    /// Whether a group has outgrown its budget. If so, it is the group of the last row added.
    pub fn has_giant(&self) -> bool {
        self.columns.largest_group() > self.group_budget
    }

    /// Whether the groups must be handed over, or a giant one spilled. Past a budget, they first drop the values that
    /// cannot change a result, which is enough if it frees half of that budget.
    #[inline]
    pub fn need_room(&mut self) -> bool {
        if !self.is_over_budget() && !self.has_giant() {
            return false;
        }
        self.columns.tidy();
        self.memory() > self.budget / 2 || self.columns.largest_group() > self.group_budget / 2
    }

    /// Hands over the first `count` groups, in the order of their first rows.
    fn each(&mut self, count: usize, mut each: impl FnMut(GroupEntry) -> Result<()>) -> Result<()> {
        (0..count).try_for_each(|group| each(self.columns.entry(self.keys.key(group as u32), group)))
    }

    /// Adds staged rows in steps, and lets `after_step` make room after each.
    ///
    /// A step is either too short to exceed a budget, or a single row. So a budget is exceeded at the same row however
    /// the input was cut into batches, and `combine` always prints the same bytes.
    pub(super) fn add(
        &mut self,
        isa: Isa,
        rows: &RowSpans,
        data: &[u8],
        mut after_step: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.keys.set_budget(self.budget);
        let mut first = 0;
        while first < rows.len() {
            let mut count = rows.len() - first;
            while count > 1 && !self.surely_fits(count, rows.bytes(first, first + count - 1)) {
                count /= 2;
            }
            self.keys.assign(isa, rows.keys.of(data).range(first..first + count), &mut self.numbers);
            for (column, cells) in self.columns.all.iter_mut().zip(rows.columns(data)) {
                column.add(isa, cells, first, &self.numbers, self.keys.len());
            }
            first += count;
            self.limit_idle_memory();
            after_step(self)?;
        }
        Ok(())
    }

    /// Columns keep their buffers when the table is emptied. This frees them if other things now need the memory.
    fn limit_idle_memory(&mut self) {
        let idle: usize = self.columns.usage().map(|usage| usage.idle).sum();
        if idle > self.budget / 8 && self.memory() + idle > self.budget + self.budget / 8 {
            self.columns.all.iter_mut().for_each(|column| column.shrink());
        }
    }

    /// Whether `rows` more rows are sure to stay within both budgets. `bytes` is the most that they have in any one
    /// column, or in their keys.
    fn surely_fits(&self, rows: usize, bytes: usize) -> bool {
        let mut total = self.memory() + rows * G::PER_KEY + bytes;
        let mut largest = 0;
        for usage in self.columns.usage() {
            let growth = rows * usage.growth.per_cell + bytes * usage.growth.per_byte;
            total += rows * usage.per_group + growth;
            largest += usage.largest.map_or(0, |size| size + growth);
        }
        total <= self.budget && largest <= self.group_budget
    }
}

impl Groups<Neighbours> {
    /// With true, each row that is added from now on starts a group.
    pub fn keep_rows_apart(&mut self, keeps_apart: bool) {
        self.keys.keeps_rows_apart = keeps_apart;
    }

    /// Hands over and forgets every group but the last, which the next record may belong to.
    pub fn drain_closed(&mut self, each: impl FnMut(GroupEntry) -> Result<()>) -> Result<()> {
        self.drain_first(self.len().saturating_sub(1), each)
    }

    pub fn drain(&mut self, each: impl FnMut(GroupEntry) -> Result<()>) -> Result<()> {
        self.drain_first(self.len(), each)
    }

    fn drain_first(&mut self, count: usize, each: impl FnMut(GroupEntry) -> Result<()>) -> Result<()> {
        if count == 0 {
            return Ok(());
        }
        let result = self.each(count, each);
        self.keys.remove(count);
        self.columns.remove(count);
        result
    }

    /// Merges packed states into the last group if that has this key, and otherwise into a new group.
    pub fn merge(&mut self, key: &[u8], packed: &[u8]) {
        self.columns.merge(self.keys.assign_one(key), packed);
    }

    pub fn last_key(&self) -> &[u8] {
        self.keys.key(self.len() as u32 - 1)
    }
}

impl Groups<KeyTable> {
    /// Hands over every group in no useful order, and gives the memory back.
    pub fn drain(&mut self, each: impl FnMut(GroupEntry) -> Result<()>) -> Result<()> {
        let result = self.each(self.len(), each);
        self.clear();
        result
    }

    /// Hands over every group in Hadoop's key order, and gives the memory back.
    pub fn drain_sorted(&mut self, mut each: impl FnMut(GroupEntry) -> Result<()>) -> Result<()> {
        // Free the table's index first, since the sort needs that memory.
        self.keys.release_slots();
        let mut sorted = order::sorted(self.len(), |number| self.keys.key(number));
        let mut block = Vec::new();
        while sorted.len() > 0 {
            block.clear();
            block.extend(sorted.by_ref().take(FETCHED_TOGETHER));
            self.keys.prefetch(&block);
            self.columns.all.iter().for_each(|column| column.prefetch(&block));
            block.iter().try_for_each(|&group| each(self.columns.entry(self.keys.key(group), group as usize)))?;
        }
        drop(sorted);
        self.clear();
        Ok(())
    }

    fn clear(&mut self) {
        self.keys.clear();
        self.columns.all.iter_mut().for_each(|column| column.clear());
    }

    /// Merges another thread's groups into these.
    pub fn absorb(&mut self, isa: Isa, mut other: Self) {
        let mut keys = SliceList::default();
        let mut packed = Vec::new();
        for first in (0..other.len()).step_by(FETCHED_TOGETHER) {
            let theirs = first..other.len().min(first + FETCHED_TOGETHER);
            keys.clear();
            theirs.clone().for_each(|group| keys.push(other.keys.key(group as u32)));
            self.keys.assign(isa, keys.slices(), &mut self.numbers);
            self.columns.all.iter().for_each(|column| column.prefetch(&self.numbers));
            for (group, &ours) in theirs.zip(&self.numbers) {
                packed.clear();
                while other.columns.pack(group, 0, &mut packed) {}
                self.columns.merge(ours as usize, &packed);
            }
        }
    }
}
