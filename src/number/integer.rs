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
        let is_negative = cell.head::<1>() == b"-" && cell.len() > 1;
        let size = size(cell.skip(is_negative.into()), &mut faults);
        *number = if is_negative { size.wrapping_neg() } else { size } as i64;
    }
    faults & (EACH * 0x80) == 0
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

/// Prints a number of up to eight digits, with no branch on its length.
#[inline(always)]
pub(super) fn write_small(number: u32, out: &mut Vec<u8>) {
    // Each step splits every part in two. A product and a shift stand for the division.
    let halves = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    let hundreds = ((halves * 10_486) >> 20) & 0x0000_007f_0000_007f;
    let pairs = hundreds | (halves - 100 * hundreds) << 16;
    let tens = ((pairs * 103) >> 10) & 0x000f_000f_000f_000f;
    let digits = tens | (pairs - 10 * tens) << 8;
    let zeros = (digits | 1 << 56).trailing_zeros() as usize / 8;
    let end = out.len() + 8 - zeros;
    out.extend_from_slice(&((digits | (EACH * u64::from(b'0'))) >> (8 * zeros)).to_le_bytes());
    out.truncate(end);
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
