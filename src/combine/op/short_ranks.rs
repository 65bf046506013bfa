//! A short cut in front of [`Ranks`]: numbers that fit a machine word are kept as words, and a rank
//! among them is selected without sorting. All else is left to its bag.

use super::bag::{Bag, Collect, Collector};
use super::ranks::{self, Ranks};
use crate::combine::operation::{Form, Growth, Invalid, Operation, Out, allocation};
use crate::error::Result;
use crate::number::{Short, varint};
use crate::simd::slices::Piece;
use crate::sort::Resources;

/// A word, its room to grow, and what it takes on its way into a bag.
const PER_SHORT: usize = 4 * size_of::<Short>();

pub(super) struct ShortRanks(pub Collect<Ranks>);

#[derive(Default)]
pub(super) struct Numbers {
    shorts: Vec<Short>,
    bag: Option<Box<Bag>>,
}

impl ShortRanks {
    /// Drops the numbers that cannot make a list, once they are the greater part.
    #[inline(always)]
    fn prune(&self, shorts: &mut Vec<Short>) {
        let Collect(ranks) = &self.0;
        if let Some(listed) = ranks.listed().filter(|listed| shorts.len() > 2 * listed + 16) {
            let sign = if ranks.is_flipped { -1 } else { 1 };
            shorts.select_nth_unstable_by_key(listed, |short| sign * short.rank());
            shorts.truncate(listed);
        }
    }

    /// Moves all numbers into the bag.
    fn settle<'a>(&self, Numbers { shorts, bag }: &'a mut Numbers) -> &'a mut Bag {
        let bag = bag.get_or_insert_default();
        for short in std::mem::take(shorts) {
            self.0.0.push(bag, short.digits(&[], &mut itoa::Buffer::new()), 1);
        }
        bag
    }
}

impl Operation for ShortRanks {
    type Value = Short;
    type State = Numbers;

    const GROWTH: Growth = Growth {
        per_cell: Collect::<Ranks>::GROWTH.per_cell + allocation(size_of::<Bag>()),
        ..Collect::<Ranks>::GROWTH
    };
    const COLLECTS: bool = true;

    #[inline(always)]
    fn parse(&self, _: Piece, cell: Piece) -> Result<Short, Invalid> {
        self.0.0.parse(cell)
    }

    #[inline(always)]
    fn add(&self, numbers: &mut Numbers, value: Short, cell: Piece) {
        if value == Short::UNFIT {
            return self.0.add(numbers.bag.get_or_insert_default(), value, cell);
        }
        numbers.shorts.push(value);
        self.prune(&mut numbers.shorts);
    }

    fn merge(&self, numbers: &mut Numbers, mut later: Numbers) {
        if numbers.shorts.is_empty() {
            numbers.shorts = later.shorts
        } else {
            numbers.shorts.append(&mut later.shorts)
        }
        self.prune(&mut numbers.shorts);
        if let Some(later) = later.bag {
            self.0.merge(numbers.bag.get_or_insert_default(), *later);
        }
    }

    fn finish(&self, numbers: &mut Numbers, out: &mut Out) -> Result<()> {
        let Some(millionths) = self.0.0.millionths().filter(|_| out.form == Form::Final && numbers.bag.is_none())
        else {
            return self.0.finish(self.settle(numbers), out);
        };
        let mut all: Vec<i64> = std::mem::take(&mut numbers.shorts).into_iter().map(Short::rank).collect();
        let [(rank, weight), (_, next_weight)] = ranks::weights(all.len() as u128, millionths);
        let (_, &mut found, higher) = all.select_nth_unstable(rank as usize);
        let next = higher.iter().copied().min().unwrap_or(found);
        let mut result = Default::default();
        for (rank, weight) in [(found, weight), (next, next_weight)] {
            ranks::add_weighted(&mut result, Short::from_rank(rank).digits(&[], &mut itoa::Buffer::new()), weight);
        }
        result.write(out.text);
        Ok(())
    }

    /// `start` counts the words, and then goes on into the bag.
    fn pack(&self, Numbers { shorts, bag }: &Numbers, start: usize, size: usize, out: &mut Vec<u8>) -> Option<usize> {
        let end = (start + size / size_of::<Short>()).min(shorts.len());
        let piece = &shorts[start.min(end)..end];
        let bag = bag.as_ref().filter(|_| end == shorts.len());
        varint::write((piece.len() as u128) << 1 | u128::from(bag.is_some()), out);
        Short::pack_all(piece, out);
        match bag {
            Some(bag) => self.0.pack(bag, start.saturating_sub(end), size, out).map(|next| end + next),
            None => (end < shorts.len()).then_some(end),
        }
    }

    fn unpack(&self, bytes: &mut &[u8]) -> Numbers {
        let head = varint::read(bytes);
        let shorts = Short::unpack_all(head as usize >> 1, bytes);
        Numbers { shorts, bag: (head & 1 == 1).then(|| Box::new(self.0.unpack(bytes))) }
    }

    fn spill(&self, numbers: &mut Numbers, resources: &Resources) -> Result<()> {
        self.0.spill(self.settle(numbers), resources)
    }

    #[inline(always)]
    fn heap_size(Numbers { shorts, bag }: &Numbers) -> usize {
        let of_bag = |bag: &Bag| allocation(size_of::<Bag>()) + Collect::<Ranks>::heap_size(bag);
        let of_shorts = if shorts.is_empty() { 0 } else { allocation(shorts.len() * PER_SHORT) };
        of_shorts + bag.as_deref().map_or(0, of_bag)
    }
}
