//! `least` and `greatest`.

use std::cmp::Ordering;

use crate::combine::operation::{Growth, Invalid, Operation, Out, allocation};
use crate::error::Result;
use crate::number::varint;
use crate::simd::slices::Piece;

/// Keeps a value whose bytes compare in this way with those kept so far.
pub(super) struct Bound(Ordering);

pub(super) const LEAST: Bound = Bound(Ordering::Less);
pub(super) const GREATEST: Bound = Bound(Ordering::Greater);

impl Bound {
    #[inline(always)]
    fn prefers(&self, value: &[u8], kept: Option<&[u8]>) -> bool {
        kept.is_none_or(|kept| value.cmp(kept) == self.0)
    }
}

impl Operation for Bound {
    type Value = ();
    type State = Option<Box<[u8]>>;

    const GROWTH: Growth = Growth { per_cell: allocation(0), per_byte: 1 };

    fn parse(&self, _: Piece, _: Piece) -> Result<(), Invalid> {
        Ok(())
    }

    #[inline(always)]
    fn add(&self, kept: &mut Self::State, (): (), cell: Piece) {
        match kept {
            _ if !self.prefers(cell.bytes(), kept.as_deref()) => {}
            // Dates and codes are all as long, so a rising column allocates once.
            Some(kept) if kept.len() == cell.len() => kept.copy_from_slice(cell.bytes()),
            _ => *kept = Some(cell.bytes().into()),
        }
    }

    fn merge(&self, kept: &mut Self::State, later: Self::State) {
        if later.as_ref().is_some_and(|later| self.prefers(later, kept.as_deref())) {
            *kept = later;
        }
    }

    fn finish(&self, kept: &mut Self::State, out: &mut Out) -> Result<()> {
        out.text.extend_from_slice(kept.as_deref().unwrap_or_default());
        Ok(())
    }

    fn pack(&self, kept: &Self::State, _: usize, _: usize, out: &mut Vec<u8>) -> Option<usize> {
        out.push(kept.is_some().into());
        kept.iter().for_each(|kept| varint::write_bytes(kept, out));
        None
    }

    fn unpack(&self, bytes: &mut &[u8]) -> Self::State {
        (bytes.split_off_first() == Some(&1)).then(|| varint::read_bytes(bytes).into())
    }

    fn heap_size(kept: &Self::State) -> usize {
        kept.as_ref().map_or(0, |kept| allocation(kept.len()))
    }
}
