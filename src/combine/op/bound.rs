//! `least` and `greatest`.

use std::cmp::Ordering;

use super::kept::Kept;
use crate::combine::operation::{Growth, Invalid, Operation, Out, allocation};
use crate::error::Result;
use crate::simd::slices::Piece;
use crate::sort::order;

/// Keeps a value whose bytes compare in this way with those kept so far.
pub(super) struct Bound(Ordering);

pub(super) const LEAST: Bound = Bound(Ordering::Less);
pub(super) const GREATEST: Bound = Bound(Ordering::Greater);

impl Bound {
    #[inline(always)]
    fn prefers(&self, value: &[u8], kept: &Kept) -> bool {
        kept.get().is_none_or(|kept| value.cmp(kept) == self.0)
    }

    /// The first bytes mostly decide, and are compared without a call.
    #[inline(always)]
    fn prefers_cell(&self, cell: Piece, kept: &Kept) -> bool {
        let word = order::padded_word(*cell.head(), cell.len());
        match kept.word() {
            Some(kept) if kept != word => word.cmp(&kept) == self.0,
            _ => self.prefers(cell.bytes(), kept),
        }
    }
}

impl Operation for Bound {
    type Value = ();
    type State = Kept;

    const GROWTH: Growth = Growth { per_cell: allocation(0), per_byte: 1 };

    fn parse(&self, _: Piece, _: Piece) -> Result<(), Invalid> {
        Ok(())
    }

    #[inline(always)]
    fn add_in_place(&self, kept: &mut Kept, (): (), cell: Piece) -> bool {
        !self.prefers_cell(cell, kept) || kept.set_in_place(cell)
    }

    fn add(&self, kept: &mut Kept, (): (), cell: Piece) {
        if self.prefers_cell(cell, kept) {
            kept.set(cell);
        }
    }

    #[inline(always)]
    fn merge(&self, kept: &mut Kept, later: Kept) {
        if later.get().is_some_and(|later| self.prefers(later, kept)) {
            *kept = later;
        }
    }

    #[inline(always)]
    fn finish(&self, kept: &mut Kept, out: &mut Out) -> Result<()> {
        kept.write(out.text);
        Ok(())
    }

    #[inline(always)]
    fn pack(&self, kept: &Kept, out: &mut Vec<u8>) {
        kept.pack(out);
    }

    #[inline(always)]
    fn unpack(&self, bytes: &mut &[u8]) -> Kept {
        Kept::unpack(bytes)
    }

    #[inline(always)]
    fn heap_size(kept: &Kept) -> usize {
        kept.heap_size()
    }
}
