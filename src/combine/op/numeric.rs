//! `sum`, `min`, `max` and `mean`.

use std::cmp::Ordering;
use std::io::Write;

use bstr::ByteSlice;

use super::{Growth, Invalid, Operation, Stage, mark};
use crate::error::{Error, Result};
use crate::number::{Decimal, MAX_DIGITS, write_integer};
use crate::slices::Piece;

/// A byte holds more than two digits, so this covers both sides of the point.
const BIG_NUMBER: Growth = Growth { per_cell: MAX_DIGITS, per_byte: 0 };

#[inline(always)]
fn number(cell: Piece) -> Result<Decimal, Invalid> {
    Decimal::parse_piece(cell)
        .map_err(|error| if mark::is_marked(cell) { Invalid::Mark } else { Invalid::Number(error) })
}

pub(super) struct Sum;

impl Operation for Sum {
    type Value = Decimal;
    type State = Decimal;

    const GROWTH: Growth = BIG_NUMBER;

    #[inline(always)]
    fn parse(&self, _: Piece, cell: Piece) -> Result<Decimal, Invalid> {
        number(cell)
    }

    #[inline(always)]
    fn add(&self, sum: &mut Decimal, value: &Decimal, _: Piece) {
        sum.add(value);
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
    type Value = Decimal;
    type State = Option<Decimal>;

    const GROWTH: Growth = BIG_NUMBER;

    #[inline(always)]
    fn parse(&self, _: Piece, cell: Piece) -> Result<Decimal, Invalid> {
        number(cell)
    }

    #[inline(always)]
    fn add(&self, best: &mut Self::State, value: &Decimal, _: Piece) {
        if best.as_ref().is_none_or(|best| value.compare(best) == self.0) {
            *best = Some(value.clone());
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
    /// A sum and a count.
    type Value = (Decimal, u64);
    type State = (Decimal, u128);

    const GROWTH: Growth = BIG_NUMBER;

    #[inline(always)]
    fn parse(&self, _: Piece, cell: Piece) -> Result<Self::Value, Invalid> {
        if !mark::is_marked(cell) {
            return Ok((number(cell)?, 1));
        }
        let (sum, count) = mark::fields("mean", cell)?.split_once_str(&[mark::SEPARATOR]).ok_or(Invalid::Mark)?;
        Ok((Decimal::parse(sum).map_err(|_| Invalid::Mark)?, mark::parse_count(count)?))
    }

    #[inline(always)]
    fn add(&self, (sum, count): &mut Self::State, value: &Self::Value, _: Piece) {
        sum.add(&value.0);
        *count += u128::from(value.1);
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
