//! Reads a decimal number in one vector, with no branch on its length or on the place of its point.

use std::arch::x86_64::*;
use std::hint::select_unpredictable;

use super::{load, matches};
use crate::simd::decimal::{Decimal, exponent};
use crate::simd::slices::{Piece, Slices};

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub(super) fn read_decimals(slices: Slices, decimals: &mut [Decimal]) {
    for (text, decimal) in slices.iter().zip(decimals) {
        *decimal = read(text).unwrap_or(Decimal::UNREAD);
    }
}

/// A mask of the last `count` bytes, up to 32.
#[inline]
#[target_feature(enable = "avx2")]
fn last_bytes(count: usize) -> __m256i {
    static MASKS: [[u8; 32]; 3] = [[0; 32], [0xff; 32], [0xff; 32]];
    load::<u8, 32>(MASKS.as_flattened()[count % 64..].first_chunk().expect("32 bytes follow each of 64 starts"))
}

#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn read(text: Piece) -> Option<Decimal> {
    let is_negative = text.head::<1>() == b"-";
    let text = text.skip(is_negative.into());
    let len = text.end.wrapping_sub(text.start);
    if len >= 32 {
        return None;
    }
    let zeros = _mm256_set1_epi8(b'0' as i8);
    let bytes = load(text.head::<32>());
    let values = _mm256_sub_epi8(bytes, zeros);
    let is_digit = _mm256_cmpeq_epi8(_mm256_min_epu8(values, _mm256_set1_epi8(9)), values);
    let past_the_end = u32::MAX << len;
    let stops = !(_mm256_movemask_epi8(is_digit) as u32) | past_the_end;
    // The point counts only if it is the first byte that is no digit.
    let point = matches(bytes, b'.') & !past_the_end & _blsi_u32(stops);
    let has_point = point != 0;
    let end = (stops ^ point).trailing_zeros() as usize;
    let count = end - usize::from(has_point);
    let places = count - stops.trailing_zeros() as usize;

    // Two loads that end where the digits do, one byte apart, close the gap that the point leaves.
    let window: &[u8; 33] = text.data.get(..text.start + end)?.last_chunk()?;
    let whole = load::<u8, 32>(window.first_chunk()?);
    let fraction = load::<u8, 32>(window.last_chunk()?);
    let joined = _mm256_blendv_epi8(whole, fraction, last_bytes(select_unpredictable(has_point, places, 32)));
    let digits = _mm256_and_si256(_mm256_sub_epi8(joined, zeros), last_bytes(count));
    let pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
    let fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100));
    let fours = _mm_packus_epi32(_mm256_castsi256_si128(fours), _mm256_extracti128_si256::<1>(fours));
    let eights = _mm_madd_epi16(fours, _mm_set1_epi32(1 << 16 | 10_000));
    // Each half has two groups of eight digits, the earlier in its low bits.
    let high = (_mm_cvtsi128_si64(eights) as u64).rotate_left(32);
    let low = _mm_extract_epi64::<1>(eights) as u64;
    if high >= 10 || count == 0 {
        return None;
    }
    let size = (high * 10u64.pow(16) + u64::from(low as u32) * 10u64.pow(8) + (low >> 32)) as i64;
    let exponent = if end == len { 0 } else { exponent(text.skip(end).bytes())? };
    Some(Decimal { units: select_unpredictable(is_negative, -size, size), places: places as i32 - exponent })
}
