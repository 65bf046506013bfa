//! Hadoop's common key and value classes.

use super::{typed_bytes, vint};
use crate::java::unicode;
use crate::number::{java, write_integer};
use crate::record::{ColumnType, TypedValue};

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Writable {
    Text,
    Bytes,
    /// A `BytesWritable` that holds one typedbytes object.
    TypedBytes,
    Null,
    Boolean,
    Byte,
    Short,
    Int,
    VInt,
    Long,
    VLong,
    Float,
    Double,
}

const CLASSES: [(Writable, &str); 13] = [
    (Writable::Text, "org.apache.hadoop.io.Text"),
    (Writable::Bytes, "org.apache.hadoop.io.BytesWritable"),
    (Writable::TypedBytes, "org.apache.hadoop.typedbytes.TypedBytesWritable"),
    (Writable::Null, "org.apache.hadoop.io.NullWritable"),
    (Writable::Boolean, "org.apache.hadoop.io.BooleanWritable"),
    (Writable::Byte, "org.apache.hadoop.io.ByteWritable"),
    (Writable::Short, "org.apache.hadoop.io.ShortWritable"),
    (Writable::Int, "org.apache.hadoop.io.IntWritable"),
    (Writable::VInt, "org.apache.hadoop.io.VIntWritable"),
    (Writable::Long, "org.apache.hadoop.io.LongWritable"),
    (Writable::VLong, "org.apache.hadoop.io.VLongWritable"),
    (Writable::Float, "org.apache.hadoop.io.FloatWritable"),
    (Writable::Double, "org.apache.hadoop.io.DoubleWritable"),
];

impl Writable {
    pub fn of_class(class: &[u8]) -> Option<Self> {
        CLASSES.iter().find(|(_, name)| name.as_bytes() == class).map(|&(writable, _)| writable)
    }

    pub fn class(self) -> &'static str {
        CLASSES[self as usize].1
    }

    pub fn column_type(self) -> ColumnType {
        match self {
            Self::Text | Self::Bytes | Self::TypedBytes | Self::Null => ColumnType::String,
            Self::Boolean => ColumnType::Boolean,
            Self::Byte => ColumnType::TinyInt,
            Self::Short => ColumnType::SmallInt,
            Self::Int | Self::VInt => ColumnType::Int,
            Self::Long | Self::VLong => ColumnType::BigInt,
            Self::Float => ColumnType::Float,
            Self::Double => ColumnType::Double,
        }
    }

    /// The value of an object as Hadoop serialises it. The three classes that hold bytes give a
    /// string. None if the bytes are not exactly one such object.
    #[inline(always)]
    pub fn decode(self, mut stored: &[u8]) -> Option<TypedValue<'_>> {
        Some(match self {
            Self::Text => TypedValue::String(vint::take_bytes(&mut stored).filter(|_| stored.is_empty())?),
            Self::Bytes | Self::TypedBytes => {
                let (len, bytes) = stored.split_first_chunk()?;
                let is_whole = self == Self::Bytes || typed_bytes::len(bytes) == Ok(bytes.len());
                (u32::from_be_bytes(*len) as usize == bytes.len() && is_whole).then_some(TypedValue::String(bytes))?
            }
            Self::Null => stored.is_empty().then_some(TypedValue::Null)?,
            Self::Boolean => TypedValue::Boolean(u8::from_be_bytes(stored.try_into().ok()?) != 0),
            Self::Byte => TypedValue::TinyInt(i8::from_be_bytes(stored.try_into().ok()?)),
            Self::Short => TypedValue::SmallInt(i16::from_be_bytes(stored.try_into().ok()?)),
            Self::Int => TypedValue::Int(i32::from_be_bytes(stored.try_into().ok()?)),
            Self::VInt => TypedValue::Int(vint::take(&mut stored).filter(|_| stored.is_empty())?.try_into().ok()?),
            Self::Long => TypedValue::BigInt(i64::from_be_bytes(stored.try_into().ok()?)),
            Self::VLong => TypedValue::BigInt(vint::take(&mut stored).filter(|_| stored.is_empty())?),
            Self::Float => TypedValue::Float(f32::from_be_bytes(stored.try_into().ok()?)),
            Self::Double => TypedValue::Double(f64::from_be_bytes(stored.try_into().ok()?)),
        })
    }

    /// Undoes [`decode`](Self::decode).
    #[inline]
    pub fn encode(self, value: TypedValue, out: &mut Vec<u8>) {
        match (self, value) {
            (Self::Text, TypedValue::String(text)) => vint::write_bytes(text, out),
            (_, TypedValue::String(bytes)) => super::write_sized(bytes, out),
            (Self::VInt, TypedValue::Int(number)) => vint::write(number.into(), out),
            (Self::VLong, TypedValue::BigInt(number)) => vint::write(number, out),
            (_, TypedValue::Boolean(truth)) => out.push(truth.into()),
            (_, TypedValue::TinyInt(number)) => out.extend(number.to_be_bytes()),
            (_, TypedValue::SmallInt(number)) => out.extend(number.to_be_bytes()),
            (_, TypedValue::Int(number)) => out.extend(number.to_be_bytes()),
            (_, TypedValue::BigInt(number)) => out.extend(number.to_be_bytes()),
            (_, TypedValue::Float(number)) => out.extend(number.to_be_bytes()),
            (_, TypedValue::Double(number)) => out.extend(number.to_be_bytes()),
            _ => {}
        }
    }

    /// Appends a value of this class as its `toString` gives it, but a `Text` byte for byte.
    #[inline(always)]
    pub fn write_text(self, value: TypedValue, out: &mut Vec<u8>) {
        match (self, value) {
            (Self::Bytes, TypedValue::String(bytes)) => super::write_hex(bytes, b" ", out),
            (Self::TypedBytes, TypedValue::String(object)) => typed_bytes::Object::of(object).write_text(out),
            (_, TypedValue::String(text)) => out.extend_from_slice(text),
            (_, TypedValue::Int(number)) => write_integer(number, out),
            (_, TypedValue::BigInt(number)) => write_integer(number, out),
            (_, TypedValue::Float(number)) => super::write_float(number, out),
            (_, TypedValue::Double(number)) => java::write_double(number, out),
            (_, TypedValue::Null) => out.extend_from_slice(b"(null)"),
            _ => value.write(out),
        }
    }

    /// Appends a value of this class as Streaming hands it to a command that reads typedbytes.
    pub fn write_typed(self, value: TypedValue, out: &mut Vec<u8>) {
        let mut write = |code: u8, bytes: &[u8]| out.extend([code].iter().chain(bytes));
        match (self, value) {
            (Self::TypedBytes, TypedValue::String(object)) => out.extend_from_slice(object),
            (Self::Bytes, TypedValue::String(bytes)) => typed_bytes::write_sized(typed_bytes::BYTES, bytes, out),
            (_, TypedValue::String(text)) => {
                typed_bytes::write_sized(typed_bytes::STRING, &unicode::reencode(text), out);
            }
            (_, TypedValue::TinyInt(number)) => write(typed_bytes::BYTE, &number.to_be_bytes()),
            (_, TypedValue::Boolean(truth)) => write(typed_bytes::BOOLEAN, &[truth.into()]),
            (_, TypedValue::Int(number)) => write(typed_bytes::INT, &number.to_be_bytes()),
            (_, TypedValue::BigInt(number)) => write(typed_bytes::LONG, &number.to_be_bytes()),
            (_, TypedValue::Float(number)) => write(typed_bytes::FLOAT, &number.to_be_bytes()),
            (_, TypedValue::Double(number)) => write(typed_bytes::DOUBLE, &number.to_be_bytes()),
            (_, TypedValue::SmallInt(number)) => typed_bytes::write_writable(self.class(), &number.to_be_bytes(), out),
            _ => typed_bytes::write_writable(self.class(), &[], out),
        }
    }
}
