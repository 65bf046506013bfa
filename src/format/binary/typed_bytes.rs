//! Streaming's typedbytes: a type code, and then the value in big-endian form.

use std::cmp::Ordering;

use crate::java::unicode;
use crate::number::{java, write_integer};

pub(super) const BYTES: u8 = 0;
pub(super) const BYTE: u8 = 1;
pub(super) const BOOLEAN: u8 = 2;
pub(super) const INT: u8 = 3;
pub(super) const LONG: u8 = 4;
pub(super) const FLOAT: u8 = 5;
pub(super) const DOUBLE: u8 = 6;
pub(super) const STRING: u8 = 7;
pub(super) const VECTOR: u8 = 8;
const LIST: u8 = 9;
const MAP: u8 = 10;
/// The first of the type codes that are reserved for an application's own data.
const WRITABLE: u8 = 50;
const LAST_CUSTOM: u8 = 200;
const END_OF_LIST: u8 = 255;

/// The length of a type code and the 32-bit length or count after it.
const HEAD: usize = 5;
/// The limit on nested objects, which keeps the recursion from overflowing the stack.
const DEEPEST: usize = 100;

/// Why bytes do not start with a whole object or record.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Flaw {
    /// The bytes end too soon. The object or record has at least this length.
    Needs(usize),
    Code(u8),
    NegativeLength,
    TooDeep,
}

/// The length of the object that starts `bytes`.
#[inline]
pub(super) fn len(bytes: &[u8]) -> Result<usize, Flaw> {
    end(bytes, 0, 0)
}

#[inline(always)]
pub(super) fn end(bytes: &[u8], start: usize, depth: usize) -> Result<usize, Flaw> {
    let end = match *bytes.get(start).ok_or(Flaw::Needs(start + 1))? {
        BYTE | BOOLEAN => start + 2,
        INT | FLOAT => start + 5,
        LONG | DOUBLE => start + 9,
        BYTES | STRING | WRITABLE..=LAST_CUSTOM => start + HEAD + len_at(bytes, start + 1)?,
        VECTOR | LIST | MAP => container_end(bytes, start, depth)?,
        code => return Err(Flaw::Code(code)),
    };
    if end <= bytes.len() { Ok(end) } else { Err(Flaw::Needs(end)) }
}

fn container_end(bytes: &[u8], start: usize, depth: usize) -> Result<usize, Flaw> {
    if depth == DEEPEST {
        return Err(Flaw::TooDeep);
    }
    if bytes[start] != LIST {
        let items = len_at(bytes, start + 1)? << usize::from(bytes[start] == MAP);
        return (0..items).try_fold(start + HEAD, |at, _| end(bytes, at, depth + 1));
    }
    let mut at = start + 1;
    while bytes.get(at) != Some(&END_OF_LIST) {
        at = end(bytes, at, depth + 1)?;
    }
    Ok(at + 1)
}

/// The Java `int` at a position, as a length.
#[inline(always)]
pub(super) fn len_at(bytes: &[u8], at: usize) -> Result<usize, Flaw> {
    let int = bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or(Flaw::Needs(at + 4))?;
    i32::from_be_bytes(*int).try_into().map_err(|_| Flaw::NegativeLength)
}

pub(super) fn write_sized(code: u8, bytes: &[u8], out: &mut Vec<u8>) {
    out.push(code);
    super::write_sized(bytes, out);
}

/// An object of a class that has no code of its own: the class's name, and the object as it is stored.
pub(crate) fn write_writable(class: &str, stored: &[u8], out: &mut Vec<u8>) {
    let mut bytes = Vec::new();
    super::write_sized(class.as_bytes(), &mut bytes);
    bytes.extend_from_slice(stored);
    write_sized(WRITABLE, &bytes, out);
}

/// A whole object, taken apart.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Object<'a> {
    Boolean(bool),
    Integer(i64),
    Float(f32),
    Double(f64),
    String(&'a [u8]),
    Bytes(&'a [u8]),
    /// The items, one after another.
    List(&'a [u8]),
    Map(&'a [u8]),
}

impl<'a> Object<'a> {
    /// Parses an object. `object` must be exactly the bytes that [`len`] has measured.
    #[inline(always)]
    pub fn of(object: &'a [u8]) -> Self {
        let bits = || object[2..].iter().fold(i64::from(object[1] as i8), |bits, &byte| bits << 8 | i64::from(byte));
        match object[0] {
            BOOLEAN => Self::Boolean(object[1] != 0),
            BYTE | INT | LONG => Self::Integer(bits()),
            FLOAT => Self::Float(f32::from_bits(bits() as u32)),
            DOUBLE => Self::Double(f64::from_bits(bits() as u64)),
            STRING => Self::String(&object[HEAD..]),
            VECTOR => Self::List(&object[HEAD..]),
            LIST => Self::List(&object[1..object.len() - 1]),
            MAP => Self::Map(&object[HEAD..]),
            _ => Self::Bytes(&object[HEAD..]),
        }
    }

    /// Appends the object as Java's `toString` prints it.
    pub fn write_text(self, out: &mut Vec<u8>) {
        match self {
            Self::Boolean(truth) => out.extend_from_slice(if truth { b"true" } else { b"false" }),
            Self::Integer(number) => write_integer(number, out),
            Self::Float(number) => super::write_float(number, out),
            Self::Double(number) => java::write_double(number, out),
            Self::String(text) => out.extend_from_slice(&unicode::reencode(text)),
            Self::Bytes(bytes) => super::write_hex(bytes, b"", out),
            Self::List(list) => write_joined(*b"[]", items(list), Self::write_text, out),
            Self::Map(map) => {
                let mut items = items(map);
                let mut pairs: Vec<_> = std::iter::from_fn(|| items.next().zip(items.next())).collect();
                // Java reads them into a TreeMap, where a key's last value wins.
                pairs.reverse();
                pairs.sort_by(|(left, _), (right, _)| left.compare(*right));
                pairs.dedup_by(|(left, _), (right, _)| left.compare(*right).is_eq());
                let write_pair = |(key, value): (Self, Self), out: &mut Vec<u8>| {
                    key.write_text(out);
                    out.push(b'=');
                    value.write_text(out);
                };
                write_joined(*b"{}", pairs.into_iter(), write_pair, out);
            }
        }
    }

    fn compare(self, other: Self) -> Ordering {
        match (self, other) {
            (Self::Float(left), Self::Float(right)) => left.total_cmp(&right),
            (Self::Double(left), Self::Double(right)) => left.total_cmp(&right),
            (Self::String(left), Self::String(right)) => {
                unicode::decode(left).encode_utf16().cmp(unicode::decode(right).encode_utf16())
            }
            _ => self.partial_cmp(&other).unwrap_or(Ordering::Equal),
        }
    }
}

pub(super) fn items(mut list: &[u8]) -> impl Iterator<Item = Object<'_>> {
    std::iter::from_fn(move || list.split_off(..len(list).ok()?).map(Object::of))
}

fn write_joined<T>(ends: [u8; 2], items: impl Iterator<Item = T>, write: impl Fn(T, &mut Vec<u8>), out: &mut Vec<u8>) {
    out.push(ends[0]);
    for (index, item) in items.enumerate() {
        out.extend_from_slice(if index == 0 { b"" } else { b", " });
        write(item, out);
    }
    out.push(ends[1]);
}
