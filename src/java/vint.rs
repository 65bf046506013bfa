//! Hadoop's variable-length integers (`WritableUtils.writeVLong`). A number from -112 to 127 is one byte. Any other is
//! a byte for its sign and length, followed by up to eight bytes.

/// Reads a number from the front of `bytes`, and advances past it. None if the bytes end too soon.
#[inline]
pub(crate) fn take(bytes: &mut &[u8]) -> Option<i64> {
    let first = *bytes.split_off_first()? as i8;
    let (len, flip) = match first {
        -112.. => return Some(first.into()),
        -120.. => (-112 - first, 0),
        _ => (-120 - first, -1),
    };
    Some(bytes.split_off(..len as usize)?.iter().fold(0, |number, &byte| number << 8 | i64::from(byte)) ^ flip)
}

#[inline]
pub(crate) fn take_len(bytes: &mut &[u8]) -> Option<usize> {
    take(bytes)?.try_into().ok()
}

/// Reads a length and then that many bytes from the front of `bytes`, and advances past them.
#[inline]
pub(crate) fn take_bytes<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let len = take_len(bytes)?;
    bytes.split_off(..len)
}

#[inline]
pub(crate) fn write(number: i64, out: &mut Vec<u8>) {
    if (-112..=127).contains(&number) {
        return out.push(number as u8);
    }
    let (magnitude, longest) = if number < 0 { (!number, 0x80) } else { (number, 0x88) };
    let unused = magnitude.leading_zeros() as u8 / 8;
    out.push(longest + unused);
    out.extend_from_slice(&magnitude.to_be_bytes()[unused.into()..]);
}

#[inline]
pub(crate) fn write_len(len: usize, out: &mut Vec<u8>) {
    write(len as i64, out);
}

pub(crate) fn write_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    write_len(bytes.len(), out);
    out.extend_from_slice(bytes);
}
