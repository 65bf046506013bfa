//! `var`, `stddev`, `pvar` and `pstddev`, from exact sums. They share one partial.

use num_bigint::BigInt;
use num_traits::Signed;

use super::mark;
use super::number::{self, LONG_NUMBER};
use crate::combine::operation::{Form, Growth, Invalid, Operation, Out};
use crate::error::{Error, Result};
use crate::number::{Digits, MOST_WRITTEN, Short, Sum, round, varint, write_integer};
use crate::simd::slices::Piece;

const NAME: &str = "moments";
/// A sum of squares has twice the digits of a sum, and a few for its own carries.
const MOST_DIGITS_OF_SQUARES: usize = 2 * MOST_WRITTEN;

pub(super) struct Spread {
    pub is_of_sample: bool,
    pub takes_root: bool,
}

#[derive(Default)]
pub(super) struct Moments {
    count: u128,
    sum: Sum,
    squares: Sum,
}

impl Operation for Spread {
    type Value = Short;
    type State = Moments;

    const GROWTH: Growth = Growth { per_cell: 0, per_byte: 2 * LONG_NUMBER.per_byte };

    #[inline(always)]
    fn parse(&self, _: Piece, cell: Piece) -> Result<Short, Invalid> {
        if mark::is_marked(cell) { read_partial(cell).map(|_| Short::UNFIT) } else { number::parse(cell) }
    }

    #[inline(always)]
    fn add(&self, moments: &mut Moments, value: Short, cell: Piece) {
        if value == Short::UNFIT
            && let Ok((count, sum, squares)) = read_partial(cell)
        {
            moments.count += u128::from(count);
            moments.sum.add(sum);
            return moments.squares.add(squares);
        }
        moments.count += 1;
        number::add(&mut moments.sum, value, cell);
        if !moments.squares.add_short(value.square()) {
            let mut buffer = itoa::Buffer::new();
            let digits = value.digits(cell.bytes(), &mut buffer);
            moments.squares.add_product(digits, digits);
        }
    }

    fn merge(&self, moments: &mut Moments, later: Moments) {
        moments.count += later.count;
        moments.sum.merge(later.sum);
        moments.squares.merge(later.squares);
    }

    fn finish(&self, Moments { count, sum, squares }: &mut Moments, out: &mut Out) -> Result<()> {
        if out.form == Form::Partial {
            number::check_can_be_read_back(sum)?;
            mark::write(NAME, out.text);
            write_integer(*count, out.text);
            for total in [sum.total(), squares.total()] {
                out.text.push(mark::SEPARATOR);
                total.digits().write_briefly(out.text);
            }
            return Ok(());
        }
        let freedom = *count - u128::from(self.is_of_sample);
        if freedom == 0 {
            return number::write_double(f64::NAN, out.text);
        }
        // (count * squares - sum^2) / (count * freedom), over one denominator.
        let [(sum, sum_scale), (squares, squares_scale)] =
            [sum, squares].map(|sum| sum.total().digits().to_fraction().into_raw());
        let numerator = squares * *count * &sum_scale * &sum_scale - &sum * &sum * &squares_scale;
        let denominator = BigInt::from(*count) * freedom * &sum_scale * &sum_scale * squares_scale;
        if numerator.is_negative() {
            return Err(Error::data("a partial result is damaged, since no numbers have its sums; combine them again"));
        }
        let spread = if self.takes_root { round::square_root } else { round::quotient }(numerator, denominator);
        if spread.is_infinite() {
            return Err(Error::data("the spread is too large for a double; scale the values down"));
        }
        number::write_double(spread, out.text)
    }

    fn pack(&self, moments: &Moments, _: usize, _: usize, out: &mut Vec<u8>) -> Option<usize> {
        varint::write(moments.count, out);
        moments.sum.pack(out);
        moments.squares.pack(out);
        None
    }

    fn unpack(&self, bytes: &mut &[u8]) -> Moments {
        Moments { count: varint::read(bytes), sum: Sum::unpack(bytes), squares: Sum::unpack(bytes) }
    }

    #[inline(always)]
    fn heap_size(moments: &Moments) -> usize {
        moments.sum.heap_size() + moments.squares.heap_size()
    }
}

#[inline(never)]
fn read_partial(cell: Piece<'_>) -> Result<(u64, Digits<'_>, Digits<'_>), Invalid> {
    let mut fields = mark::fields(NAME, cell)?.splitn(3, |&byte| byte == mark::SEPARATOR);
    let count = mark::parse_count(fields.next().unwrap_or_default())?;
    let mut number = |limit| Digits::parse_within(fields.next().unwrap_or_default(), limit).map_err(|_| Invalid::Mark);
    Ok((count, number(MOST_WRITTEN)?, number(MOST_DIGITS_OF_SQUARES)?))
}
