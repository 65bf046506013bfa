//! The formats that are not text.

mod decoded;
mod framed;
mod framing;
#[cfg(feature = "parquet")]
pub(crate) mod parquet;
pub(crate) mod sequence_file;
mod typed_bytes;
mod writable;

pub(crate) use super::Framing;
pub(crate) use writable::Writable;

use crate::java::vint;
use crate::number::java;

/// Appends a length as a Java `int`, and the bytes.
fn write_sized(bytes: &[u8], out: &mut Vec<u8>) {
    out.extend_from_slice(&(bytes.len() as u32).to_be_bytes());
    out.extend_from_slice(bytes);
}

fn write_hex(bytes: &[u8], gap: &[u8], out: &mut Vec<u8>) {
    for (index, byte) in bytes.iter().enumerate() {
        out.extend_from_slice(if index == 0 { b"" } else { gap });
        out.extend([byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]));
    }
}

/// `Float.toString`, which lays a float's shortest digits out as `Double.toString` does.
fn write_float(number: f32, out: &mut Vec<u8>) {
    java::write_double(format!("{number:e}").parse().unwrap_or(f64::NAN), out);
}
