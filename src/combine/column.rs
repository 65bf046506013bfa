//! An operation together with the states of all groups. It costs one dynamic call for each batch, not for each record.

use std::convert::Infallible;

use super::operation::{BLOCK, Form, Growth, Invalid, Operation, Out};
use super::staged::Staged;
use crate::error::Result;
use crate::simd::slices::{Piece, SliceList, Slices};
use crate::simd::{Isa, prefetch_whole};
use crate::sort::Resources;
use crate::sort::budget::release;

/// States up to this size are in the cache anyway.
const CACHED_BYTES: usize = 32 << 10;
/// A state is fetched this many blocks before its use. A whole batch at once would stall the processor.
const BLOCKS_AHEAD: usize = 3;

pub(super) trait StateColumn: Send {
    /// Marks the missing cells of the batch that is staged next. Only a `Nullable` column ever has any.
    fn set_missing(&mut self, _missing: &[bool]) {}

    /// Parses a batch of cells for [`StateColumn::add`], and returns whether all are valid. It changes no state.
    fn stage(&mut self, isa: Isa, keys: Slices, cells: Slices) -> bool;

    fn check(&self, key: Piece, cell: Piece) -> Result<(), Invalid>;

    /// Adds the staged cells from `first_row` on, one to each of `groups`.
    fn add(&mut self, isa: Isa, cells: Slices, first_row: usize, groups: &[u32], group_count: usize);

    /// Starts loading the states of these groups.
    fn prefetch(&self, _groups: &[u32]) {}

    /// As [`Operation::set_position`].
    fn set_position(&mut self, _position: u64) {}

    /// Appends the binary form in which a state changes threads or goes to disk. Where that would take more than
    /// `size`, it may append a piece and return the `start` of the next one. A piece cannot be printed until it has
    /// been merged with the others, in their order. Without a `start`, it packs a state with no value.
    fn pack(&mut self, group: usize, start: Option<usize>, size: usize, out: &mut Vec<u8>) -> Option<usize>;

    /// Reads one packed state from the front of `packed` and merges it into `group`. That may be the next new group.
    fn merge(&mut self, group: usize, packed: &mut &[u8]);

    /// Sets `out` to the whole states of the first `count` groups.
    fn pack_all(&mut self, count: usize, out: &mut SliceList) {
        let Ok(()) = out.try_set(
            count,
            #[inline(always)]
            |group, out| {
                self.pack(group, Some(0), usize::MAX, out);
                Ok::<_, Infallible>(())
            },
        );
    }

    /// Merges each entry's packed states into the group whose number comes with it. The column must be empty, and the
    /// numbers must not fall.
    fn merge_all(&mut self, packed: &[(usize, &[u8])]) {
        for &(group, mut packed) in packed {
            while !packed.is_empty() {
                self.merge(group, &mut packed);
            }
        }
    }

    /// Drops the collected values that cannot change a result.
    fn tidy(&mut self) {}

    /// Moves what the only group has collected to disk, if it can be finished from there.
    fn spill(&mut self, _resources: &Resources) -> Result<()> {
        Ok(())
    }

    /// False if all of a group's cells were missing. Such a group must not be finished.
    fn has_value(&self, _group: usize) -> bool {
        true
    }

    fn finish(&mut self, group: usize, out: &mut Out) -> Result<()>;

    /// Prints a line for each of the first groups: its key, the separator and its result. It stops
    /// before one that fails, or once the text has `most_text` bytes, and returns the number of lines.
    fn print_lines(&mut self, keys: &[Piece], separator: u8, most_text: usize, text: &mut Vec<u8>) -> usize {
        let mut out = Out { form: Form::Final, text, hand_over: &mut |_| Ok(()) };
        for (group, key) in keys.iter().enumerate() {
            let start = out.text.len();
            key.append_to(out.text);
            out.text.push(separator);
            if start >= most_text || self.finish(group, &mut out).is_err() {
                out.text.truncate(start);
                return group;
            }
            out.text.push(b'\n');
        }
        keys.len()
    }

    /// Forgets the first `count` groups.
    fn remove(&mut self, count: usize);

    /// Removes every group and frees the memory, except for the buffers that it then reports as [`Usage::idle`].
    fn clear(&mut self);

    /// Gives the idle memory back.
    fn shrink(&mut self) {}

    fn usage(&self) -> Usage;
}

/// The memory that a column takes, and may take.
pub(super) struct Usage {
    pub per_group: usize,
    pub heap: usize,
    /// Buffers beyond `heap` that are kept for reuse. Unlike the other figures, this must not decide where output is
    /// cut.
    pub idle: usize,
    pub growth: Growth,
    /// The heap of the largest state, if the operation collects.
    pub largest: Option<usize>,
}

pub(super) fn column<O: Operation>(operation: O) -> Box<dyn StateColumn> {
    Box::new(States { operation, staged: Staged::default(), states: Vec::new(), heap: Heap::default() })
}

struct States<O: Operation> {
    operation: O,
    staged: Staged<O::Value>,
    states: Vec<O::State>,
    heap: Heap,
}

#[derive(Default)]
struct Heap {
    total: usize,
    /// An upper bound on the heap of any one state. Only kept for an operation that collects.
    largest: usize,
}

impl Heap {
    #[inline(always)]
    fn track<O: Operation, T>(&mut self, state: &mut O::State, change: impl FnOnce(&mut O::State) -> T) -> T {
        self.total -= O::heap_size(state);
        let result = change(state);
        self.count::<O>(state);
        result
    }

    #[inline(always)]
    fn count<O: Operation>(&mut self, state: &O::State) {
        self.total += O::heap_size(state);
        if O::COLLECTS {
            self.largest = self.largest.max(O::heap_size(state));
        }
    }
}

impl<O: Operation> States<O> {
    /// Grows the states in small steps. With thousands of columns, doubling would leave too much memory unused.
    #[inline(always)]
    fn reserve_for(&mut self, groups: usize) {
        if groups > self.states.capacity() {
            self.states.reserve_exact(groups + groups / 16 - self.states.len());
        }
    }

    /// Adds the staged cells from `first_row` on, a block at a time.
    #[inline(always)]
    fn add_blocks(&mut self, cells: Slices, first_row: usize, groups: &[u32]) {
        let Self { operation, staged, states, heap, .. } = self;
        let values = &staged.values[first_row..][..groups.len()];
        let states = &mut states[..];
        let blocks = groups.as_chunks::<BLOCK>().0;
        let is_cached = size_of_val(states) <= CACHED_BYTES;
        let has_heap = !is_cached && heap.total > 0;
        let cell = |row: usize| cells.get(first_row + row);
        for (index, (block, values)) in blocks.iter().zip(values.as_chunks::<BLOCK>().0).enumerate() {
            // In sorted input, most blocks are of one group.
            if block[0] == block[BLOCK - 1]
                && block.iter().fold(0, |differences, group| differences | group ^ block[0]) == 0
                && operation.add_block(&mut states[block[0] as usize], values)
            {
                continue;
            }
            // The range has a known length, so the compiler drops the look-up for an operation that ignores the cell.
            let block_cells = cells.range(first_row + index * BLOCK..first_row + index * BLOCK + BLOCK);
            let cell = |at: usize| block_cells.get(at);
            let ahead = |distance: usize| blocks.get(index + distance).unwrap_or(block);
            let far = ahead(BLOCKS_AHEAD);
            let near = ahead(1);
            for at in 0..BLOCK {
                if !is_cached {
                    prefetch_whole(states, far[at] as usize);
                }
                if has_heap {
                    O::prefetch(&states[near[at] as usize]);
                }
                let state = &mut states[block[at] as usize];
                if !operation.add_in_place(state, values[at], cell(at)) {
                    heap.track::<O, _>(state, |state| operation.add(state, values[at], cell(at)));
                }
            }
        }
        for row in blocks.len() * BLOCK..groups.len() {
            let state = &mut states[groups[row] as usize];
            if !operation.add_in_place(state, values[row], cell(row)) {
                heap.track::<O, _>(state, |state| operation.add(state, values[row], cell(row)));
            }
        }
    }
}

impl<O: Operation> StateColumn for States<O> {
    fn stage(&mut self, isa: Isa, keys: Slices, cells: Slices) -> bool {
        if self.operation.parse_all(keys, cells, &mut self.staged.values) {
            return true;
        }
        self.staged.set(
            isa,
            keys,
            cells,
            O::FROM_NUMBER,
            #[inline(always)]
            |key, cell| self.operation.parse(key, cell),
        )
    }

    fn check(&self, key: Piece, cell: Piece) -> Result<(), Invalid> {
        self.operation.parse(key, cell).map(drop)
    }

    fn add(&mut self, isa: Isa, cells: Slices, first_row: usize, groups: &[u32], group_count: usize) {
        self.reserve_for(group_count);
        self.states.resize_with(group_count, O::State::default);
        self.prefetch(&groups[..groups.len().min(BLOCKS_AHEAD * BLOCK)]);
        isa.vectorize(
            #[inline(always)]
            || self.add_blocks(cells, first_row, groups),
        );
    }

    fn prefetch(&self, groups: &[u32]) {
        if size_of_val(&self.states[..]) > CACHED_BYTES {
            groups.iter().for_each(|&group| prefetch_whole(&self.states, group as usize));
        }
    }

    fn set_position(&mut self, position: u64) {
        self.operation.set_position(position);
    }

    #[inline(always)]
    fn pack(&mut self, group: usize, start: Option<usize>, _: usize, out: &mut Vec<u8>) -> Option<usize> {
        match start {
            Some(_) => self.operation.pack(&self.states[group], out),
            None => self.operation.pack(&O::State::default(), out),
        }
        None
    }

    fn merge(&mut self, group: usize, packed: &mut &[u8]) {
        let later = self.operation.unpack(packed);
        if group == self.states.len() {
            self.reserve_for(group + 1);
            self.states.push(later);
            return self.heap.count::<O>(&self.states[group]);
        }
        self.heap.track::<O, _>(&mut self.states[group], |state| self.operation.merge(state, later));
    }

    /// Whether a group is new is hard to predict, so all groups start with an empty state.
    fn merge_all(&mut self, packed: &[(usize, &[u8])]) {
        self.states.resize_with(packed.last().map_or(0, |(last, _)| last + 1), O::State::default);
        for &(group, mut packed) in packed {
            while !packed.is_empty() {
                let later = self.operation.unpack(&mut packed);
                self.heap.track::<O, _>(&mut self.states[group], |state| self.operation.merge(state, later));
            }
        }
    }

    #[inline(always)]
    fn finish(&mut self, group: usize, out: &mut Out) -> Result<()> {
        self.operation.finish(&mut self.states[group], out)
    }

    fn remove(&mut self, count: usize) {
        self.heap = Heap::default();
        if count == self.states.len() {
            return self.states.clear();
        }
        self.states.drain(..count);
        let sizes = self.states.iter().map(O::heap_size);
        self.heap = Heap { total: sizes.clone().sum(), largest: sizes.max().unwrap_or(0) };
    }

    fn clear(&mut self) {
        release(&mut self.states);
        self.heap = Heap::default();
    }

    fn usage(&self) -> Usage {
        let largest = O::COLLECTS.then_some(self.heap.largest);
        Usage { per_group: size_of::<O::State>(), heap: self.heap.total, idle: 0, growth: O::GROWTH, largest }
    }
}
