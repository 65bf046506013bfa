//! Reads decimal numbers of up to 17 significant digits, which is how programs print doubles.

/// `units / 10^places`.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) struct Decimal {
    pub units: i64,
    pub places: i32,
}

impl Decimal {
    /// What a vector kernel gives for a text that it leaves to [`Decimal::read`].
    pub const UNREAD: Self = Self { units: 0, places: i32::MIN };
    /// The units of a decimal are smaller than this, whatever their sign.
    pub const LIMIT: i64 = 10i64.pow(17);

    /// An optional minus, digits with an optional point, and an optional exponent. None for any other text, and for
    /// one that has too many digits.
    #[inline]
    pub fn read(text: &[u8]) -> Option<Self> {
        const LONGEST: usize = 64;
        let unsigned = text.strip_prefix(b"-").unwrap_or(text);
        let mut units = 0;
        let mut fraction_start = None;
        let mut end = 0;
        for &byte in unsigned.iter().take(LONGEST) {
            match byte {
                b'0'..=b'9' if units < Self::LIMIT / 10 => units = units * 10 + i64::from(byte - b'0'),
                b'.' if fraction_start.is_none() => fraction_start = Some(end + 1),
                _ => break,
            }
            end += 1;
        }
        let has_digits = end > usize::from(fraction_start.is_some());
        let places = fraction_start.map_or(0, |start| end - start) as i32 - exponent(&unsigned[end..])?;
        has_digits.then_some(Self { units: if unsigned.len() < text.len() { -units } else { units }, places })
    }
}

/// Reads what follows the digits: nothing, or an exponent of one or two digits.
#[inline(always)]
pub(super) fn exponent(text: &[u8]) -> Option<i32> {
    let (sign, tens, ones) = match *text {
        [] => return Some(0),
        [b'e' | b'E', sign @ (b'-' | b'+'), tens, ones] => (sign, tens, ones),
        [b'e' | b'E', sign @ (b'-' | b'+'), ones] => (sign, b'0', ones),
        [b'e' | b'E', tens, ones] => (b'+', tens, ones),
        [b'e' | b'E', ones] => (b'+', b'0', ones),
        _ => return None,
    };
    let size = 10 * i32::from(tens.wrapping_sub(b'0')) + i32::from(ones.wrapping_sub(b'0'));
    (tens.is_ascii_digit() & ones.is_ascii_digit()).then_some(if sign == b'-' { -size } else { size })
}
