//! `var`, `stddev`, `pvar` and `pstddev`, from exact sums. They share one partial.

use num_bigint::BigInt;
use num_traits::Signed;

use super::mark;
use super::number::{self, LONG_NUMBER};
use crate::combine::operation::{BLOCK, Form, Growth, Invalid, Operation, Out};
use crate::error::{Error, Result};
use crate::number::{
    Digits, Estimate, MOST_WRITTEN, Short, Sum, SumOfSquares, round, varint, write_double, write_integer,
};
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
    squares: SumOfSquares,
}

impl Spread {
    /// The result, if an estimate is enough to tell it.
    fn estimate(&self, Moments { count, sum, squares }: &Moments, freedom: u128) -> Option<f64> {
        let variance = squares.scatter(sum, *count)? / Estimate::of_count(count.checked_mul(freedom)?);
        if self.takes_root { variance.square_root() } else { variance }.nearest()
    }

    fn compute(&self, Moments { count, sum, squares }: &Moments, freedom: u128) -> Result<f64> {
        // (count * squares - sum^2) / (count * freedom), over one denominator.
        let (sum, sum_scale) = sum.total().digits().to_fraction().into_raw();
        let (squares, squares_scale) = squares.total().digits().to_fraction().into_raw();
        let numerator = squares * *count * &sum_scale * &sum_scale - &sum * &sum * &squares_scale;
        let denominator = BigInt::from(*count) * freedom * &sum_scale * &sum_scale * squares_scale;
        if numerator.is_negative() {
            return Err(Error::data("a partial result is damaged, since no numbers have its sums; combine them again"));
        }
        let spread = if self.takes_root { round::square_root } else { round::quotient }(numerator, denominator);
        if spread.is_infinite() {
            return Err(Error::data("the spread is too large for a double; scale the values down"));
        }
        Ok(spread)
    }
}

impl Operation for Spread {
    type Value = Short;
    type State = Moments;

    const GROWTH: Growth = Growth { per_cell: 0, per_byte: 2 * LONG_NUMBER.per_byte };
    const FROM_NUMBER: Option<fn(Short) -> Short> = Some(|number| number);

    #[inline(always)]
    fn parse(&self, _: Piece, cell: Piece) -> Result<Short, Invalid> {
        if mark::is_marked(cell) { read_partial(cell).map(|_| Short::UNFIT) } else { number::parse(cell) }
    }

    #[inline(always)]
    fn add_in_place(&self, Moments { count, sum, squares }: &mut Moments, value: Short, _: Piece) -> bool {
        let is_added = *count > 1 && sum.add_short(value);
        if is_added {
            *count += 1;
            squares.add_squares(&[value]);
        }
        is_added
    }

    #[inline(always)]
    fn add_block(&self, Moments { count, sum, squares }: &mut Moments, values: &[Short; BLOCK]) -> bool {
        let is_added = *count > 1 && sum.add_short(Short::sum(values));
        if is_added {
            *count += BLOCK as u128;
            squares.add_squares(values);
        }
        is_added
    }

    #[inline(never)]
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
        if value != Short::UNFIT {
            moments.squares.add_squares(&[value]);
        } else {
            let mut buffer = itoa::Buffer::new();
            let digits = value.digits(cell.bytes(), &mut buffer);
            moments.squares.add_product(digits, digits);
        }
    }

    #[inline(always)]
    fn prefetch(moments: &Moments) {
        moments.sum.prefetch();
        moments.squares.prefetch();
    }

    #[inline]
    fn merge(&self, moments: &mut Moments, later: Moments) {
        moments.count += later.count;
        moments.sum.merge(later.sum);
        moments.squares.merge(later.squares);
    }

    fn finish(&self, moments: &mut Moments, out: &mut Out) -> Result<()> {
        let Moments { count, sum, squares } = &*moments;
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
        let quickly = if freedom == 0 { Some(f64::NAN) } else { self.estimate(moments, freedom) };
        write_double(quickly.map_or_else(|| self.compute(moments, freedom), Ok)?, out.text);
        Ok(())
    }

    #[inline]
    fn pack(&self, moments: &Moments, out: &mut Vec<u8>) {
        varint::write(moments.count, out);
        moments.sum.pack(out);
        moments.squares.pack(out);
    }

    #[inline]
    fn unpack(&self, bytes: &mut &[u8]) -> Moments {
        Moments { count: varint::read(bytes), sum: Sum::unpack(bytes), squares: SumOfSquares::unpack(bytes) }
    }

    /// Any two squares may overflow 128 bits, so from the second on their heap is counted whether it is there or not.
    #[inline(always)]
    fn heap_size(Moments { count, sum, squares }: &Moments) -> usize {
        sum.heap_size() + squares.heap_size().max(if *count > 1 { SumOfSquares::REST_SIZE } else { 0 })
    }
}

#[inline(never)]
fn read_partial(cell: Piece<'_>) -> Result<(u64, Digits<'_>, Digits<'_>), Invalid> {
    let mut fields = mark::fields(NAME, cell)?.splitn(3, |&byte| byte == mark::SEPARATOR);
    let count = mark::parse_count(fields.next().unwrap_or_default())?;
    let mut number = |limit| Digits::parse_within(fields.next().unwrap_or_default(), limit).map_err(|_| Invalid::Mark);
    Ok((count, number(MOST_WRITTEN)?, number(MOST_DIGITS_OF_SQUARES)?))
}
