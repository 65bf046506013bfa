//! `concat`.

use crate::combine::operation::{Growth, Invalid, Operation, Out, allocation};
use crate::error::Result;
use crate::number::varint;
use crate::simd::slices::Piece;

/// A bound on what joins values lets the growth of a state be known in advance.
pub(crate) const LONGEST_JOIN: usize = 1024;

pub(super) struct Concat {
    pub join: Vec<u8>,
}

impl Operation for Concat {
    type Value = ();
    /// The join is before the first value too, so that a state can be cut anywhere.
    type State = Vec<u8>;

    const GROWTH: Growth = Growth { per_cell: allocation(2 * LONGEST_JOIN), per_byte: 2 };
    const COLLECTS: bool = true;

    fn parse(&self, _: Piece, _: Piece) -> Result<(), Invalid> {
        Ok(())
    }

    fn add(&self, all: &mut Vec<u8>, (): (), cell: Piece) {
        all.reserve(self.join.len() + cell.len());
        all.extend_from_slice(&self.join);
        all.extend_from_slice(cell.bytes());
    }

    fn merge(&self, all: &mut Vec<u8>, mut later: Vec<u8>) {
        if all.is_empty() { *all = later } else { all.append(&mut later) }
    }

    fn finish(&self, all: &mut Vec<u8>, out: &mut Out) -> Result<()> {
        out.text.extend_from_slice(all.get(self.join.len()..).unwrap_or_default());
        Ok(())
    }

    fn pack(&self, all: &Vec<u8>, start: usize, size: usize, out: &mut Vec<u8>) -> Option<usize> {
        let end = start.saturating_add(size).min(all.len());
        varint::write_bytes(&all[start..end], out);
        (end < all.len()).then_some(end)
    }

    fn unpack(&self, bytes: &mut &[u8]) -> Vec<u8> {
        varint::read_bytes(bytes).to_vec()
    }

    /// Twice the length, which bounds the capacity and does not jump as that does.
    fn heap_size(all: &Vec<u8>) -> usize {
        if all.is_empty() { 0 } else { allocation(2 * all.len()) }
    }
}
