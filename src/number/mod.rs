//! Numbers: our exact decimals, and Java's own syntax.

mod digits;
mod integer;
pub(crate) mod java;
mod limbs;
mod ordered;
pub(crate) mod round;
mod short;
mod sum;
pub(crate) mod varint;

pub(crate) use digits::{Digits, MAX_DIGITS, MOST_WRITTEN, Number, NumberError};
pub(crate) use integer::read_integers;
pub(crate) use ordered::{write_ordered_plain, write_ordered_short};
pub(crate) use short::Short;
pub(crate) use sum::Sum;

#[inline(always)]
pub(crate) fn write_integer(number: impl itoa::Integer + TryInto<u32>, out: &mut Vec<u8>) {
    match number.try_into() {
        Ok(small @ ..100_000_000) => integer::write_small(small, out),
        _ => out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes()),
    }
}
