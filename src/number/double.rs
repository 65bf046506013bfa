//! Prints doubles in their shortest form.

use std::io::Write;

use super::Digits;

/// Writes what Rust's `Display` does, but for the sign of zero: the shortest digits, without an exponent.
pub(crate) fn write_double(number: f64, out: &mut Vec<u8>) {
    // Adding zero turns a negative zero into a plain one.
    let number = number + 0.0;
    let mut buffer = zmij::Buffer::new();
    let text = buffer.format(number).as_bytes();
    // Between two shortest forms that are equally near, zmij takes the even one and Rust the higher.
    if !number.is_finite() || text.len() > 15 && may_be_short_in_full(number) {
        // Writing to a vector cannot fail.
        let _ = write!(out, "{number}");
    } else if text[text.len().saturating_sub(5)..].contains(&b'e') {
        Digits::parse(text).expect("zmij prints numbers").write(out);
    } else {
        out.extend_from_slice(text.strip_suffix(b".0").unwrap_or(text));
    }
}

/// False only if the number's exact value has more than 18 significant digits.
fn may_be_short_in_full(number: f64) -> bool {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    let bits = number.abs().to_bits();
    let mantissa = bits & ((1 << FRACTION_BITS) - 1) | 1 << FRACTION_BITS;
    let binary_places = 1075 - (bits >> FRACTION_BITS) as i32 - mantissa.trailing_zeros() as i32;
    // Each binary place multiplies the digits of the odd part by five.
    let digits = || 5u64.checked_pow(binary_places as u32)?.checked_mul(mantissa >> mantissa.trailing_zeros());
    binary_places <= 0 || digits().is_some_and(|digits| digits < 10u64.pow(18))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prints_what_the_standard_library_does() {
        let mut rng = fastrand::Rng::with_seed(8);
        for round in 0..300_000 {
            let number = match round % 3 {
                0 => f64::from_bits(rng.u64(..)),
                1 => (rng.i64(..) >> rng.u32(..64)) as f64 / 2f64.powi(rng.i32(0..60)),
                _ => rng.i32(..) as f64 / 10f64.powi(rng.i32(-20..20)),
            };
            let mut text = Vec::new();
            write_double(number, &mut text);
            assert_eq!(String::from_utf8(text).unwrap(), (number + 0.0).to_string());
        }
    }
}
