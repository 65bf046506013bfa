//! The kernels for 64-bit ARM. Every load goes through a reference of the vector's size.

use std::arch::aarch64::*;

use super::lines::{self, LineIndex, Masks};
use super::slices::{Piece, Slices, same_bytes};
use super::{BlockWork, INVERSE_OF_31};
use crate::java::unicode;

/// Proof that the processor has NEON, and the byte order that these kernels assume.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Neon(());

impl Neon {
    pub(super) fn detect() -> Option<Self> {
        (cfg!(target_endian = "little") && std::arch::is_aarch64_feature_detected!("neon")).then_some(Self(()))
    }

    pub(super) fn run_on_blocks(self, work: impl BlockWork) {
        // SAFETY: `self` proves the feature.
        unsafe { run_on_blocks(work) }
    }

    pub(super) fn index_lines(self, data: &[u8], start: usize, end: usize, separator: u8, index: &mut LineIndex) {
        // SAFETY: `self` proves the feature.
        unsafe { index_lines(data, start, end, separator, index) }
    }

    pub(super) fn find(self, slices: Slices, byte: u8, positions: &mut [u32]) {
        // SAFETY: `self` proves the feature.
        unsafe { find(slices, byte, positions) }
    }

    pub(super) fn find_changes(self, slices: Slices, rows: &mut Vec<u32>) {
        // SAFETY: `self` proves the feature.
        unsafe { find_changes(slices, rows) }
    }

    pub(super) fn hash31(self, seed: i32, slices: Slices, hashes: &mut [u32]) {
        // SAFETY: `self` proves the feature.
        unsafe { hash31(seed, slices, hashes) }
    }

    pub(super) fn string_hash(self, slices: Slices, hashes: &mut [u32]) {
        // SAFETY: `self` proves the feature.
        unsafe { string_hash(slices, hashes) }
    }
}

/// Uses inline assembly, because Rust's prefetch intrinsic is not stable yet.
#[inline(always)]
pub(super) fn prefetch<T>(address: *const T) {
    // SAFETY: a prefetch reads nothing, and never faults.
    unsafe { std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags)) }
}

#[inline]
#[target_feature(enable = "neon")]
fn load<T, const N: usize>(source: &[T; N]) -> uint8x16_t {
    const { assert!(size_of::<[T; N]>() == 16) };
    // SAFETY: the reference covers 16 bytes, and the load needs no alignment.
    unsafe { vld1q_u8(source.as_ptr().cast()) }
}

/// A mask of where `byte` occurs in a block. NEON has no instruction like x86's `movemask`. So the load interleaves the
/// bytes over four vectors, and shifts merge the four comparisons back into byte order.
#[inline]
#[target_feature(enable = "neon")]
fn matches(block: &[u8; 64], byte: u8) -> u64 {
    // SAFETY: the reference covers 64 bytes, and the load needs no alignment.
    let uint8x16x4_t(first, second, third, fourth) = unsafe { vld4q_u8(block.as_ptr()) };
    let equal = |bytes| vceqq_u8(bytes, vdupq_n_u8(byte));
    let low = vsriq_n_u8::<1>(equal(second), equal(first));
    let high = vsriq_n_u8::<1>(equal(fourth), equal(third));
    let fours = vsriq_n_u8::<2>(high, low);
    nibbles(vsriq_n_u8::<4>(fours, fours))
}

/// Narrows each of 16 bytes to four bits. The two halves of each byte must be equal.
#[inline]
#[target_feature(enable = "neon")]
fn nibbles(bytes: uint8x16_t) -> u64 {
    vget_lane_u64::<0>(vreinterpret_u64_u8(vshrn_n_u16::<4>(vreinterpretq_u16_u8(bytes))))
}

#[target_feature(enable = "neon")]
fn index_lines(data: &[u8], start: usize, end: usize, separator: u8, index: &mut LineIndex) {
    let classify = |block: &[u8; 64]| Masks {
        separator: matches(block, separator),
        cr: matches(block, b'\r'),
        lf: matches(block, b'\n'),
    };
    index.fill(data, start, end, classify, lines::write_positions);
}

#[target_feature(enable = "neon")]
fn run_on_blocks(work: impl BlockWork) {
    work.run(|block, byte| matches(block, byte), lines::write_positions);
}

#[target_feature(enable = "neon")]
fn find(slices: Slices, byte: u8, positions: &mut [u32]) {
    let mask = |piece: Piece| nibbles(vceqq_u8(load(piece.head::<16>()), vdupq_n_u8(byte)));
    for (mut piece, position) in slices.iter().zip(positions) {
        while piece.len() > 16 && mask(piece) == 0 {
            piece = piece.skip(16);
        }
        *position = (piece.start + mask(piece).trailing_zeros() as usize / 4).min(piece.end) as u32;
    }
}

#[target_feature(enable = "neon")]
fn find_changes(slices: Slices, rows: &mut Vec<u32>) {
    let mut row = 0;
    loop {
        let run = slices.get(row);
        let head = load(run.head::<16>());
        let len = run.len();
        let differs = |piece: Piece| {
            let equal_bytes = nibbles(vceqq_u8(load(piece.head::<16>()), head)).trailing_ones() as usize / 4;
            piece.len() != len || equal_bytes < len.min(16) || len > 16 && !same_bytes(piece.bytes(), run.bytes())
        };
        let Some(more) = slices.range(row + 1..slices.len()).iter().position(differs) else { return };
        row += more + 1;
        rows.push(row as u32);
    }
}

#[target_feature(enable = "neon")]
fn hash31(seed: i32, slices: Slices, hashes: &mut [u32]) {
    for (key, slot) in slices.iter().zip(hashes) {
        *slot = hash(seed, key).0 as u32;
    }
}

/// `String.hashCode` of each key. An ASCII key's UTF-16 units equal its bytes, so only the other keys are decoded.
#[target_feature(enable = "neon")]
fn string_hash(slices: Slices, hashes: &mut [u32]) {
    for (key, slot) in slices.iter().zip(hashes) {
        let (of_bytes, is_ascii) = hash(0, key);
        *slot = if is_ascii { of_bytes } else { unicode::string_hash(key.bytes()) } as u32;
    }
}

/// The constants for hashing a key's last vector, of which only the first bytes belong to the key.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Tail {
    /// A mask of the bytes that belong to the key.
    inside: [u8; 16],
    /// For each group of four bytes, the power of 31 that it has in the key's hash.
    weights: [i32; 4],
}

/// A `Tail` for each number of key bytes in the last vector, from 0 to 16.
static TAILS: [Tail; 17] = {
    let mut tails = [Tail { inside: [0; 16], weights: [0; 4] }; 17];
    let mut index = 0;
    while index < 17 * 16 {
        let len = index / 16;
        let at = index % 16;
        tails[len].inside[at] = if at < len { u8::MAX } else { 0 };
        tails[len].weights[at / 4] =
            31i32.wrapping_pow(15 - at as u32).wrapping_mul(INVERSE_OF_31.wrapping_pow(16 - len as u32));
        index += 1;
    }
    tails
};

/// Returns the key's hash, and whether the key is ASCII. It hashes the key as if it were padded with zeros to whole
/// vectors, and then divides out the factors of 31 that the padding added.
#[inline]
#[target_feature(enable = "neon")]
fn hash(seed: i32, mut key: Piece) -> (i32, bool) {
    const VECTOR_POWER: i32 = 31i32.wrapping_pow(16);
    let mut lanes = vsetq_lane_s32::<3>(seed.wrapping_mul(VECTOR_POWER), vdupq_n_s32(0));
    let mut seen = vdupq_n_u8(0);
    while key.len() > 16 {
        let bytes = load(key.head::<16>());
        seen = vorrq_u8(seen, bytes);
        lanes = vmulq_n_s32(vaddq_s32(lanes, hash_of_each_four(bytes)), VECTOR_POWER);
        key = key.skip(16);
    }
    let tail = &TAILS[key.len()];
    let bytes = vandq_u8(load(key.head::<16>()), load(&tail.inside));
    let weighted = vmulq_s32(vaddq_s32(lanes, hash_of_each_four(bytes)), vreinterpretq_s32_u8(load(&tail.weights)));
    (vaddvq_s32(weighted), vmaxvq_u8(vorrq_u8(seen, bytes)) < 0x80)
}

/// The hash of each group of four bytes. Arithmetic shifts split each lane into its halves, and sign-extend them as
/// Java does.
#[inline]
#[target_feature(enable = "neon")]
fn hash_of_each_four(bytes: uint8x16_t) -> int32x4_t {
    let twos = vreinterpretq_s16_u8(bytes);
    let pairs = vmlaq_n_s16(vshrq_n_s16::<8>(twos), vshrq_n_s16::<8>(vshlq_n_s16::<8>(twos)), 31);
    let fours = vreinterpretq_s32_s16(pairs);
    vmlaq_n_s32(vshrq_n_s32::<16>(fours), vshrq_n_s32::<16>(vshlq_n_s32::<16>(fours)), 31 * 31)
}
