//! Reads a [`Decimal`]: a sign, digits with an optional point, an exponent, and spaces around.

use num_bigint::BigInt;

use super::decimal::{Decimal, big_power_of_ten, shift};

/// The most digits on either side of the point, with the exponent applied. A double needs 1,074.
pub(crate) const MAX_DIGITS: usize = 10_000;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum NumberError {
    Syntax,
    TooLong,
}

impl Decimal {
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

#[cfg(test)]
mod tests {
    use super::*;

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
}
