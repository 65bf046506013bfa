//! Bytes as Java decodes them into a `String`.

use std::borrow::Cow;

/// The characters of `new String(bytes, UTF_8)`.
pub(crate) fn chars(mut bytes: &[u8]) -> impl Iterator<Item = char> {
    std::iter::from_fn(move || {
        let (character, len) = match *bytes {
            [] => return None,
            [ascii @ 0..0x80, ..] => (char::from(ascii), 1),
            // Java replaces an encoded surrogate with a single U+FFFD, where Rust would give one for each byte.
            [0xed, 0xa0..0xc0, 0x80..0xc0, ..] => (char::REPLACEMENT_CHARACTER, 3),
            [0xed, 0xa0..0xc0, ..] => (char::REPLACEMENT_CHARACTER, 2),
            _ => {
                let (character, len) = bstr::decode_utf8(bytes);
                (character.unwrap_or(char::REPLACEMENT_CHARACTER), len)
            }
        };
        bytes = &bytes[len..];
        Some(character)
    })
}

/// `new String(bytes, UTF_8)`, which replaces each invalid sequence with U+FFFD.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| chars(bytes).collect(), Cow::Borrowed)
}

/// `String.length`.
pub(crate) fn utf16_len(bytes: &[u8]) -> usize {
    if bytes.is_ascii() { bytes.len() } else { chars(bytes).map(char::len_utf16).sum() }
}

/// `String.hashCode`.
pub(crate) fn string_hash(bytes: &[u8]) -> i32 {
    let mut units = [0; 2];
    chars(bytes).fold(0, |hash, character| {
        let units = character.encode_utf16(&mut units).iter();
        units.fold(hash, |hash, &unit| super::step31(hash, i32::from(unit)))
    })
}

/// The bytes that Java gets by decoding to a `String` and encoding again. Valid UTF-8 is unchanged, and each invalid
/// sequence becomes U+FFFD.
#[inline]
pub(crate) fn reencode(bytes: &[u8]) -> Cow<'_, [u8]> {
    if bytes.is_ascii() {
        return Cow::Borrowed(bytes);
    }
    match decode(bytes) {
        Cow::Borrowed(_) => Cow::Borrowed(bytes),
        Cow::Owned(text) => Cow::Owned(text.into_bytes()),
    }
}
