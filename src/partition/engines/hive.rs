//! Hive's two versions of bucketing. Both join their columns' hashes as `31 * hash + column`.

use crate::error::cause::PlaceFault;
use crate::error::{Error, Result};
use crate::java::{BigIntegerBytes, TEXT_SEED, double_bits, float_bits, hash31, long_hash, murmur3, step31, vint};
use crate::partition::family::{Family, HashBuffers};
use crate::partition::typed::{CompositeKey, TypedHash};
use crate::record::{ColumnType, TypedValue};
use crate::simd::Isa;
use crate::simd::slices::Slices;

const NANOS_PER_SECOND: i128 = 1_000_000_000;
/// The start of 1582-10-16. For earlier times, `java.sql.Timestamp` uses the Julian calendar.
const FIRST_GREGORIAN_SECOND: i64 = -12_219_206_400;

pub(in crate::partition) struct HiveV1;

impl Family for HiveV1 {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        Ok(hash31(0, key) as u32)
    }

    fn hash_all(&self, isa: Isa, keys: Slices, _: &mut HashBuffers, hashes: &mut Vec<u32>) -> Result<()> {
        isa.hash31(0, keys, hashes);
        Ok(())
    }

    fn typed(&self) -> Option<&dyn TypedHash> {
        Some(self)
    }
}

impl TypedHash for HiveV1 {
    fn has(&self, kind: ColumnType) -> bool {
        kind != ColumnType::Uuid
    }

    fn columns(&self) -> CompositeKey {
        CompositeKey::UpTo(usize::MAX)
    }

    #[inline(always)]
    fn add(&self, hash: u32, value: TypedValue, _: usize) -> Result<u32> {
        let column = match value {
            TypedValue::Null | TypedValue::Uuid(_) => 0,
            TypedValue::String(text) => hash31(0, text) as u32,
            TypedValue::Varchar(text) => hash31(TEXT_SEED, text) as u32,
            TypedValue::Boolean(truth) => truth.into(),
            TypedValue::TinyInt(number) => number as u32,
            TypedValue::SmallInt(number) => number as u32,
            TypedValue::Int(number) | TypedValue::Date(number) => number as u32,
            TypedValue::BigInt(number) => long_hash(number),
            TypedValue::Float(number) => float_bits(number),
            TypedValue::Double(number) => long_hash(double_bits(number)),
            TypedValue::Decimal { unscaled, scale, .. } => big_decimal_hash(trimmed(unscaled, scale)),
            TypedValue::Timestamp { nanos, offset } => sql_timestamp_hash(nanos, offset)?,
        };
        Ok(step31(hash as i32, column as i32) as u32)
    }
}

pub(in crate::partition) struct HiveV2;

impl Family for HiveV2 {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        Ok(murmur3::hive(key))
    }

    fn typed(&self) -> Option<&dyn TypedHash> {
        Some(self)
    }
}

impl TypedHash for HiveV2 {
    fn has(&self, kind: ColumnType) -> bool {
        kind != ColumnType::Uuid
    }

    fn columns(&self) -> CompositeKey {
        CompositeKey::UpTo(usize::MAX)
    }

    #[inline(always)]
    fn add(&self, hash: u32, value: TypedValue, _: usize) -> Result<u32> {
        let column = match value {
            TypedValue::Null | TypedValue::Uuid(_) => 0,
            TypedValue::String(text) | TypedValue::Varchar(text) => murmur3::hive(text),
            TypedValue::Boolean(truth) => truth.into(),
            TypedValue::TinyInt(number) => number as u32,
            TypedValue::SmallInt(number) => murmur3::hive(&number.to_be_bytes()),
            TypedValue::Int(number) | TypedValue::Date(number) => murmur3::hive(&number.to_be_bytes()),
            TypedValue::BigInt(number) => murmur3::hive(&number.to_be_bytes()),
            // Hive reads the float's bits as an integer, converts that integer to a float, and hashes the result's
            // bits.
            TypedValue::Float(number) => murmur3::hive(&(float_bits(number) as i32 as f32).to_be_bytes()),
            TypedValue::Double(number) => murmur3::hive(&(double_bits(number) as f64).to_be_bytes()),
            TypedValue::Decimal { unscaled, scale, .. } => {
                murmur3::hive(&BigIntegerBytes::of(trimmed(unscaled, scale).0))
            }
            TypedValue::Timestamp { nanos, .. } => serialized_timestamp_hash(nanos),
        };
        Ok(step31(hash as i32, column as i32) as u32)
    }
}

/// Drops the trailing zeros of a decimal's fraction, as Hive does. Returns the unscaled value and the scale.
fn trimmed(mut unscaled: i128, mut scale: u8) -> (i128, u8) {
    while scale > 0 && unscaled % 10 == 0 {
        (unscaled, scale) = (unscaled / 10, scale - 1);
    }
    (unscaled, scale)
}

/// `BigDecimal.hashCode`.
fn big_decimal_hash((unscaled, scale): (i128, u8)) -> u32 {
    let size = [96, 64, 32, 0].iter().fold(0, |hash, shift| step31(hash, (unscaled.unsigned_abs() >> shift) as i32));
    step31(size.wrapping_mul(unscaled.signum() as i32), scale.into()) as u32
}

fn seconds_and_fraction(nanos: i128) -> (i64, i64) {
    (nanos.div_euclid(NANOS_PER_SECOND) as i64, nanos.rem_euclid(NANOS_PER_SECOND) as i64)
}

/// Version 1 hashes a timestamp as an instant in UTC, so it needs the offset of the writer's time zone.
fn sql_timestamp_hash(nanos: i128, offset: Option<i32>) -> Result<u32> {
    let (seconds, fraction) = seconds_and_fraction(nanos);
    match offset {
        _ if seconds < FIRST_GREGORIAN_SECOND => {
            Err(Error::data("Hive's version 1 moves a time before 1583 to another calendar; filter such records out"))
        }
        Some(offset) => Ok(long_hash((seconds - i64::from(offset)) << 30 | fraction)),
        None => Err(Error::data("Hive's version 1 places a timestamp by the writer's time zone, which is not known")
            .because(PlaceFault::UnknownZone)),
    }
}

/// Version 2 hashes Hive's serialized timestamp: the low 31 bits of the seconds, then the nanoseconds if needed, then
/// the high bits of the seconds if needed. docs/parity.md has the details.
fn serialized_timestamp_hash(nanos: i128) -> u32 {
    let (seconds, fraction) = seconds_and_fraction(nanos);
    let reversed = (0..9).fold(0, |digits, place| digits * 10 + fraction / 10i64.pow(place) % 10);
    let is_wide = seconds >> 31 != 0;
    let has_more = is_wide || fraction != 0;
    let mut bytes = (seconds as u32 & 0x7fff_ffff | u32::from(has_more) << 31).to_be_bytes().to_vec();
    if is_wide {
        [!reversed, seconds >> 31].into_iter().for_each(|number| vint::write(number, &mut bytes));
    } else if has_more {
        vint::write(reversed, &mut bytes);
    }
    murmur3::hive(&bytes)
}
