//! Exact decimal arithmetic: 128-bit integers while they last, big numbers beyond.

use std::borrow::Cow;
use std::cmp::Ordering;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive};

use super::Short;

/// `units / 10^scale`.
#[derive(Clone, Debug)]
pub(crate) enum Decimal {
    Small { units: Units, scale: u32 },
    Big { units: Box<BigInt>, scale: u32 },
}

/// An `i128` that does not pad a [`Decimal`] from 24 bytes to 32.
#[derive(Clone, Copy, Debug)]
#[repr(Rust, packed(8))]
pub(crate) struct Units(i128);

const POWERS_OF_TEN: [i128; 39] = {
    let mut powers = [1; 39];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

impl Default for Decimal {
    fn default() -> Self {
        Self::new(0, 0)
    }
}

impl Decimal {
    #[inline(always)]
    pub fn new(units: i128, scale: u32) -> Self {
        Self::Small { units: Units(units), scale }
    }

    pub(super) fn from_big(units: BigInt, scale: u32) -> Self {
        match units.to_i128() {
            Some(units) => Self::new(units, scale),
            None => Self::Big { units: Box::new(units), scale },
        }
    }

    /// Adds `other` if that leaves the scale as it is and needs no big number.
    #[inline(always)]
    pub fn add_short(&mut self, other: Short) -> bool {
        if let Self::Small { units, scale } = self
            && let Some(sum) = short_units(other, *scale).and_then(|other| other.checked_add(units.0))
        {
            *units = Units(sum);
            return true;
        }
        false
    }

    /// Compares, if `other` has no more places than this.
    #[inline(always)]
    pub fn compare_short(&self, other: Short) -> Option<Ordering> {
        let &Self::Small { units: Units(units), scale } = self else { return None };
        Some(units.cmp(&short_units(other, scale)?))
    }

    pub fn add(&mut self, other: &Self) {
        if let Some((left, right, scale)) = self.aligned(other)
            && let Some(sum) = left.checked_add(right)
            && let Self::Small { units, scale: own_scale } = self
        {
            (*units, *own_scale) = (Units(sum), scale);
        } else {
            self.add_big(other);
        }
    }

    #[cold]
    fn add_big(&mut self, other: &Self) {
        let scale = self.scale().max(other.scale());
        *self = Self::from_big(&*self.big_units(scale) + &*other.big_units(scale), scale);
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        match self.aligned(other) {
            Some((left, right, _)) => left.cmp(&right),
            None => self.compare_big(other),
        }
    }

    #[cold]
    fn compare_big(&self, other: &Self) -> Ordering {
        let scale = self.scale().max(other.scale());
        self.big_units(scale).cmp(&other.big_units(scale))
    }

    /// Both numbers' units at their common scale, if machine integers hold them.
    fn aligned(&self, other: &Self) -> Option<(i128, i128, u32)> {
        let (&Self::Small { units: left, scale }, &Self::Small { units: right, scale: right_scale }) = (self, other)
        else {
            return None;
        };
        if scale == right_scale {
            Some((left.0, right.0, scale))
        } else if scale > right_scale {
            Some((left.0, shift(right.0, scale - right_scale)?, scale))
        } else {
            Some((shift(left.0, right_scale - scale)?, right.0, right_scale))
        }
    }

    fn scale(&self) -> u32 {
        let (Self::Small { scale, .. } | Self::Big { scale, .. }) = self;
        *scale
    }

    fn big_units(&self, scale: u32) -> Cow<'_, BigInt> {
        let units = match self {
            Self::Small { units, .. } => Cow::Owned(BigInt::from(units.0)),
            Self::Big { units, .. } => Cow::Borrowed(&**units),
        };
        match scale - self.scale() {
            0 => units,
            places => Cow::Owned(&*units * big_power_of_ten(places)),
        }
    }

    /// The exact quotient, rounded once to the nearest double. Infinite if no double holds it.
    pub fn divide(&self, divisor: u128) -> f64 {
        const EXACT: u128 = 1 << f64::MANTISSA_DIGITS;
        if let &Self::Small { units: Units(units), scale } = self
            && let Some(divisor) = i128::try_from(divisor).ok().and_then(|divisor| shift(divisor, scale))
            && units.unsigned_abs().max(divisor.unsigned_abs()) <= EXACT
        {
            return units as i64 as f64 / divisor as i64 as f64;
        }
        let units = self.big_units(self.scale()).into_owned();
        BigRational::new_raw(units, big_power_of_ten(self.scale()) * divisor).to_f64().unwrap_or(f64::INFINITY)
    }

    #[inline(always)]
    pub fn heap_size(&self) -> usize {
        match self {
            Self::Small { .. } => 0,
            Self::Big { units, .. } => 96 + units.bits() as usize / 8,
        }
    }

    /// Plainly: no exponent and no trailing zeros.
    pub fn write(&self, out: &mut Vec<u8>) {
        let mut buffer = itoa::Buffer::new();
        match *self {
            Self::Small { units: Units(units), scale } => {
                let magnitude = units.unsigned_abs();
                let digits = match u64::try_from(magnitude) {
                    Ok(short) => buffer.format(short),
                    Err(_) => buffer.format(magnitude),
                };
                write_digits(units < 0, digits, scale, out);
            }
            Self::Big { ref units, scale } => {
                write_digits(units.is_negative(), &units.magnitude().to_string(), scale, out)
            }
        }
    }
}

#[inline(always)]
fn short_units(short: Short, scale: u32) -> Option<i128> {
    let (units, own_scale) = short.parts()?;
    // These powers fit in 64 bits, so the product is one instruction.
    let power = *POWERS_OF_TEN[..19].get(scale.wrapping_sub(own_scale) as usize)?;
    Some(i128::from(units) * i128::from(power as i64))
}

/// `units * 10^places`.
pub(super) fn shift(units: i128, places: u32) -> Option<i128> {
    units.checked_mul(*POWERS_OF_TEN.get(places as usize)?)
}

pub(super) fn big_power_of_ten(exponent: u32) -> BigInt {
    BigInt::from(10).pow(exponent)
}

fn write_digits(negative: bool, digits: &str, scale: u32, out: &mut Vec<u8>) {
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(scale as usize));
    if negative {
        out.push(b'-');
    }
    out.extend_from_slice(if whole.is_empty() { b"0" } else { whole.as_bytes() });
    let significant = fraction.trim_end_matches('0');
    if !significant.is_empty() {
        out.push(b'.');
        out.resize(out.len() + scale as usize - fraction.len(), b'0');
        out.extend_from_slice(significant.as_bytes());
    }
}
