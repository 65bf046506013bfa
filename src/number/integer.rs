//! Whole columns of plain integers, eight digits at a time.

use super::short::eight_digits;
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::slices::SliceList;

    fn read(cells: &[&str]) -> Option<Vec<i64>> {
        let mut numbers = Vec::new();
        read_integers(SliceList::from_iter(cells).slices(), &mut numbers).then_some(numbers)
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
