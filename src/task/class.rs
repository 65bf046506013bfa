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

#[inline]
pub(crate) fn hold_long(number: i64) -> [u8; 8] {
    TypedValue::BigInt(number).ordered_word().unwrap_or_default()
}

#[inline]
pub(crate) fn hold<'a>(value: TypedValue<'a>, room: &'a mut [u8; 8]) -> &'a [u8] {
    match (value, value.ordered_word()) {
        (TypedValue::String(bytes), _) => bytes,
        (_, None) => &[],
        (_, Some(word)) => {
            *room = word;
            room
        }
    }
}

/// Undoes [`hold`].
#[inline]
pub(crate) fn value_of(class: Writable, held: &[u8]) -> TypedValue<'_> {
    match class {
        Writable::Text | Writable::Bytes | Writable::TypedBytes => TypedValue::String(held),
        Writable::Null => TypedValue::Null,
        _ => class.column_type().of_ordered_word(held.try_into().unwrap_or_default()),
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
