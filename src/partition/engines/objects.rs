//! Java's `hashCode` for typed values. Spark's RDDs and Flink call it on their keys.

use crate::java::{double_bits, float_bits, long_hash, unicode};
use crate::record::{ColumnType, TypedValue};

/// Whether the type maps to exactly one Java class. Decimals, dates and timestamps each map to several classes with
/// different hashes, so we cannot know which one a job used.
pub(super) fn has_one_class(kind: ColumnType) -> bool {
    !matches!(kind, ColumnType::Decimal { .. } | ColumnType::Date | ColumnType::Timestamp)
}

/// `Objects.hashCode`.
#[inline(always)]
pub(super) fn hash_code(value: TypedValue) -> u32 {
    match value {
        TypedValue::String(text) | TypedValue::Varchar(text) => unicode::string_hash(text) as u32,
        TypedValue::Boolean(true) => 1231,
        TypedValue::Boolean(false) => 1237,
        TypedValue::TinyInt(number) => number as u32,
        TypedValue::SmallInt(number) => number as u32,
        TypedValue::Int(number) => number as u32,
        TypedValue::BigInt(number) => long_hash(number),
        TypedValue::Float(number) => float_bits(number),
        TypedValue::Double(number) => long_hash(double_bits(number)),
        TypedValue::Uuid(bits) => long_hash((bits >> 64 ^ bits) as i64),
        TypedValue::Null | TypedValue::Decimal { .. } | TypedValue::Date(_) | TypedValue::Timestamp { .. } => 0,
    }
}
