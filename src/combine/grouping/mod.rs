//! Ways to tell which group a key belongs to.

mod key_table;
mod neighbours;

pub(crate) use key_table::KeyTable;
pub(crate) use neighbours::Neighbours;

use crate::simd::Isa;
use crate::simd::slices::Slices;

/// A way to number the groups that keys belong to, from 0 and without gaps.
pub(crate) trait Grouping: Default + Send {
    /// Sets `groups` to the group of each key.
    fn assign(&mut self, isa: Isa, keys: Slices, groups: &mut Vec<u32>);

    /// Tells it the budget, by which it may choose how to allocate.
    fn set_budget(&mut self, _budget: usize) {}

    fn len(&self) -> usize;

    fn key(&self, group: u32) -> &[u8];

    /// The memory that counts against the budget. A key adds at most its length and `PER_KEY`.
    fn memory(&self) -> usize;

    const PER_KEY: usize;
}
