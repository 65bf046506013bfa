//! Finds the ends of lines and of their first fields, with AVX2.

use std::arch::x86_64::*;

use super::{load, matches};
use crate::simd::lines::{self, BATCH, CAPACITY, Carry, LineIndex, Masks};
use crate::simd::slices::debug_check_range;

/// The longest average line for `index_in_pairs`. Longer lines have so few ends in a block that extracting them one by
/// one is faster.
const LONGEST_PAIRED: usize = 28;
/// If a batch did not suit [`index_in_pairs`], this many later batches skip it.
const BATCHES_UNPAIRED: u32 = 64;

#[inline]
#[target_feature(enable = "avx2")]
fn classify(block: &[u8; 64], separator: u8) -> Masks {
    let halves = block.as_chunks::<32>().0;
    let low = load(&halves[0]);
    let high = load(&halves[1]);
    let mask = |byte| u64::from(matches(low, byte)) | u64::from(matches(high, byte)) << 32;
    Masks { separator: mask(separator), cr: mask(b'\r'), lf: mask(b'\n') }
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
#[expect(clippy::redundant_closure)]
pub(super) fn index_lines(data: &[u8], start: usize, end: usize, separator: u8, index: &mut LineIndex) {
    if index.unpaired > 0 {
        index.unpaired -= 1;
    } else if index_in_pairs(data, start, end, separator, index) {
        return;
    }
    index.fill(
        data,
        start,
        end,
        |block| classify(block, separator),
        // If the function were passed by name, it would be called through a shim that is compiled without these target
        // features.
        #[inline(always)]
        |bits, base, out| lines::write_positions(bits, base, out),
    );
}

/// A fast path for short lines that all have a separator. Field ends and line ends then alternate, so one list of
/// positions holds both. Returns false if it indexed nothing, and the caller must use the general path.
#[inline(never)]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn index_in_pairs(data: &[u8], start: usize, end: usize, separator: u8, index: &mut LineIndex) -> bool {
    const REACH: usize = BATCH * LONGEST_PAIRED;
    debug_check_range(data, start, end);
    let mut offsets = [0; 2 * CAPACITY];
    let mut count = 0;
    let mut carry = Carry::AT_LINE_START;
    let mut blocks = data[start..end.min(start + REACH) + 63].as_chunks::<64>().0.iter();
    let mut base = _mm_setzero_si128();
    while count < 2 * BATCH
        && let Some(block) = blocks.next()
    {
        let (line_ends, field_ends) = carry.ends(classify(block, separator));
        if line_ends & field_ends != 0 {
            // A line has no separator. In the last block that may just be the padding, so do not hold it against later
            // batches.
            index.unpaired = if blocks.len() > 0 { BATCHES_UNPAIRED } else { 0 };
            return false;
        }
        let out = &mut offsets[count..count + 64];
        let mut at = 0;
        for byte in (line_ends | field_ends).to_le_bytes() {
            let set = &SET_BITS.0[usize::from(byte)];
            let out = &mut out[at..at + 8];
            // SAFETY: both references cover 16 bytes, and neither access needs alignment.
            unsafe {
                _mm_storeu_si128(out.as_mut_ptr().cast(), _mm_add_epi16(base, _mm_loadu_si128(set.as_ptr().cast())))
            }
            base = _mm_add_epi16(base, _mm_set1_epi16(8));
            at += byte.count_ones() as usize;
        }
        count += (line_ends | field_ends).count_ones() as usize;
    }
    if count < 2 * BATCH && start + REACH < end {
        index.unpaired = BATCHES_UNPAIRED;
    }
    index.set_pairs(offsets[..count].as_chunks().0, start, end, carry);
    !index.ends().is_empty()
}

#[repr(align(16))]
struct SetBits([[u16; 8]; 256]);

/// For each value of a byte, the indexes of its set bits, padded with zeros.
static SET_BITS: SetBits = {
    let mut table = [[0; 8]; 256];
    let mut index = 0usize;
    while index < 256 * 8 {
        let byte = index / 8;
        let bit = index % 8;
        if byte >> bit & 1 == 1 {
            table[byte][(byte & ((1 << bit) - 1)).count_ones() as usize] = bit as u16;
        }
        index += 1;
    }
    SetBits(table)
};
