//! Iceberg's bucket transform.

use crate::error::{Error, Result};
use crate::java::{BigIntegerBytes, micros_in_utc, murmur3};
use crate::partition::family::Family;
use crate::partition::typed::{CompositeKey, NullKey, TypedHash};
use crate::record::{ColumnType, TypedValue};

pub(in crate::partition) struct Iceberg;

impl Family for Iceberg {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        Ok(murmur3::standard(key))
    }

    fn typed(&self) -> Option<&dyn TypedHash> {
        Some(self)
    }
}

impl TypedHash for Iceberg {
    fn has(&self, kind: ColumnType) -> bool {
        !matches!(kind, ColumnType::Boolean | ColumnType::Float | ColumnType::Double)
    }

    fn columns(&self) -> CompositeKey {
        CompositeKey::UpTo(1)
    }

    fn null_key(&self) -> NullKey {
        NullKey::Apart
    }

    #[inline(always)]
    fn add(&self, _: u32, value: TypedValue, _: usize) -> Result<u32> {
        // Iceberg hashes every integer as a long, so that widening a column's type does not move its rows.
        let long = |number: i64| murmur3::standard(&number.to_le_bytes());
        Ok(match value {
            TypedValue::String(text) | TypedValue::Varchar(text) => murmur3::standard(text),
            TypedValue::TinyInt(number) => long(number.into()),
            TypedValue::SmallInt(number) => long(number.into()),
            TypedValue::Int(number) | TypedValue::Date(number) => long(number.into()),
            TypedValue::BigInt(number) => long(number),
            TypedValue::Decimal { unscaled, .. } => murmur3::standard(&BigIntegerBytes::of(unscaled)),
            TypedValue::Timestamp { nanos, offset } => long(micros_in_utc(nanos, offset)),
            TypedValue::Uuid(bits) => murmur3::standard(&bits.to_be_bytes()),
            _ => return Err(Error::data("Iceberg gives a null key a bucket with no number; filter such records out")),
        })
    }
}
