//! Reads a decimal number in one vector, with no branch on its length or on the place of its point.

use std::arch::x86_64::*;
use std::hint::select_unpredictable;

use super::{digits_at, load, matches};
use crate::simd::decimal::{Decimal, exponent};
use crate::simd::slices::{Piece, Slices};

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub(super) fn read_decimals(slices: Slices, decimals: &mut [Decimal]) {
    let (groups, rest) = decimals.as_chunks_mut::<4>();
    let positions = slices.starts.as_chunks::<4>().0.iter().zip(slices.ends.as_chunks::<4>().0);
    // A column of long numbers has a few short ones, and trying for those would only mispredict.
    let are_short = slices.iter().fold(0, |longest, text| longest.max(text.len() as u32)) <= 8;
    for (group, (starts, ends)) in groups.iter_mut().zip(positions) {
        if !(are_short && read_four(slices.data, starts, ends, group)) {
            read_each(Slices { starts, ends, ..slices }, group);
        }
    }
    read_each(slices.range(slices.len() - rest.len()..slices.len()), rest);
}

#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn read_each(slices: Slices, decimals: &mut [Decimal]) {
    for (text, decimal) in slices.iter().zip(decimals) {
        *decimal = read(text).unwrap_or(Decimal::UNREAD);
    }
}

/// Reads four texts of up to eight bytes, each in a lane of 64 bits. False unless all are digits with an optional minus
/// and point.
#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn read_four(data: &[u8], starts: &[u32; 4], ends: &[u32; 4], decimals: &mut [Decimal; 4]) -> bool {
    let each = |number: i64| _mm256_set1_epi64x(number);
    let lanes = |[a, b, c, d]: [u32; 4]| _mm256_cvtepu32_epi64(_mm_setr_epi32(a as i32, b as i32, c as i32, d as i32));
    let zero = _mm256_setzero_si256();
    let lens = _mm256_sub_epi64(lanes(*ends), lanes(*starts));
    let text = digits_at(data, *starts);
    let first = _mm256_and_si256(text, each(0xff));
    let is_negative = _mm256_cmpeq_epi64(first, each((b'-' ^ b'0').into()));
    // The minus becomes a zero. Shifting the text to the top of its lane drops what follows, and pads it with zeros.
    let unsigned = _mm256_xor_si256(text, _mm256_and_si256(first, is_negative));
    let text = _mm256_sllv_epi64(unsigned, _mm256_slli_epi64::<3>(_mm256_sub_epi64(each(8), lens)));

    let points = _mm256_cmpeq_epi8(text, _mm256_set1_epi8((b'.' ^ b'0') as i8));
    let has_no_point = _mm256_cmpeq_epi64(points, zero);
    let lowest_bit = _mm256_and_si256(points, _mm256_sub_epi64(zero, points));
    let before_point = _mm256_andnot_si256(has_no_point, _mm256_sub_epi64(lowest_bit, each(1)));
    let after_point = _mm256_sub_epi64(zero, _mm256_slli_epi64::<8>(lowest_bit));
    let whole = _mm256_slli_epi64::<8>(_mm256_and_si256(text, before_point));
    let digits = _mm256_or_si256(whole, _mm256_and_si256(text, _mm256_or_si256(after_point, has_no_point)));

    // A true comparison is minus one, so this is one more than the number of digits.
    let count = _mm256_sub_epi64(_mm256_add_epi64(lens, is_negative), has_no_point);
    let faults = _mm256_or_si256(_mm256_subs_epu8(digits, _mm256_set1_epi8(9)), _mm256_cmpgt_epi64(each(2), count));
    if _mm256_testz_si256(faults, faults) == 0 {
        return false;
    }
    let pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
    let fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100));
    let sizes = _mm256_add_epi64(_mm256_mul_epu32(fours, each(10_000)), _mm256_srli_epi64::<32>(fours));
    let units = words_of(_mm256_sub_epi64(_mm256_xor_si256(sizes, is_negative), is_negative));
    let places = words_of(_mm256_sad_epu8(_mm256_and_si256(after_point, _mm256_set1_epi8(1)), zero));
    *decimals = std::array::from_fn(|lane| Decimal { units: units[lane], places: places[lane] as i32 });
    true
}

#[inline]
#[target_feature(enable = "avx2")]
fn words_of(vector: __m256i) -> [i64; 4] {
    let mut words = [0; 4];
    // SAFETY: `words` covers 32 bytes, and the store needs no alignment.
    unsafe { _mm256_storeu_si256(words.as_mut_ptr().cast(), vector) }
    words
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
