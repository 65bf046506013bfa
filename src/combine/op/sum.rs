//! `sum` and `mean`.

use bstr::ByteSlice;

use super::mark;
use super::number::{self, LONG_NUMBER};
use crate::combine::operation::{BLOCK, Form, Growth, Invalid, Operation, Out};
use crate::error::cause::OpFault;
use crate::error::{Error, Result};
use crate::number::{Digits, Short, Sum, varint, write_double, write_integer};
use crate::simd::slices::Piece;

pub(super) struct Total;

impl Operation for Total {
    type Value = Short;
    type State = Sum;

    const GROWTH: Growth = LONG_NUMBER;
    const FROM_NUMBER: Option<fn(Short) -> Short> = Some(|number| number);

    #[inline(always)]
    fn parse(&self, _: Piece, cell: Piece) -> Result<Short, Invalid> {
        number::parse(cell)
    }

    #[inline(always)]
    fn add_in_place(&self, sum: &mut Sum, value: Short, _: Piece) -> bool {
        sum.add_short(value)
    }

    #[inline(always)]
    fn add_block(&self, sum: &mut Sum, values: &[Short; BLOCK]) -> bool {
        sum.add_short(Short::sum(values))
    }

    #[inline(never)]
    fn add(&self, sum: &mut Sum, value: Short, cell: Piece) {
        number::add(sum, value, cell);
    }

    #[inline(always)]
    fn prefetch(sum: &Sum) {
        sum.prefetch();
    }

    #[inline(always)]
    fn merge(&self, sum: &mut Sum, later: Sum) {
        sum.merge(later);
    }

    #[inline(always)]
    fn finish(&self, sum: &mut Sum, out: &mut Out) -> Result<()> {
        if out.form == Form::Partial {
            number::check_can_be_read_back(sum)?;
        }
        sum.write(out.text);
        Ok(())
    }

    #[inline(always)]
    fn pack(&self, sum: &Sum, out: &mut Vec<u8>) {
        sum.pack(out);
    }

    #[inline(always)]
    fn unpack(&self, bytes: &mut &[u8]) -> Sum {
        Sum::unpack(bytes)
    }

    #[inline(always)]
    fn heap_size(sum: &Sum) -> usize {
        sum.heap_size()
    }
}

pub(super) struct Mean;

impl Operation for Mean {
    type Value = Short;
    /// A sum and a count.
    type State = (Sum, u128);

    const GROWTH: Growth = LONG_NUMBER;
    const FROM_NUMBER: Option<fn(Short) -> Short> = Some(|number| number);

    #[inline(always)]
    fn parse(&self, _: Piece, cell: Piece) -> Result<Short, Invalid> {
        if mark::is_marked(cell) { read_partial(cell).map(|_| Short::UNFIT) } else { number::parse(cell) }
    }

    #[inline(always)]
    fn add_in_place(&self, (sum, count): &mut Self::State, value: Short, _: Piece) -> bool {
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

    #[inline(never)]
    fn add(&self, (sum, count): &mut Self::State, value: Short, cell: Piece) {
        if let Ok((total, records)) = read_partial(cell) {
            sum.add(total);
            *count += u128::from(records);
        } else {
            number::add(sum, value, cell);
            *count += 1;
        }
    }

    #[inline(always)]
    fn prefetch((sum, _): &Self::State) {
        sum.prefetch();
    }

    #[inline(always)]
    fn merge(&self, (sum, count): &mut Self::State, later: Self::State) {
        sum.merge(later.0);
        *count += later.1;
    }

    fn finish(&self, (sum, count): &mut Self::State, out: &mut Out) -> Result<()> {
        if out.form == Form::Partial {
            number::check_can_be_read_back(sum)?;
            mark::write("mean", out.text);
            sum.write(out.text);
            out.text.push(mark::SEPARATOR);
            write_integer(*count, out.text);
            return Ok(());
        }
        let mean = sum.divide(*count);
        if mean.is_infinite() {
            return Err(Error::data("the mean is too large for a double").because(OpFault::MeanTooLarge));
        }
        write_double(mean, out.text);
        Ok(())
    }

    #[inline(always)]
    fn pack(&self, (sum, count): &Self::State, out: &mut Vec<u8>) {
        sum.pack(out);
        varint::write(*count, out);
    }

    #[inline(always)]
    fn unpack(&self, bytes: &mut &[u8]) -> Self::State {
        (Sum::unpack(bytes), varint::read(bytes))
    }

    #[inline(always)]
    fn heap_size((sum, _): &Self::State) -> usize {
        sum.heap_size()
    }
}

fn read_partial(cell: Piece<'_>) -> Result<(Digits<'_>, u64), Invalid> {
    let (sum, count) = mark::fields("mean", cell)?.split_once_str(&[mark::SEPARATOR]).ok_or(Invalid::Mark)?;
    Ok((Digits::parse(sum).map_err(|_| Invalid::Mark)?, mark::parse_count(count)?))
}
