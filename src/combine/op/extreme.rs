//! `min` and `max`.

use std::cmp::Ordering;

use super::number::{self, LONG_NUMBER};
use crate::combine::operation::{BLOCK, Growth, Invalid, Operation, Out, allocation};
use crate::error::Result;
use crate::number::{Digits, Number, Short, varint};
use crate::simd::slices::Piece;

/// Keeps a number that compares in this way with the one kept so far.
pub(super) struct Extreme(Ordering);

pub(super) const MIN: Extreme = Extreme(Ordering::Less);
pub(super) const MAX: Extreme = Extreme(Ordering::Greater);

#[derive(Default)]
pub(super) enum Best {
    #[default]
    None,
    Short(Short),
    /// Only what no [`Short`] holds, however it was written.
    Long(Box<Number>),
}

impl Best {
    fn new(number: Digits) -> Self {
        Short::from_digits(number).map_or_else(|| Self::Long(Box::new(number.to_number())), Self::Short)
    }

    fn digits<'a>(&'a self, buffer: &'a mut itoa::Buffer) -> Option<Digits<'a>> {
        match self {
            Self::None => None,
            Self::Short(short) => Some(short.digits(&[], buffer)),
            Self::Long(number) => Some(number.digits()),
        }
    }
}

impl Extreme {
    /// False if either number is long.
    #[inline(always)]
    fn offer_short(&self, best: &mut Best, value: Short) -> bool {
        match best {
            Best::Short(best) => {
                let Some(order) = value.compare(*best) else { return false };
                *best = std::hint::select_unpredictable(order == self.0, value, *best);
            }
            Best::None if value != Short::UNFIT => *best = Best::Short(value),
            _ => return false,
        }
        true
    }

    #[inline(never)]
    fn offer(&self, best: &mut Best, number: Digits) {
        if best.digits(&mut itoa::Buffer::new()).is_none_or(|best| number.compare(best) == self.0) {
            *best = Best::new(number);
        }
    }
}

impl Operation for Extreme {
    type Value = Short;
    type State = Best;

    const GROWTH: Growth = LONG_NUMBER;
    const FROM_NUMBER: Option<fn(Short) -> Short> = Some(|number| number);

    #[inline(always)]
    fn parse(&self, _: Piece, cell: Piece) -> Result<Short, Invalid> {
        number::parse(cell)
    }

    #[inline(always)]
    fn add_in_place(&self, best: &mut Best, value: Short, _: Piece) -> bool {
        self.offer_short(best, value)
    }

    #[inline(always)]
    fn add_block(&self, best: &mut Best, values: &[Short; BLOCK]) -> bool {
        Short::extremes(values).is_some_and(|extremes| self.offer_short(best, extremes[usize::from(self.0.is_gt())]))
    }

    fn add(&self, best: &mut Best, value: Short, cell: Piece) {
        self.offer(best, value.digits(cell.bytes(), &mut itoa::Buffer::new()));
    }

    #[inline(always)]
    fn merge(&self, best: &mut Best, later: Best) {
        if !matches!(later, Best::Short(value) if self.offer_short(best, value))
            && let Some(number) = later.digits(&mut itoa::Buffer::new())
        {
            self.offer(best, number);
        }
    }

    #[inline(always)]
    fn finish(&self, best: &mut Best, out: &mut Out) -> Result<()> {
        match best {
            Best::None => {}
            Best::Short(short) => short.write(out.text),
            Best::Long(number) => number.digits().write(out.text),
        }
        Ok(())
    }

    #[inline(always)]
    fn pack(&self, best: &Best, out: &mut Vec<u8>) {
        if let Best::Short(short) = best {
            return short.pack(out);
        }
        Short::UNFIT.pack(out);
        let mut long = Vec::new();
        if let Best::Long(number) = best {
            number.digits().write_ordered(&mut long);
        }
        varint::write_bytes(&long, out);
    }

    #[inline(always)]
    fn unpack(&self, bytes: &mut &[u8]) -> Best {
        match Short::unpack(bytes) {
            Short::UNFIT => match varint::read_bytes(bytes) {
                [] => Best::None,
                long => Best::Long(Box::new(Number::from_ordered(long))),
            },
            short => Best::Short(short),
        }
    }

    #[inline(always)]
    fn heap_size(best: &Best) -> usize {
        if let Best::Long(number) = best {
            allocation(size_of::<Number>()) + allocation(number.digits().len())
        } else {
            0
        }
    }
}
