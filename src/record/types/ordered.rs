//! Encodes typed values as bytes, so that comparing the bytes compares the values.

use super::{ColumnType, TypedValue};

/// Maps a double's bits to an integer that orders as the double does. Applying it again gives the bits back.
#[inline(always)]
fn rising(bits: i64) -> i64 {
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

impl TypedValue<'_> {
    /// Encodes a boolean, an integer, a date or a floating-point number in eight bytes. None for other types. The order
    /// is that of Java's `compare`: -0.0 is below 0.0, and NaN is above everything.
    #[inline(always)]
    pub(crate) fn ordered_word(self) -> Option<[u8; 8]> {
        let real = |number: f64| rising(if number.is_nan() { f64::NAN } else { number }.to_bits() as i64);
        let number = match self {
            Self::Boolean(truth) => truth.into(),
            Self::TinyInt(number) => number.into(),
            Self::SmallInt(number) => number.into(),
            Self::Int(number) | Self::Date(number) => number.into(),
            Self::BigInt(number) => number,
            Self::Float(number) => real(number.into()),
            Self::Double(number) => real(number),
            _ => return None,
        };
        Some((number ^ i64::MIN).to_be_bytes())
    }

    /// Appends bytes that compare as the values do, among values of one type. A string is appended as it is.
    #[inline(always)]
    pub(crate) fn write_ordered(self, out: &mut Vec<u8>) {
        match self {
            Self::String(bytes) | Self::Varchar(bytes) => out.extend_from_slice(bytes),
            // Four bytes and not eight, so that an int key fits the seven bytes that the sort compares in its first
            // pass.
            Self::Int(number) | Self::Date(number) => out.extend((number ^ i32::MIN).to_be_bytes()),
            Self::Decimal { unscaled, .. } => out.extend((unscaled ^ i128::MIN).to_be_bytes()),
            Self::Timestamp { nanos, .. } => out.extend((nanos ^ i128::MIN).to_be_bytes()),
            Self::Uuid(bits) => out.extend(bits.to_be_bytes()),
            _ => self.ordered_word().iter().for_each(|word| out.extend_from_slice(word)),
        }
    }

    /// Like `write_ordered`, but for one of several cells that are encoded end to end, in SQL's order. Nulls come
    /// first, -0.0 ties with 0.0, and timestamps compare as instants. No cell's encoding is a prefix of another's.
    pub(crate) fn write_ordered_cell(self, out: &mut Vec<u8>) {
        out.push((self != Self::Null).into());
        match self {
            Self::Null => out.push(0),
            Self::String(text) | Self::Varchar(text) => {
                for &byte in text {
                    out.push(byte);
                    out.extend((byte == 0).then_some(1));
                }
                out.extend([0, 0]);
            }
            Self::Float(number) => Self::Float(number + 0.0).write_ordered(out),
            Self::Double(number) => Self::Double(number + 0.0).write_ordered(out),
            Self::Timestamp { nanos, offset: Some(seconds) } => {
                Self::Timestamp { nanos: nanos - i128::from(seconds) * 1_000_000_000, offset: None }.write_ordered(out);
            }
            _ => self.write_ordered(out),
        }
    }
}

impl ColumnType {
    /// Undoes [`TypedValue::ordered_word`] for a value of this type.
    #[inline(always)]
    pub(crate) fn of_ordered_word(self, word: [u8; 8]) -> TypedValue<'static> {
        let number = i64::from_be_bytes(word) ^ i64::MIN;
        let real = f64::from_bits(rising(number) as u64);
        match self {
            Self::Boolean => TypedValue::Boolean(number != 0),
            Self::TinyInt => TypedValue::TinyInt(number as i8),
            Self::SmallInt => TypedValue::SmallInt(number as i16),
            Self::Int => TypedValue::Int(number as i32),
            Self::Date => TypedValue::Date(number as i32),
            Self::Float => TypedValue::Float(real as f32),
            Self::Double => TypedValue::Double(real),
            _ => TypedValue::BigInt(number),
        }
    }
}
