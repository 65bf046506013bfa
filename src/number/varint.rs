//! Whole numbers in as few bytes as they need, for what goes to a temporary file and comes back.

use crate::simd::slices::append_short;

#[inline(always)]
pub(crate) fn write(number: u128, out: &mut Vec<u8>) {
    if number >= 1 << 14 {
        return write_long(number, out);
    }
    // Whether it takes one byte or two is hard to foresee, so there is no branch on that.
    let number = number as u16;
    let has_two = number >= 0x80;
    let end = out.len() + 1 + usize::from(has_two);
    out.extend_from_slice(&[number as u8 & 0x7f | u8::from(has_two) << 7, (number >> 7) as u8]);
    out.truncate(end);
}

#[inline]
fn write_long(mut number: u128, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

/// Takes a number off the front.
#[inline(always)]
pub(crate) fn read(bytes: &mut &[u8]) -> u128 {
    let last = usize::from(bytes[0] >> 7);
    if bytes[last] >= 0x80 {
        return read_long(bytes);
    }
    let number = usize::from(bytes[0] & 0x7f) | usize::from(bytes[last]) << (7 * last);
    *bytes = &bytes[last + 1..];
    number as u128
}

#[inline]
fn read_long(bytes: &mut &[u8]) -> u128 {
    let mut number = 0;
    let mut shift = 0;
    while let Some(&byte) = bytes.split_off_first() {
        number |= u128::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
        shift += 7;
    }
    number
}

/// Writes a length and so many bytes, since these numbers are often long. The sign goes in the lowest bit, so that a
/// small negative number is short too.
#[inline(always)]
pub(crate) fn write_signed(number: i128, out: &mut Vec<u8>) {
    let folded = (number << 1 ^ number >> 127) as u128;
    let len = (u128::BITS - (folded | 1).leading_zeros()).div_ceil(8) as usize;
    let end = out.len() + 1 + len;
    out.push(len as u8);
    out.extend_from_slice(&folded.to_le_bytes());
    out.truncate(end);
}

#[inline(always)]
pub(crate) fn read_signed(bytes: &mut &[u8]) -> i128 {
    let (own, rest) = bytes[1..].split_at(bytes[0].into());
    *bytes = rest;
    // Loads that overlap cover every length without a loop.
    let len = own.len();
    let folded = if let (Some(&first), Some(&last)) = (own.first_chunk(), own.last_chunk()) {
        u128::from(u64::from_le_bytes(first)) | u128::from(u64::from_le_bytes(last)) << (8 * (len - 8))
    } else if let (Some(&first), Some(&last)) = (own.first_chunk(), own.last_chunk()) {
        u128::from(u64::from(u32::from_le_bytes(first)) | u64::from(u32::from_le_bytes(last)) << (8 * (len - 4)))
    } else {
        [0, len / 2, len - 1].iter().fold(0, |number, &at| number | u32::from(own[at]) << (8 * at)).into()
    };
    (folded >> 1) as i128 ^ -((folded & 1) as i128)
}

/// A length, and that many bytes.
#[inline(always)]
pub(crate) fn write_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    write(bytes.len() as u128, out);
    append_short(bytes, out);
}

#[inline(always)]
pub(crate) fn read_bytes<'a>(bytes: &mut &'a [u8]) -> &'a [u8] {
    let len = read(bytes) as usize;
    bytes.split_off(..len).unwrap_or_default()
}
