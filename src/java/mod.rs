//! Exact copies of the Java routines that decide partitions and file formats: hashes, remainders, decoding of UTF-8,
//! and Hadoop's variable-length integers.

pub(crate) mod unicode;

mod hash31;
mod modulus;
mod murmur2;
pub(crate) mod murmur3;
mod numbers;
pub(crate) mod vint;

pub(crate) use hash31::{TEXT_SEED, hash31, step31};
pub(crate) use modulus::Modulus;
pub(crate) use murmur2::murmur2;
pub(crate) use numbers::{BigIntegerBytes, double_bits, float_bits, long_hash, micros_in_utc};
