//! Spark SQL's `pmod(hash(columns), n)`: Murmur3 of each column, seeded with the hash so far.

use crate::error::Result;
use crate::java::{BigIntegerBytes, double_bits, float_bits, micros_in_utc, murmur3};
use crate::partition::family::{Family, Fold};
use crate::partition::typed::{CompositeKey, TypedHash};
use crate::record::{ColumnType, TypedValue};

const SEED: u32 = 42;
/// Spark stores a decimal of up to this many digits in a long, and hashes it as one.
const COMPACT_DIGITS: u8 = 18;

pub(in crate::partition) struct SparkSql;

impl Family for SparkSql {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        Ok(murmur3::spark(SEED, key))
    }

    fn fold(&self) -> Fold {
        Fold::Floor
    }

    fn typed(&self) -> Option<&dyn TypedHash> {
        Some(self)
    }
}

impl TypedHash for SparkSql {
    fn has(&self, kind: ColumnType) -> bool {
        kind != ColumnType::Uuid
    }

    fn columns(&self) -> CompositeKey {
        CompositeKey::UpTo(usize::MAX)
    }

    fn start(&self, _: usize) -> u32 {
        SEED
    }

    #[inline(always)]
    fn add(&self, hash: u32, value: TypedValue, _: usize) -> Result<u32> {
        let int = |number: i32| murmur3::spark(hash, &number.to_le_bytes());
        let long = |number: i64| murmur3::spark(hash, &number.to_le_bytes());
        Ok(match value {
            TypedValue::Null | TypedValue::Uuid(_) => hash,
            TypedValue::String(text) | TypedValue::Varchar(text) => murmur3::spark(hash, text),
            TypedValue::Boolean(truth) => int(truth.into()),
            TypedValue::TinyInt(number) => int(number.into()),
            TypedValue::SmallInt(number) => int(number.into()),
            TypedValue::Int(number) | TypedValue::Date(number) => int(number),
            TypedValue::BigInt(number) => long(number),
            // Adding zero turns -0.0 into 0.0.
            TypedValue::Float(number) => int(float_bits(number + 0.0) as i32),
            TypedValue::Double(number) => long(double_bits(number + 0.0)),
            TypedValue::Decimal { unscaled, precision: ..=COMPACT_DIGITS, .. } => long(unscaled as i64),
            TypedValue::Decimal { unscaled, .. } => murmur3::spark(hash, &BigIntegerBytes::of(unscaled)),
            TypedValue::Timestamp { nanos, offset } => long(micros_in_utc(nanos, offset)),
        })
    }
}
