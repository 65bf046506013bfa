//! The kernels for x86-64 with AVX2. Every load goes through a reference of the vector's size.

use std::arch::x86_64::*;

use super::Needle;
use super::lines::{LineIndex, Masks};
use crate::slices::{Piece, Slices};

/// Proof that the processor has the features that this file enables.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx2(());

impl Avx2 {
    pub(super) fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt");
        present.then_some(Self(()))
    }

    pub(super) fn index_lines(self, data: &[u8], start: usize, end: usize, separator: u8, index: &mut LineIndex) {
        // SAFETY: `self` proves the features.
        unsafe { index_lines(data, start, end, separator, index) }
    }

    pub(super) fn find(self, slices: Slices, needle: Needle, positions: &mut [u32]) {
        // SAFETY: `self` proves the features.
        unsafe { find(slices, needle, positions) }
    }

    pub(super) fn find_changes(self, slices: Slices, rows: &mut Vec<u32>) {
        // SAFETY: `self` proves the features.
        unsafe { find_changes(slices, rows) }
    }

    pub(super) fn hash31(self, seed: i32, slices: Slices, hashes: &mut [u32]) {
        // SAFETY: `self` proves the features.
        unsafe { hash31(seed, slices, hashes) }
    }

    pub(super) fn string_hash(self, slices: Slices, rows: &[u32], hashes: &mut [u32]) {
        // SAFETY: `self` proves the features.
        unsafe { string_hash(slices, rows, hashes) }
    }

    #[inline(always)]
    pub(super) fn vectorize<T>(self, work: impl FnOnce() -> T) -> T {
        // SAFETY: `self` proves the features.
        unsafe { vectorize(work) }
    }
}

#[inline(always)]
pub(super) fn prefetch<T>(address: *const T) {
    // SAFETY: every x86-64 processor has SSE, and a prefetch reads nothing.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn vectorize<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[inline]
#[target_feature(enable = "avx2")]
fn load<T, const N: usize>(source: &[T; N]) -> __m256i {
    const { assert!(size_of::<[T; N]>() == 32) };
    // SAFETY: the reference covers 32 bytes, and the load needs no alignment.
    unsafe { _mm256_loadu_si256(source.as_ptr().cast()) }
}

#[inline]
#[target_feature(enable = "avx2")]
fn matches(bytes: __m256i, wanted: u8) -> u32 {
    _mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(wanted as i8))) as u32
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn index_lines(data: &[u8], start: usize, end: usize, separator: u8, index: &mut LineIndex) {
    index.fill(data, start, end, |block| {
        let halves = block.as_chunks::<32>().0;
        let (low, high) = (load(&halves[0]), load(&halves[1]));
        let mask = |byte| u64::from(matches(low, byte)) | u64::from(matches(high, byte)) << 32;
        Masks { separator: mask(separator), cr: mask(b'\r'), lf: mask(b'\n') }
    });
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn find(slices: Slices, needle: Needle, positions: &mut [u32]) {
    match needle {
        Needle::Byte(byte) => find_by(slices, positions, |bytes| matches(load(bytes), byte)),
        Needle::NonAscii => find_by(slices, positions, |bytes| _mm256_movemask_epi8(load(bytes)) as u32),
    }
}

#[inline(always)]
fn find_by(slices: Slices, positions: &mut [u32], mask: impl Fn(&[u8; 32]) -> u32) {
    for (mut piece, position) in slices.iter().zip(positions) {
        while piece.len() > 32 && mask(piece.head()) == 0 {
            piece = piece.skip(32);
        }
        *position = (piece.start + mask(piece.head()).trailing_zeros() as usize).min(piece.end) as u32;
    }
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn find_changes(slices: Slices, rows: &mut Vec<u32>) {
    let mut row = 0;
    loop {
        let run = slices.get(row);
        let (head, len) = (load(run.head::<32>()), run.len());
        let inside = _bzhi_u32(u32::MAX, len.min(32) as u32);
        let differs = |piece: Piece| {
            let equal = _mm256_movemask_epi8(_mm256_cmpeq_epi8(load(piece.head::<32>()), head)) as u32;
            piece.len() != len || !equal & inside != 0 || len > 32 && piece.bytes() != run.bytes()
        };
        let Some(more) = slices.range(row + 1..slices.len()).iter().position(differs) else { return };
        row += more + 1;
        rows.push(row as u32);
    }
}

/// Hashes each key as if zeros padded it to whole vectors, then divides the zeros out again:
/// 31 is odd, so it has an inverse in wrapping arithmetic.
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn hash31(seed: i32, slices: Slices, hashes: &mut [u32]) {
    const INVERSE_OF_31: i32 = 0xbdef_7bdf_u32 as i32;
    /// For each length of the last vector, the factor that undoes its padding.
    const UNPAD: [i32; 33] = {
        let mut factors = [0; 33];
        let mut len = 0;
        while len <= 32 {
            factors[len] = INVERSE_OF_31.wrapping_pow(32 - len as u32);
            len += 1;
        }
        factors
    };
    let seed_lanes = _mm256_setr_epi32(0, 0, 0, 0, 0, 0, 0, seed.wrapping_mul(power(32)));
    let (groups, rest) = hashes.as_chunks_mut::<8>();
    let keys = slices.starts.as_chunks::<8>().0.iter().zip(slices.ends.as_chunks::<8>().0);
    for (group, (starts, ends)) in groups.iter_mut().zip(keys) {
        let mut unpad = [0; 8];
        let mut key = |at: usize| {
            let piece = Piece { data: slices.data, start: starts[at] as usize, end: ends[at] as usize };
            let (lanes, last_len) = padded_hash_lanes(seed_lanes, piece);
            unpad[at] = UNPAD[last_len];
            lanes
        };
        let low = _mm256_hadd_epi32(_mm256_hadd_epi32(key(0), key(1)), _mm256_hadd_epi32(key(2), key(3)));
        let high = _mm256_hadd_epi32(_mm256_hadd_epi32(key(4), key(5)), _mm256_hadd_epi32(key(6), key(7)));
        let sums = _mm256_add_epi32(
            _mm256_permute2x128_si256::<0x20>(low, high),
            _mm256_permute2x128_si256::<0x31>(low, high),
        );
        // SAFETY: `group` covers 32 bytes, and the store needs no alignment.
        unsafe { _mm256_storeu_si256(group.as_mut_ptr().cast(), _mm256_mullo_epi32(sums, load(&unpad))) }
    }
    super::portable::hash31(seed, slices.range(slices.len() - rest.len()..slices.len()), rest);
}

const fn power(exponent: u32) -> i32 {
    31i32.wrapping_pow(exponent)
}

/// Eight numbers that add up to the hash of the padded key, and the key's bytes in its last vector.
#[inline]
#[target_feature(enable = "avx2")]
fn padded_hash_lanes(seed_lanes: __m256i, mut key: Piece) -> (__m256i, usize) {
    const WEIGHTS: [i32; 8] = [power(28), power(24), power(20), power(16), power(12), power(8), power(4), 1];
    static KEEP: [[u8; 32]; 2] = [[0xff; 32], [0; 32]];
    // The hash of each four bytes. The multiply-add takes them as signed, as Java does.
    let quads = |bytes| {
        let pairs = _mm256_maddubs_epi16(_mm256_set1_epi16(1 << 8 | 31), bytes);
        _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | power(2)))
    };
    let mut lanes = seed_lanes;
    while key.len() > 32 {
        lanes = _mm256_add_epi32(lanes, quads(load(key.head::<32>())));
        lanes = _mm256_mullo_epi32(lanes, _mm256_set1_epi32(power(32)));
        key = key.skip(32);
    }
    let keep = Piece { data: KEEP.as_flattened(), start: 32 - key.len(), end: 64 };
    let last = _mm256_and_si256(load(key.head::<32>()), load(keep.head::<32>()));
    (_mm256_mullo_epi32(_mm256_add_epi32(lanes, quads(last)), load(&WEIGHTS)), key.len())
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn string_hash(slices: Slices, rows: &[u32], hashes: &mut [u32]) {
    for &row in rows {
        match hash_of_one_unit_characters(slices.get(row as usize)) {
            Some(hash) => hashes[row as usize] = hash,
            None => super::portable::string_hash(slices, &[row], hashes),
        }
    }
}

/// Decodes a character at every byte, and gives a weight only to those that really start there.
/// None if one takes two UTF-16 units.
#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn hash_of_one_unit_characters(key: Piece) -> Option<u32> {
    /// For each set of starts among eight bytes: 31 to the number of later starts, or else zero.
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
    let (mut lanes, mut surrogates) = (_mm256_setzero_si256(), 0);
    for at in (0..key.len()).step_by(16) {
        let text = key.skip(at);
        let (bytes, inside) = (load(text.head::<32>()), (1 << text.len().min(16)) - 1);
        let at_least = |lowest: u8| _mm256_movemask_epi8(_mm256_cmpgt_epi8(bytes, _mm256_set1_epi8(lowest as i8 - 1)));
        surrogates |= at_least(0xf0) & _mm256_movemask_epi8(bytes) & inside;
        let (starts, units) = (at_least(0xc0) & inside, decode_everywhere(text));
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
    (surrogates == 0).then(|| _mm_cvtsi128_si32(two).wrapping_add(_mm_extract_epi32::<1>(two)) as u32)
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
