//! Seeded keys.

use fastrand::Rng;

/// What a batch of keys is made of. Some fast paths run only when a whole batch is ASCII or valid UTF-8.
#[derive(Clone, Copy)]
pub enum Alphabet {
    Ascii,
    Utf8,
    /// Valid text, with the sequences on which decoders disagree.
    Broken,
    /// Any bytes, line ends too.
    Bytes,
}

pub const ALPHABETS: [Alphabet; 4] = [Alphabet::Ascii, Alphabet::Utf8, Alphabet::Broken, Alphabet::Bytes];

/// The bytes at which UTF-8's rules change.
const UTF8_EDGES: &[u8] =
    b"\x80\x8f\x90\x9f\xa0\xbf\xc0\xc1\xc2\xdf\xe0\xe1\xec\xed\xed\xee\xef\xf0\xf1\xf4\xf5\xfe\xff";

/// The smallest `String.hashCode`, a byte-order mark, and the replacement character itself.
pub const NOTABLE: [&str; 5] = ["", " ", "polygenelubricants", "\u{feff}a", "\u{fffd}"];

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// At least `len` bytes, and at most three more.
pub fn text(rng: &mut Rng, alphabet: Alphabet, len: usize) -> Vec<u8> {
    let mut key = Vec::new();
    while key.len() < len {
        match (alphabet, rng.u8(..8)) {
            (Alphabet::Bytes, _) => key.push(rng.u8(..)),
            (Alphabet::Broken, 0..3) => key.push(pick(rng, UTF8_EDGES)),
            (Alphabet::Broken, 3) => key.extend([0xed, rng.u8(0xa0..=0xbf), rng.u8(0x80..=0xbf)]),
            (Alphabet::Utf8 | Alphabet::Broken, 3..6) => {
                key.extend(wide_character(rng).encode_utf8(&mut [0; 4]).bytes())
            }
            (_, 6) => key.push(pick(rng, b"\0\x01\x0b\x0c\x1f\x7f :,")),
            _ => key.push(rng.u8(b' '..=b'~')),
        }
    }
    key
}

fn wide_character(rng: &mut Rng) -> char {
    match rng.u8(..5) {
        0 => rng.char('\u{80}'..='\u{7ff}'),
        1 => rng.char('一'..='龥'),
        2 => rng.char('😀'..='🙏'),
        3 => rng.char('\u{e000}'..='\u{ffff}'),
        _ => rng.char('\u{80}'..),
    }
}

pub fn text_up_to(rng: &mut Rng, alphabet: Alphabet, longest: usize) -> Vec<u8> {
    let len = rng.usize(..=longest);
    text(rng, alphabet, len)
}

/// Text that Java's `parseLong` mostly takes, near the limits of `int` and `long` too.
pub fn integer(rng: &mut Rng) -> Vec<u8> {
    let number = match rng.u8(..4) {
        0 => pick(rng, &[0, 1 << 31, -1 << 31, 1 << 32, 1 << 63, -1 << 63]) + rng.i128(-2..=2),
        1 => (rng.i64(..) >> rng.u8(..64)).into(),
        _ => (rng.i32(..) >> rng.u8(..32)).into(),
    };
    let mut characters: Vec<_> = match rng.u8(..8) {
        0 => format!("{number:+}"),
        1 => format!("{number:025}"),
        _ => number.to_string(),
    }
    .chars()
    .collect();
    let at = rng.usize(..characters.len());
    match rng.u8(..24) {
        0 => characters.insert(at, pick(rng, &[' ', '+', '-', '.', 'e', 'L', '_', '\0', '𝟗', '²'])),
        1 => characters[at] = pick(rng, &['٥', '５', '९', '๓']),
        2 => characters.truncate(at),
        _ => {}
    }
    String::from_iter(characters).into()
}

/// Short fields, some empty, between separators and pieces of separators.
pub fn fields(rng: &mut Rng, alphabet: Alphabet, separator: &str, longest: usize) -> Vec<u8> {
    let mut key = text_up_to(rng, alphabet, longest);
    for _ in 0..rng.u8(..6) {
        key.extend(separator.bytes());
        if rng.u8(..8) == 0 {
            key.extend(separator.chars().take(1).collect::<String>().bytes());
        }
        let longest = pick(rng, &[2, 6, longest]);
        key.extend(text_up_to(rng, alphabet, longest));
    }
    key
}

/// A key that is equal or close to `key` in byte order.
pub fn neighbour(rng: &mut Rng, key: &[u8]) -> Vec<u8> {
    let mut key = key.to_vec();
    let at = rng.usize(..key.len());
    match rng.u8(..6) {
        0 => key.truncate(at),
        1 => key.push(pick(rng, b"\0a\xfe\xff")),
        2 => key[at] = key[at].wrapping_add(1),
        3 => key[at] = key[at].wrapping_sub(1),
        4 => key[at] = pick(rng, b"\0\xfe\xff"),
        _ => {}
    }
    key
}

pub fn fits_on_a_line(key: &[u8]) -> bool {
    !key.contains(&b'\n') && !key.contains(&b'\r')
}
