//! What a key or a value is to Java, and how it is held between the steps of a job.
//!
//! A class of bytes is held as those bytes, and a number as eight bytes that compare as it does. So
//! the shuffle sorts every class as Hadoop does, without knowing it.

use crate::format::binary::{Framing as Binary, Writable};
use crate::job::settings::Framing;
use crate::record::TypedValue;

#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) struct Classes {
    pub key: Writable,
    pub value: Writable,
}

impl Classes {
    pub const TEXT: Self = Self { key: Writable::Text, value: Writable::Text };

    /// Of what a command prints.
    pub fn of(framing: Framing) -> Self {
        match framing {
            Framing::Text => Self::TEXT,
            Framing::KeyOnly => Self { key: Writable::Text, value: Writable::Null },
            Framing::Binary(binary) => Self { key: binary.writable(), value: binary.writable() },
        }
    }
}

/// Turns the bits of a float into a number of the same order, and back.
fn signed(bits: i64) -> i64 {
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

#[inline]
pub(crate) fn hold_long(number: i64) -> [u8; 8] {
    (number ^ i64::MIN).to_be_bytes()
}

#[inline]
pub(crate) fn hold<'a>(value: TypedValue<'a>, room: &'a mut [u8; 8]) -> &'a [u8] {
    *room = hold_long(match value {
        TypedValue::String(bytes) => return bytes,
        TypedValue::Boolean(truth) => truth.into(),
        TypedValue::TinyInt(number) => number.into(),
        TypedValue::SmallInt(number) => number.into(),
        TypedValue::Int(number) => number.into(),
        TypedValue::BigInt(number) => number,
        TypedValue::Float(number) => signed(i64::from(number.to_bits()) << 32),
        TypedValue::Double(number) => signed(number.to_bits() as i64),
        _ => return &[],
    });
    room
}

/// Undoes [`hold`].
#[inline]
pub(crate) fn value_of(class: Writable, held: &[u8]) -> TypedValue<'_> {
    let number = || i64::from_be_bytes(held.try_into().unwrap_or_default()) ^ i64::MIN;
    match class {
        Writable::Text | Writable::Bytes | Writable::TypedBytes => TypedValue::String(held),
        Writable::Null => TypedValue::Null,
        Writable::Boolean => TypedValue::Boolean(number() != 0),
        Writable::Byte => TypedValue::TinyInt(number() as i8),
        Writable::Short => TypedValue::SmallInt(number() as i16),
        Writable::Int | Writable::VInt => TypedValue::Int(number() as i32),
        Writable::Long | Writable::VLong => TypedValue::BigInt(number()),
        Writable::Float => TypedValue::Float(f32::from_bits((signed(number()) >> 32) as u32)),
        Writable::Double => TypedValue::Double(f64::from_bits(signed(number()) as u64)),
    }
}

/// Appends an object as a command with this framing gets it, without a separator or a length.
#[inline]
pub(crate) fn write_for_command(framing: Framing, class: Writable, value: TypedValue, out: &mut Vec<u8>) {
    match (framing, value) {
        (Framing::Binary(Binary::TypedBytes), _) => class.write_typed(value, out),
        (Framing::Binary(Binary::RawBytes), _) if !matches!(class, Writable::Bytes | Writable::TypedBytes) => {
            class.encode(value, out);
        }
        (_, TypedValue::String(bytes)) => out.extend_from_slice(bytes),
        _ => class.write_text(value, out),
    }
}
