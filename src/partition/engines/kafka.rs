//! Kafka's two default partitioners, which hash a key's serialized bytes.

use crate::error::{Error, Result};
use crate::java::{double_bits, float_bits};
use crate::partition::family::{Family, Fold};
use crate::partition::typed::{Columns, NullKey, TypedHash};
use crate::record::{ColumnType, TypedValue};

pub(in crate::partition) struct Kafka;

#[inline(always)]
fn murmur(bytes: &[u8]) -> u32 {
    murmur2::murmur2(bytes, murmur2::KAFKA_SEED)
}

#[cold]
fn goes_anywhere(client: &str, key: &str) -> Error {
    Error::data(format!("{client} gives {key} a random partition; filter such records out"))
}

impl Family for Kafka {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        Ok(murmur(key))
    }

    fn typed(&self) -> Option<&dyn TypedHash> {
        Some(self)
    }
}

impl TypedHash for Kafka {
    /// The types that have a stock serializer.
    fn has(&self, kind: ColumnType) -> bool {
        !matches!(kind, ColumnType::TinyInt | ColumnType::Decimal { .. } | ColumnType::Date | ColumnType::Timestamp)
    }

    fn columns(&self) -> Columns {
        Columns::Joined
    }

    fn null_key(&self) -> NullKey {
        NullKey::Anywhere
    }

    #[inline(always)]
    fn add(&self, _: u32, value: TypedValue, _: usize) -> Result<u32> {
        Ok(match value {
            TypedValue::String(text) | TypedValue::Varchar(text) => murmur(text),
            TypedValue::Boolean(truth) => murmur(&[truth.into()]),
            TypedValue::SmallInt(number) => murmur(&number.to_be_bytes()),
            TypedValue::Int(number) => murmur(&number.to_be_bytes()),
            TypedValue::BigInt(number) => murmur(&number.to_be_bytes()),
            TypedValue::Float(number) => murmur(&float_bits(number).to_be_bytes()),
            TypedValue::Double(number) => murmur(&double_bits(number).to_be_bytes()),
            TypedValue::Uuid(bits) => murmur(&TypedValue::uuid_text(bits)),
            _ => return Err(goes_anywhere("Kafka", "a null key")),
        })
    }
}

pub(in crate::partition) struct Librdkafka;

impl Family for Librdkafka {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        if key.is_empty() { Err(goes_anywhere("librdkafka", "the empty key")) } else { Ok(crc32fast::hash(key)) }
    }

    fn fold(&self) -> Fold {
        Fold::Unsigned
    }

    fn typed(&self) -> Option<&dyn TypedHash> {
        Some(self)
    }
}

impl TypedHash for Librdkafka {
    /// It has no serializers.
    fn has(&self, kind: ColumnType) -> bool {
        kind.is_text()
    }

    fn columns(&self) -> Columns {
        Columns::Joined
    }

    fn null_key(&self) -> NullKey {
        NullKey::Anywhere
    }

    fn add(&self, _: u32, value: TypedValue, _: usize) -> Result<u32> {
        match value {
            TypedValue::String(text) | TypedValue::Varchar(text) => self.hash(text),
            _ => Err(goes_anywhere("librdkafka", "a null key")),
        }
    }
}
