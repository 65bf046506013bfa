//! `topN` and `bottomN` for a small N. The best numbers lie in the state itself, and all else is left to [`Ranks`].

use super::number_list::{self, Item};
use super::ranks::Ranks;
use crate::combine::collector::Collector;
use crate::combine::operation::{BLOCK, Form, Growth, Invalid, Operation, Out, allocation};
use crate::combine::storage::Buffer;
use crate::error::Result;
use crate::number::{Short, varint};
use crate::simd::slices::Piece;

/// Worse than the rank of any number.
const VACANT: i64 = i64::MAX;

/// The ranks list at most `N` numbers.
pub(super) struct Leaders<const N: usize>(pub Ranks);

pub(super) struct Best<const N: usize> {
    /// The lowest of [`Ranks::rank`] so far, in order.
    ranks: [i64; N],
    /// The numbers that no [`Short`] holds.
    others: Option<Box<Others>>,
}

#[derive(Default)]
struct Others {
    items: Vec<u8>,
    tidied_len: usize,
}

impl<const N: usize> Default for Best<N> {
    fn default() -> Self {
        Self { ranks: [VACANT; N], others: None }
    }
}

impl<const N: usize> Best<N> {
    /// Whether a number makes the list is hard to predict, so there is no branch.
    #[inline(always)]
    fn offer(&mut self, mut rank: i64) {
        for own in &mut self.ranks {
            let better = rank.min(*own);
            rank = rank.max(*own);
            *own = better;
        }
    }
}

impl<const N: usize> Leaders<N> {
    #[inline(always)]
    fn listed<'a>(&self, best: &'a Best<N>) -> &'a [i64] {
        let taken = best.ranks.iter().filter(|&&rank| rank != VACANT).count();
        &best.ranks[..taken.min(self.0.needed() as usize)]
    }

    fn add_items(&self, best: &mut Best<N>, mut items: &[u8]) {
        while let Some(item) = number_list::read(&mut items) {
            match item {
                Item::Short(number) => best.offer(self.0.rank(number)),
                _ => item.with_digits(|number, count| match Short::from_digits(number) {
                    Some(number) => (0..count.min(N as u128)).for_each(|_| best.offer(self.0.rank(number))),
                    None => number_list::write(number, count, &mut best.others.get_or_insert_default().items),
                }),
            }
        }
        let mut tidied = Vec::new();
        if let Some(others) = best.others.as_mut().filter(|others| others.items.len() > 2 * others.tidied_len)
            && self.0.tidy(&others.items, &mut Buffer::default(), &mut tidied)
        {
            **others = Others { tidied_len: tidied.len(), items: tidied };
        }
    }
}

impl<const N: usize> Operation for Leaders<N> {
    type Value = Short;
    type State = Best<N>;

    const GROWTH: Growth = Growth { per_cell: 256, per_byte: Ranks::WEIGHT * Ranks::GROWTH.per_byte };
    const COLLECTS: bool = true;
    const FROM_NUMBER: Option<fn(Short) -> Short> = Ranks::FROM_NUMBER;

    #[inline(always)]
    fn parse(&self, _: Piece, cell: Piece) -> Result<Short, Invalid> {
        self.0.parse(cell)
    }

    #[inline(always)]
    fn add_in_place(&self, best: &mut Best<N>, value: Short, _: Piece) -> bool {
        let fits = value != Short::UNFIT;
        if fits {
            best.offer(self.0.rank(value));
        }
        fits
    }

    /// Once a key has had many values, most blocks hold none that makes the list.
    #[inline(always)]
    fn add_block(&self, best: &mut Best<N>, values: &[Short; BLOCK]) -> bool {
        Short::extremes(values)
            .is_some_and(|extremes| extremes.iter().all(|&value| self.0.rank(value) >= best.ranks[N - 1]))
    }

    #[inline(never)]
    fn add(&self, best: &mut Best<N>, value: Short, cell: Piece) {
        let mut items = Vec::new();
        self.0.write_items(value, cell, &mut items);
        self.add_items(best, &items);
    }

    #[inline(always)]
    fn merge(&self, best: &mut Best<N>, later: Best<N>) {
        if best.ranks[0] == VACANT {
            best.ranks = later.ranks;
        } else {
            self.listed(&later).iter().for_each(|&rank| best.offer(rank));
        }
        if let Some(others) = later.others {
            self.add_items(best, &others.items);
        }
    }

    #[inline(always)]
    fn finish(&self, best: &mut Best<N>, out: &mut Out) -> Result<()> {
        if out.form == Form::Final && best.others.is_none() {
            self.0.write_ranks(self.listed(best), out.text);
            return Ok(());
        }
        let mut items = best.others.take().map(|others| others.items).unwrap_or_default();
        self.listed(best).iter().for_each(|&rank| number_list::write_short(self.0.number_of(rank), &mut items));
        self.0.finish(&items, None, &mut Buffer::default(), out)
    }

    /// Starts with the number of ranks, above a bit that says whether other numbers follow them.
    #[inline(always)]
    fn pack(&self, best: &Best<N>, out: &mut Vec<u8>) {
        let listed = self.listed(best);
        out.push((listed.len() as u8) << 1 | u8::from(best.others.is_some()));
        listed.iter().for_each(|rank| out.extend_from_slice(&rank.to_le_bytes()));
        best.others.iter().for_each(|others| varint::write_bytes(&others.items, out));
    }

    #[inline(always)]
    fn unpack(&self, bytes: &mut &[u8]) -> Best<N> {
        let head = usize::from(bytes[0]);
        let (words, rest) = bytes[1..].split_at((head >> 1) * size_of::<i64>());
        *bytes = rest;
        let words = words.as_chunks().0;
        let ranks = std::array::from_fn(|at| words.get(at).map_or(VACANT, |&word| i64::from_le_bytes(word)));
        let others = (head & 1 == 1).then(|| Others { items: varint::read_bytes(bytes).to_vec(), tidied_len: 0 });
        Best { ranks, others: others.map(Box::new) }
    }

    #[inline(always)]
    fn heap_size(best: &Best<N>) -> usize {
        best.others.as_ref().map_or(0, |others| allocation(size_of::<Others>()) + allocation(2 * others.items.len()))
    }
}
