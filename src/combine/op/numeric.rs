//! `sum`, `min`, `max` and `mean`.

use std::cmp::Ordering;
use std::io::Write;

use bstr::ByteSlice;

use super::{BLOCK, Growth, Invalid, Operation, Stage, mark};
use crate::error::{Error, Result};
use crate::number::{Decimal, MAX_DIGITS, Short, write_integer};
use crate::simd::slices::Piece;

/// A byte holds more than two digits, so this covers both sides of the point.
const BIG_NUMBER: Growth = Growth { per_cell: MAX_DIGITS, per_byte: 0 };

#[inline(always)]
fn number(cell: Piece) -> Result<Short, Invalid> {
    Short::parse(cell).map_err(|error| if mark::is_marked(cell) { Invalid::Mark } else { Invalid::Number(error) })
}

pub(super) struct Sum;

impl Operation for Sum {
    type Value = Short;
    type State = Decimal;

    const GROWTH: Growth = BIG_NUMBER;

    #[inline(always)]
    fn parse(&self, _: Piece, cell: Piece) -> Result<Short, Invalid> {
        number(cell)
    }

    #[inline(always)]
    fn add_in_place(&self, sum: &mut Decimal, value: Short) -> bool {
        sum.add_short(value)
    }

    #[inline(always)]
    fn add_block(&self, sum: &mut Decimal, values: &[Short; BLOCK]) -> bool {
        sum.add_short(Short::sum(values))
    }

    fn add(&self, sum: &mut Decimal, value: Short, cell: Piece) {
        sum.add(&value.to_decimal(cell.bytes()));
    }

    fn write(&self, sum: &Decimal, _: Stage, out: &mut Vec<u8>) -> Result<()> {
        sum.write(out);
        Ok(())
    }

    fn heap_size(sum: &Decimal) -> usize {
        sum.heap_size()
    }
}

/// Keeps a number that compares in this way with the one kept so far.
pub(super) struct Extreme(Ordering);

pub(super) const MIN: Extreme = Extreme(Ordering::Less);
pub(super) const MAX: Extreme = Extreme(Ordering::Greater);

impl Operation for Extreme {
    type Value = Short;
    type State = Option<Decimal>;

    const GROWTH: Growth = BIG_NUMBER;

    #[inline(always)]
    fn parse(&self, _: Piece, cell: Piece) -> Result<Short, Invalid> {
        number(cell)
    }

    #[inline(always)]
    fn add_in_place(&self, best: &mut Self::State, value: Short) -> bool {
        best.as_ref().and_then(|best| best.compare_short(value)).is_some_and(|order| order != self.0.reverse())
    }

    #[inline(always)]
    fn add_block(&self, best: &mut Self::State, values: &[Short; BLOCK]) -> bool {
        values.iter().all(|&value| self.add_in_place(best, value))
    }

    fn add(&self, best: &mut Self::State, value: Short, cell: Piece) {
        let value = value.to_decimal(cell.bytes());
        if best.as_ref().is_none_or(|best| value.compare(best) == self.0) {
            *best = Some(value);
        }
    }

    fn write(&self, best: &Self::State, _: Stage, out: &mut Vec<u8>) -> Result<()> {
        best.iter().for_each(|best| best.write(out));
        Ok(())
    }

    fn heap_size(best: &Self::State) -> usize {
        best.as_ref().map_or(0, Decimal::heap_size)
    }
}

pub(super) struct Mean;

impl Operation for Mean {
    type Value = Short;
    /// A sum and a count.
    type State = (Decimal, u128);

    const GROWTH: Growth = BIG_NUMBER;

    #[inline(always)]
    fn parse(&self, _: Piece, cell: Piece) -> Result<Self::Value, Invalid> {
        if mark::is_marked(cell) { read_partial_mean(cell).map(|_| Short::UNFIT) } else { number(cell) }
    }

    #[inline(always)]
    fn add_in_place(&self, (sum, count): &mut Self::State, value: Short) -> bool {
        let added = sum.add_short(value);
        *count += u128::from(added);
        added
    }

    #[inline(always)]
    fn add_block(&self, (sum, count): &mut Self::State, values: &[Short; BLOCK]) -> bool {
        let added = sum.add_short(Short::sum(values));
        *count += u128::from(added) * BLOCK as u128;
        added
    }

    fn add(&self, (sum, count): &mut Self::State, value: Short, cell: Piece) {
        let (value, records) = read_partial_mean(cell).unwrap_or_else(|_| (value.to_decimal(cell.bytes()), 1));
        sum.add(&value);
        *count += u128::from(records);
    }

    fn write(&self, (sum, count): &Self::State, stage: Stage, out: &mut Vec<u8>) -> Result<()> {
        if stage != Stage::Final {
            mark::write("mean", out);
            sum.write(out);
            out.push(mark::SEPARATOR);
            write_integer(*count, out);
            return Ok(());
        }
        // Adding zero turns a negative zero into a plain one.
        let mean = sum.divide(*count) + 0.0;
        if mean.is_infinite() {
            return Err(Error::data("the mean is too large for a double; use --op sum,count"));
        }
        write!(out, "{mean}").map_err(Error::output)
    }

    fn heap_size((sum, _): &Self::State) -> usize {
        sum.heap_size()
    }
}

fn read_partial_mean(cell: Piece) -> Result<(Decimal, u64), Invalid> {
    let (sum, count) = mark::fields("mean", cell)?.split_once_str(&[mark::SEPARATOR]).ok_or(Invalid::Mark)?;
    Ok((Decimal::parse(sum).map_err(|_| Invalid::Mark)?, mark::parse_count(count)?))
}
