//! Java's hashes, and the ways in which a hash becomes a partition.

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
