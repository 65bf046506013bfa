//! An exact sum: one 128-bit integer for ordinary numbers, and limbs beside it for the others.

use super::limbs::Limbs;
use super::short::{POWERS_OF_TEN, SCALE_BITS};
use super::{Digits, Number, Short, varint};

/// An ordinary number has at most so many digits: in all, before the point and after it.
const MOST_DIGITS: i64 = 36;
const MOST_WHOLE: i64 = 20;
const MOST_PLACES: u32 = 18;

#[derive(Clone, Debug, Default)]
pub(crate) struct Sum {
    ordinary: Wide,
    rest: Option<Box<Rest>>,
}

/// Units above a scale, as in a [`Short`]. It asks for no padding around it.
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
struct Rest {
    outliers: Limbs,
    /// Ordinary numbers for which the units had no room. That depends on their order, so they are
    /// kept out of [`Sum::heap_size`]. It takes sums above 10^18.
    overflow: Limbs,
}

impl Sum {
    /// Adds `value` if that needs no more than the units. False if it was not added.
    #[inline(always)]
    pub fn add_short(&mut self, value: Short) -> bool {
        if let Some(units) = value.shifted_units(self.ordinary.scale()) {
            return self.add_shifted(units.into());
        }
        let Some((units, scale)) = value.parts() else { return false };
        match POWERS_OF_TEN.get(self.ordinary.scale().wrapping_sub(scale) as usize) {
            // Both fit in 64 bits, so the product is one instruction.
            Some(&power) => self.add_shifted(i128::from(units << SCALE_BITS) * i128::from(power)),
            None => scale <= MOST_PLACES && self.add_units(units.into(), scale),
        }
    }

    /// Adds units of the sum's own scale, which have been shifted past it.
    #[inline(always)]
    fn add_shifted(&mut self, units: i128) -> bool {
        units.checked_add(self.ordinary.0).map(|sum| self.ordinary = Wide(sum)).is_some()
    }

    #[inline]
    fn add_units(&mut self, units: i128, scale: u32) -> bool {
        if scale == self.ordinary.scale() {
            return self.add_shifted(units << SCALE_BITS);
        }
        let common = scale.max(self.ordinary.scale());
        let aligned = |units: i128, scale: u32| {
            (units << SCALE_BITS).checked_mul(POWERS_OF_TEN[(common - scale) as usize].into())
        };
        let sum = aligned(units, scale)
            .zip(aligned(self.ordinary.units(), self.ordinary.scale()))
            .and_then(|(a, b)| a.checked_add(b));
        sum.map(|sum| self.ordinary = Wide(sum | i128::from(common))).is_some()
    }

    #[inline]
    fn add_ordinary(&mut self, units: i128, scale: u32) {
        if !self.add_units(units, scale) {
            self.rest.get_or_insert_default().overflow.add(Digits::of_units(units, scale, &mut itoa::Buffer::new()));
        }
    }

    pub fn add(&mut self, number: Digits) {
        match number.to_units(MOST_DIGITS, MOST_PLACES.into()).filter(|_| number.point <= MOST_WHOLE) {
            Some((units, scale)) => self.add_ordinary(units, scale),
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
        if !(is_alike && self.add_shifted(other.ordinary.units() << SCALE_BITS)) {
            self.merge_unlike(other);
        }
    }

    fn merge_unlike(&mut self, other: Self) {
        self.add_ordinary(other.ordinary.units(), other.ordinary.scale());
        if let Some(other) = other.rest {
            let rest = self.rest.get_or_insert_default();
            rest.outliers.merge(&other.outliers);
            rest.overflow.merge(&other.overflow);
        }
    }

    pub fn total(&self) -> Number {
        let mut buffer = itoa::Buffer::new();
        let ordinary = Digits::of_units(self.ordinary.units(), self.ordinary.scale(), &mut buffer);
        let Some(rest) = &self.rest else { return ordinary.to_number() };
        let mut all = rest.outliers.clone();
        all.merge(&rest.overflow);
        all.add(ordinary);
        all.total()
    }

    /// The sum, if it is a whole number that a machine word holds.
    #[inline]
    pub fn to_integer(&self) -> Option<i64> {
        i64::try_from(self.ordinary.units()).ok().filter(|_| self.ordinary.scale() == 0 && self.rest.is_none())
    }

    /// Whether nothing but ordinary numbers were added, so that the sum is short.
    pub fn is_ordinary(&self) -> bool {
        self.rest.is_none()
    }

    /// Plainly: no exponent and no trailing zeros.
    #[inline(always)]
    pub fn write(&self, out: &mut Vec<u8>) {
        match self.to_integer() {
            Some(integer) => super::write_integer(integer, out),
            None => self.write_digits(out),
        }
    }

    fn write_digits(&self, out: &mut Vec<u8>) {
        if self.rest.is_some() {
            return self.total().digits().write(out);
        }
        Digits::of_units(self.ordinary.units(), self.ordinary.scale(), &mut itoa::Buffer::new()).write(out)
    }

    /// The exact quotient, rounded once to the nearest double. Infinite if no double holds it.
    pub fn divide(&self, divisor: u128) -> f64 {
        const EXACT: u128 = 1 << f64::MANTISSA_DIGITS;
        if self.rest.is_none()
            && let Some(divisor) = divisor.checked_mul(POWERS_OF_TEN[self.ordinary.scale() as usize] as u128)
            && self.ordinary.units().unsigned_abs().max(divisor) <= EXACT
        {
            return self.ordinary.units() as i64 as f64 / divisor as i64 as f64;
        }
        let (numerator, denominator) = self.total().digits().to_fraction().into_raw();
        super::round::quotient(numerator, denominator * divisor)
    }

    /// It depends on the numbers added, and not on their order: generous sizes for the box, and for a limb in its map.
    #[inline(always)]
    pub fn heap_size(&self) -> usize {
        self.rest.as_ref().map_or(0, |rest| rest.outliers.len().min(1) * 160 + rest.outliers.len() * 64)
    }

    /// A whole number from 0 up, which most sums are, is one even varint. Any other starts with an odd one.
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
        out.push((self.ordinary.scale() as u8) << 2 | u8::from(self.rest.is_some()) << 1 | 1);
        varint::write_signed(self.ordinary.units(), out);
        if let Some(rest) = &self.rest {
            rest.outliers.pack(out);
            rest.overflow.pack(out);
        }
    }

    #[inline(always)]
    pub fn unpack(bytes: &mut &[u8]) -> Self {
        let head = varint::read(bytes) as u64;
        if head & 1 == 0 {
            return Self { ordinary: Wide((head << (SCALE_BITS - 1)).into()), rest: None };
        }
        let units = varint::read_signed(bytes);
        let rest = (head & 2 != 0).then(|| Rest { outliers: Limbs::unpack(bytes), overflow: Limbs::unpack(bytes) });
        Self { ordinary: Wide(units << SCALE_BITS | i128::from(head >> 2)), rest: rest.map(Box::new) }
    }
}
