//! Numbers as bytes that compare as the numbers do. No number's bytes begin another's.
//!
//! The first byte gives the sign and the place of the point. Each later one holds two digits, and
//! in its lowest bit whether more follow. A negative number has all its bits flipped.

use super::integer::spread_digits;
use super::short::{POWERS_OF_TEN, digit_count};
use super::{Digits, Number};
use crate::simd::Decimal;
use crate::simd::slices::Piece;

const ZERO: u8 = 0x80;
/// First bytes that mean that the point is too far away for one byte. Its place then follows in four more.
const TINY: u8 = 0x81;
const HUGE: u8 = 0xff;
/// The first byte when the point is just before the first digit.
const NO_SHIFT: i64 = 0xb0;
const EACH: u64 = 0x0101_0101_0101_0101;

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

/// As [`Digits::write_ordered`], for a plain decimal of up to 16 bytes after its minus, with all digits
/// handled at once. False for any other text. `flip` is laid over each byte.
#[inline(always)]
pub(crate) fn write_ordered_short(text: Piece, flip: u8, out: &mut Vec<u8>) -> bool {
    if (1..=8).contains(&text.len()) {
        let digits = (u64::from_le_bytes(*text.head()) ^ (EACH * u64::from(b'0'))) & u64::MAX >> (64 - 8 * text.len());
        // Small positive integers are the commonest by far, and fit one word.
        if (digits | digits.wrapping_add(EACH * 0x76)) & (EACH * 0x80) == 0 && digits as u8 != 0 {
            let (pairs, len) = marked_pairs(pairs_of(digits));
            let bytes = pairs << 8 | (NO_SHIFT as u64 + text.len() as u64);
            let end = out.len() + 1 + len;
            out.extend_from_slice(&(bytes ^ (EACH * u64::from(flip))).to_le_bytes());
            out.truncate(end);
            return true;
        }
    }
    let is_negative = text.len() > 1 && text.head() == b"-";
    let text = text.skip(is_negative.into());
    write_ordered_wide(is_negative, u128::from_le_bytes(*text.head()), text.len(), flip, out)
}

/// As [`write_ordered_short`], for a text that has no padding after it.
#[inline]
pub(crate) fn write_ordered_plain(text: &[u8], out: &mut Vec<u8>) -> bool {
    let unsigned = text.strip_prefix(b"-");
    let is_negative = unsigned.is_some();
    let text = unsigned.unwrap_or(text);
    let bytes = match (text.first_chunk(), text.last_chunk()) {
        _ if text.len() > 16 => return false,
        (Some(&first), Some(&last)) => {
            u128::from(u64::from_le_bytes(first)) | u128::from(u64::from_le_bytes(last)) << (8 * (text.len() - 8))
        }
        _ => text.iter().rev().fold(0u64, |bytes, &byte| bytes << 8 | u64::from(byte)).into(),
    };
    write_ordered_wide(is_negative, bytes, text.len(), 0, out)
}

/// The first `len` of `bytes`, from the lowest, are the text after its minus.
#[inline]
fn write_ordered_wide(is_negative: bool, bytes: u128, len: usize, flip: u8, out: &mut Vec<u8>) -> bool {
    const WIDE: u128 = u128::MAX / 0xff;
    let non_digits = |digits: u128| (digits | digits.wrapping_add(WIDE * 0x76)) & (WIDE * 0x80);
    if !(1..=16).contains(&len) {
        return false;
    }
    let mut digits = (bytes ^ (WIDE * u128::from(b'0'))) & u128::MAX >> (128 - 8 * len);
    let mut point = len as u32;
    if non_digits(digits) != 0 {
        point = non_digits(digits).trailing_zeros() / 8;
        let is_point = (digits >> (8 * point)) as u8 == b'.' ^ b'0';
        let before = (1 << (8 * point)) - 1;
        digits = digits & before | digits >> 8 & !before;
        if !is_point || len == 1 || non_digits(digits) != 0 {
            return false;
        }
    }
    if digits == 0 {
        out.push(ZERO ^ flip);
        return true;
    }
    let zeros = digits.trailing_zeros() / 8;
    let flip = if is_negative { !flip } else { flip };
    digits >>= 8 * zeros;
    let (pairs, len) = marked_pairs(pairs_of(digits as u64) | pairs_of((digits >> 64) as u64) << 32);
    let bytes = u128::from(pairs) << 8 | u128::from(NO_SHIFT as u32 + point - zeros);
    let end = out.len() + 1 + len;
    out.extend_from_slice(&(bytes ^ (WIDE * u128::from(flip))).to_le_bytes());
    out.truncate(end);
    true
}

/// As [`Digits::write_ordered`], with `flip` laid over each byte. False for zero, which [`Decimal::UNREAD`] looks like,
/// and for a number whose point is far from its digits.
#[inline(always)]
pub(crate) fn write_ordered_decimal(Decimal { units, places }: Decimal, flip: u8, out: &mut Vec<u8>) -> bool {
    const WIDE: u128 = u128::MAX / 0xff;
    const EIGHT: u64 = 100_000_000;
    let count = digit_count(units.unsigned_abs());
    let first = NO_SHIFT + i64::from(count) - i64::from(places);
    if units == 0 || first <= TINY.into() || first >= HUGE.into() {
        return false;
    }
    // Padded to 18 digits, the number has one leading pair of digits and two groups of four pairs.
    let size = units.unsigned_abs() * POWERS_OF_TEN[18 - count as usize] as u64;
    let [middle, last] = [size / EIGHT % EIGHT, size % EIGHT].map(|eight| pairs_of(spread_digits(eight as u32)));
    let pairs = u128::from(size / EIGHT / EIGHT) | u128::from(middle | last << 32) << 8;
    let later_pairs = pairs.ilog2() / 8;
    let bytes = ((2 * pairs) | WIDE & ((1 << (8 * later_pairs)) - 1)) << 8 | first as u128;
    let flip = flip ^ (units >> 63) as u8;
    let end = out.len() + 2 + later_pairs as usize;
    out.extend_from_slice(&(bytes ^ (WIDE * u128::from(flip))).to_le_bytes());
    out.truncate(end);
    true
}

/// Eight digits as four bytes of two digits each, the first lowest.
#[inline(always)]
fn pairs_of(digits: u64) -> u64 {
    let pairs = (10 * digits + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let halves = (pairs | pairs >> 8) & 0x0000_ffff_0000_ffff;
    u64::from((halves | halves >> 16) as u32)
}

/// The pairs, which are not all zero, each with its bit for "more follow", and how many count.
#[inline(always)]
fn marked_pairs(pairs: u64) -> (u64, usize) {
    let last = pairs.ilog2() / 8;
    ((2 * pairs) | EACH & ((1 << (8 * last)) - 1), last as usize + 1)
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
    fn a_short_number_gets_the_same_bytes() {
        let mut rng = fastrand::Rng::with_seed(6);
        let text =
            |_| (0..rng.usize(..20)).map(|_| b"000000000123456789999--../:\xb0"[rng.usize(..28)]).collect::<Vec<_>>();
        for text in (0..200_000).map(text).collect::<SliceList>().slices().iter() {
            let mut found = Vec::new();
            let mut expected = Vec::new();
            let bytes = text.bytes();
            let short = Digits::parse_plain(bytes).filter(|_| bytes.strip_prefix(b"-").unwrap_or(bytes).len() <= 16);
            short.iter().for_each(|number| number.write_ordered(&mut expected));
            assert_eq!((write_ordered_plain(bytes, &mut found), &found), (short.is_some(), &expected), "{bytes:?}");
            found.clear();
            expected.iter_mut().for_each(|byte| *byte = !*byte);
            assert_eq!((write_ordered_short(text, 0xff, &mut found), found), (short.is_some(), expected), "{bytes:?}");
        }
    }

    #[test]
    fn a_decimal_gets_the_same_bytes() {
        let mut rng = fastrand::Rng::with_seed(7);
        let mut written = 0;
        for _ in 0..100_000 {
            let units = rng.i64(1 - Decimal::LIMIT..Decimal::LIMIT) / 10i64.pow(rng.u32(..18));
            let places = rng.i32(-99..99);
            let mut expected = Vec::new();
            Digits::parse(format!("{units}e{}", -places).as_bytes()).unwrap().write_ordered(&mut expected);
            let mut found = Vec::new();
            if write_ordered_decimal(Decimal { units, places }, 0, &mut found) {
                assert_eq!(found, expected, "{units} {places}");
                written += 1;
            }
        }
        assert!(written > 50_000 && !write_ordered_decimal(Decimal::UNREAD, 0, &mut Vec::new()));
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
