//! The line and cell indexes for x86-64 with AVX-512, whose compress instruction turns a mask into positions.
//! That halves the time of the index on short lines. The other kernels stay with AVX2.

use std::arch::x86_64::*;

use super::BlockWork;
use super::lines::{self, LineIndex, Masks};

/// Proof that the processor has the features that this module enables.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Avx512(());

impl Avx512 {
    pub(super) fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vbmi2")
            && is_x86_feature_detected!("bmi1")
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
}

#[target_feature(enable = "avx512f,avx512bw,avx512vbmi2,bmi1,popcnt")]
fn index_lines(data: &[u8], start: usize, end: usize, separator: u8, index: &mut LineIndex) {
    let classify = |block: &[u8; 64]| Masks {
        separator: matches(block, separator),
        cr: matches(block, b'\r'),
        lf: matches(block, b'\n'),
    };
    index.fill(
        data,
        start,
        end,
        classify,
        #[inline(always)]
        |bits, base, out| write_positions(bits, base, out),
    );
}

#[target_feature(enable = "avx512f,avx512bw,avx512vbmi2,bmi1,popcnt")]
fn run_on_blocks(work: impl BlockWork) {
    work.run(
        |block, byte| matches(block, byte),
        #[inline(always)]
        |bits, base, out| write_positions(bits, base, out),
    );
}

#[inline]
#[target_feature(enable = "avx512f,avx512bw")]
fn matches(block: &[u8; 64], byte: u8) -> u64 {
    _mm512_cmpeq_epi8_mask(load(block), _mm512_set1_epi8(byte as i8))
}

#[inline]
#[target_feature(enable = "avx512f,avx512bw,avx512vbmi2,bmi1,popcnt")]
fn write_positions(bits: u64, base: u32, out: &mut [u32]) -> usize {
    debug_assert!(out.len() >= 64, "any block may be full");
    let count = bits.count_ones() as usize;
    if count > 16 {
        return write_many_positions(bits, base, out);
    }
    let offsets = load(&std::array::from_fn(|offset| offset as u8));
    let chosen = _mm512_castsi512_si128(_mm512_maskz_compress_epi8(bits, offsets));
    let positions = _mm512_add_epi32(_mm512_cvtepu8_epi32(chosen), _mm512_set1_epi32(base as i32));
    // SAFETY: the slice covers 64 bytes, and the store needs no alignment.
    unsafe { _mm512_storeu_si512(out[..16].as_mut_ptr().cast(), positions) };
    count
}

#[inline]
#[target_feature(enable = "avx512f")]
fn load(source: &[u8; 64]) -> __m512i {
    // SAFETY: the reference covers 64 bytes, and the load needs no alignment.
    unsafe { _mm512_loadu_si512(source.as_ptr().cast()) }
}

/// The slow path for a block with more than 16 positions, which needs lines or cells of under four bytes.
#[cold]
#[inline(never)]
#[target_feature(enable = "bmi1,popcnt")]
fn write_many_positions(bits: u64, base: u32, out: &mut [u32]) -> usize {
    lines::write_positions(bits, base, out)
}
