//! The Java classes of keys and values, and the bytes in which steps hand them to each other.
//!
//! Text and binary classes are held as their own bytes. A number is held as eight bytes that compare as the number does.
//! So the shuffle sorts keys of every class as Hadoop does, by comparing bytes.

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

    /// The classes that Streaming gives the records which a command prints in this framing.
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

/// The bytes in which a value is held. Those of a number are written to `room`.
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
