//! The default partitioners of Kafka's clients, which hash a key's serialized bytes.

use crate::error::{Error, Result};
use crate::java::{double_bits, float_bits, murmur2};
use crate::partition::family::{Family, Fold};
use crate::partition::typed::{CompositeKey, NullKey, TypedHash};
use crate::record::{ColumnType, TypedValue};

pub(in crate::partition) struct Kafka;

#[cold]
fn goes_anywhere(client: &str, key: &str) -> Error {
    Error::data(format!("{client} gives {key} a random partition; filter such records out"))
}

impl Family for Kafka {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        Ok(murmur2(key))
    }

    fn typed(&self) -> Option<&dyn TypedHash> {
        Some(self)
    }
}

impl TypedHash for Kafka {
    /// Kafka has a type only if its client comes with a serializer for it.
    fn has(&self, kind: ColumnType) -> bool {
        !matches!(kind, ColumnType::TinyInt | ColumnType::Decimal { .. } | ColumnType::Date | ColumnType::Timestamp)
    }

    fn columns(&self) -> CompositeKey {
        CompositeKey::Joined
    }

    fn null_key(&self) -> NullKey {
        NullKey::Anywhere
    }

    #[inline(always)]
    fn add(&self, _: u32, value: TypedValue, _: usize) -> Result<u32> {
        Ok(match value {
            TypedValue::String(text) | TypedValue::Varchar(text) => murmur2(text),
            TypedValue::Boolean(truth) => murmur2(&[truth.into()]),
            TypedValue::SmallInt(number) => murmur2(&number.to_be_bytes()),
            TypedValue::Int(number) => murmur2(&number.to_be_bytes()),
            TypedValue::BigInt(number) => murmur2(&number.to_be_bytes()),
            TypedValue::Float(number) => murmur2(&float_bits(number).to_be_bytes()),
            TypedValue::Double(number) => murmur2(&double_bits(number).to_be_bytes()),
            TypedValue::Uuid(bits) => murmur2(&TypedValue::uuid_text(bits)),
            _ => return Err(goes_anywhere("Kafka", "a null key")),
        })
    }
}

/// The Kafka clients for other languages than Java. They take a key as bytes, and have no serializers for typed values.
pub(in crate::partition) enum Client {
    Librdkafka,
    Sarama,
}

#[inline(always)]
fn fnv1a(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811c_9dc5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

impl Family for Client {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        match self {
            Self::Librdkafka if key.is_empty() => Err(goes_anywhere("librdkafka", "the empty key")),
            Self::Librdkafka => Ok(crc32fast::hash(key)),
            Self::Sarama => Ok((fnv1a(key) as i32).unsigned_abs()),
        }
    }

    fn fold(&self) -> Fold {
        Fold::Unsigned
    }

    fn typed(&self) -> Option<&dyn TypedHash> {
        Some(self)
    }
}

impl TypedHash for Client {
    fn has(&self, kind: ColumnType) -> bool {
        kind.is_text()
    }

    fn columns(&self) -> CompositeKey {
        CompositeKey::Joined
    }

    fn null_key(&self) -> NullKey {
        NullKey::Anywhere
    }

    fn add(&self, _: u32, value: TypedValue, _: usize) -> Result<u32> {
        match value {
            TypedValue::String(text) | TypedValue::Varchar(text) => self.hash(text),
            _ => Err(goes_anywhere("the Kafka client", "a null key")),
        }
    }
}
