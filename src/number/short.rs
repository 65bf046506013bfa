//! Numbers of up to 17 digits, which is nearly all, in one machine word.

use std::cmp::Ordering;

use super::{Digits, NumberError, varint};
use crate::simd::slices::{Piece, Slices};
use crate::simd::{Decimal, Isa, eight_digits};

pub(super) const SCALE_BITS: u32 = 6;
const HIGHEST_SCALE: i64 = (1 << SCALE_BITS) - 1;
const MOST_DIGITS: usize = 17;
/// A sum holds so many places without limbs.
const MOST_PLACES: i32 = 38;
const DIGIT_BITS: u32 = i64::BITS - 1 - SCALE_BITS;

/// Every power of ten that a word holds.
pub(super) const POWERS_OF_TEN: [i64; 19] = {
    let mut powers = [1; _];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

/// The number of decimal digits, which is one for zero. Unlike `ilog10`, it has no branch.
#[inline(always)]
pub(super) fn digit_count(number: u64) -> u32 {
    // 1233 / 4096 is close to the logarithm of two, so this is the count or one less.
    let guess = ((u64::BITS - (number | 1).leading_zeros()) * 1233) >> 12;
    guess + u32::from(POWERS_OF_TEN.get(guess as usize).is_some_and(|&power| number | 1 >= power as u64))
}

/// `units / 10^scale`, with the scale in the low bits and the units above it. Or else [`Short::UNFIT`].
#[derive(Clone, Copy, Default, Eq, PartialEq)]
pub(crate) struct Short(i64);

impl Short {
    /// Stands for a valid number that does not fit, and must be read from its text again.
    pub const UNFIT: Self = Self(-1);

    #[inline(always)]
    fn new(units: i64, scale: u32) -> Self {
        Self(units << SCALE_BITS | i64::from(scale))
    }

    #[inline(always)]
    fn whole(number: u32) -> Self {
        Self::new(number.into(), 0)
    }

    /// The units and the scale.
    #[inline(always)]
    pub fn parts(self) -> Option<(i64, u32)> {
        (self != Self::UNFIT).then_some((self.units(), self.scale()))
    }

    /// The units, still shifted past the scale, if the scale is `scale`. Only an unfit value has the highest scale.
    #[inline(always)]
    pub(super) fn shifted_units(self, scale: u32) -> Option<i64> {
        debug_assert!(i64::from(scale) < HIGHEST_SCALE);
        Some(self.0 ^ i64::from(scale)).filter(|units| units & HIGHEST_SCALE == 0)
    }

    /// The sum of the values. It is unfit unless they have one scale, and are so small that the sum is sure to fit.
    #[inline(always)]
    pub fn sum<const N: usize>(values: &[Self; N]) -> Self {
        const SCALE: i64 = (1 << SCALE_BITS) - 1;
        const LIMIT: i64 = 1 << 56;
        const { assert!(N <= 64) };
        let scale = values[0].0 & SCALE;
        let mut sum = scale;
        let mut misfits = 0;
        for value in values {
            sum = sum.wrapping_add(value.0 & !SCALE);
            // Within the limit, adding it leaves the top bits clear; with the same scale, the low bits cancel.
            misfits |= (value.0.wrapping_add(LIMIT) & ((-2 * LIMIT) | SCALE)) ^ scale;
        }
        // Only `UNFIT` has every bit of its scale set.
        if misfits == 0 && scale != SCALE { Self(sum) } else { Self::UNFIT }
    }

    /// Accepts what [`Digits::parse`] does.
    #[inline(always)]
    pub fn parse(text: Piece) -> Result<Self, NumberError> {
        Self::from_word(u64::from_le_bytes(*text.head()), text.len())
            .map_or_else(|| Self::parse_longer(text.bytes()), Ok)
    }

    #[inline(never)]
    fn parse_longer(text: &[u8]) -> Result<Self, NumberError> {
        let by_digits = || Ok(Self::from_digits(Digits::parse(text)?).unwrap_or(Self::UNFIT));
        Decimal::read(text).and_then(Self::from_decimal).map_or_else(by_digits, Ok)
    }

    #[inline(always)]
    fn from_decimal(Decimal { units, places }: Decimal) -> Option<Self> {
        if (0..=MOST_PLACES).contains(&places) {
            return Some(Self::new(units, places as u32));
        }
        let whole = units.checked_mul(*POWERS_OF_TEN.get(places.wrapping_neg() as usize)?)?;
        (whole.unsigned_abs() < Decimal::LIMIT as u64).then(|| Self::new(whole, 0))
    }

    /// The number, if it fits.
    pub fn from_digits(number: Digits) -> Option<Self> {
        let (units, scale) = number.to_units(MOST_DIGITS as i64, MOST_PLACES.into())?;
        Some(Self::new(units as i64, scale))
    }

    /// `text` is what this was parsed from. Only [`Short::UNFIT`] needs it.
    #[inline]
    pub fn digits<'a>(self, text: &'a [u8], buffer: &'a mut itoa::Buffer) -> Digits<'a> {
        match self.parts() {
            Some((units, scale)) => Digits::of_units(units.into(), scale, buffer),
            None => Digits::parse(text).expect("it was parsed before"),
        }
    }

    /// Writes a number that is not unfit, with no exponent and no trailing zeros.
    #[inline(always)]
    pub fn write(self, out: &mut Vec<u8>) {
        super::write_decimal(self.units().into(), self.scale(), out);
    }

    #[inline(always)]
    pub(super) fn units(self) -> i64 {
        self.0 >> SCALE_BITS
    }

    #[inline(always)]
    pub fn scale(self) -> u32 {
        self.0 as u32 % (1 << SCALE_BITS)
    }

    /// None if either is unfit.
    #[inline(always)]
    pub fn compare(self, other: Self) -> Option<Ordering> {
        let (left, left_scale) = self.parts()?;
        let (right, right_scale) = other.parts()?;
        let aligned = |units, places: u32| Some(i128::from(units) * i128::from(*POWERS_OF_TEN.get(places as usize)?));
        let scale = left_scale.max(right_scale);
        Some(match (aligned(left, scale - left_scale), aligned(right, scale - right_scale)) {
            (Some(left), Some(right)) => left.cmp(&right),
            _ => self.rank().cmp(&other.rank()),
        })
    }

    /// The lowest and the highest of some values. None if any is unfit.
    #[inline(always)]
    pub fn extremes<const N: usize>(values: &[Self; N]) -> Option<[Self; 2]> {
        let bounds =
            |words: [i64; N]| words.iter().fold([words[0]; 2], |[low, high], &word| [low.min(word), high.max(word)]);
        if values.iter().fold(false, |any, &value| any | (value == Self::UNFIT)) {
            None
        } else if values.iter().fold(true, |all, value| all & (value.scale() == values[0].scale())) {
            Some(bounds(values.map(|value| value.0)).map(Self))
        } else {
            Some(bounds(values.map(Self::rank)).map(Self::from_rank))
        }
    }

    /// A word that compares as the number does: its magnitude, above its digits padded to the full length.
    /// The number must not be unfit.
    #[inline(always)]
    pub fn rank(self) -> i64 {
        let units = self.units();
        let padding = MOST_DIGITS as u32 - digit_count(units.unsigned_abs());
        let size = HIGHEST_SCALE - i64::from(self.scale() + padding);
        units.signum() * (size << DIGIT_BITS | (units.abs() * POWERS_OF_TEN[padding as usize]))
    }

    /// Undoes [`Short::rank`].
    pub fn from_rank(rank: i64) -> Self {
        let size = rank.abs() >> DIGIT_BITS;
        let digits = rank.abs() % (1 << DIGIT_BITS);
        if rank == 0 { Self::default() } else { Self::new(rank.signum() * digits, (HIGHEST_SCALE - size) as u32) }
    }

    #[inline(always)]
    pub fn pack(self, out: &mut Vec<u8>) {
        varint::write_signed(self.0.into(), out);
    }

    #[inline(always)]
    pub fn unpack(bytes: &mut &[u8]) -> Self {
        Self(varint::read_signed(bytes) as i64)
    }

    #[inline(always)]
    pub fn to_bytes(self) -> [u8; 8] {
        self.0.to_le_bytes()
    }

    #[inline(always)]
    pub fn from_bytes(bytes: [u8; 8]) -> Self {
        Self(i64::from_le_bytes(bytes))
    }

    /// Packs each value in as many bytes as the longest needs, which spares a branch for each. The last keeps all
    /// eight, so that every value can be loaded as a word.
    #[inline]
    pub fn pack_all(values: &[[u8; 8]], out: &mut Vec<u8>) {
        let used_bits =
            values.iter().map(|&value| i64::from_le_bytes(value)).fold(0, |bits, word| bits | word ^ word << 1);
        let width = (i64::BITS - used_bits.leading_zeros()).div_ceil(8).max(1) as usize;
        out.push(width as u8);
        if width == 8 || values.len() <= 1 {
            return out.extend_from_slice(values.as_flattened());
        }
        let start = out.len();
        out.resize(start + (values.len() - 1) * width + 8, 0);
        let packed = &mut out[start..];
        for (index, value) in values.iter().enumerate() {
            packed[index * width..][..8].copy_from_slice(value);
        }
    }

    /// Takes `count` values off the front.
    #[inline(always)]
    pub fn unpack_all<'a>(count: usize, bytes: &mut &'a [u8]) -> impl ExactSizeIterator<Item = Self> + use<'a> {
        let width = usize::from(bytes[0]);
        let (packed, rest) = bytes[1..].split_at(count.checked_sub(1).map_or(0, |last| last * width + 8));
        *bytes = rest;
        let unused = 64 - 8 * width;
        let word =
            move |index: usize| *packed[index * width..].first_chunk().expect("the last value has all its bytes");
        (0..count).map(move |index| Self(i64::from_le_bytes(word(index)) << unused >> unused))
    }

    /// The first `len` bytes of `word`, if they are only digits, or digits
    /// with a minus and a point. All eight bytes are handled at once.
    #[inline(always)]
    fn from_word(word: u64, len: usize) -> Option<Self> {
        const EACH: u64 = 0x0101_0101_0101_0101;
        let non_digits = |digits: u64| (digits | digits.wrapping_add(EACH * 0x76)) & (EACH * 0x80);
        let word = word ^ (EACH * b'0' as u64);
        if len == 1 && (word as u8) < 10 {
            return Some(Self::new(i64::from(word as u8), 0));
        }
        if !(2..=8).contains(&len) {
            return None;
        }
        // Shifting the text to the top of the word drops what follows it, and pads it with zeros.
        let digits = word << (64 - 8 * len);
        if non_digits(digits) == 0 {
            return Some(Self::new(eight_digits(digits), 0));
        }
        let negative = word as u8 == b'-' ^ b'0';
        let mut digits = (word & !(u64::from(negative) * 0xff)) << (64 - 8 * len);
        let mut scale = 0;
        if non_digits(digits) != 0 {
            let point = non_digits(digits).trailing_zeros() - 7;
            scale = 7 - point / 8;
            if (digits >> point) as u8 != b'.' ^ b'0' || scale == 0 {
                return None;
            }
            let before = (1 << point) - 1;
            digits = (digits & before) << 8 | digits & !before << 8;
        }
        let units = (non_digits(digits) == 0).then(|| eight_digits(digits))?;
        Some(Self::new(if negative { -units } else { units }, scale))
    }
}

/// Parses a batch of cells at once.
#[derive(Clone, Default)]
pub(crate) struct ShortReader {
    digits: Vec<u32>,
    decimals: Vec<Decimal>,
}

impl ShortReader {
    /// Appends `convert` of each cell's [`Short::parse`]. `other` parses any row that the vector kernels have left.
    #[inline(always)]
    pub fn read<T>(
        &mut self,
        isa: Isa,
        cells: Slices,
        out: &mut Vec<T>,
        convert: impl Fn(Short) -> T,
        mut other: impl FnMut(usize) -> T,
    ) {
        if isa.read_digits(cells, &mut self.digits) {
            return out.extend(self.digits.iter().map(|&number| convert(Short::whole(number))));
        }
        isa.read_decimals(cells, &mut self.decimals);
        let shorts = self.decimals.iter().map(|&decimal| Short::from_decimal(decimal));
        out.extend(shorts.enumerate().map(|(row, short)| short.map_or_else(|| other(row), &convert)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::slices::SliceList;

    #[test]
    fn a_sum_is_exact_or_unfit() {
        let mut rng = fastrand::Rng::with_seed(5);
        let mut fitted = 0;
        for _ in 0..50_000 {
            let scale = rng.u32(..34);
            let largest = 10i64.pow(rng.u32(1..=MOST_DIGITS as u32));
            let lowest = if rng.bool() { 0 } else { 1 - largest };
            let sign = if rng.bool() { 1 } else { -1 };
            let values: [Short; 64] = std::array::from_fn(|_| match rng.u16(..400) {
                0 => Short::UNFIT,
                odd => Short::new(sign * rng.i64(lowest..largest), scale + u32::from(odd == 1)),
            });
            if let Some((units, scale)) = Short::sum(&values).parts() {
                let parts = values.map(|value| value.parts().unwrap());
                assert!(parts.iter().all(|part| part.1 == scale));
                assert_eq!(i128::from(units), parts.iter().map(|part| i128::from(part.0)).sum());
                fitted += 1;
            }
        }
        assert!(fitted > 25_000, "{fitted}");
        assert!(Short::sum(&[Short::UNFIT; 16]).parts().is_none());
    }

    #[test]
    fn ranks_order_as_the_numbers_and_give_them_back() {
        let rising =
            "-99999999999999999 -10 -9.99 -1e-34 0 1e-34 99999999999999999e-34 .09 .1 1 1.0000000000000001 1e16";
        let shorts: Vec<_> = rising.split(' ').map(|text| Digits::parse(text.as_bytes()).unwrap()).collect();
        let ranks: Vec<_> = shorts.iter().map(|&number| Short::from_digits(number).unwrap().rank()).collect();
        assert!(ranks.is_sorted_by(|lower, higher| lower < higher));
        for (number, rank) in shorts.into_iter().zip(ranks) {
            assert!(Short::from_rank(rank).digits(&[], &mut itoa::Buffer::new()).compare(number).is_eq());
        }
    }

    #[test]
    fn equals_the_full_parser() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut text = |index: usize| -> Vec<u8> {
            let (longest, odd_one_in) = [(10, 3), (22, 12), (40, 30)][index % 3];
            let len = rng.usize(..longest);
            let odd = b"....--+ /:e\xb0\xff\0";
            (0..len)
                .map(|_| if rng.u8(..odd_one_in) == 0 { odd[rng.usize(..odd.len())] } else { rng.u8(b'0'..=b'9') })
                .collect()
        };
        for text in (0..300_000).map(&mut text).collect::<SliceList>().slices().iter() {
            match (Short::parse(text), Digits::parse(text.bytes())) {
                (Ok(short), Ok(full)) => {
                    assert!(
                        short.digits(text.bytes(), &mut itoa::Buffer::new()).compare(full).is_eq(),
                        "{:?}",
                        text.bytes()
                    )
                }
                (short, full) => assert_eq!(short.err(), full.err(), "{:?}", text.bytes()),
            }
        }
    }
}
