//! The one rounding at the end of an exact computation.

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::ToPrimitive;

/// The nearest double, or infinity if none holds it.
pub(crate) fn quotient(numerator: BigInt, denominator: BigInt) -> f64 {
    BigRational::new_raw(numerator, denominator).to_f64().unwrap_or(f64::INFINITY)
}

/// The double nearest to the square root of a quotient that is not negative.
pub(crate) fn square_root(numerator: BigInt, denominator: BigInt) -> f64 {
    // Scaled so that the whole part of the root has more bits than a double.
    let shift = (denominator.bits() + 128).saturating_sub(numerator.bits()).div_ceil(2);
    let scaled = numerator << (2 * shift);
    let root = (&scaled / &denominator).sqrt();
    // One more bit stands for all that was cut off, which decides a near tie.
    let is_inexact = &root * &root * denominator != scaled;
    quotient(root * 2 + u8::from(is_inexact), BigInt::from(2) << shift)
}
