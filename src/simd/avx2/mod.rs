//! The kernels for x86-64 with AVX2. Every load goes through a reference of the vector's size.

mod decimal;
mod hash;
mod index;

use std::arch::x86_64::*;

use super::lines::{self, LineIndex};
use super::portable;
use super::{BlockWork, Decimal};
use crate::simd::slices::{Piece, Slices, same_bytes};

/// Proof that the processor has the features that this module enables.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Avx2(());

impl Avx2 {
    pub(super) fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt");
        present.then_some(Self(()))
    }

    pub(super) fn run_on_blocks(self, work: impl BlockWork) {
        // SAFETY: `self` proves the features.
        unsafe { run_on_blocks(work) }
    }

    pub(super) fn index_lines(self, data: &[u8], start: usize, end: usize, separator: u8, index: &mut LineIndex) {
        // SAFETY: `self` proves the features.
        unsafe { index::index_lines(data, start, end, separator, index) }
    }

    pub(super) fn find(self, slices: Slices, byte: u8, positions: &mut [u32]) {
        // SAFETY: `self` proves the features.
        unsafe { find(slices, byte, positions) }
    }

    pub(super) fn find_changes(self, slices: Slices, rows: &mut Vec<u32>) {
        // SAFETY: `self` proves the features.
        unsafe { find_changes(slices, rows) }
    }

    pub(super) fn read_digits(self, slices: Slices, numbers: &mut [u32]) -> bool {
        // SAFETY: `self` proves the features.
        unsafe { read_digits(slices, numbers) }
    }

    pub(super) fn read_decimals(self, slices: Slices, decimals: &mut [Decimal]) {
        // SAFETY: `self` proves the features.
        unsafe { decimal::read_decimals(slices, decimals) }
    }

    pub(super) fn hash31(self, seed: i32, slices: Slices, hashes: &mut [u32]) {
        // SAFETY: `self` proves the features.
        unsafe { hash::hash31(seed, slices, hashes, |_, _| {}) }
    }

    pub(super) fn string_hash(self, slices: Slices, scratch: &mut [u32], hashes: &mut [u32]) {
        // SAFETY: `self` proves the features.
        unsafe { hash::string_hash(slices, scratch, hashes) }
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
#[expect(clippy::redundant_closure)]
fn run_on_blocks(work: impl BlockWork) {
    let mask = |block: &[u8; 64], byte| {
        let halves = block.as_chunks::<32>().0;
        u64::from(matches(load(&halves[0]), byte)) | u64::from(matches(load(&halves[1]), byte)) << 32
    };
    work.run(
        mask,
        #[inline(always)]
        |bits, base, out| lines::write_positions(bits, base, out),
    );
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn find(slices: Slices, byte: u8, positions: &mut [u32]) {
    let mask = |bytes: &[u8; 32]| matches(load(bytes), byte);
    for (mut piece, position) in slices.iter().zip(positions) {
        while piece.len() > 32 && mask(piece.head()) == 0 {
            piece = piece.skip(32);
        }
        *position = (piece.start + mask(piece.head()).trailing_zeros() as usize).min(piece.end) as u32;
    }
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn find_changes(slices: Slices, rows: &mut Vec<u32>) {
    /// Once this many rows in a row are equal, the following ones are compared eight at a time.
    const LONG_RUN: usize = 4;
    let mut row = 0;
    loop {
        let run = slices.get(row);
        let head = load(run.head::<32>());
        let len = run.len();
        let long_at = row + LONG_RUN;
        let inside = _bzhi_u32(u32::MAX, len.min(32) as u32);
        row += 1;
        while row < slices.len() {
            let piece = slices.get(row);
            let equal = _mm256_movemask_epi8(_mm256_cmpeq_epi8(load(piece.head::<32>()), head)) as u32;
            if piece.len() != len || !equal & inside != 0 || len > 32 && !same_bytes(piece.bytes(), run.bytes()) {
                break;
            }
            row += 1;
            if row == long_at && len <= 16 {
                row += count_repeats(slices.range(row..slices.len()), run);
            }
        }
        if row == slices.len() {
            return;
        }
        rows.push(row as u32);
    }
}

/// How many of the first slices equal `run`, which has at most 16 bytes. The count is rounded down to a multiple of
/// eight.
#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn count_repeats(slices: Slices, run: Piece) -> usize {
    // SAFETY: the reference covers 16 bytes, and the load needs no alignment.
    let head_of = |piece: Piece| unsafe { _mm_loadu_si128(piece.head::<16>().as_ptr().cast()) };
    let head = head_of(run);
    let lens = _mm256_set1_epi32(run.len() as i32);
    let mut count = 0;
    for (starts, ends) in slices.starts.as_chunks::<8>().0.iter().zip(slices.ends.as_chunks::<8>().0) {
        let mut differences = _mm_setzero_si128();
        for &start in starts {
            let other = head_of(Piece { start: start as usize, ..run });
            differences = _mm_or_si128(differences, _mm_xor_si128(other, head));
        }
        let equal = _mm_movemask_epi8(_mm_cmpeq_epi8(differences, _mm_setzero_si128())) as u32;
        let same_lens = _mm256_movemask_epi8(_mm256_cmpeq_epi32(_mm256_sub_epi32(load(ends), load(starts)), lens));
        if _bzhi_u32(!equal, run.len() as u32) | !same_lens as u32 != 0 {
            break;
        }
        count += 8;
    }
    count
}

/// Parses eight slices at a time, each in a 64-bit lane.
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn read_digits(slices: Slices, numbers: &mut [u32]) -> bool {
    let (groups, rest) = numbers.as_chunks_mut::<8>();
    let positions = slices.starts.as_chunks::<8>().0.iter().zip(slices.ends.as_chunks::<8>().0);
    for (group, (starts, ends)) in groups.iter_mut().zip(positions) {
        let unused = _mm256_sub_epi32(_mm256_set1_epi32(8), _mm256_sub_epi32(load(ends), load(starts)));
        let shifts = _mm256_slli_epi32::<3>(unused);
        let zero = _mm256_setzero_si256();
        // AVX2 unpacks and packs within each 128-bit half. Loading the rows in this order makes the results come out in
        // row order.
        let [a, b, c, d, e, f, g, h] = *starts;
        let low = _mm256_sllv_epi64(digits_at(slices.data, [a, b, e, f]), _mm256_unpacklo_epi32(shifts, zero));
        let high = _mm256_sllv_epi64(digits_at(slices.data, [c, d, g, h]), _mm256_unpackhi_epi32(shifts, zero));
        let not_digits = _mm256_subs_epu8(_mm256_max_epu8(low, high), _mm256_set1_epi8(9));
        let faults = _mm256_or_si256(not_digits, _mm256_srli_epi32::<3>(unused));
        if _mm256_testz_si256(faults, faults) == 0 {
            return false;
        }
        let halves = |digits| {
            let pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
            _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100))
        };
        let wholes =
            _mm256_madd_epi16(_mm256_packus_epi32(halves(low), halves(high)), _mm256_set1_epi32(1 << 16 | 10_000));
        // SAFETY: `group` covers 32 bytes, and the store needs no alignment.
        unsafe { _mm256_storeu_si256(group.as_mut_ptr().cast(), wholes) }
    }
    portable::read_digits(slices.range(8 * groups.len()..slices.len()), rest)
}

/// Loads eight bytes from each of four positions, and turns ASCII digits into their values.
#[inline]
#[target_feature(enable = "avx2")]
fn digits_at(data: &[u8], [a, b, c, d]: [u32; 4]) -> __m256i {
    let word = |start: u32| i64::from_le_bytes(*Piece { data, start: start as usize, end: start as usize }.head());
    _mm256_xor_si256(_mm256_setr_epi64x(word(a), word(b), word(c), word(d)), _mm256_set1_epi8(b'0' as i8))
}
