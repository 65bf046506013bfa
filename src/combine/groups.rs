//! Groups with their states, held within a memory budget.

use super::Runs;
use super::columns::{Column, Usage};
use super::key_table::KeyTable;
use super::op::Stage;
use super::plan::Plan;
use super::reader::{Reader, stage};
use super::rows::{Partials, Rows};
use super::tally::Tally;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::record::{Batch, KeyRule};
use crate::simd::Isa;
use crate::simd::slices::Slices;
use crate::sort::order;

/// A way to number the groups that keys belong to, from 0 and without gaps.
pub(crate) trait Grouping: Default + Send {
    /// Sets `groups` to the group of each key.
    fn assign(&mut self, isa: Isa, keys: Slices, groups: &mut Vec<u32>);

    fn len(&self) -> usize;

    fn key(&self, group: u32) -> &[u8];

    /// The memory that counts against the budget. A key adds at most its length and `PER_KEY`.
    fn memory(&self) -> usize;

    const PER_KEY: usize;
}

/// One group, ready to be printed.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub key: &'a [u8],
    columns: &'a [Box<dyn Column>],
    number: usize,
}

impl Entry<'_> {
    pub fn width(self) -> usize {
        self.columns.len()
    }

    /// Appends the cells, with `separator` between them.
    pub fn write(self, stage: Stage, separator: &[u8], out: &mut Vec<u8>) -> Result<()> {
        for (index, column) in self.columns.iter().enumerate() {
            if index > 0 {
                out.extend_from_slice(separator);
            }
            column
                .write(self.number, stage, out)
                .map_err(|error| Error::data(format!("for the key {}, {error}", quote(self.key))))?;
        }
        Ok(())
    }

    pub fn add_to(self, partials: &mut Partials, scratch: &mut Vec<u8>) -> Result<()> {
        scratch.clear();
        self.write(Stage::Partial, b"\n", scratch)?;
        partials.push(self.key, scratch, self.width());
        Ok(())
    }
}

pub(crate) struct Groups<G> {
    keys: G,
    columns: Vec<Box<dyn Column>>,
    numbers: Vec<u32>,
    /// For all groups together.
    pub budget: usize,
    /// For what one group collects.
    pub group_budget: usize,
}

impl<G: Grouping> Groups<G> {
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    fn usage(&self) -> impl Iterator<Item = Usage> {
        self.columns.iter().map(|column| column.usage())
    }

    pub fn memory(&self) -> usize {
        self.keys.memory() + self.usage().map(|usage| self.len() * usage.per_group + usage.heap).sum::<usize>()
    }

    pub fn is_over_budget(&self) -> bool {
        self.memory() > self.budget
    }

    fn largest_group(&self) -> usize {
        self.usage().filter_map(|usage| usage.largest).sum()
    }

    /// Whether a group has outgrown its budget. It is that of the last row added.
    pub fn has_giant(&self) -> bool {
        self.largest_group() > self.group_budget
    }

    pub fn last_key(&self) -> &[u8] {
        self.numbers.last().map_or(&[], |&group| self.keys.key(group))
    }

    fn group(&self, number: u32) -> Entry<'_> {
        Entry { key: self.keys.key(number), columns: &self.columns, number: number as usize }
    }

    /// The groups in the order of their first rows.
    pub fn iter(&self) -> impl Iterator<Item = Entry<'_>> {
        (0..self.len() as u32).map(|number| self.group(number))
    }

    /// Adds staged rows in steps, and lets `after_step` make room after each.
    ///
    /// A step is either too short to pass a budget, or a single row. So budgets are passed at the
    /// same row however the input was cut into batches, and `combine` prints the same bytes.
    fn add(
        &mut self,
        isa: Isa,
        rows: &Rows,
        data: &[u8],
        mut after_step: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let mut first = 0;
        while first < rows.len() {
            let mut count = rows.len() - first;
            while count > 1 && !self.surely_fits(count, rows.bytes(first, first + count - 1)) {
                count /= 2;
            }
            self.keys.assign(isa, rows.keys.of(data).range(first..first + count), &mut self.numbers);
            for (column, cells) in self.columns.iter_mut().zip(rows.columns(data)) {
                column.add(isa, cells, first, &self.numbers, self.keys.len());
            }
            first += count;
            after_step(self)?;
        }
        Ok(())
    }

    fn surely_fits(&self, rows: usize, bytes: usize) -> bool {
        let (mut total, mut largest) = (self.memory() + rows * G::PER_KEY + bytes, 0);
        for usage in self.usage() {
            let growth = rows * usage.growth.per_cell + bytes * usage.growth.per_byte;
            total += rows * usage.per_group + growth;
            largest += usage.largest.map_or(0, |size| size + growth);
        }
        total <= self.budget && largest <= self.group_budget
    }
}

impl Groups<Runs> {
    /// Hands over and forgets every group, but for the last if that is to stay `open`.
    pub fn drain(&mut self, open: bool, each: impl FnMut(Entry) -> Result<()>) -> Result<()> {
        let count = self.len().saturating_sub(usize::from(open));
        if count == 0 {
            return Ok(());
        }
        let result = self.iter().take(count).try_for_each(each);
        self.keys.remove(count);
        self.columns.iter_mut().for_each(|column| column.remove(count));
        self.numbers.clear();
        self.numbers.extend(open.then_some(0));
        result
    }
}

impl Groups<KeyTable> {
    /// Hands over every group in Hadoop's key order, and gives the memory back.
    pub fn drain(&mut self, mut each: impl FnMut(Entry) -> Result<()>) -> Result<()> {
        // The sort takes the slots' place in the budget.
        self.keys.release_slots();
        let (mut sorted, mut block) = (order::sorted(self.len(), |number| self.keys.key(number)), Vec::new());
        while sorted.len() > 0 {
            // Key order is all over memory, so the cache misses of a block are made to overlap.
            block.clear();
            block.extend(sorted.by_ref().take(256));
            self.keys.prefetch(&block);
            self.columns.iter().for_each(|column| column.prefetch(&block));
            block.iter().try_for_each(|&number| each(self.group(number)))?;
        }
        drop(sorted);
        self.keys.clear();
        self.columns.iter_mut().for_each(|column| column.clear());
        self.numbers.clear();
        Ok(())
    }
}

/// Folds records, or partials, into [`Groups`].
pub(crate) struct Accumulator<'p, G> {
    isa: Isa,
    reader: Reader<'p>,
    pub groups: Groups<G>,
}

impl<'p, G: Grouping> Accumulator<'p, G> {
    /// The budgets start unlimited.
    pub fn new(isa: Isa, plan: &'p Plan, rule: &'p KeyRule) -> Self {
        let (keys, columns, numbers) = Default::default();
        let groups = Groups { keys, columns, numbers, budget: usize::MAX, group_budget: usize::MAX };
        Self { isa, reader: Reader::new(plan, rule), groups }
    }

    /// An empty accumulator for another thread, once a row has fixed the number of columns.
    pub fn fork(&self) -> Option<Self> {
        let mut fork = Self::new(self.isa, self.reader.plan, self.reader.rule);
        fork.groups.columns = self.reader.plan.columns(self.groups.width());
        fork.reader.expects_value_each = self.reader.expects_value_each;
        (self.groups.width() > 0).then_some(fork)
    }

    pub fn tally(&self) -> Tally {
        self.reader.tally
    }

    /// Adds the records up to the first one at fault.
    pub fn read(&mut self, batch: Batch, after_step: impl FnMut(&mut Groups<G>) -> Result<()>) -> Result<()> {
        let fault = self.reader.read(batch, &mut self.groups.columns);
        self.groups.add(self.isa, &self.reader.rows, batch.lines.data, after_step).and(fault)
    }

    /// Adds the partials, and empties them.
    pub fn merge(
        &mut self,
        partials: &mut Partials,
        after_step: impl FnMut(&mut Groups<G>) -> Result<()>,
    ) -> Result<()> {
        if partials.is_empty() {
            return Ok(());
        }
        if self.groups.columns.is_empty() {
            self.groups.columns = self.reader.plan.columns(partials.rows.cells.len());
        }
        if !stage(&mut self.groups.columns, &partials.rows, &partials.data) {
            return Err(Error::data("a sum has more digits than a number may have; scale the values down"));
        }
        let result = self.groups.add(self.isa, &partials.rows, &partials.data, after_step);
        partials.clear();
        result
    }
}
