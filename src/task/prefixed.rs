//! Length-prefixed fields, in which the exchange and the blocks hold keys and values.
//!
//! A length below 255 takes one byte. Any other is the byte 255 and four bytes, little-endian.

use crate::simd::slices::Piece;

const LONG: u8 = u8::MAX;

/// A key or a value that can be appended to a buffer. A [`Piece`] is copied faster than a slice.
pub(crate) trait Field: Copy {
    fn bytes(&self) -> &[u8];

    #[inline(always)]
    fn append_to(self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.bytes());
    }
}

impl<T: AsRef<[u8]> + ?Sized> Field for &T {
    #[inline(always)]
    fn bytes(&self) -> &[u8] {
        self.as_ref()
    }
}

impl Field for Piece<'_> {
    #[inline(always)]
    fn bytes(&self) -> &[u8] {
        Piece::bytes(*self)
    }

    #[inline(always)]
    fn append_to(self, out: &mut Vec<u8>) {
        Piece::append_to(self, out);
    }
}

#[inline(always)]
pub(super) fn write_len(len: usize, out: &mut Vec<u8>) {
    if len < LONG.into() {
        out.push(len as u8);
    } else {
        out.push(LONG);
        out.extend((len as u32).to_le_bytes());
    }
}

#[inline(always)]
pub(super) fn write_field(field: impl Field, out: &mut Vec<u8>) {
    write_len(field.bytes().len(), out);
    field.append_to(out);
}

#[inline(always)]
pub(super) fn take_len(bytes: &mut &[u8]) -> Option<usize> {
    match *bytes.split_off_first()? {
        LONG => bytes.split_off(..4)?.first_chunk().map(|&len| u32::from_le_bytes(len) as usize),
        short => Some(short.into()),
    }
}

/// Takes the first field off the bytes. None if they are used up, or end within the field.
#[inline(always)]
pub(super) fn take_field<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let len = take_len(bytes)?;
    bytes.split_off(..len)
}

/// As [`take_field`], for padded bytes.
#[inline(always)]
pub(super) fn take_padded_field<'a>(fields: &mut Piece<'a>) -> Option<Piece<'a>> {
    let mut rest = fields.bytes();
    let len = take_field(&mut rest)?.len();
    fields.start = fields.end - rest.len();
    Some(Piece { data: fields.data, start: fields.start - len, end: fields.start })
}
