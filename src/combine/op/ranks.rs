//! `median`, `pNN`, `topN` and `bottomN`. Their partials list the numbers that can still matter.
//!
//! In a [plain list](number_list), a rank is selected among machine words. Any other list is sorted as members.

use bstr::ByteSlice;

use super::number_list::{self, Item};
use super::{mark, number};
use crate::combine::collector::Collector;
use crate::combine::giant::{SortedMembers, StoredNumbers};
use crate::combine::members::{self, Members};
use crate::combine::operation::{Form, Growth, Invalid, Out};
use crate::combine::storage::Buffer;
use crate::error::Result;
use crate::number::{Digits, MOST_WRITTEN, Number, Short, Sum, write_integer};
use crate::simd::slices::Piece;
use crate::sort::Resources;

pub(super) const MILLION: u32 = 1_000_000;
/// In a partial, between a number and how often it came.
const TIMES: u8 = b'x';

pub(super) struct Ranks {
    /// The name in the partial.
    name: String,
    /// Whether numbers are ordered by their negatives, so that the largest come first.
    is_flipped: bool,
    wanted: Wanted,
}

enum Wanted {
    Percentile { millionths: u32 },
    First { count: u32, join: Vec<u8> },
}

/// The numbers of a giant key, for a percentile.
pub(super) enum Spilled {
    Plain(StoredNumbers),
    Sorted(SortedMembers),
}

impl Ranks {
    pub fn percentile(millionths: u32) -> Self {
        Self { name: "numbers".into(), is_flipped: false, wanted: Wanted::Percentile { millionths } }
    }

    pub fn top(count: u32, join: Vec<u8>) -> Self {
        Self { name: format!("top{count}"), is_flipped: true, wanted: Wanted::First { count, join } }
    }

    pub fn bottom(count: u32, join: Vec<u8>) -> Self {
        Self { name: format!("bottom{count}"), is_flipped: false, wanted: Wanted::First { count, join } }
    }

    /// How many numbers can matter.
    pub fn needed(&self) -> u128 {
        if let Wanted::First { count, .. } = self.wanted { count.into() } else { u128::MAX }
    }

    /// A word that is lowest for the best number.
    #[inline(always)]
    pub fn rank(&self, number: Short) -> i64 {
        if self.is_flipped { -number.rank() } else { number.rank() }
    }

    #[inline(always)]
    pub fn number_of(&self, rank: i64) -> Short {
        Short::from_rank(if self.is_flipped { -rank } else { rank })
    }

    #[inline(always)]
    fn flipped<'a>(&self, mut number: Digits<'a>) -> Digits<'a> {
        number.negative ^= self.is_flipped && number.len() > 0;
        number
    }

    fn read_partial(&self, cell: Piece, mut each: impl FnMut(Digits, u64)) -> Result<(), Invalid> {
        for item in mark::fields(&self.name, cell)?.split(|&byte| byte == mark::SEPARATOR) {
            let (number, count) = item.split_once_str(&[TIMES]).unwrap_or((item, b"1"));
            each(Digits::parse_within(number, MOST_WRITTEN).map_err(|_| Invalid::Mark)?, mark::parse_count(count)?);
        }
        Ok(())
    }

    /// For a partial, or a number that no [`Short`] holds.
    #[inline(never)]
    fn write_unfit(&self, cell: Piece, items: &mut Vec<u8>) {
        if self.read_partial(cell, |number, count| number_list::write(number, count.into(), items)).is_err() {
            number_list::write(Short::UNFIT.digits(cell.bytes(), &mut itoa::Buffer::new()), 1, items);
        }
    }

    /// The numbers as members that sort with the best first.
    fn to_members<'a>(&self, items: impl Iterator<Item = Item<'a>>) -> Vec<u8> {
        let mut list = Vec::new();
        for item in items {
            match item {
                Item::Ordered(bytes, count) if !self.is_flipped => members::write(bytes, count, &mut list),
                _ => item.with_digits(|number, count| {
                    members::write_with(count, &mut list, |out| self.flipped(number).write_ordered(out));
                }),
            }
        }
        list
    }

    fn members_of(&self, mut items: &[u8]) -> Vec<u8> {
        self.to_members(std::iter::from_fn(|| number_list::read(&mut items)))
    }

    /// The [`Ranks::rank`] of each number that can matter, in order.
    fn best_ranks(&self, words: &[[u8; 8]]) -> Vec<i64> {
        let mut ranks: Vec<_> = words.iter().map(|&word| self.rank(Short::from_bytes(word))).collect();
        if self.needed() < ranks.len() as u128 {
            ranks.select_nth_unstable(self.needed() as usize);
            ranks.truncate(self.needed() as usize);
        }
        ranks.sort_unstable();
        ranks
    }

    /// Hands over each different number that can matter, the best first, with its count.
    fn each_best(&self, items: &[u8], mut each: impl FnMut(Digits, u128)) {
        if let Some(words) = number_list::plain(items) {
            for same in self.best_ranks(words).chunk_by(i64::eq) {
                each(self.number_of(same[0]).digits(&[], &mut itoa::Buffer::new()), same.len() as u128);
            }
            return;
        }
        let mut needed = self.needed();
        Members(&self.members_of(items)).each_sorted(|member, count| {
            if needed > 0 {
                each(self.flipped(Number::from_ordered(member).digits()), count.min(needed));
                needed -= count.min(needed);
            }
        });
    }

    fn write_partial(&self, items: &[u8], text: &mut Vec<u8>) {
        mark::write(&self.name, text);
        self.each_best(items, |number, count| {
            number.write_briefly(text);
            if count > 1 {
                text.push(TIMES);
                write_integer(count, text);
            }
            text.push(mark::SEPARATOR);
        });
        text.pop();
    }

    fn write_list(&self, items: &[u8], join: &[u8], text: &mut Vec<u8>) {
        if let Some(words) = number_list::plain(items) {
            return self.write_ranks(&self.best_ranks(words), text);
        }
        let mut between: &[u8] = &[];
        self.each_best(items, |number, count| {
            for _ in 0..count {
                text.extend_from_slice(std::mem::replace(&mut between, join));
                number.write(text);
            }
        });
    }

    /// Prints the final list of a top or a bottom.
    #[inline]
    pub fn write_ranks(&self, ranks: &[i64], text: &mut Vec<u8>) {
        for (index, &rank) in ranks.iter().enumerate() {
            if let Wanted::First { join, .. } = &self.wanted {
                text.extend(join.iter().filter(|_| index > 0));
            }
            self.number_of(rank).write(text);
        }
    }

    fn write_percentile(
        &self,
        items: &[u8],
        mut spilled: Option<Spilled>,
        millionths: u32,
        out: &mut Out,
    ) -> Result<()> {
        if let Some(spilled) = &mut spilled {
            self.add_to_spilled(items, spilled)?;
        }
        let mut result;
        match (spilled, number_list::plain(items)) {
            (None, Some(words)) => write_selected(words, millionths, out.text),
            (Some(Spilled::Plain(mut numbers)), _) => {
                let (rank, share) = position(numbers.len().into(), millionths);
                let lower = numbers.find(rank as u64, out)?;
                let upper = numbers.find(rank as u64 + u64::from(share > 0), out)?;
                write_between(lower, upper, share, out.text);
            }
            (None, None) => {
                let list = self.members_of(items);
                result = Interpolation::new(Members(&list).iter().map(|(.., count)| count).sum(), millionths);
                Members(&list).each_sorted(|member, count| result.add(member, count));
                result.sum.write(out.text);
            }
            (Some(Spilled::Sorted(sorted)), _) => {
                result = Interpolation::new(sorted.total, millionths);
                sorted.each(out, |_, member, count| result.add(member, count))?;
                result.sum.write(out.text);
            }
        }
        Ok(())
    }

    fn add_to_spilled(&self, items: &[u8], spilled: &mut Spilled) -> Result<()> {
        match (&mut *spilled, number_list::plain(items)) {
            (Spilled::Plain(numbers), Some(words)) => numbers.add(words),
            (Spilled::Sorted(sorted), _) => sorted.add(Members(&self.members_of(items))),
            (Spilled::Plain(numbers), None) => {
                let mut sorted = SortedMembers::new(&numbers.resources);
                numbers.each(|shorts| sorted.add(Members(&self.to_members(shorts.map(Item::Short)))))?;
                *spilled = Spilled::Sorted(sorted);
                self.add_to_spilled(items, spilled)
            }
        }
    }
}

impl Collector for Ranks {
    type Value = Short;
    type Spilled = Spilled;

    const FROM_NUMBER: Option<fn(Short) -> Short> = Some(|number| number);
    const WEIGHT: usize = 4;
    /// In a partial, `1x4~` makes four words.
    const GROWTH: Growth = Growth { per_cell: 32, per_byte: 8 };

    #[inline(always)]
    fn parse(&self, cell: Piece) -> Result<Short, Invalid> {
        if mark::is_marked(cell) {
            self.read_partial(cell, |_, _| {}).map(|()| Short::UNFIT)
        } else {
            number::parse(cell)
        }
    }

    #[inline(always)]
    fn write_items(&self, value: Short, cell: Piece, items: &mut Vec<u8>) {
        if value == Short::UNFIT { self.write_unfit(cell, items) } else { number_list::write_short(value, items) }
    }

    /// A percentile needs every number. Only a list that is sorted anyway is worth searching for repeats.
    fn tidy(&self, items: &[u8], _: &mut Buffer, tidied: &mut Vec<u8>) -> bool {
        const SMALLEST_SORTED: usize = 4 << 10;
        match number_list::plain(items) {
            Some(words) if words.len() as u128 > self.needed() => {
                self.best_ranks(words)
                    .into_iter()
                    .for_each(|rank| number_list::write_short(self.number_of(rank), tidied));
            }
            None if items.len() >= SMALLEST_SORTED => {
                self.each_best(items, |number, count| number_list::write(number, count, tidied));
            }
            _ => return false,
        }
        true
    }

    #[inline(always)]
    fn pack(&self, items: &[u8], size: usize, out: &mut Vec<u8>) -> usize {
        number_list::pack(items, size, out)
    }

    #[inline(always)]
    fn unpack(&self, packed: &mut &[u8], items: &mut Vec<u8>) {
        number_list::unpack(packed, items);
    }

    /// Tidying keeps a top or a bottom short, so only a percentile spills.
    fn spill(&self, items: &[u8], spilled: &mut Option<Spilled>, resources: &Resources) -> Result<()> {
        if matches!(self.wanted, Wanted::First { .. }) || items.is_empty() {
            return Ok(());
        }
        self.add_to_spilled(items, spilled.get_or_insert_with(|| Spilled::Plain(StoredNumbers::new(resources))))
    }

    fn finish(&self, items: &[u8], spilled: Option<Spilled>, _: &mut Buffer, out: &mut Out) -> Result<()> {
        match (out.form, &self.wanted) {
            (Form::Partial, _) => self.write_partial(items, out.text),
            (Form::Final, Wanted::First { join, .. }) => self.write_list(items, join, out.text),
            (Form::Final, Wanted::Percentile { millionths }) => {
                self.write_percentile(items, spilled, *millionths, out)?
            }
        }
        Ok(())
    }
}

/// A percentile lies at a rank, and then so many millionths of the way to the next.
#[inline]
fn position(count: u128, millionths: u32) -> (u128, u32) {
    let millionths = (count - 1) * u128::from(millionths);
    // Dividing one word by a constant takes no division.
    let rank = u64::try_from(millionths)
        .map_or_else(|_| millionths / u128::from(MILLION), |short| (short / u64::from(MILLION)).into());
    (rank, (millionths - rank * u128::from(MILLION)) as u32)
}

/// Prints a percentile of a plain list.
fn write_selected(words: &[[u8; 8]], millionths: u32, text: &mut Vec<u8>) {
    let numbers = words.iter().map(|&word| Short::from_bytes(word));
    let first = Short::from_bytes(words[0]);
    if words.len() == 1 {
        return first.write(text);
    }
    // Numbers of one scale compare as their words do.
    let are_alike = numbers.clone().fold(true, |all, number| all & (number.scale() == first.scale()));
    let mut keys: Vec<_> = match are_alike {
        true => words.iter().map(|&word| i64::from_le_bytes(word)).collect(),
        false => numbers.map(Short::rank).collect(),
    };
    let (rank, share) = position(words.len() as u128, millionths);
    let (_, &mut lower, higher) = keys.select_nth_unstable(rank as usize);
    let upper = if share > 0 { higher.iter().copied().min().unwrap_or(lower) } else { lower };
    let number = |key: i64| if are_alike { Short::from_bytes(key.to_le_bytes()) } else { Short::from_rank(key) };
    write_between(number(lower), number(upper), share, text);
}

/// Prints the number that is `share` millionths of the way from `lower` to `upper`.
fn write_between(lower: Short, upper: Short, share: u32, text: &mut Vec<u8>) {
    if lower == upper {
        return lower.write(text);
    }
    let mut sum = Sum::default();
    for (number, weight) in [(lower, MILLION - share), (upper, share)] {
        match number.parts().map(|(units, scale)| (units, scale + MILLION.ilog10())) {
            Some((units, scale)) if scale <= Sum::MOST_PLACES => {
                sum.add_units(i128::from(units) * i128::from(weight), scale)
            }
            _ => add_weighted(&mut sum, number.digits(&[], &mut itoa::Buffer::new()), weight),
        }
    }
    sum.write(text);
}

/// A weight in millionths is a decimal, so nothing is rounded.
fn add_weighted(sum: &mut Sum, number: Digits, weight: u32) {
    sum.add_product(number, Digits::of_units(weight.into(), MILLION.ilog10(), &mut itoa::Buffer::new()));
}

/// Computes a percentile from members that come in order.
struct Interpolation {
    /// Two ranks, each with its weight in millionths.
    weights: [(u128, u32); 2],
    passed: u128,
    sum: Sum,
}

impl Interpolation {
    fn new(count: u128, millionths: u32) -> Self {
        let (rank, share) = position(count, millionths);
        Self { weights: [(rank, MILLION - share), (rank + 1, share)], passed: 0, sum: Sum::default() }
    }

    fn add(&mut self, member: &[u8], count: u128) {
        let ranks = self.passed..self.passed + count;
        for &(_, weight) in self.weights.iter().filter(|(rank, _)| ranks.contains(rank)) {
            add_weighted(&mut self.sum, Number::from_ordered(member).digits(), weight);
        }
        self.passed += count;
    }
}
