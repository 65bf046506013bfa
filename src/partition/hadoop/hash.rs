//! `HashPartitioner`, on each class of key.

use std::borrow::Cow;

use crate::error::Result;
use crate::error::cause::Thrown;
use crate::java::{TEXT_SEED, double_bits, float_bits, hash31, unicode};
use crate::number::java;
use crate::partition::family::{Family, HashBuffers, hash_each};
use crate::partition::reason::java_throws;
use crate::partition::typed::{CompositeKey, TypedCells, TypedHash};
use crate::record::{Cells, ColumnType, TypedValue};
use crate::simd::Isa;
use crate::simd::slices::Slices;

pub(in crate::partition) struct TextHash;

impl Family for TextHash {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        Ok(hash31(TEXT_SEED, key) as u32)
    }

    fn hash_all(&self, isa: Isa, keys: Slices, _: &mut HashBuffers, hashes: &mut Vec<u32>) -> Result<()> {
        isa.hash31(TEXT_SEED, keys, hashes);
        Ok(())
    }

    fn typed(&self) -> Option<&dyn TypedHash> {
        Some(&WritableHash(None))
    }
}

pub(in crate::partition) struct JavaString;

impl Family for JavaString {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        Ok(unicode::string_hash(key) as u32)
    }

    fn hash_all(&self, isa: Isa, keys: Slices, scratch: &mut HashBuffers, hashes: &mut Vec<u32>) -> Result<()> {
        isa.string_hash(keys, &mut scratch.rows, hashes);
        Ok(())
    }

    fn reads_printed_keys(&self) -> bool {
        true
    }

    fn hashed_bytes<'a>(&self, key: &'a [u8]) -> Cow<'a, [u8]> {
        unicode::reencode(key)
    }
}

/// `IntWritable` or `LongWritable`. Both hash to their low 32 bits, where `Long.hashCode` would mix the high ones in.
pub(in crate::partition) enum Integer {
    Int,
    Long,
}

impl Family for Integer {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        match self {
            Self::Int => Ok(java::parse_int(key).ok_or_else(|| java_throws(key, Thrown::NotAnInt))? as u32),
            Self::Long => Ok(java::parse_long(key).ok_or_else(|| java_throws(key, Thrown::NotALong))? as u32),
        }
    }

    fn hash_all(&self, _: Isa, keys: Slices, scratch: &mut HashBuffers, hashes: &mut Vec<u32>) -> Result<()> {
        let kind = if let Self::Int = self { ColumnType::Int } else { ColumnType::BigInt };
        let column = TypedCells { cells: Cells { slices: keys, nulls: &[], native: None }, kind };
        if !column.read_integers(&mut scratch.numbers) {
            return hash_each(self, keys, hashes);
        }
        hashes.clear();
        hashes.extend(scratch.numbers.iter().map(|&number| number as u32));
        Ok(())
    }

    fn typed(&self) -> Option<&dyn TypedHash> {
        match self {
            Self::Int => Some(&WritableHash(Some(ColumnType::Int))),
            Self::Long => Some(&WritableHash(Some(ColumnType::BigInt))),
        }
    }
}

/// The `hashCode` of Hadoop's numeric `Writable` classes. `Some` fixes the class, for `-p int` and `-p long`. None
/// takes the class that a file stores its keys with, as Hadoop's default partitioner does.
struct WritableHash(Option<ColumnType>);

impl TypedHash for WritableHash {
    fn has(&self, kind: ColumnType) -> bool {
        self.0 == Some(kind)
    }

    fn has_native(&self, kind: ColumnType) -> bool {
        use ColumnType::{BigInt, Boolean, Double, Float, Int, SmallInt, TinyInt};
        self.0.map_or(matches!(kind, Boolean | TinyInt | SmallInt | Int | BigInt | Float | Double), |own| own == kind)
    }

    fn columns(&self) -> CompositeKey {
        CompositeKey::Joined
    }

    #[inline(always)]
    fn add(&self, _: u32, value: TypedValue, _: usize) -> Result<u32> {
        Ok(match value {
            TypedValue::Boolean(truth) => u32::from(!truth),
            TypedValue::TinyInt(number) => number as u32,
            TypedValue::SmallInt(number) => number as u32,
            TypedValue::Int(number) => number as u32,
            TypedValue::BigInt(number) => number as u32,
            TypedValue::Float(number) => float_bits(number),
            TypedValue::Double(number) => double_bits(number) as u32,
            // A `NullWritable` hashes to 0.
            TypedValue::Null if self.0.is_none() => 0,
            _ => return Err(java_throws(&[], Thrown::NullKey)),
        })
    }
}
