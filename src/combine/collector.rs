//! What an operation must provide if it needs all of a key's values.

use super::operation::{Growth, Invalid, Out};
use super::storage::Buffer;
use crate::error::Result;
use crate::number::{Short, varint};
use crate::simd::slices::{Piece, append_short};
use crate::sort::Resources;

/// An operation whose state is a list of items, which are bytes in a format of its own. Merging two states appends
/// one list to the other. The lists of all keys share one buffer, so no key allocates.
pub(super) trait Collector: Send + 'static {
    /// What `parse` gets out of a cell.
    type Value: Copy + Default + Send;
    /// The items of a giant key that have left the buffer.
    type Spilled: Send;

    /// As [`Operation::FROM_NUMBER`](super::operation::Operation::FROM_NUMBER).
    const FROM_NUMBER: Option<fn(Short) -> Self::Value> = None;
    /// The memory that tidying or finishing a list takes, for each of its bytes. That includes the list itself.
    const WEIGHT: usize;
    /// An upper bound on the bytes that one cell adds to a list.
    const GROWTH: Growth;

    fn parse(&self, cell: Piece) -> Result<Self::Value, Invalid>;

    /// Appends the items for one cell.
    fn write_items(&self, value: Self::Value, cell: Piece, items: &mut Vec<u8>);

    /// Appends a shorter list that gives the same result, unless that seems not worth the work. Returns whether it did.
    fn tidy(&self, _items: &[u8], _scratch: &mut Buffer, _tidied: &mut Vec<u8>) -> bool {
        false
    }

    /// Packs the first items, of about `size` bytes, and returns how many bytes of the list that covers.
    fn pack(&self, items: &[u8], size: usize, out: &mut Vec<u8>) -> usize;

    /// Takes what one call of `pack` wrote off the front, and appends its items.
    #[inline(always)]
    fn unpack(&self, packed: &mut &[u8], items: &mut Vec<u8>) {
        append_short(varint::read_bytes(packed), items);
    }

    /// Adds a list to `spilled`. That stays None if the operation cannot be finished from a disk.
    fn spill(&self, _items: &[u8], _spilled: &mut Option<Self::Spilled>, _resources: &Resources) -> Result<()> {
        Ok(())
    }

    /// Prints the result of the items in the list and those that were spilled.
    fn finish(&self, items: &[u8], spilled: Option<Self::Spilled>, scratch: &mut Buffer, out: &mut Out) -> Result<()>;
}
