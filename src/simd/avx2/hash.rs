//! Java's `31 * h + x` hashes, with AVX2.

use std::arch::x86_64::*;

use super::{load, matches};
use crate::java::{self, unicode};
use crate::simd::INVERSE_OF_31;
use crate::simd::slices::{Piece, Slices};

/// Hashes each key as if it were padded with zeros to whole vectors, and then divides out the factors of 31 that the
/// padding added. `note` is called with each row, and whether its key is ASCII.
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub(super) fn hash31(seed: i32, slices: Slices, hashes: &mut [u32], mut note: impl FnMut(usize, bool)) {
    let seed_lanes = _mm256_setr_epi32(0, 0, 0, 0, 0, 0, 0, seed.wrapping_mul(power(32)));
    let (groups, rest) = hashes.as_chunks_mut::<8>();
    let keys = slices.starts.as_chunks::<8>().0.iter().zip(slices.ends.as_chunks::<8>().0);
    for (index, (group, (starts, ends))) in groups.iter_mut().zip(keys).enumerate() {
        let mut key = |at: usize| {
            let piece = Piece { data: slices.data, start: starts[at] as usize, end: ends[at] as usize };
            let (lanes, is_ascii) = hash_lanes(seed_lanes, piece);
            note(8 * index + at, is_ascii);
            lanes
        };
        let low = _mm256_hadd_epi32(_mm256_hadd_epi32(key(0), key(1)), _mm256_hadd_epi32(key(2), key(3)));
        let high = _mm256_hadd_epi32(_mm256_hadd_epi32(key(4), key(5)), _mm256_hadd_epi32(key(6), key(7)));
        let sums = _mm256_add_epi32(
            _mm256_permute2x128_si256::<0x20>(low, high),
            _mm256_permute2x128_si256::<0x31>(low, high),
        );
        // SAFETY: `group` covers 32 bytes, and the store needs no alignment.
        unsafe { _mm256_storeu_si256(group.as_mut_ptr().cast(), sums) }
    }
    for (row, slot) in (8 * groups.len()..).zip(rest) {
        let key = slices.get(row).bytes();
        *slot = java::hash31(seed, key) as u32;
        note(row, key.is_ascii());
    }
}

const fn power(exponent: u32) -> i32 {
    31i32.wrapping_pow(exponent)
}

/// The constants for hashing a key's last vector, of which only the first bytes belong to the key.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Tail {
    /// The factors 31 and 1 for each pair of bytes, and zero for the bytes past the key's end.
    pair_factors: [u8; 32],
    /// For each group of four bytes, the power of 31 that it has in the key's hash.
    weights: [i32; 8],
}

/// A `Tail` for each number of key bytes in the last vector, from 0 to 32.
static TAILS: [Tail; 33] = {
    let mut tails = [Tail { pair_factors: [0; 32], weights: [0; 8] }; 33];
    let mut index = 0;
    while index < 33 * 32 {
        let len = index / 32;
        let at = index % 32;
        tails[len].pair_factors[at] = if at < len { [31, 1][at % 2] } else { 0 };
        tails[len].weights[at / 4] = power(31 - at as u32).wrapping_mul(INVERSE_OF_31.wrapping_pow(32 - len as u32));
        index += 1;
    }
    tails
};

/// Returns eight lanes whose sum is the key's hash, and whether the key is ASCII.
#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn hash_lanes(seed_lanes: __m256i, mut key: Piece) -> (__m256i, bool) {
    // The hash of each four bytes. The multiply-add takes them as signed, as Java does.
    let quads = |bytes, tail: &Tail| {
        _mm256_madd_epi16(_mm256_maddubs_epi16(load(&tail.pair_factors), bytes), _mm256_set1_epi32(1 << 16 | power(2)))
    };
    let mut lanes = seed_lanes;
    let mut high_bits = 0;
    while key.len() > 32 {
        let bytes = load(key.head::<32>());
        high_bits |= _mm256_movemask_epi8(bytes) as u32;
        lanes = _mm256_mullo_epi32(_mm256_add_epi32(lanes, quads(bytes, &TAILS[32])), _mm256_set1_epi32(power(32)));
        key = key.skip(32);
    }
    let bytes = load(key.head::<32>());
    let tail = &TAILS[key.len()];
    high_bits |= _bzhi_u32(_mm256_movemask_epi8(bytes) as u32, key.len() as u32);
    (_mm256_mullo_epi32(_mm256_add_epi32(lanes, quads(bytes, tail)), load(&tail.weights)), high_bits == 0)
}

/// `String.hashCode` of each key. An ASCII key's UTF-16 units equal its bytes, so only the other keys are decoded.
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub(super) fn string_hash(slices: Slices, other_rows: &mut [u32], hashes: &mut [u32]) {
    let mut others = 0;
    hash31(0, slices, hashes, |row, is_ascii| {
        other_rows[others] = row as u32;
        others += usize::from(!is_ascii);
    });
    for &row in &other_rows[..others] {
        let key = slices.get(row as usize);
        hashes[row as usize] =
            hash_of_one_unit_characters(key).unwrap_or_else(|| unicode::string_hash(key.bytes()) as u32);
    }
}

/// `String.hashCode` of a UTF-8 key. It decodes a character at every byte, and gives a nonzero weight only to those
/// that really start there. None if any character is invalid or needs two UTF-16 units.
#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn hash_of_one_unit_characters(key: Piece) -> Option<u32> {
    /// Indexed by a mask of the character starts among eight bytes. A start's weight is 31 to the power of the number
    /// of later starts, and any other byte's is zero.
    static WEIGHTS: [[i32; 8]; 256] = {
        let mut weights = [[0; 8]; 256];
        let mut index = 0usize;
        while index < 256 * 8 {
            let from_here = (index / 8) >> (index % 8);
            weights[index / 8][index % 8] = (from_here & 1) as i32 * power((from_here >> 1).count_ones());
            index += 1;
        }
        weights
    };
    const POWERS: [i32; 9] = [1, 31, power(2), power(3), power(4), power(5), power(6), power(7), power(8)];
    let mut lanes = _mm256_setzero_si256();
    let mut faults = 0;
    let mut due = 0;
    for at in (0..key.len()).step_by(16) {
        let text = key.skip(at);
        let bytes = classify(text);
        let units = decode_everywhere(text);
        due = due >> 16 | bytes.of_two_or_three << 1 | bytes.of_three << 2;
        faults |= bytes.bad_starts | (due ^ bytes.continuations) & 0xffff;
        let starts = bytes.starts;
        for (starts, units) in
            [(starts as u8, _mm256_castsi256_si128(units)), ((starts >> 8) as u8, _mm256_extracti128_si256::<1>(units))]
        {
            let earlier = _mm256_mullo_epi32(lanes, _mm256_set1_epi32(POWERS[starts.count_ones() as usize]));
            lanes = _mm256_add_epi32(
                earlier,
                _mm256_mullo_epi32(_mm256_cvtepu16_epi32(units), load(&WEIGHTS[usize::from(starts)])),
            );
        }
    }
    let four = _mm_add_epi32(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256::<1>(lanes));
    let two = _mm_add_epi32(four, _mm_unpackhi_epi64(four, four));
    (faults | due >> 16 == 0).then(|| _mm_cvtsi128_si32(two).wrapping_add(_mm_extract_epi32::<1>(two)) as u32)
}

/// Masks that classify up to 16 bytes of UTF-8, with one bit for each byte.
struct Utf8Masks {
    starts: u32,
    continuations: u32,
    of_two_or_three: u32,
    of_three: u32,
    /// The first bytes of an overlong form, an encoded surrogate or a four-byte character.
    bad_starts: u32,
}

#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn classify(text: Piece) -> Utf8Masks {
    let bytes = load(text.head::<32>());
    let inside = (1 << text.len().min(16)) - 1;
    // Compared as signed, the bytes from 0x80 up come before ASCII.
    let below = |limit: u8| _mm256_movemask_epi8(_mm256_cmpgt_epi8(_mm256_set1_epi8(limit as i8), bytes)) as u32;
    let from = |lowest| _mm256_movemask_epi8(bytes) as u32 & !below(lowest) & inside;
    let next_is_low = below(0xa0) >> 1;
    let bad_threes = matches(bytes, 0xe0) & next_is_low | matches(bytes, 0xed) & !next_is_low;
    Utf8Masks {
        starts: !below(0xc0) & inside,
        continuations: below(0xc0) & inside,
        of_two_or_three: from(0xc0),
        of_three: from(0xe0),
        bad_starts: from(0xc0) & (below(0xc2) | bad_threes) | from(0xf0),
    }
}

/// For each of 16 bytes, the character of up to three bytes that would start there.
#[inline]
#[target_feature(enable = "avx2")]
fn decode_everywhere(text: Piece) -> __m256i {
    let widened = |skipped| _mm256_cvtepu8_epi16(_mm256_castsi256_si128(load(text.skip(skipped).head::<32>())));
    let low_bits = |units, mask| _mm256_and_si256(units, _mm256_set1_epi16(mask));
    let append = |units, next| _mm256_or_si256(_mm256_slli_epi16::<6>(units), low_bits(widened(next), 0x3f));
    let first = widened(0);
    let of_two = append(low_bits(first, 0x1f), 1);
    let above = |highest| _mm256_cmpgt_epi16(first, _mm256_set1_epi16(highest));
    _mm256_blendv_epi8(_mm256_blendv_epi8(first, of_two, above(0x7f)), append(of_two, 2), above(0xdf))
}
