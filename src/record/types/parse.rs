//! Reads cells as the engines print them. What is not exactly of its type is refused, never rounded.

use std::str::FromStr;

use jiff::civil::Date;
use jiff::fmt::temporal::Pieces;

use super::value::EPOCH;
use super::{ColumnType, TypedValue};
use crate::number::Digits;

impl ColumnType {
    /// Parses a text cell as this type. None if it is not one. Spaces around the cell are ignored, unless the type is
    /// text.
    #[inline(always)]
    pub(crate) fn parse(self, cell: &[u8]) -> Option<TypedValue<'_>> {
        let trimmed = cell.trim_ascii();
        Some(match self {
            Self::String => TypedValue::String(cell),
            Self::Varchar => TypedValue::Varchar(cell),
            Self::Boolean if trimmed.eq_ignore_ascii_case(b"true") => TypedValue::Boolean(true),
            Self::Boolean => trimmed.eq_ignore_ascii_case(b"false").then_some(TypedValue::Boolean(false))?,
            Self::TinyInt => TypedValue::TinyInt(number(trimmed)?),
            Self::SmallInt => TypedValue::SmallInt(number(trimmed)?),
            Self::Int => TypedValue::Int(number(trimmed)?),
            Self::BigInt => TypedValue::BigInt(number(trimmed)?),
            Self::Float => TypedValue::Float(number(trimmed)?),
            Self::Double => TypedValue::Double(number(trimmed)?),
            Self::Decimal { precision, scale } => {
                let unscaled = unscaled(trimmed, scale).filter(|units| units.abs() < 10i128.pow(precision.into()))?;
                TypedValue::Decimal { unscaled, precision, scale }
            }
            Self::Date => date(trimmed)?,
            Self::Timestamp => timestamp(trimmed)?,
            Self::Uuid => TypedValue::Uuid(uuid(trimmed)?),
        })
    }
}

fn number<T: FromStr>(text: &[u8]) -> Option<T> {
    str::from_utf8(text).ok()?.parse().ok()
}

/// The decimal times ten to the power of `scale`. None if that is not a whole number. Exponents are allowed, since Java
/// prints small decimals as `1E-7`.
fn unscaled(text: &[u8], scale: u8) -> Option<i128> {
    let mut number = Digits::parse(text).ok()?;
    number.point += if number.len() == 0 { 0 } else { scale.into() };
    number.to_units(ColumnType::MOST_DIGITS.into(), 0).map(|(units, _)| units)
}

/// Parses a date, and perhaps a time, with hyphens. ISO 8601 also allows `20240101`, but that is far more likely to be
/// an int.
fn calendar_pieces(text: &[u8]) -> Option<Pieces<'_>> {
    Pieces::parse(text).ok().filter(|pieces| text.get(4) == Some(&b'-') && pieces.time_zone_annotation().is_none())
}

fn date(text: &[u8]) -> Option<TypedValue<'static>> {
    let whole = |digits: &[u8]| {
        digits.iter().try_fold(0, |number, digit| digit.is_ascii_digit().then(|| 10 * number + i16::from(digit - b'0')))
    };
    let &[y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2] = text else { return None };
    let date = Date::new(whole(&[y1, y2, y3, y4])?, whole(&[m1, m2])? as i8, whole(&[d1, d2])? as i8).ok()?;
    Some(TypedValue::Date((date.duration_since(EPOCH.date()).as_hours() / 24) as i32))
}

fn timestamp(text: &[u8]) -> Option<TypedValue<'static>> {
    let pieces = calendar_pieces(text)?;
    let nanos = pieces.date().to_datetime(pieces.time().unwrap_or_default()).duration_since(EPOCH).as_nanos();
    Some(TypedValue::Timestamp { nanos, offset: pieces.to_numeric_offset().map(|offset| offset.seconds()) })
}

fn uuid(text: &[u8]) -> Option<u128> {
    <&[u8; 36]>::try_from(text).ok()?.iter().enumerate().try_fold(0, |bits, (at, &byte)| match at {
        8 | 13 | 18 | 23 => (byte == b'-').then_some(bits),
        _ => Some(bits << 4 | u128::from(char::from(byte).to_digit(16)?)),
    })
}
