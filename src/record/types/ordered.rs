//! Typed values as bytes that compare as the values do.

use super::{ColumnType, TypedValue};

/// Turns the bits of a real number into an integer of the same order, and back.
#[inline(always)]
fn rising(bits: i64) -> i64 {
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

impl TypedValue<'_> {
    /// The eight bytes of a boolean, an integer, a date or a real number. They order as Java's `compare`
    /// does: -0.0 is below 0.0, and any NaN above all else.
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

    /// Appends bytes that compare as values of one type do. Those of a string are its own.
    #[inline(always)]
    pub(crate) fn write_ordered(self, out: &mut Vec<u8>) {
        match self {
            Self::String(bytes) | Self::Varchar(bytes) => out.extend_from_slice(bytes),
            // Half a word keeps the commonest typed key within the sort's first pass.
            Self::Int(number) | Self::Date(number) => out.extend((number ^ i32::MIN).to_be_bytes()),
            Self::Decimal { unscaled, .. } => out.extend((unscaled ^ i128::MIN).to_be_bytes()),
            Self::Timestamp { nanos, .. } => out.extend((nanos ^ i128::MIN).to_be_bytes()),
            Self::Uuid(bits) => out.extend(bits.to_be_bytes()),
            _ => self.ordered_word().iter().for_each(|word| out.extend_from_slice(word)),
        }
    }

    /// The same for one of several cells, in SQL's order. Nulls come first, both zeros tie, times compare
    /// as instants, and no cell's bytes begin those of another.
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
