//! `median`, `pNN`, `topN` and `bottomN`. Their partials list the numbers that can still matter.

use bstr::ByteSlice;

use super::bag::{Bag, Collector};
use super::{mark, number};
use crate::combine::operation::{Form, Invalid, Out};
use crate::error::Result;
use crate::number::{Digits, MOST_WRITTEN, Number, Short, Sum, write_integer};
use crate::simd::slices::Piece;

pub(super) const MILLION: u32 = 1_000_000;
/// In a partial, between a number and how often it came.
const TIMES: u8 = b'x';

pub(super) struct Ranks {
    /// The name in the partial.
    name: String,
    /// Whether the bag holds each number's negative, so that the largest come first.
    pub is_flipped: bool,
    wanted: Wanted,
}

enum Wanted {
    Percentile { millionths: u32 },
    First { count: u32, join: Vec<u8> },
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

    /// How many numbers it lists, unless it is a percentile.
    #[inline(always)]
    pub fn listed(&self) -> Option<usize> {
        if let Wanted::First { count, .. } = self.wanted { Some(count as usize) } else { None }
    }

    pub fn millionths(&self) -> Option<u32> {
        if let Wanted::Percentile { millionths } = self.wanted { Some(millionths) } else { None }
    }

    #[inline]
    pub fn push(&self, bag: &mut Bag, number: Digits, count: u64) {
        bag.push_with(count.into(), |out| self.flipped(number).write_ordered(out));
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

    /// Hands over the numbers that are needed, the best first, each with its count.
    fn each(&self, bag: &mut Bag, out: &mut Out, mut each: impl FnMut(&mut Vec<u8>, Digits, u128)) -> Result<()> {
        let mut lower = 0;
        bag.each(out, |text, member, count| {
            if let needed @ 1.. = self.needed(count, lower) {
                each(text, self.flipped(Number::from_ordered(member).digits()), needed);
            }
            lower += count;
        })
    }
}

impl Collector for Ranks {
    type Value = Short;

    #[inline(always)]
    fn parse(&self, cell: Piece) -> Result<Short, Invalid> {
        if mark::is_marked(cell) {
            self.read_partial(cell, |_, _| {}).map(|()| Short::UNFIT)
        } else {
            number::parse(cell)
        }
    }

    fn add(&self, bag: &mut Bag, value: Short, cell: Piece) {
        if self.read_partial(cell, |number, count| self.push(bag, number, count)).is_err() {
            self.push(bag, value.digits(cell.bytes(), &mut itoa::Buffer::new()), 1);
        }
    }

    fn needed(&self, count: u128, lower: u128) -> u128 {
        match self.wanted {
            Wanted::Percentile { .. } => count,
            Wanted::First { count: wanted, .. } => count.min(u128::from(wanted).saturating_sub(lower)),
        }
    }

    fn finish(&self, bag: &mut Bag, out: &mut Out) -> Result<()> {
        match (out.form, &self.wanted) {
            (Form::Partial, _) => {
                mark::write(&self.name, out.text);
                self.each(bag, out, |text, number, count| {
                    number.write_briefly(text);
                    if count > 1 {
                        text.push(TIMES);
                        write_integer(count, text);
                    }
                    text.push(mark::SEPARATOR);
                })?;
                out.text.pop();
                Ok(())
            }
            (Form::Final, Wanted::First { join, .. }) => {
                let mut between: &[u8] = &[];
                self.each(bag, out, |text, number, count| {
                    for _ in 0..count {
                        text.extend_from_slice(std::mem::replace(&mut between, join));
                        number.write(text);
                    }
                })
            }
            (Form::Final, Wanted::Percentile { millionths }) => percentile(bag, *millionths, out),
        }
    }
}

/// A percentile is the weighted mean of the numbers at two ranks. These are they, with weights in millionths.
pub(super) fn weights(count: u128, millionths: u32) -> [(u128, u128); 2] {
    let position = (count - 1) * u128::from(millionths);
    let million = u128::from(MILLION);
    [(position / million, million - position % million), (position / million + 1, position % million)]
}

/// A weight is a decimal, so nothing is rounded.
pub(super) fn add_weighted(sum: &mut Sum, number: Digits, weight: u128) {
    sum.add_product(number, Digits::of_units(weight as i128, MILLION.ilog10(), &mut itoa::Buffer::new()));
}

fn percentile(bag: &mut Bag, millionths: u32, out: &mut Out) -> Result<()> {
    let weights = weights(bag.total(), millionths);
    let mut result = Sum::default();
    let mut lower = 0;
    bag.each(out, |_, member, count| {
        for &(_, weight) in weights.iter().filter(|(rank, _)| (lower..lower + count).contains(rank)) {
            add_weighted(&mut result, Number::from_ordered(member).digits(), weight);
        }
        lower += count;
    })?;
    result.write(out.text);
    Ok(())
}
