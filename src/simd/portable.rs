//! The kernels for any processor.

use super::lines::Masks;
use crate::java;
use crate::simd::slices::Slices;

#[inline(always)]
pub(super) fn classify(block: &[u8; 64], separator: u8) -> Masks {
    Masks { separator: matches(block, separator), cr: matches(block, b'\r'), lf: matches(block, b'\n') }
}

#[inline(always)]
pub(super) fn matches(block: &[u8; 64], wanted: u8) -> u64 {
    /// Multiplying by this moves the lowest bit of each of eight bytes into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let flags: [u8; 64] = std::array::from_fn(|at| u8::from(block[at] == wanted));
    let words = flags.as_chunks::<8>().0.iter().rev();
    words.fold(0, |mask, word| mask << 8 | u64::from_le_bytes(*word).wrapping_mul(GATHER) >> 56)
}

pub(super) fn find(slices: Slices, byte: u8, positions: &mut [u32]) {
    for (piece, position) in slices.iter().zip(positions) {
        let found = memchr::memchr(byte, piece.bytes());
        *position = (piece.start + found.unwrap_or(piece.len())) as u32;
    }
}

pub(super) fn find_changes(slices: Slices, rows: &mut Vec<u32>) {
    let pairs = slices.iter().zip(slices.iter().skip(1)).zip(1..);
    rows.extend(pairs.filter(|((before, piece), _)| before.bytes() != piece.bytes()).map(|(_, row)| row));
}

pub(super) fn read_digits(slices: Slices, numbers: &mut [u32]) -> bool {
    const EACH: u64 = 0x0101_0101_0101_0101;
    slices.iter().zip(numbers).all(|(piece, number)| {
        if !(1..=8).contains(&piece.len()) {
            return false;
        }
        // Shifting the text to the top of the word drops what follows it, and pads it with zeros.
        let digits = (u64::from_le_bytes(*piece.head()) ^ (EACH * u64::from(b'0'))) << (64 - 8 * piece.len());
        *number = eight_digits(digits) as u32;
        (digits | digits.wrapping_add(EACH * 0x76)) & (EACH * 0x80) == 0
    })
}

/// The value of eight decimal digits, one in each byte, with the first in the lowest. It combines adjacent digits, then
/// adjacent pairs, then the two halves.
#[inline(always)]
pub(crate) fn eight_digits(digits: u64) -> i64 {
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let halves = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (halves.wrapping_mul(10_000 << 32 | 1) >> 32) as i64
}

pub(super) fn hash31(seed: i32, slices: Slices, hashes: &mut [u32]) {
    for (piece, slot) in slices.iter().zip(hashes) {
        *slot = java::hash31(seed, piece.bytes()) as u32;
    }
}

pub(super) fn string_hash(slices: Slices, hashes: &mut [u32]) {
    for (piece, slot) in slices.iter().zip(hashes) {
        let key = piece.bytes();
        *slot = if key.is_ascii() { java::hash31(0, key) } else { java::unicode::string_hash(key) } as u32;
    }
}
