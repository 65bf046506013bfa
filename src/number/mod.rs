//! Numbers: our exact decimals, and Java's own syntax.

mod digits;
mod double;
mod estimate;
mod fixed;
mod integer;
pub(crate) mod java;
mod limbs;
mod ordered;
pub(crate) mod round;
mod short;
mod sum;
pub(crate) mod varint;

pub(crate) use digits::{Digits, MAX_DIGITS, MOST_WRITTEN, Number, NumberError};
pub(crate) use double::write_double;
pub(crate) use estimate::Estimate;
pub(crate) use integer::{read_integer, read_integers};
pub(crate) use ordered::{write_ordered_decimal, write_ordered_plain, write_ordered_short};
pub(crate) use short::{Short, ShortReader};
pub(crate) use sum::{Sum, SumOfSquares};

#[inline(always)]
pub(crate) fn write_integer(number: impl itoa::Integer + TryInto<u32>, out: &mut Vec<u8>) {
    match number.try_into() {
        Ok(small @ ..100_000_000) => integer::write_small(small, out),
        _ => out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes()),
    }
}

/// Writes `units / 10^scale` with no exponent and no trailing zeros.
#[inline(always)]
pub(crate) fn write_decimal(units: i128, scale: u32, out: &mut Vec<u8>) {
    match i64::try_from(units) {
        Ok(whole) if scale == 0 || whole == 0 => write_integer(whole, out),
        Ok(units) if scale <= integer::MOST_PLACES => integer::write_with_point(units, scale, out),
        _ => Digits::of_units(units, scale, &mut itoa::Buffer::new()).write(out),
    }
}
