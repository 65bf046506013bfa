//! The columns of a result, which together hold the states of some groups.

use super::column::{StateColumn, Usage};
use super::operation::Out;
use crate::error::Result;
use crate::error::show::quote;
use crate::sort::Resources;

/// A state of more bytes than this is packed in several pieces, so that the shuffle can put them in different blocks.
pub(super) const PIECE: usize = 4 << 10;

#[derive(Default)]
pub(crate) struct StateColumns {
    pub(super) all: Vec<Box<dyn StateColumn>>,
    /// For the group that is being packed: where each column's next piece starts, if it has one.
    next_pieces: Vec<Option<usize>>,
}

impl StateColumns {
    pub(super) fn new(all: Vec<Box<dyn StateColumn>>) -> Self {
        Self { all, next_pieces: Vec::new() }
    }

    pub fn width(&self) -> usize {
        self.all.len()
    }

    pub(super) fn usage(&self) -> impl Iterator<Item = Usage> {
        self.all.iter().map(|column| column.usage())
    }

    /// An upper bound on the memory of the values that any one group has collected.
    #[inline]
    pub fn largest_group(&self) -> usize {
        self.usage().filter_map(|usage| usage.largest).sum()
    }

    /// Says where in the input the next rows are.
    pub fn set_position(&mut self, position: u64) {
        self.all.iter_mut().for_each(|column| column.set_position(position));
    }

    /// Appends a group's states, or their next piece. True if it must be called again for the rest.
    #[inline]
    pub fn pack(&mut self, group: usize, key_len: usize, out: &mut Vec<u8>) -> bool {
        // The shuffle stores the key with each piece, so a long key needs long pieces.
        let size = PIECE.max(key_len);
        if self.next_pieces.is_empty() {
            let width = self.width();
            for (index, column) in self.all.iter_mut().enumerate() {
                if let Some(next) = column.pack(group, Some(0), size, out) {
                    self.next_pieces.resize(width, None);
                    self.next_pieces[index] = Some(next);
                }
            }
        } else {
            let pieces = self.all.iter_mut().zip(&mut self.next_pieces);
            pieces.for_each(|(column, next)| *next = column.pack(group, *next, size, out));
            if self.next_pieces.iter().all(Option::is_none) {
                self.next_pieces.clear();
            }
        }
        !self.next_pieces.is_empty()
    }

    /// Merges all that was packed into `packed`. The group may be the next new one.
    #[inline]
    pub fn merge(&mut self, group: usize, mut packed: &[u8]) {
        while !packed.is_empty() {
            self.all.iter_mut().for_each(|column| column.merge(group, &mut packed));
        }
    }

    /// [`StateColumns::merge`] for each. There must be no groups yet.
    pub fn merge_all(&mut self, packed: &[(usize, &[u8])]) {
        match &mut self.all[..] {
            [only] => only.merge_all(packed),
            _ => packed.iter().for_each(|&(group, packed)| self.merge(group, packed)),
        }
    }

    /// Drops the collected values that cannot change a result.
    pub fn tidy(&mut self) {
        self.all.iter_mut().for_each(|column| column.tidy());
    }

    /// Moves the collected values to disk, for the operations that can be finished from there. There must be only one
    /// group.
    pub fn spill(&mut self, resources: &Resources) -> Result<()> {
        let collecting = self.usage().filter(|usage| usage.largest.is_some()).count();
        let each = Resources { memory: resources.memory / collecting.max(1), ..resources.clone() };
        self.all.iter_mut().try_for_each(|column| column.spill(&each))
    }

    /// Forgets the first `count` groups.
    #[inline]
    pub fn remove(&mut self, count: usize) {
        self.all.iter_mut().for_each(|column| column.remove(count));
    }

    #[inline]
    pub fn entry<'a>(&'a mut self, key: &'a [u8], group: usize) -> GroupEntry<'a> {
        GroupEntry { key, columns: self, group }
    }
}

/// One group, ready to be printed or packed.
pub(crate) struct GroupEntry<'a> {
    pub key: &'a [u8],
    columns: &'a mut StateColumns,
    group: usize,
}

impl GroupEntry<'_> {
    pub fn width(&self) -> usize {
        self.columns.width()
    }

    /// As [`StateColumns::pack`].
    #[inline]
    pub fn pack(&mut self, out: &mut Vec<u8>) -> bool {
        self.columns.pack(self.group, self.key.len(), out)
    }

    pub(super) fn has_value(&self, column: usize) -> bool {
        self.columns.all[column].has_value(self.group)
    }

    /// Prints one cell.
    #[inline]
    pub(super) fn finish(&mut self, column: usize, out: &mut Out) -> Result<()> {
        let result = self.columns.all[column].finish(self.group, out);
        result.map_err(|error| match self.key {
            [] => error,
            key => error.about(format_args!("for the key {}", quote(key))),
        })
    }
}
