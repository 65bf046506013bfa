//! Plain integers, read and written eight digits at a time.

use crate::simd::eight_digits;
use crate::simd::slices::{Piece, Slices};

const EACH: u64 = 0x0101_0101_0101_0101;

/// Sets `numbers`, if every cell is at most 19 digits after an optional minus, and fits.
pub(crate) fn read_integers(cells: Slices, numbers: &mut Vec<i64>) -> bool {
    numbers.resize(cells.len(), 0);
    // Bits that show a fault gather here, so that the loop has no exit to predict.
    let mut faults = 0;
    for (cell, number) in cells.iter().zip(numbers) {
        *number = signed(cell, &mut faults);
    }
    faults & (EACH * 0x80) == 0
}

/// As [`read_integers`], for one cell.
#[inline(always)]
pub(crate) fn read_integer(cell: Piece) -> Option<i64> {
    let mut faults = 0;
    Some(signed(cell, &mut faults)).filter(|_| faults & (EACH * 0x80) == 0)
}

#[inline(always)]
fn signed(cell: Piece, faults: &mut u64) -> i64 {
    let is_negative = cell.head::<1>() == b"-" && cell.len() > 1;
    let size = size(cell.skip(is_negative.into()), faults);
    (if is_negative { size.wrapping_neg() } else { size }) as i64
}

#[inline(always)]
fn size(digits: Piece, faults: &mut u64) -> u64 {
    let len = digits.len();
    // `count` digits from `start`. Shifting them to the top of the word drops what follows, and pads with zeros.
    let mut part = |start: usize, count: usize| {
        let word = (u64::from_le_bytes(*digits.skip(start).head()) ^ (EACH * u64::from(b'0'))) << (64 - 8 * count);
        *faults |= word | word.wrapping_add(EACH * 0x76);
        eight_digits(word) as u64
    };
    let size = match len {
        1..=8 => return part(0, len),
        9..=16 => part(0, len - 8).wrapping_mul(100_000_000).wrapping_add(part(len - 8, 8)),
        17..=19 => {
            let high = part(0, len - 16).wrapping_mul(100_000_000).wrapping_add(part(len - 16, 8));
            high.wrapping_mul(100_000_000).wrapping_add(part(len - 8, 8))
        }
        _ => u64::MAX,
    };
    // The top bit is set in whatever is too large.
    *faults |= size & 1 << 63;
    size
}

/// The eight digits of a number below 10^8, one in each byte, with the first in the lowest.
#[inline(always)]
pub(super) fn spread_digits(number: u32) -> u64 {
    // Each step splits every part in two. A product and a shift stand for the division.
    let halves = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    let hundreds = ((halves * 10_486) >> 20) & 0x0000_007f_0000_007f;
    let pairs = hundreds | (halves - 100 * hundreds) << 16;
    let tens = ((pairs * 103) >> 10) & 0x000f_000f_000f_000f;
    tens | (pairs - 10 * tens) << 8
}

/// Prints a number of up to eight digits, with no branch on its length.
#[inline(always)]
pub(super) fn write_small(number: u32, out: &mut Vec<u8>) {
    let digits = spread_digits(number);
    let zeros = (digits | 1 << 56).trailing_zeros() as usize / 8;
    let end = out.len() + 8 - zeros;
    out.extend_from_slice(&((digits | (EACH * u64::from(b'0'))) >> (8 * zeros)).to_le_bytes());
    out.truncate(end);
}

/// The most places that [`write_with_point`] takes.
pub(super) const MOST_PLACES: u32 = 31;

/// Prints `units / 10^scale` without trailing zeros. The units are not zero. Every copy has a fixed size.
pub(super) fn write_with_point(units: i64, scale: u32, out: &mut Vec<u8>) {
    const EIGHT: u64 = 100_000_000;
    const WIDTH: usize = MOST_PLACES as usize + 1;
    let size = units.unsigned_abs();
    let words = [size / EIGHT / EIGHT, size / EIGHT % EIGHT, size % EIGHT].map(|part| spread_digits(part as u32));
    let mut text = [b'0'; 2 * WIDTH];
    for (digits, word) in text[8..].as_chunks_mut().0.iter_mut().zip(words) {
        *digits = (word | (EACH * u64::from(b'0'))).to_le_bytes();
    }
    let last_digits = u128::from(words[1]) | u128::from(words[2]) << 64;
    let zeros = last_digits.leading_zeros() + if last_digits == 0 { words[0].leading_zeros() } else { 0 };
    let places = scale.saturating_sub(zeros / 8) as usize;
    let point = WIDTH - scale as usize;
    let whole = super::short::digit_count(size).saturating_sub(scale).max(1) as usize;

    let start = out.len() + usize::from(units < 0);
    out.push(b'-');
    out.truncate(start);
    out.extend_from_slice(&text[point - whole..][..WIDTH]);
    out.truncate(start + whole);
    out.push(b'.');
    out.extend_from_slice(&text[point..][..WIDTH]);
    out.truncate(start + whole + usize::from(places > 0) + places);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::slices::SliceList;

    fn read(cells: &[&str]) -> Option<Vec<i64>> {
        let mut numbers = Vec::new();
        read_integers(SliceList::from_iter(cells).slices(), &mut numbers).then_some(numbers)
    }

    #[test]
    fn small_numbers_print_as_usual() {
        for number in (0..10_000).flat_map(|half| [half, half * 10_000, half * 10_001]) {
            let mut text = b"=".to_vec();
            write_small(number, &mut text);
            assert_eq!(text, format!("={number}").as_bytes());
        }
    }

    #[test]
    fn decimals_print_as_their_digits_do() {
        let mut rng = fastrand::Rng::with_seed(9);
        for _ in 0..100_000 {
            let units = i128::from(rng.i64(..) >> rng.u32(..64)) * 10i128.pow(rng.u32(..2) * rng.u32(..19));
            let scale = rng.u32(..40);
            let mut found = b"=".to_vec();
            let mut expected = found.clone();
            crate::number::write_decimal(units, scale, &mut found);
            crate::number::Digits::of_units(units, scale, &mut itoa::Buffer::new()).write(&mut expected);
            assert_eq!(found, expected, "{units} {scale}");
        }
    }

    #[test]
    fn every_length_is_read_and_every_stray_byte_is_seen() {
        for len in 1..=19 {
            let digits = &"9182736455463728190"[..len];
            let number: i64 = digits.parse().unwrap();
            assert_eq!(read(&[digits, &format!("-{digits}"), "7"]), Some(vec![number, -number, 7]));
            for (at, stray) in (0..len).flat_map(|at| ["/", ":", " ", "\0", "é"].map(|stray| (at, stray))) {
                assert_eq!(read(&["1", &[&digits[..at], stray, &digits[at + 1..]].concat()]), None);
            }
        }
        for cell in ["", "-", "--1", "9223372036854775808", "9999999999999999999", "10000000000000000000"] {
            assert_eq!(read(&[cell, "-1"]), None, "{cell}");
        }
    }
}
