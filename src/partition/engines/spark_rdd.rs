//! Spark's `HashPartitioner`. Several columns are a Scala tuple.

use std::borrow::Cow;

use super::objects::{has_one_class, hash_code};
use crate::error::cause::PlaceFault;
use crate::error::{Error, Result};
use crate::java::{float_bits, hash31, long_hash, murmur3, unicode};
use crate::partition::family::{Family, Fold, HashBuffers};
use crate::partition::typed::{CompositeKey, TypedHash};
use crate::record::{ColumnType, TypedValue};
use crate::simd::Isa;
use crate::simd::slices::Slices;

const LARGEST_TUPLE: usize = 22;
const TUPLE_SEED: u32 = 0xcafe_babe;

/// The version of Scala that Spark was built with. The two hash a tuple differently.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum ScalaVersion {
    /// Scala 2.12, the default of Spark 3.
    V2_12,
    /// Scala 2.13, which Spark 4 has.
    V2_13,
}

pub(in crate::partition) struct SparkRdd(pub Option<ScalaVersion>);

impl Family for SparkRdd {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        Ok(unicode::string_hash(key) as u32)
    }

    fn fold(&self) -> Fold {
        Fold::Floor
    }

    fn hash_all(&self, isa: Isa, keys: Slices, scratch: &mut HashBuffers, hashes: &mut Vec<u32>) -> Result<()> {
        isa.string_hash(keys, &mut scratch.rows, hashes);
        Ok(())
    }

    fn typed(&self) -> Option<&dyn TypedHash> {
        Some(self)
    }

    fn hashed_bytes<'a>(&self, key: &'a [u8]) -> Cow<'a, [u8]> {
        unicode::reencode(key)
    }
}

impl TypedHash for SparkRdd {
    fn has(&self, kind: ColumnType) -> bool {
        has_one_class(kind)
    }

    fn columns(&self) -> CompositeKey {
        CompositeKey::UpTo(LARGEST_TUPLE)
    }

    fn check_width(&self, width: usize) -> Result<()> {
        if width == 1 || self.0.is_some() {
            return Ok(());
        }
        Err(Error::usage("Spark places a tuple by the version of Scala that it was built with, which is not known")
            .because(PlaceFault::UnknownScala))
    }

    /// Since Scala 2.13, a tuple's hash starts with the name of its class.
    fn start(&self, width: usize) -> u32 {
        if self.0 == Some(ScalaVersion::V2_12) {
            return TUPLE_SEED;
        }
        murmur3::mix(TUPLE_SEED, hash31(hash31(0, b"Tuple"), itoa::Buffer::new().format(width).as_bytes()) as u32)
    }

    #[inline(always)]
    fn add(&self, hash: u32, value: TypedValue, width: usize) -> Result<u32> {
        Ok(if width == 1 { hash_code(value) } else { murmur3::mix(hash, scala_hash(value)) })
    }

    fn finish(&self, hash: u32, width: usize) -> u32 {
        if width == 1 { hash } else { murmur3::finish(hash, width) }
    }
}

/// Scala's `##`, which a tuple calls on its elements. A number hashes as the narrowest type that holds it exactly, so
/// `2.0` hashes like the int `2`.
#[inline(always)]
fn scala_hash(value: TypedValue) -> u32 {
    let real = match value {
        TypedValue::BigInt(number) => return i32::try_from(number).map_or(long_hash(number), |int| int as u32),
        // Java compares an int with a float by converting the int. So the float 2^31 counts as equal to the largest
        // int.
        TypedValue::Float(number) if number as i32 as f32 == number => return number as i32 as u32,
        TypedValue::Float(number) => number.into(),
        TypedValue::Double(number) => number,
        _ => return hash_code(value),
    };
    if f64::from(real as i32) == real {
        real as i32 as u32
    } else if real as i64 as f64 == real {
        long_hash(real as i64)
    } else if f64::from(real as f32) == real {
        float_bits(real as f32)
    } else {
        hash_code(value)
    }
}
