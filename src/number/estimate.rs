//! Arithmetic in pairs of doubles ("double-double"), with a bound on the error.
//!
//! About 100 bits nearly always decide which double is nearest to an exact result, and they cost far less than big
//! integers do. Where they do not decide, [`Estimate::nearest`] says so.

use std::ops::{Div, Mul};

use super::fixed::WIDE_POWERS_OF_TEN;

/// A generous bound on the relative error of one operation, which is a few times 2^-106.
const ROUNDING: f64 = 1.0 / (1u128 << 98) as f64;
/// The bounds leave out products of errors, so they hold only while errors are small.
const LARGEST_ERROR: f64 = 1.0 / (1u64 << 56) as f64;

/// The number `high + low`, where `high` is the double nearest to that sum. All numbers must be zero or lie
/// between 2^-900 and 2^900 in size, as those do that come from fixed-point sums.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    high: f64,
    low: f64,
    /// A bound on the relative error.
    error: f64,
}

impl Estimate {
    /// `small` is not larger in size than `large`. `error` is that of the operands.
    #[inline(always)]
    fn of_sum(large: f64, small: f64, error: f64) -> Self {
        let high = large + small;
        Self { high, low: small - (high - large), error: error + ROUNDING }
    }

    /// From a sign and a size whose lowest word is first.
    #[inline]
    pub(super) fn of_words(is_negative: bool, words: &[u64]) -> Self {
        const BITS: u32 = f64::MANTISSA_DIGITS;
        let Some(top) = words.iter().rposition(|&word| word != 0) else { return Self::of_sum(0.0, 0.0, 0.0) };
        let below = |distance: usize| u128::from(top.checked_sub(distance).map_or(0, |at| words[at]));
        let zeros = words[top].leading_zeros();
        let bits = (below(0) << 64 | below(1)) << zeros | below(2) >> (64 - zeros);
        let power_of_two =
            |exponent: i32| f64::from_bits(u64::from(is_negative) << 63 | ((1023 + exponent) as u64) << 52);
        let exponent = 64 * (top as i32 + 1) - (zeros + BITS) as i32;
        let high = (bits >> (128 - BITS)) as i64 as f64 * power_of_two(exponent);
        let low = (bits << BITS >> (128 - BITS)) as i64 as f64 * power_of_two(exponent - BITS as i32);
        Self::of_sum(high, low, 0.0)
    }

    #[inline]
    pub fn of_count(count: u128) -> Self {
        Self::of_words(false, &[count as u64, (count >> 64) as u64])
    }

    /// `units / 10^scale`.
    #[inline]
    pub(super) fn of_units(units: i128, scale: u32) -> Self {
        let size = units.unsigned_abs();
        Self::of_words(units < 0, &[size as u64, (size >> 64) as u64]).scaled_down(scale)
    }

    #[inline]
    pub(super) fn scaled_down(self, places: u32) -> Self {
        if places == 0 { self } else { self / Self::of_words(false, &WIDE_POWERS_OF_TEN[places as usize]) }
    }

    /// None unless the difference is surely above zero.
    pub(super) fn excess_over(self, other: Self) -> Option<Self> {
        let high = self.high - other.high;
        let taken = high - self.high;
        let lost = (self.high - (high - taken)) - (other.high + taken);
        let low = lost + (self.low - other.low);
        let error = (self.high.abs() * (self.error + ROUNDING) + other.high.abs() * (other.error + ROUNDING)) / high;
        (high > 0.0 && error < LARGEST_ERROR).then(|| Self::of_sum(high, low, 2.0 * error))
    }

    /// The number must not be negative.
    pub fn square_root(self) -> Self {
        if self.high == 0.0 {
            return self;
        }
        let root = self.high.sqrt();
        let (square, rest) = exact_product(root, root);
        Self::of_sum(root, (self.high - square - rest + self.low) / (2.0 * root), self.error)
    }

    /// The double nearest to the exact number, unless the error leaves that open.
    pub fn nearest(self) -> Option<f64> {
        let margin = self.high * self.error;
        let rounds_alike = |offset: f64| self.high + (self.low + offset) == self.high;
        (rounds_alike(margin) && rounds_alike(-margin)).then_some(self.high)
    }
}

impl Mul for Estimate {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        let (product, rest) = exact_product(self.high, other.high);
        Self::of_sum(product, rest + (self.high * other.low + self.low * other.high), self.error + other.error)
    }
}

impl Div for Estimate {
    type Output = Self;

    #[inline]
    fn div(self, divisor: Self) -> Self {
        let quotient = self.high / divisor.high;
        let (product, rest) = exact_product(quotient, divisor.high);
        let remainder = self.high - product - rest + self.low - quotient * divisor.low;
        Self::of_sum(quotient, remainder / divisor.high, self.error + divisor.error)
    }
}

/// The rounded product and what the rounding lost, by Dekker's method. Not every processor has a fused multiply-add.
#[inline(always)]
fn exact_product(left: f64, right: f64) -> (f64, f64) {
    let halves = |number: f64| {
        let spread = number * f64::from((1 << 27) + 1);
        let high = spread - (spread - number);
        (high, number - high)
    };
    let (left_high, left_low) = halves(left);
    let (right_high, right_low) = halves(right);
    let product = left * right;
    (product, left_high * right_high - product + left_high * right_low + left_low * right_high + left_low * right_low)
}
