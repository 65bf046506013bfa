//! A [`Collector`] with the lists of its groups.

use super::collector::Collector;
use super::column::{StateColumn, Usage};
use super::lists::Lists;
use super::operation::{Growth, Invalid, Out, allocation};
use super::staged::Staged;
use super::storage::Buffer;
use crate::error::Result;
use crate::simd::Isa;
use crate::simd::slices::{Piece, Slices};
use crate::sort::Resources;

pub(super) fn list_column<C: Collector>(collector: C) -> Box<dyn StateColumn> {
    let (staged, lists, runs, scratch) = Default::default();
    Box::new(ListColumn { collector, staged, lists, rows: 0, runs, scratch, spilled: None })
}

struct ListColumn<C: Collector> {
    collector: C,
    staged: Staged<C::Value>,
    lists: Lists,
    /// The rows added since the lists were last in order. Each is counted as taking a note, whether it took one or
    /// not, so that the memory does not depend on the batches.
    rows: usize,
    runs: Runs,
    scratch: Buffer,
    /// Of the first group. A group spills only while it is the only one.
    spilled: Option<C::Spilled>,
}

/// Items on their way into the lists.
#[derive(Default)]
struct Runs {
    items: Vec<u8>,
    lengths: Vec<usize>,
    groups: Vec<u32>,
}

impl Runs {
    fn clear(&mut self) {
        // One giant cell must not keep its room.
        const KEPT: usize = 1 << 20;
        self.items.clear();
        self.items.shrink_to(KEPT);
        self.lengths.clear();
        self.groups.clear();
    }
}

impl<C: Collector> StateColumn for ListColumn<C> {
    fn stage(&mut self, isa: Isa, keys: Slices, cells: Slices) -> bool {
        self.staged.set(
            isa,
            keys,
            cells,
            C::FROM_NUMBER,
            #[inline(always)]
            |_, cell| self.collector.parse(cell),
        )
    }

    fn check(&self, _: Piece, cell: Piece) -> Result<(), Invalid> {
        self.collector.parse(cell).map(drop)
    }

    fn add(&mut self, isa: Isa, cells: Slices, first_row: usize, groups: &[u32], group_count: usize) {
        let rows = first_row..first_row + groups.len();
        // A local vector's length can stay in a register.
        let mut items = std::mem::take(&mut self.runs.items);
        self.runs.lengths.resize(groups.len(), 0);
        isa.vectorize(
            #[inline(always)]
            || {
                let values = self.staged.values[rows.clone()].iter().zip(cells.range(rows).iter());
                for ((&value, cell), length) in values.zip(&mut self.runs.lengths) {
                    let start = items.len();
                    self.collector.write_items(value, cell, &mut items);
                    *length = items.len() - start;
                }
                self.lists.append(&items, groups, &self.runs.lengths, group_count);
            },
        );
        self.rows += groups.len();
        self.runs.items = items;
        self.runs.clear();
    }

    #[inline(always)]
    fn pack(&mut self, group: usize, start: Option<usize>, size: usize, out: &mut Vec<u8>) -> Option<usize> {
        let items = start.map_or(&[][..], |start| &self.lists.get(group)[start..]);
        let covered = self.collector.pack(items, size, out);
        start.map(|start| start + covered).filter(|_| covered < items.len())
    }

    fn merge(&mut self, group: usize, packed: &mut &[u8]) {
        let items = &mut self.runs.items;
        self.collector.unpack(packed, items);
        self.lists.append(items, &[group as u32], &[items.len()], self.lists.group_count().max(group + 1));
        self.runs.clear();
    }

    fn merge_all(&mut self, packed: &[(usize, &[u8])]) {
        let mut items = std::mem::take(&mut self.runs.items);
        self.runs.groups.extend(packed.iter().map(|&(group, _)| group as u32));
        self.runs.lengths.extend(packed.iter().map(|&(_, mut packed)| {
            let start = items.len();
            while !packed.is_empty() {
                self.collector.unpack(&mut packed, &mut items);
            }
            items.len() - start
        }));
        let group_count = packed.last().map_or(0, |(last, _)| last + 1);
        self.lists.append(&items, &self.runs.groups, &self.runs.lengths, group_count);
        self.runs.items = items;
        self.runs.clear();
    }

    fn tidy(&mut self) {
        self.lists.arrange();
        // Tidying a list that is much of the whole needs the memory that sorting the lists has used.
        if C::WEIGHT * self.lists.longest() > self.lists.total() {
            self.lists.release_spare();
        }
        self.lists.shorten_all(|items, tidied| self.collector.tidy(items, &mut self.scratch, tidied));
        self.rows = 0;
    }

    fn spill(&mut self, resources: &Resources) -> Result<()> {
        debug_assert_eq!(self.lists.group_count(), 1);
        self.scratch = Buffer::default();
        self.collector.spill(self.lists.get(0), &mut self.spilled, resources)?;
        if self.spilled.is_some() {
            self.lists.keep_one_empty();
        }
        Ok(())
    }

    #[inline(always)]
    fn finish(&mut self, group: usize, out: &mut Out) -> Result<()> {
        let spilled = self.spilled.take_if(|_| group == 0);
        self.collector.finish(self.lists.get(group), spilled, &mut self.scratch, out)
    }

    fn remove(&mut self, count: usize) {
        self.lists.remove(count);
        self.rows = 0;
        self.spilled.take_if(|_| count > 0);
    }

    fn clear(&mut self) {
        self.lists.clear();
        self.rows = 0;
    }

    fn shrink(&mut self) {
        self.scratch = Buffer::default();
        self.lists.shrink();
    }

    fn usage(&self) -> Usage {
        let per_cell = allocation(C::WEIGHT * C::GROWTH.per_cell) + Lists::BYTES_PER_RUN;
        // Sorting the lists, or growing their buffer, copies them.
        let heap = 2 * self.lists.total() + self.rows * Lists::BYTES_PER_RUN;
        Usage {
            per_group: Lists::BYTES_PER_GROUP,
            heap,
            idle: (self.lists.memory() + self.scratch.memory()).saturating_sub(heap),
            growth: Growth { per_cell, per_byte: C::WEIGHT * C::GROWTH.per_byte },
            largest: Some(C::WEIGHT * self.lists.longest()),
        }
    }
}
