//! Numbers as Java's `Long` and `Double` read and print them.

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::ToPrimitive;

use crate::java::unicode;

/// The zero of each run of ten decimal digits that fits in a Java `char`.
const ZEROS: [u16; 37] = [
    0x30, 0x660, 0x6f0, 0x7c0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66, 0xde6, 0xe50, 0xed0,
    0xf20, 0x1040, 0x1090, 0x17e0, 0x1810, 0x1946, 0x19d0, 0x1a80, 0x1a90, 0x1b50, 0x1bb0, 0x1c40, 0x1c50, 0xa620,
    0xa8d0, 0xa900, 0xa9d0, 0xa9f0, 0xaa50, 0xabf0, 0xff10,
];

/// `Long.parseLong`, which takes the digits of any script.
pub(crate) fn parse_long(text: &[u8]) -> Option<i64> {
    let (sign, digits) = match text {
        [b'-', digits @ ..] => (-1, digits),
        [b'+', digits @ ..] => (1, digits),
        digits => (1, digits),
    };
    if digits.is_empty() {
        return None;
    }
    // Eighteen digits cannot overflow.
    if digits.len() <= 18 && digits.iter().all(u8::is_ascii_digit) {
        return Some(sign * digits.iter().fold(0, |number, digit| number * 10 + i64::from(digit - b'0')));
    }
    unicode::chars(digits).try_fold(0i64, |number, character| {
        let mut values = ZEROS.iter().map(|&zero| u32::from(character).wrapping_sub(zero.into()));
        number.checked_mul(10)?.checked_add(sign * i64::from(values.find(|&value| value < 10)?))
    })
}

/// `Integer.parseInt`.
pub(crate) fn parse_int(text: &[u8]) -> Option<i32> {
    parse_long(text)?.try_into().ok()
}

/// `Double.parseDouble`.
pub(crate) fn parse_double(text: &[u8]) -> Option<f64> {
    let text = str::from_utf8(text).ok()?.trim_matches(|character| character <= ' ');
    let size = match text.strip_prefix(['+', '-']).unwrap_or(text) {
        "NaN" => f64::NAN,
        "Infinity" => f64::INFINITY,
        unsigned => {
            let number = unsigned.strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(unsigned);
            match number.as_bytes() {
                [b'0', b'x' | b'X', ..] => parse_hex_double(&number[2..])?,
                [b'0'..=b'9' | b'.', ..] => number.parse().ok()?,
                _ => return None,
            }
        }
    };
    Some(if text.starts_with('-') { -size } else { size })
}

fn parse_hex_double(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let exponent_digits = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
    if !digits.bytes().all(|digit| digit.is_ascii_hexdigit())
        || !exponent_digits.bytes().all(|digit| digit.is_ascii_digit())
    {
        return None;
    }
    let units = BigInt::parse_bytes(digits.as_bytes(), 16)?;
    // Past this the result is zero or infinite, and the shifts below would only waste memory.
    let reach = units.bits() as f64 + 1100.0;
    let exponent = (exponent.parse::<f64>().ok()? - 4.0 * fraction.len() as f64).clamp(-reach, reach) as i64;
    BigRational::new_raw(units << exponent.max(0), BigInt::from(1) << (-exponent).max(0)).to_f64()
}

/// `Double.toString` since JDK 19: the closest of the shortest decimals, of two digits or more.
pub(crate) fn write_double(number: f64, out: &mut Vec<u8>) {
    if number.is_sign_negative() && !number.is_nan() {
        out.push(b'-');
    }
    let size = number.abs();
    if !size.is_finite() {
        return out.extend_from_slice(if size.is_nan() { b"NaN" } else { b"Infinity" });
    }
    let mut buffer = zmij::Buffer::new();
    let mut text = buffer.format_finite(size);
    // Java prints at least two digits. The second tells something only where doubles are as sparse as the least are.
    let two_digits;
    if size.is_subnormal() && !text.contains('.') {
        two_digits = format!("{size:.1e}");
        text = &two_digits;
    }
    let mut digits = super::Digits::parse(text.as_bytes()).expect("a finite double prints as a number");
    let is_plain = size == 0.0 || (1e-3..1e7).contains(&size);
    let exponent = digits.point - 1;
    if !is_plain {
        digits.point = 1;
    }
    digits.write(out);
    if digits.places() <= 0 {
        out.extend_from_slice(b".0");
    }
    if !is_plain {
        out.push(b'E');
        super::write_integer(exponent, out);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles_print_as_current_jdks_print_them() {
        let cases = [
            ("3", "3.0"),
            ("-0", "-0.0"),
            ("9999999", "9999999.0"),
            ("1e7", "1.0E7"),
            (".001", "0.001"),
            ("1e-4", "1.0E-4"),
            ("2e23", "2.0E23"),
            ("0x1p-1074", "4.9E-324"),
            ("1e-323", "9.9E-324"),
            (" 0x1.8p3f\t", "12.0"),
            ("-1e999", "-Infinity"),
            ("-NaN", "NaN"),
        ];
        for (text, java) in cases {
            let mut out = Vec::new();
            write_double(parse_double(text.as_bytes()).unwrap(), &mut out);
            assert_eq!(out, java.as_bytes(), "{text}");
        }
    }
}
