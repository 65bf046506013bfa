//! `first` and `last`.

use crate::combine::operation::{Growth, Invalid, Operation, Out, allocation};
use crate::error::Result;
use crate::number::varint;
use crate::simd::slices::Piece;

pub(super) struct Pick {
    takes_last: bool,
    order: u64,
}

pub(super) const FIRST: Pick = Pick { takes_last: false, order: 0 };
pub(super) const LAST: Pick = Pick { takes_last: true, order: 0 };

/// A cell, and where in the input it was. With that, states can be merged in any order.
pub(super) struct Picked {
    order: u64,
    text: Vec<u8>,
}

impl Pick {
    /// At the same order, what is offered comes later.
    #[inline(always)]
    fn prefers(&self, order: u64, kept: &Option<Picked>) -> bool {
        kept.as_ref().is_none_or(|kept| (order >= kept.order) == self.takes_last)
    }
}

impl Operation for Pick {
    type Value = ();
    type State = Option<Picked>;

    const GROWTH: Growth = Growth { per_cell: allocation(0), per_byte: 1 };

    fn set_position(&mut self, position: u64) {
        self.order = position;
    }

    fn parse(&self, _: Piece, _: Piece) -> Result<(), Invalid> {
        Ok(())
    }

    #[inline(always)]
    fn add_in_place(&self, kept: &mut Self::State, (): ()) -> bool {
        !self.prefers(self.order, kept)
    }

    fn add(&self, kept: &mut Self::State, (): (), cell: Piece) {
        if self.prefers(self.order, kept) {
            let kept = kept.get_or_insert(Picked { order: 0, text: Vec::new() });
            kept.order = self.order;
            kept.text.clear();
            if !(cell.len()..cell.len() + 16).contains(&kept.text.capacity()) {
                kept.text = Vec::with_capacity(cell.len());
            }
            kept.text.extend_from_slice(cell.bytes());
        }
    }

    fn merge(&self, kept: &mut Self::State, later: Self::State) {
        if later.as_ref().is_some_and(|later| self.prefers(later.order, kept)) {
            *kept = later;
        }
    }

    fn finish(&self, kept: &mut Self::State, out: &mut Out) -> Result<()> {
        kept.iter().for_each(|kept| out.text.extend_from_slice(&kept.text));
        Ok(())
    }

    fn pack(&self, kept: &Self::State, _: usize, _: usize, out: &mut Vec<u8>) -> Option<usize> {
        varint::write(kept.as_ref().map_or(0, |kept| u128::from(kept.order) + 1), out);
        kept.iter().for_each(|kept| varint::write_bytes(&kept.text, out));
        None
    }

    fn unpack(&self, bytes: &mut &[u8]) -> Self::State {
        let order = varint::read(bytes).checked_sub(1)? as u64;
        Some(Picked { order, text: varint::read_bytes(bytes).to_vec() })
    }

    fn heap_size(kept: &Self::State) -> usize {
        kept.as_ref().map_or(0, |kept| allocation(kept.text.len()))
    }
}
