//! Numbers as bytes that compare as the numbers do. No number's bytes begin another's.
//!
//! The first byte gives the sign and the place of the point. Each later one holds two digits, and
//! in its lowest bit whether more follow. A negative number has all its bits flipped.

use super::{Digits, Number};
use crate::simd::slices::Piece;

const ZERO: u8 = 0x80;
/// Before a point that is too far away for the first byte, and follows in four more.
const TINY: u8 = 0x81;
const HUGE: u8 = 0xff;
/// The first byte when the point is just before the first digit.
const NO_SHIFT: i64 = 0xb0;

impl Digits<'_> {
    #[inline]
    pub fn write_ordered(self, out: &mut Vec<u8>) {
        if self.len() == 0 {
            return out.push(ZERO);
        }
        let flip = if self.negative { 0xff } else { 0 };
        let first = (NO_SHIFT + self.point).clamp(TINY.into(), HUGE.into()) as u8;
        out.push(first ^ flip);
        if matches!(first, TINY | HUGE) {
            out.extend(((self.point + (1 << 31)) as u32).to_be_bytes().map(|byte| byte ^ flip));
        }
        let mut digits = self.iter();
        for later_pairs in (0..self.len().div_ceil(2)).rev() {
            let pair = 10 * digits.next().unwrap_or(0) + digits.next().unwrap_or(0);
            out.push((2 * pair + u8::from(later_pairs > 0)) ^ flip);
        }
    }
}

/// As [`Digits::write_ordered`], for up to eight digits that do not start with a zero, all at once.
/// False for any other text. `flip` is laid over each byte.
#[inline(always)]
pub(crate) fn write_ordered_integer(text: Piece, flip: u8, out: &mut Vec<u8>) -> bool {
    const EACH: u64 = 0x0101_0101_0101_0101;
    if !(1..=8).contains(&text.len()) {
        return false;
    }
    let digits = (u64::from_le_bytes(*text.head()) ^ (EACH * u64::from(b'0'))) & u64::MAX >> (64 - 8 * text.len());
    if (digits | digits.wrapping_add(EACH * 0x76)) & (EACH * 0x80) != 0 || digits as u8 == 0 {
        return false;
    }
    let pairs = (10 * digits + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let halves = (pairs | pairs >> 8) & 0x0000_ffff_0000_ffff;
    let pairs = u64::from((halves | halves >> 16) as u32);
    let last = pairs.ilog2() / 8;
    let more_follow = EACH & ((1 << (8 * last)) - 1);
    let bytes = ((2 * pairs) | more_follow) << 8 | (NO_SHIFT as u64 + text.len() as u64);
    let end = out.len() + 2 + last as usize;
    out.extend_from_slice(&(bytes ^ (EACH * u64::from(flip))).to_le_bytes());
    out.truncate(end);
    true
}

impl Number {
    /// Undoes [`Digits::write_ordered`].
    pub fn from_ordered(bytes: &[u8]) -> Self {
        let negative = bytes[0] < ZERO;
        let mut bytes = bytes.iter().map(|byte| if negative { !byte } else { *byte });
        let point = match bytes.next().unwrap_or(ZERO) {
            TINY | HUGE => bytes.by_ref().take(4).fold(0, |point, byte| point << 8 | i64::from(byte)) - (1 << 31),
            first => i64::from(first) - NO_SHIFT,
        };
        let digits: Vec<u8> = bytes.flat_map(|byte| [b'0' + byte / 20, b'0' + byte / 2 % 10]).collect();
        Digits::new(negative, &[], &digits, point).to_number()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::slices::SliceList;

    #[test]
    fn a_short_integer_gets_the_same_bytes() {
        let mut rng = fastrand::Rng::with_seed(6);
        let text = |_| (0..rng.usize(..11)).map(|_| b"000000123456789999-./:\xb0"[rng.usize(..23)]).collect::<Vec<_>>();
        for text in (0..50_000).map(text).collect::<SliceList>().slices().iter() {
            let (mut found, mut expected, bytes) = (Vec::new(), Vec::new(), text.bytes());
            let is_short = (1..=8).contains(&bytes.len()) && bytes[0] != b'0' && bytes.iter().all(u8::is_ascii_digit);
            if is_short {
                Digits::parse_plain(bytes).unwrap().write_ordered(&mut expected);
            }
            assert_eq!((write_ordered_integer(text, 0, &mut found), found), (is_short, expected), "{bytes:?}");
        }
    }

    #[test]
    fn the_bytes_order_as_the_numbers_and_give_them_back() {
        let rising = "-1e9999 -1e79 -1e78 -101 -100.5 -100 -99 -1 -1e-47 -1e-48 -1e-9999 0 1e-9999 1e-48 1e-47 1e-46 \
                      .1 .1001 .101 .11 1 9.9 10 10.01 1e77 1e78 1e79 1e9999";
        let mut last = Vec::new();
        for number in rising.split(' ').map(|text| Digits::parse(text.as_bytes()).unwrap()) {
            let mut bytes = Vec::new();
            number.write_ordered(&mut bytes);
            assert!(last < bytes && (last.is_empty() || !bytes.starts_with(&last)), "{number:?}");
            assert!(Number::from_ordered(&bytes).digits().compare(number).is_eq(), "{number:?}");
            last = bytes;
        }
    }
}
