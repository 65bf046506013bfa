//! Reads a [`Decimal`]: a sign, digits with an optional point, an exponent, and spaces around.

use num_bigint::BigInt;

use super::decimal::{Decimal, big_power_of_ten, shift};
use crate::slices::Piece;

/// The most digits on either side of the point, with the exponent applied. A double needs 1,074.
pub(crate) const MAX_DIGITS: usize = 10_000;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum NumberError {
    Syntax,
    TooLong,
}

impl Decimal {
    /// [`Decimal::parse`], with short cuts for the commonest numbers.
    #[inline(always)]
    pub fn parse_piece(text: Piece) -> Result<Self, NumberError> {
        match short_number(u64::from_le_bytes(*text.head()), text.len()) {
            Some((units, scale)) => Ok(Self::new(units.into(), scale)),
            None => Self::parse(text.bytes()),
        }
    }

    pub fn parse(mut text: &[u8]) -> Result<Self, NumberError> {
        while let [b' ', rest @ ..] | [rest @ .., b' '] = text {
            text = rest;
        }
        let (negative, text) = sign(text);
        let (whole, text) = digits(text);
        let (fraction, text) = text.strip_prefix(b".").map_or((&[][..], text), digits);
        if whole.is_empty() && fraction.is_empty() {
            return Err(NumberError::Syntax);
        }
        let scale = fraction.len() as i64 - exponent(text)?;

        let all_digits = || whole.iter().chain(fraction).map(|digit| digit - b'0');
        let significant = whole.len() + fraction.len() - all_digits().take_while(|&digit| digit == 0).count();
        if significant == 0 {
            return Ok(Self::default());
        }
        if scale.max(significant as i64 - scale) > MAX_DIGITS as i64 {
            return Err(NumberError::TooLong);
        }
        let (scale, zeros) = (scale.max(0) as u32, (-scale).max(0) as u32);
        if significant <= 38 {
            let units = if significant <= 19 {
                all_digits().fold(0, |units, digit| units * 10 + u64::from(digit)).into()
            } else {
                all_digits().fold(0, |units, digit| units * 10 + i128::from(digit))
            };
            if let Some(units) = shift(units, zeros) {
                return Ok(Self::new(if negative { -units } else { units }, scale));
            }
        }
        let units = all_digits().fold(BigInt::ZERO, |units, digit| units * 10u8 + digit) * big_power_of_ten(zeros);
        Ok(Self::from_big(if negative { -units } else { units }, scale))
    }
}

fn sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

fn digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

/// Saturates far above any line's length, so that the limit on digits still catches it.
fn exponent(text: &[u8]) -> Result<i64, NumberError> {
    let (negative, text) = match text {
        [] => return Ok(0),
        [b'e' | b'E', rest @ ..] => sign(rest),
        _ => return Err(NumberError::Syntax),
    };
    let (digits @ [_, ..], []) = digits(text) else { return Err(NumberError::Syntax) };
    let size = digits.iter().fold(0, |size, digit| (size * 10 + i64::from(digit - b'0')).min(1 << 40));
    Ok(if negative { -size } else { size })
}

/// The units and scale of the first `len` bytes of `word`, if they are only digits, or digits
/// with a minus and a point. All eight bytes are handled at once.
#[inline(always)]
fn short_number(word: u64, len: usize) -> Option<(i64, u32)> {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let non_digits = |digits: u64| (digits | digits.wrapping_add(EACH * 0x76)) & (EACH * 0x80);
    let word = word ^ (EACH * b'0' as u64);
    if len == 1 && (word as u8) < 10 {
        return Some((i64::from(word as u8), 0));
    }
    if !(2..=8).contains(&len) {
        return None;
    }
    // Shifting the text to the top of the word drops what follows it, and pads it with zeros.
    let digits = word << (64 - 8 * len);
    if non_digits(digits) == 0 {
        return Some((eight_digits(digits), 0));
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
    Some((if negative { -units } else { units }, scale))
}

/// Joins neighbouring digits, then neighbouring pairs, then the two halves.
#[inline(always)]
fn eight_digits(digits: u64) -> i64 {
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let halves = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (halves.wrapping_mul(10_000 << 32 | 1) >> 32) as i64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::slices::SliceList;

    fn printed(number: Result<Decimal, NumberError>) -> Result<String, NumberError> {
        let mut out = Vec::new();
        number?.write(&mut out);
        Ok(String::from_utf8(out).unwrap())
    }

    #[test]
    fn reads_each_form() {
        let forms =
            [("010", "10"), ("+.50", "0.5"), ("5.", "5"), (" -0.0 ", "0"), ("-12.5E-3", "-0.0125"), ("0e99999", "0")];
        for (text, plain) in forms {
            assert_eq!(printed(Decimal::parse(text.as_bytes())).as_deref(), Ok(plain));
        }
        for text in ["", " ", ".", "-", "1e", "e1", "1 2", "--1", "1,5", "0x10", "NaN", "1e1.5", "1\t"] {
            assert_eq!(printed(Decimal::parse(text.as_bytes())), Err(NumberError::Syntax), "{text}");
        }
    }

    #[test]
    fn the_limit_is_exact() {
        assert_eq!(printed(Decimal::parse(b"1e9999")).unwrap().len(), MAX_DIGITS);
        assert_eq!(printed(Decimal::parse(b"1e-10000")).unwrap().len(), MAX_DIGITS + 2);
        for text in ["1e10000", "1e-10001", "1e99999999999999999999999"] {
            assert_eq!(printed(Decimal::parse(text.as_bytes())), Err(NumberError::TooLong));
        }
    }

    #[test]
    fn short_cuts_equal_the_full_parser() {
        let mut rng = fastrand::Rng::with_seed(3);
        let alphabet = b"01234567890123456789..--+ /:\xb0\xff\0";
        let texts = (0..300_000)
            .map(|_| (0..rng.usize(..10)).map(|_| alphabet[rng.usize(..alphabet.len())]).collect::<Vec<u8>>());
        for text in texts.collect::<SliceList>().slices().iter() {
            assert_eq!(
                printed(Decimal::parse_piece(text)),
                printed(Decimal::parse(text.bytes())),
                "{:?}",
                text.bytes()
            );
        }
    }
}
