//! An exact sum, in up to three parts that cost more the more they can hold.
//!
//! 1. A 128-bit integer with as many places as the numbers have had. Most sums need nothing else.
//! 2. A [`Fixed`] on the heap, once that integer has overflowed, as doubles of many magnitudes make it do.
//! 3. [`Limbs`] for outliers: numbers with too many digits for the other two.

use super::estimate::Estimate;
use super::fixed::Fixed;
use super::limbs::Limbs;
use super::short::{POWERS_OF_TEN, SCALE_BITS};
use super::{Digits, Number, Short, varint};

/// A number with more digits than this, in all or before its point, is an outlier.
const MOST_DIGITS: i64 = 36;
const MOST_WHOLE: i64 = 20;
/// With no more places than this, only a sum above 10^18 overflows.
const ROOMY_SCALE: u32 = 18;
/// One below the scale of [`Short::UNFIT`].
const HIGHEST_SCALE: u32 = (1 << SCALE_BITS) - 2;

pub(crate) type Sum = ExactSum<5>;
/// A square has twice the places of its root.
pub(crate) type SumOfSquares = ExactSum<7>;

#[derive(Clone, Debug, Default)]
pub(crate) struct ExactSum<const WORDS: usize> {
    ordinary: Wide,
    rest: Option<Box<Rest<WORDS>>>,
}

/// Units above a scale, as in a [`Short`]. The scale is the highest of all numbers added, outliers aside.
/// The struct is packed so that a sum takes 24 bytes.
#[derive(Clone, Copy, Debug, Default)]
#[repr(Rust, packed(8))]
struct Wide(i128);

impl Wide {
    #[inline(always)]
    fn units(self) -> i128 {
        self.0 >> SCALE_BITS
    }

    #[inline(always)]
    fn scale(self) -> u32 {
        self.0 as u32 % (1 << SCALE_BITS)
    }
}

#[derive(Clone, Debug, Default)]
struct Rest<const WORDS: usize> {
    overflow: Fixed<WORDS>,
    outliers: Limbs,
}

impl<const WORDS: usize> ExactSum<WORDS> {
    pub const MOST_PLACES: u32 = Fixed::<WORDS>::PLACES;
    /// What the allocator takes for the part on the heap, without outliers.
    pub const REST_SIZE: usize = size_of::<Rest<WORDS>>() + 16;

    /// Whether adding `value` leaves [`ExactSum::heap_size`] as it is.
    #[inline(always)]
    pub fn has_room_for(&self, value: Short) -> bool {
        value.parts().is_some_and(|(_, scale)| (scale <= ROOMY_SCALE) | (self.ordinary.scale() > ROOMY_SCALE))
    }

    /// Adds `value` if the sum [has room](ExactSum::has_room_for) for it. Returns whether it was added.
    #[inline(always)]
    pub fn add_short(&mut self, value: Short) -> bool {
        if value.shifted_units(self.ordinary.scale()).is_some_and(|units| self.add_shifted(units.into())) {
            return true;
        }
        let Some((units, scale)) = value.parts().filter(|_| self.has_room_for(value)) else { return false };
        self.add_units(units.into(), scale);
        true
    }

    /// Adds units of the sum's own scale, which have been shifted past that scale. False if they would overflow.
    #[inline(always)]
    fn add_shifted(&mut self, units: i128) -> bool {
        units.checked_add(self.ordinary.0).map(|sum| self.ordinary = Wide(sum)).is_some()
    }

    /// Adds `units / 10^scale`. The units have at most 121 bits, and the scale is at most [`ExactSum::MOST_PLACES`].
    #[inline(always)]
    pub fn add_units(&mut self, units: i128, scale: u32) {
        let own_scale = self.ordinary.scale();
        if let Some(rest) = &mut self.rest {
            if scale <= own_scale {
                return rest.overflow.add(units, scale);
            }
        } else if let Some(&power) = POWERS_OF_TEN.get(own_scale.wrapping_sub(scale) as usize)
            && let Ok(shifted) = i64::try_from(units << SCALE_BITS)
            // Both fit in 64 bits, so the product is one instruction.
            && self.add_shifted(i128::from(shifted) * i128::from(power))
        {
            return;
        }
        self.rescale_and_add(units, scale);
    }

    #[inline(never)]
    fn rescale_and_add(&mut self, units: i128, scale: u32) {
        let own = self.ordinary;
        let common = scale.max(own.scale());
        let aligned = |units: i128, scale: u32| {
            if units == 0 { Some(0) } else { (units << SCALE_BITS).checked_mul(power_of_ten(common - scale)?) }
        };
        let sum = || aligned(units, scale)?.checked_add(aligned(own.units(), own.scale())?);
        if let Some(sum) = sum().filter(|_| common <= HIGHEST_SCALE) {
            self.ordinary = Wide(sum | i128::from(common));
            return;
        }
        let overflow = &mut self.rest.get_or_insert_default().overflow;
        overflow.add(units, scale);
        overflow.add(own.units(), own.scale());
        self.ordinary = Wide(common.min(HIGHEST_SCALE).into());
    }

    pub fn add(&mut self, number: Digits) {
        match number.to_units(MOST_DIGITS, Self::MOST_PLACES.into()).filter(|_| number.point <= MOST_WHOLE) {
            Some((units, scale)) => self.add_units(units, scale),
            None => self.rest.get_or_insert_default().outliers.add(number),
        }
    }

    pub fn add_product(&mut self, left: Digits, right: Digits) {
        let exponent = -left.places() - right.places();
        let small = |number: Digits| number.iter().fold(0, |units, digit| units * 10 + u128::from(digit));
        let mut buffer = itoa::Buffer::new();
        let long;
        let product = if left.len() + right.len() <= 38 {
            buffer.format(small(left) * small(right))
        } else {
            long = (left.significand() * right.significand()).magnitude().to_string();
            &long
        };
        self.add(Digits::new(left.negative != right.negative, product.as_bytes(), &[], exponent));
    }

    #[inline(always)]
    pub fn merge(&mut self, other: Self) {
        let is_alike = other.rest.is_none() && other.ordinary.scale() == self.ordinary.scale();
        if is_alike && self.add_shifted(other.ordinary.units() << SCALE_BITS) {
            return;
        }
        if self.rest.is_none() && { self.ordinary.0 } == 0 { *self = other } else { self.merge_unlike(other) }
    }

    fn merge_unlike(&mut self, other: Self) {
        match (&mut self.rest, other.rest) {
            (Some(rest), Some(other)) => {
                rest.overflow.merge(&other.overflow);
                rest.outliers.merge(&other.outliers);
            }
            (rest @ None, other) => *rest = other,
            (Some(_), None) => {}
        }
        self.add_units(other.ordinary.units(), other.ordinary.scale());
    }

    /// All but the outliers.
    fn as_fixed(&self) -> Fixed<WORDS> {
        let mut all = self.rest.as_ref().map_or_else(Fixed::default, |rest| rest.overflow);
        all.add(self.ordinary.units(), self.ordinary.scale());
        all
    }

    fn outliers(&self) -> Option<&Limbs> {
        self.rest.as_ref().map(|rest| &rest.outliers).filter(|outliers| outliers.len() > 0)
    }

    pub fn total(&self) -> Number {
        if self.rest.is_none() {
            return Digits::of_units(self.ordinary.units(), self.ordinary.scale(), &mut itoa::Buffer::new())
                .to_number();
        }
        self.as_fixed().with_digits(|digits| match self.outliers().cloned() {
            None => digits.to_number(),
            Some(mut all) => {
                all.add(digits);
                all.total()
            }
        })
    }

    /// Whether the sum may be very long.
    pub fn has_outliers(&self) -> bool {
        self.outliers().is_some()
    }

    /// Writes the sum with no exponent and no trailing zeros.
    #[inline(always)]
    pub fn write(&self, out: &mut Vec<u8>) {
        match self.rest {
            None => super::write_decimal(self.ordinary.units(), self.ordinary.scale(), out),
            Some(_) => self.write_long(out),
        }
    }

    fn write_long(&self, out: &mut Vec<u8>) {
        match self.outliers() {
            None => self.as_fixed().with_digits(|digits| digits.write(out)),
            Some(_) => self.total().digits().write(out),
        }
    }

    /// None if there are outliers.
    fn estimate(&self) -> Option<Estimate> {
        if self.rest.is_none() {
            return Some(Estimate::of_units(self.ordinary.units(), self.ordinary.scale()));
        }
        let (is_negative, size) = self.as_fixed().sign_and_size();
        (!self.has_outliers()).then(|| Estimate::of_words(is_negative, &size).scaled_down(Self::MOST_PLACES))
    }

    /// The exact quotient, rounded once to the nearest double. Infinite if no double holds it.
    pub fn divide(&self, divisor: u128) -> f64 {
        const EXACT: u128 = 1 << f64::MANTISSA_DIGITS;
        if self.rest.is_none()
            && let Some(&power) = POWERS_OF_TEN.get(self.ordinary.scale() as usize)
            && let Some(divisor) = divisor.checked_mul(power as u128)
            && self.ordinary.units().unsigned_abs().max(divisor) <= EXACT
        {
            return self.ordinary.units() as i64 as f64 / divisor as i64 as f64;
        }
        self.estimate().and_then(|sum| (sum / Estimate::of_count(divisor)).nearest()).unwrap_or_else(|| {
            let (numerator, denominator) = self.total().digits().to_fraction().into_raw();
            super::round::quotient(numerator, denominator * divisor)
        })
    }

    /// A bound that depends on the numbers added, and not on their order. Whether the 128-bit integer overflows does
    /// depend on it, so the heap is counted as soon as the scale makes an overflow likely.
    #[inline(always)]
    pub fn heap_size(&self) -> usize {
        const PER_LIMB: usize = 64;
        match self.outliers() {
            Some(outliers) => Self::REST_SIZE + (outliers.len() + 2) * PER_LIMB,
            None if self.ordinary.scale() > ROOMY_SCALE => Self::REST_SIZE,
            None => 0,
        }
    }

    /// Starts loading the part on the heap.
    #[inline(always)]
    pub fn prefetch(&self) {
        if let Some(rest) = &self.rest {
            crate::simd::prefetch_whole(std::slice::from_ref(&rest.overflow), 0);
        }
    }

    /// A whole number from 0 up, which most sums are, is one even varint. Any other sum starts with an odd one.
    #[inline(always)]
    pub fn pack(&self, out: &mut Vec<u8>) {
        match u64::try_from(self.ordinary.0) {
            Ok(shifted) if self.ordinary.scale() == 0 && self.rest.is_none() => {
                varint::write((shifted >> (SCALE_BITS - 1)).into(), out);
            }
            _ => self.pack_in_full(out),
        }
    }

    #[inline]
    fn pack_in_full(&self, out: &mut Vec<u8>) {
        varint::write(u128::from(self.ordinary.scale() << 2 | u32::from(self.rest.is_some()) << 1 | 1), out);
        varint::write_signed(self.ordinary.units(), out);
        if let Some(rest) = &self.rest {
            rest.overflow.pack(out);
            rest.outliers.pack(out);
        }
    }

    #[inline(always)]
    pub fn unpack(bytes: &mut &[u8]) -> Self {
        let head = varint::read(bytes) as u64;
        if head & 1 == 0 {
            return Self { ordinary: Wide((head << (SCALE_BITS - 1)).into()), rest: None };
        }
        let units = varint::read_signed(bytes);
        let rest = (head & 2 != 0).then(|| Rest { overflow: Fixed::unpack(bytes), outliers: Limbs::unpack(bytes) });
        Self { ordinary: Wide(units << SCALE_BITS | i128::from(head >> 2)), rest: rest.map(Box::new) }
    }
}

impl SumOfSquares {
    /// Adds the squares of a few values that have one scale, and are not [`Short::UNFIT`].
    #[inline(always)]
    pub fn add_squares<const N: usize>(&mut self, values: &[Short; N]) {
        const { assert!(N <= 64) };
        let units = values.iter().map(|value| i128::from(value.units()));
        self.add_units(units.map(|units| units * units).sum(), 2 * values[0].scale());
    }

    /// `count * self - sum^2`, which is the count times the sum of squared deviations. None if only big integers can
    /// tell.
    pub fn scatter(&self, sum: &Sum, count: u128) -> Option<Estimate> {
        let [own, root] = [self.ordinary, sum.ordinary];
        // Subtracting exactly keeps the digits where the numbers lie close together.
        let exact = || {
            let product = own.units().checked_mul(count.try_into().ok()?)?;
            product.checked_sub(root.units().checked_mul(root.units())?).filter(|&units| units >= 0)
        };
        if self.rest.is_none()
            && sum.rest.is_none()
            && own.scale() == 2 * root.scale()
            && let Some(units) = exact()
        {
            return Some(Estimate::of_units(units, own.scale()));
        }
        let sum = sum.estimate()?;
        (self.estimate()? * Estimate::of_count(count)).excess_over(sum * sum)
    }
}

/// None if it does not fit.
#[inline]
fn power_of_ten(exponent: u32) -> Option<i128> {
    let [low, high, ..] = super::fixed::WIDE_POWERS_OF_TEN[exponent as usize];
    (exponent <= i128::MAX.ilog10()).then_some(i128::from(high as i64) << 64 | i128::from(low))
}

#[cfg(test)]
mod tests {
    use num_bigint::BigInt;
    use num_rational::BigRational;

    use super::*;
    use crate::number::round;
    use crate::simd::slices::SliceList;

    fn packed<const WORDS: usize>(sum: &ExactSum<WORDS>) -> ExactSum<WORDS> {
        let mut bytes = Vec::new();
        sum.pack(&mut bytes);
        ExactSum::unpack(&mut &bytes[..])
    }

    fn sums(texts: &[String]) -> (Sum, SumOfSquares) {
        let mut sum = Sum::default();
        let mut squares = SumOfSquares::default();
        for text in texts.iter().collect::<SliceList>().slices().iter() {
            let value = Short::parse(text).unwrap();
            let digits = Digits::parse(text.bytes()).unwrap();
            match value.parts() {
                Some(_) if sum.add_short(value) => {}
                Some((units, scale)) => sum.add_units(units.into(), scale),
                None => sum.add(digits),
            }
            if value == Short::UNFIT { squares.add_product(digits, digits) } else { squares.add_squares(&[value]) }
        }
        (sum, squares)
    }

    #[test]
    fn sums_means_and_spreads_equal_those_of_big_fractions() {
        let mut rng = fastrand::Rng::with_seed(32);
        let mut estimated = 0;
        for round in 0..3000 {
            let largest = 10i64.pow(rng.u32(1..=17));
            let offset = if round % 3 == 0 { rng.i64(..10i64.pow(16)).rem_euclid(10i64.pow(16)) } else { 0 };
            let highest = rng.i32(-30..3);
            let lowest = highest - [0, 3, 20][rng.usize(..3)];
            let text = |_| format!("{}e{}", offset + rng.i64(-largest..largest), rng.i32(lowest..=highest));
            let texts: Vec<_> = (0..1 + round % 12).map(text).collect();

            let (mut sum, mut squares) = sums(&texts[..texts.len() / 2]);
            let (later_sum, later_squares) = sums(&texts[texts.len() / 2..]);
            sum.merge(packed(&later_sum));
            squares.merge(packed(&later_squares));
            assert_eq!(sum.heap_size(), sums(&texts).0.heap_size(), "{texts:?}");

            let fractions = texts.iter().map(|text| Digits::parse(text.as_bytes()).unwrap().to_fraction());
            let exact_sum: BigRational = fractions.clone().sum();
            let exact_squares: BigRational = fractions.map(|number| &number * &number).sum();
            let mut written = Vec::new();
            sum.write(&mut written);
            assert_eq!(Digits::parse(&written).unwrap().to_fraction(), exact_sum, "{texts:?}");
            assert_eq!(squares.total().digits().to_fraction(), exact_squares, "{texts:?}");

            let count = texts.len() as u128;
            let (numerator, denominator) = (&exact_sum / BigInt::from(count)).into_raw();
            assert_eq!(sum.divide(count), round::quotient(numerator, denominator), "{texts:?}");
            let Some(scatter) = squares.scatter(&sum, count) else { continue };
            let (numerator, denominator) = (exact_squares * BigInt::from(count) - &exact_sum * &exact_sum).into_raw();
            let root = round::square_root(numerator.clone(), denominator.clone());
            assert!(scatter.square_root().nearest().is_none_or(|nearest| nearest == root), "{texts:?}");
            if let Some(nearest) = scatter.nearest() {
                assert_eq!(nearest, round::quotient(numerator, denominator), "{texts:?}");
                estimated += 1;
            }
        }
        assert!(estimated > 2000, "{estimated}");
    }

    #[test]
    fn a_mean_halfway_between_two_doubles_goes_to_the_even_one() {
        let mean = |texts: [&str; 2]| sums(&texts.map(String::from)).0.divide(2);
        assert_eq!(mean(["9007199254740993", "9007199254740993"]), 9007199254740992.0);
        assert_eq!(mean(["18014398509481990", "0.0"]), 9007199254740996.0);
        assert_eq!(mean(["18014398509481986", "1e-30"]), 9007199254740994.0);
    }
}
