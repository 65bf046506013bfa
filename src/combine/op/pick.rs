//! `first` and `last`.

use super::kept::Kept;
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
#[derive(Default)]
pub(super) struct Picked {
    order: u64,
    text: Kept,
}

impl Pick {
    /// At the same order, what is offered comes later.
    #[inline(always)]
    fn prefers(&self, order: u64, picked: &Picked) -> bool {
        matches!(picked.text, Kept::None) || (order >= picked.order) == self.takes_last
    }
}

impl Operation for Pick {
    type Value = ();
    type State = Picked;

    const GROWTH: Growth = Growth { per_cell: allocation(0), per_byte: 1 };

    fn set_position(&mut self, position: u64) {
        self.order = position;
    }

    fn parse(&self, _: Piece, _: Piece) -> Result<(), Invalid> {
        Ok(())
    }

    #[inline(always)]
    fn add_in_place(&self, picked: &mut Picked, (): (), cell: Piece) -> bool {
        if !self.prefers(self.order, picked) {
            return true;
        }
        let is_set = picked.text.set_in_place(cell);
        if is_set {
            picked.order = self.order;
        }
        is_set
    }

    fn add(&self, picked: &mut Picked, (): (), cell: Piece) {
        if self.prefers(self.order, picked) {
            picked.order = self.order;
            picked.text.set(cell);
        }
    }

    #[inline(always)]
    fn merge(&self, picked: &mut Picked, later: Picked) {
        if !matches!(later.text, Kept::None) && self.prefers(later.order, picked) {
            *picked = later;
        }
    }

    #[inline(always)]
    fn finish(&self, picked: &mut Picked, out: &mut Out) -> Result<()> {
        picked.text.write(out.text);
        Ok(())
    }

    #[inline(always)]
    fn pack(&self, picked: &Picked, out: &mut Vec<u8>) {
        varint::write(picked.order.into(), out);
        picked.text.pack(out);
    }

    #[inline(always)]
    fn unpack(&self, bytes: &mut &[u8]) -> Picked {
        Picked { order: varint::read(bytes) as u64, text: Kept::unpack(bytes) }
    }

    #[inline(always)]
    fn heap_size(picked: &Picked) -> usize {
        picked.text.heap_size()
    }
}
