//! A decimal number as its significant digits. Nothing here costs more for a larger exponent.

use std::cmp::Ordering;

use num_bigint::{BigInt, Sign};
use num_rational::BigRational;

/// The most digits on either side of the point, with the exponent applied. A double needs 1,074.
pub(crate) const MAX_DIGITS: usize = 10_000;
/// Digits that are written out may go this far past the limit, so that a sum can be read back.
const ROOM_FOR_CARRIES: usize = 100;
pub(crate) const MOST_WRITTEN: usize = MAX_DIGITS + ROOM_FOR_CARRIES;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum NumberError {
    Syntax,
    TooLong,
}

/// `0.DIGITS * 10^point`. The digits neither start nor end with a zero, and zero has none.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Digits<'a> {
    pub negative: bool,
    /// In two pieces, because in the text a point may lie between them.
    pieces: [&'a [u8]; 2],
    pub point: i64,
}

impl<'a> Digits<'a> {
    /// `whole.fraction * 10^exponent`, from ASCII digits.
    #[inline]
    pub fn new(negative: bool, whole: &'a [u8], fraction: &'a [u8], exponent: i64) -> Self {
        let leading = |digits: &[u8]| digits.iter().take_while(|&&digit| digit == b'0').count();
        let trailing = |digits: &[u8]| digits.iter().rev().take_while(|&&digit| digit == b'0').count();
        let mut whole = &whole[leading(whole)..];
        let mut fraction = &fraction[..fraction.len() - trailing(fraction)];
        let mut point = exponent + whole.len() as i64;
        if fraction.is_empty() {
            if whole.is_empty() {
                return Self::default();
            }
            whole = &whole[..whole.len() - trailing(whole)];
        } else if whole.is_empty() {
            point -= leading(fraction) as i64;
            fraction = &fraction[leading(fraction)..];
        }
        Self { negative, pieces: [whole, fraction], point }
    }

    /// `units / 10^scale`.
    #[inline]
    pub fn of_units(units: i128, scale: u32, buffer: &'a mut itoa::Buffer) -> Self {
        let digits = match u64::try_from(units.unsigned_abs()) {
            Ok(short) => buffer.format(short),
            Err(_) => buffer.format(units.unsigned_abs()),
        };
        Self::new(units < 0, digits.as_bytes(), &[], -i64::from(scale))
    }

    /// A sign, digits with an optional point, an exponent, and spaces around.
    pub fn parse(text: &'a [u8]) -> Result<Self, NumberError> {
        Self::parse_within(text, MAX_DIGITS)
    }

    pub fn parse_within(mut text: &'a [u8], limit: usize) -> Result<Self, NumberError> {
        while let [b' ', rest @ ..] | [rest @ .., b' '] = text {
            text = rest;
        }
        let Some((number, [])) = Self::split(text) else { return Err(NumberError::Syntax) };
        let has_exponent = || text.iter().any(|byte| matches!(byte, b'e' | b'E'));
        let is_too_high =
            number.point > limit as i64 && (number.point > (limit + ROOM_FOR_CARRIES) as i64 || has_exponent());
        if is_too_high || number.places() > limit as i64 {
            return Err(NumberError::TooLong);
        }
        Ok(number)
    }

    /// The number with which a text starts, at any length, and what follows it.
    #[inline]
    pub fn split(text: &'a [u8]) -> Option<(Self, &'a [u8])> {
        let (negative, text) = sign(text);
        let (whole, fraction, rest) = mantissa(text)?;
        let (exponent, rest) = exponent(rest).unwrap_or((0, rest));
        Some((Self::new(negative, whole, fraction, exponent), rest))
    }

    /// The same for a plain decimal, which has no plus and no exponent.
    #[inline]
    pub fn split_plain(text: &'a [u8]) -> Option<(Self, &'a [u8])> {
        let unsigned = text.strip_prefix(b"-");
        let (whole, fraction, rest) = mantissa(unsigned.unwrap_or(text))?;
        Some((Self::new(unsigned.is_some(), whole, fraction, 0), rest))
    }

    /// A plain decimal with nothing after it.
    pub fn parse_plain(text: &'a [u8]) -> Option<Self> {
        Self::split_plain(text).filter(|(_, rest)| rest.is_empty()).map(|(number, _)| number)
    }

    /// False if the exponent was too large to be read, or to be written by [`Digits::write_ordered`].
    pub fn has_exact_point(self) -> bool {
        self.point.abs() <= 1 << 30
    }

    /// Whether [`Digits::parse`] takes what [`Digits::write`] prints.
    pub fn can_be_read_back(self) -> bool {
        self.point <= MOST_WRITTEN as i64
    }

    #[inline]
    pub fn len(self) -> usize {
        self.pieces[0].len() + self.pieces[1].len()
    }

    /// The digits after the point. Negative for a whole number that ends in zeros.
    pub fn places(self) -> i64 {
        self.len() as i64 - self.point
    }

    /// The digits, each as a number from 0 to 9.
    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = u8> + use<'a> {
        self.pieces[0].iter().chain(self.pieces[1]).map(|digit| digit - b'0')
    }

    /// Units and a scale, if they have at most so many digits and places. 38 digits fit an `i128`.
    pub fn to_units(self, most_digits: i64, most_places: i64) -> Option<(i128, u32)> {
        let places = self.places().max(0);
        let zeros = (-self.places()).max(0);
        (places <= most_places && self.len() as i64 + zeros <= most_digits).then(|| {
            let units = self.iter().fold(0, |units, digit| units * 10 + i128::from(digit)) * 10i128.pow(zeros as u32);
            (if self.negative { -units } else { units }, places as u32)
        })
    }

    /// The digits as a whole number, with the sign.
    pub(super) fn significand(self) -> BigInt {
        let sign = if self.negative { Sign::Minus } else { Sign::Plus };
        BigInt::from_radix_be(sign, &self.iter().collect::<Vec<_>>(), 10).unwrap_or_default()
    }

    /// The number as a fraction, which is not in lowest terms.
    pub fn to_fraction(self) -> BigRational {
        let power = |exponent: i64| BigInt::from(10).pow(exponent.max(0) as u32);
        BigRational::new_raw(self.significand() * power(-self.places()), power(self.places()))
    }

    pub fn compare(self, other: Digits) -> Ordering {
        let sign = |number: Digits| if number.negative { -1 } else { i8::from(number.len() > 0) };
        sign(self).cmp(&sign(other)).then_with(|| {
            let by_size = self.point.cmp(&other.point).then_with(|| self.iter().cmp(other.iter()));
            if self.negative { by_size.reverse() } else { by_size }
        })
    }

    /// Writes the number with no exponent and no trailing zeros.
    pub fn write(self, out: &mut Vec<u8>) {
        out.extend(self.negative.then_some(b'-'));
        let start = out.len();
        let zeros = (1 - self.point).max(0) as usize;
        out.resize(start + zeros, b'0');
        self.pieces.iter().for_each(|piece| out.extend_from_slice(piece));
        let point = start + self.point.max(1) as usize;
        if point < out.len() { out.insert(point, b'.') } else { out.resize(point, b'0') }
    }

    /// As [`Digits::write`], but uses an exponent in place of a long run of zeros.
    pub fn write_briefly(self, out: &mut Vec<u8>) {
        if self.places() > -40 && self.point > -40 {
            return self.write(out);
        }
        Self { point: self.len() as i64, ..self }.write(out);
        out.push(b'e');
        super::write_integer(-self.places(), out);
    }

    pub fn to_number(self) -> Number {
        Number { negative: self.negative, digits: self.pieces.concat().into(), point: self.point }
    }
}

/// [`Digits`] that are owned.
#[derive(Clone, Debug)]
pub(crate) struct Number {
    negative: bool,
    digits: Box<[u8]>,
    point: i64,
}

impl Number {
    pub fn digits(&self) -> Digits<'_> {
        Digits { negative: self.negative, pieces: [&self.digits, &[]], point: self.point }
    }
}

fn sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

#[inline]
fn digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

/// The digits before and after a point, of which there is at least one, and what follows them.
#[inline]
fn mantissa(text: &[u8]) -> Option<(&[u8], &[u8], &[u8])> {
    let (whole, text) = digits(text);
    let (fraction, rest) = text.strip_prefix(b".").map_or((&[][..], text), digits);
    (whole.len() + fraction.len() > 0).then_some((whole, fraction, rest))
}

/// Saturates far above any line's length, so that the limit on digits still catches it.
#[inline]
fn exponent(text: &[u8]) -> Option<(i64, &[u8])> {
    let [b'e' | b'E', text @ ..] = text else { return None };
    let (negative, text) = sign(text);
    let (digits @ [_, ..], rest) = digits(text) else { return None };
    let size = digits.iter().fold(0, |size, digit| (size * 10 + i64::from(digit - b'0')).min(1 << 40));
    Some((if negative { -size } else { size }, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(text: &str) -> Result<String, NumberError> {
        let mut out = Vec::new();
        Digits::parse(text.as_bytes())?.write(&mut out);
        Ok(String::from_utf8(out).unwrap())
    }

    #[test]
    fn reads_each_form() {
        let forms =
            [("010", "10"), ("+.50", "0.5"), ("5.", "5"), (" -0.0 ", "0"), ("-12.5E-3", "-0.0125"), ("0e99999", "0")];
        for (text, plain) in forms {
            assert_eq!(printed(text).as_deref(), Ok(plain));
        }
        for text in ["", " ", ".", "-", "1e", "e1", "1 2", "--1", "1,5", "0x10", "NaN", "1e1.5", "1\t"] {
            assert_eq!(printed(text), Err(NumberError::Syntax), "{text}");
        }
    }

    #[test]
    fn the_limit_is_exact() {
        assert_eq!(printed("1e9999").unwrap().len(), MAX_DIGITS);
        assert_eq!(printed("1e-10000").unwrap().len(), MAX_DIGITS + 2);
        for text in ["1e10000", "1e-10001", "1e99999999999999999999999"] {
            assert_eq!(printed(text), Err(NumberError::TooLong));
        }
    }
}
