//! Numbers: our exact decimals, and Java's own syntax.

mod decimal;
mod digits;
mod integer;
pub(crate) mod java;
mod ordered;
mod parse;
mod short;

pub(crate) use decimal::Decimal;
pub(crate) use digits::{Digits, Number};
pub(crate) use integer::read_integers;
pub(crate) use parse::{MAX_DIGITS, NumberError};
pub(crate) use short::Short;

pub(crate) fn write_integer(number: impl itoa::Integer, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}
