//! The kernels for x86-64 with AVX2. Every load goes through a reference of the vector's size.

mod hash;

use std::arch::x86_64::*;

use super::BlockWork;
use super::lines::{self, LineIndex, Masks};
use crate::simd::slices::{Slices, same_bytes};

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
        unsafe { index_lines(data, start, end, separator, index) }
    }

    pub(super) fn find(self, slices: Slices, byte: u8, positions: &mut [u32]) {
        // SAFETY: `self` proves the features.
        unsafe { find(slices, byte, positions) }
    }

    pub(super) fn find_changes(self, slices: Slices, rows: &mut Vec<u32>) {
        // SAFETY: `self` proves the features.
        unsafe { find_changes(slices, rows) }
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
fn index_lines(data: &[u8], start: usize, end: usize, separator: u8, index: &mut LineIndex) {
    let classify = |block: &[u8; 64]| {
        let halves = block.as_chunks::<32>().0;
        let (low, high) = (load(&halves[0]), load(&halves[1]));
        let mask = |byte| u64::from(matches(low, byte)) | u64::from(matches(high, byte)) << 32;
        Masks { separator: mask(separator), cr: mask(b'\r'), lf: mask(b'\n') }
    };
    index.fill(
        data,
        start,
        end,
        classify,
        // Passed by name, it would be called through a shim that is compiled without these features.
        #[inline(always)]
        |bits, base, out| lines::write_positions(bits, base, out),
    );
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
    let mut row = 0;
    loop {
        let run = slices.get(row);
        let (head, len) = (load(run.head::<32>()), run.len());
        let inside = _bzhi_u32(u32::MAX, len.min(32) as u32);
        // A closure with these instructions would not be inlined into `position`.
        row += 1;
        for piece in slices.range(row..slices.len()).iter() {
            let equal = _mm256_movemask_epi8(_mm256_cmpeq_epi8(load(piece.head::<32>()), head)) as u32;
            if piece.len() != len || !equal & inside != 0 || len > 32 && !same_bytes(piece.bytes(), run.bytes()) {
                break;
            }
            row += 1;
        }
        if row == slices.len() {
            return;
        }
        rows.push(row as u32);
    }
}
