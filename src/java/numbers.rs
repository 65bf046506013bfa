//! The bits and bytes of numbers, as Java gives them to a hash.

use std::ops::Deref;

/// `Long.hashCode`.
#[inline(always)]
pub(crate) fn long_hash(number: i64) -> u32 {
    (number >> 32 ^ number) as u32
}

/// `Float.floatToIntBits`, which gives every NaN the same bits.
#[inline(always)]
pub(crate) fn float_bits(number: f32) -> u32 {
    if number.is_nan() { 0x7fc0_0000 } else { number.to_bits() }
}

/// `Double.doubleToLongBits`, which gives every NaN the same bits.
#[inline(always)]
pub(crate) fn double_bits(number: f64) -> i64 {
    if number.is_nan() { 0x7ff8 << 48 } else { number.to_bits() as i64 }
}

/// A timestamp as Spark and Iceberg store it: microseconds since 1970 in UTC. A time without an offset is taken to be
/// in UTC.
pub(crate) fn micros_in_utc(local_nanos: i128, offset_seconds: Option<i32>) -> i64 {
    (local_nanos.div_euclid(1000) - i128::from(offset_seconds.unwrap_or(0)) * 1_000_000) as i64
}

/// `BigInteger.toByteArray`: big-endian, in the fewest bytes that keep the sign.
pub(crate) struct BigIntegerBytes([u8; 16], usize);

impl BigIntegerBytes {
    pub fn of(number: i128) -> Self {
        let sign_bits = if number < 0 { number.leading_ones() } else { number.leading_zeros() };
        Self(number.to_be_bytes(), (sign_bits as usize - 1) / 8)
    }
}

impl Deref for BigIntegerBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0[self.1..]
    }
}
