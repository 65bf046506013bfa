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

    pub(super) fn hash31(self, seed: i32, slices: Slices, hashes: &mut [u32]) {
        // SAFETY: `self` proves the features.
        unsafe { hash31(seed, slices, hashes) }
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
