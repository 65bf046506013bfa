//! One cell of a typed key.

use std::io::Write;

use jiff::tz::Offset;
use jiff::{SignedDuration, civil};

use super::ColumnType;
use crate::number::write_integer;

pub(super) const EPOCH: civil::DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);
const NANOS_PER_SECOND: i128 = 1_000_000_000;

/// One column of a key, for [`Partitioner::partition_typed`](crate::Partitioner::partition_typed).
///
/// ```
/// use partcomb::{Partitioner, Scheme, TypedValue};
///
/// // 14.20 in a column of decimal(4,2).
/// let price = TypedValue::Decimal { unscaled: 1420, precision: 4, scale: 2 };
/// assert_eq!(Partitioner::new(Scheme::Iceberg, 16)?.partition_typed(&[price])?, 3);
/// assert_eq!(Partitioner::new(Scheme::SparkSql, 8)?.partition_typed(&[TypedValue::Null])?, 2);
/// # Ok::<(), partcomb::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum TypedValue<'a> {
    /// A missing value of any type.
    Null,
    /// A `string`, in UTF-8.
    String(&'a [u8]),
    /// A `varchar`. Only Hive's bucketing version 1 hashes it differently from a `string`.
    Varchar(&'a [u8]),
    /// A `boolean`.
    Boolean(bool),
    /// A `tinyint`: Java's `Byte`.
    TinyInt(i8),
    /// A `smallint`: Java's `Short`.
    SmallInt(i16),
    /// An `int`.
    Int(i32),
    /// A `bigint`: Java's `Long`.
    BigInt(i64),
    /// A `float`.
    Float(f32),
    /// A `double`.
    Double(f64),
    /// A `decimal(P,S)`.
    Decimal {
        /// The digits without the point: 150 for 1.5 at a scale of 2.
        unscaled: i128,
        /// The column's P.
        precision: u8,
        /// The column's S.
        scale: u8,
    },
    /// A `date`, in days since 1970-01-01.
    Date(i32),
    /// A `timestamp`.
    Timestamp {
        /// Nanoseconds since 1970-01-01 00:00, in local time.
        nanos: i128,
        /// How many seconds local time is ahead of UTC, if that is known.
        offset: Option<i32>,
    },
    /// A `uuid`.
    Uuid(u128),
}

impl ColumnType {
    /// Encodes an instant as the binary cell that [`Self::decode`] reads: its local nanoseconds above its 32-bit
    /// `offset` from UTC, in seconds.
    #[inline(always)]
    pub(crate) fn native_time(nanos_in_utc: i128, offset: i32) -> [u8; 16] {
        ((nanos_in_utc + i128::from(offset) * NANOS_PER_SECOND) << 32 | i128::from(offset as u32)).to_le_bytes()
    }

    /// Decodes a cell that a binary format has stored. Numbers are little-endian. Booleans, integers, dates and doubles
    /// have 8 bytes, and a float has 4. A decimal's digits and [a timestamp](Self::native_time) have 16. Text and UUIDs
    /// are their own bytes.
    #[inline(always)]
    pub(crate) fn decode(self, cell: &[u8]) -> Option<TypedValue<'_>> {
        let long = || cell.try_into().ok().map(i64::from_le_bytes);
        let wide = || cell.try_into().ok();
        Some(match self {
            Self::String => TypedValue::String(cell),
            Self::Varchar => TypedValue::Varchar(cell),
            Self::Boolean => TypedValue::Boolean(long()? != 0),
            Self::TinyInt => TypedValue::TinyInt(long()?.try_into().ok()?),
            Self::SmallInt => TypedValue::SmallInt(long()?.try_into().ok()?),
            Self::Int => TypedValue::Int(long()?.try_into().ok()?),
            Self::BigInt => TypedValue::BigInt(long()?),
            Self::Float => TypedValue::Float(f32::from_le_bytes(cell.try_into().ok()?)),
            Self::Double => TypedValue::Double(f64::from_bits(long()? as u64)),
            Self::Decimal { precision, scale } => {
                TypedValue::Decimal { unscaled: i128::from_le_bytes(wide()?), precision, scale }
            }
            Self::Date => TypedValue::Date(long()?.try_into().ok()?),
            Self::Timestamp => {
                let bits = i128::from_le_bytes(wide()?);
                TypedValue::Timestamp { nanos: bits >> 32, offset: Some(bits as i32) }
            }
            Self::Uuid => TypedValue::Uuid(u128::from_be_bytes(wide()?)),
        })
    }
}

impl TypedValue<'_> {
    /// The value's type. None for a null.
    pub(crate) fn column_type(self) -> Option<ColumnType> {
        Some(match self {
            Self::Null => return None,
            Self::String(_) => ColumnType::String,
            Self::Varchar(_) => ColumnType::Varchar,
            Self::Boolean(_) => ColumnType::Boolean,
            Self::TinyInt(_) => ColumnType::TinyInt,
            Self::SmallInt(_) => ColumnType::SmallInt,
            Self::Int(_) => ColumnType::Int,
            Self::BigInt(_) => ColumnType::BigInt,
            Self::Float(_) => ColumnType::Float,
            Self::Double(_) => ColumnType::Double,
            Self::Decimal { precision, scale, .. } => ColumnType::Decimal { precision, scale },
            Self::Date(_) => ColumnType::Date,
            Self::Timestamp { .. } => ColumnType::Timestamp,
            Self::Uuid(_) => ColumnType::Uuid,
        })
    }

    /// Appends the value as text that [`ColumnType::parse`] reads back. A null is `\N`, as Hive writes it. A date or
    /// time outside the calendar's range is printed as a bare number.
    pub(crate) fn write(self, out: &mut Vec<u8>) {
        // Writing to a vector cannot fail.
        let _ = match self {
            Self::Null => out.write_all(br"\N"),
            Self::String(text) | Self::Varchar(text) => out.write_all(text),
            Self::Boolean(truth) => write!(out, "{truth}"),
            Self::TinyInt(number) => return write_integer(number, out),
            Self::SmallInt(number) => return write_integer(number, out),
            Self::Int(number) => return write_integer(number, out),
            Self::BigInt(number) => return write_integer(number, out),
            Self::Float(number) => write!(out, "{number:?}"),
            Self::Double(number) => write!(out, "{number:?}"),
            Self::Decimal { unscaled, scale, .. } => {
                let sign = if unscaled < 0 { "-" } else { "" };
                let places = usize::from(scale);
                let written = write!(out, "{sign}{:01$}", unscaled.unsigned_abs(), places + 1);
                if places > 0 {
                    out.insert(out.len() - places, b'.');
                }
                written
            }
            Self::Date(days) => match clock(i128::from(days) * 86_400 * NANOS_PER_SECOND) {
                Some(midnight) => write!(out, "{}", midnight.date()),
                None => write!(out, "{days}"),
            },
            Self::Timestamp { nanos, offset } => match (clock(nanos), offset.map(Offset::from_seconds)) {
                (Some(time), None) => write!(out, "{} {}", time.date(), time.time()),
                (Some(time), Some(Ok(offset))) => write!(out, "{} {}{offset}", time.date(), time.time()),
                _ => write!(out, "{nanos}"),
            },
            Self::Uuid(bits) => out.write_all(&Self::uuid_text(bits)),
        };
    }

    pub(crate) fn uuid_text(mut bits: u128) -> [u8; 36] {
        let mut text = *b"00000000-0000-0000-0000-000000000000";
        for digit in text.iter_mut().rev().filter(|digit| **digit != b'-') {
            *digit = b"0123456789abcdef"[bits as usize % 16];
            bits >>= 4;
        }
        text
    }
}

fn clock(nanos: i128) -> Option<civil::DateTime> {
    let seconds = (nanos / NANOS_PER_SECOND).try_into().ok()?;
    EPOCH.checked_add(SignedDuration::new(seconds, (nanos % NANOS_PER_SECOND) as i32)).ok()
}
