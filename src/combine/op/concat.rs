//! `concat`.

use crate::combine::collector::Collector;
use crate::combine::operation::{Growth, Invalid, Out};
use crate::combine::storage::Buffer;
use crate::error::Result;
use crate::number::varint;
use crate::simd::slices::Piece;

/// A bound on what joins values lets the growth of a list be known in advance.
pub(crate) const LONGEST_JOIN: usize = 1024;

/// The join stands before the first value too, so that a list can be cut anywhere.
pub(super) struct Concat {
    pub join: Vec<u8>,
}

impl Collector for Concat {
    type Value = ();
    /// The result is held whole on its way out, so a disk would not help.
    type Spilled = ();

    const WEIGHT: usize = 2;
    const GROWTH: Growth = Growth { per_cell: LONGEST_JOIN, per_byte: 1 };

    fn parse(&self, _: Piece) -> Result<(), Invalid> {
        Ok(())
    }

    #[inline(always)]
    fn write_items(&self, (): (), cell: Piece, items: &mut Vec<u8>) {
        match self.join[..] {
            [byte] => items.push(byte),
            _ => items.extend_from_slice(&self.join),
        }
        cell.append_to(items);
    }

    #[inline(always)]
    fn pack(&self, items: &[u8], size: usize, out: &mut Vec<u8>) -> usize {
        let len = size.min(items.len());
        varint::write_bytes(&items[..len], out);
        len
    }

    #[inline(always)]
    fn finish(&self, items: &[u8], _: Option<()>, _: &mut Buffer, out: &mut Out) -> Result<()> {
        out.text.extend_from_slice(items.get(self.join.len()..).unwrap_or_default());
        Ok(())
    }
}
