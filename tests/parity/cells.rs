//! Seeded cells of each type, as values and as the engines print them.

use fastrand::Rng;
use jiff::SignedDuration;
use jiff::civil::{DateTime, datetime};
use partcomb::TypedValue;

use crate::keys::{self, Alphabet, pick};

pub const NULL: &str = r"\N";

/// 0001-01-01 and 10000-01-01, the ends of the engines' calendars, in seconds since 1970.
const YEARS: std::ops::Range<i64> = -62_135_596_800..253_402_300_800;
const YEAR_1583: i64 = -12_212_553_600;

#[derive(Clone)]
pub struct Cell {
    pub text: Vec<u8>,
    /// None for text, whose value borrows its bytes.
    value: Option<TypedValue<'static>>,
}

impl Cell {
    pub fn value(&self, kind: &str) -> TypedValue<'_> {
        let text = if kind == "varchar" { TypedValue::Varchar } else { TypedValue::String };
        self.value.unwrap_or(text(&self.text))
    }
}

/// How a column's timestamps are written.
#[derive(Clone, Copy)]
pub enum Times {
    /// With any offset or none, to the microsecond.
    Zoned,
    /// With no offset, to the nanosecond.
    Local,
    /// With this offset, to the nanosecond, from 1583 on.
    At(i32),
}

pub fn cell(rng: &mut Rng, kind: &str, times: Times) -> Cell {
    let (value, text) = match kind {
        _ if rng.u8(..16) == 0 => (TypedValue::Null, NULL.to_owned()),
        "string" | "varchar" => return text(rng),
        "boolean" => {
            let truth = rng.bool();
            (TypedValue::Boolean(truth), if rng.bool() { truth.to_string() } else { truth.to_string().to_uppercase() })
        }
        "tinyint" => integer(rng, 8, |number| TypedValue::TinyInt(number as i8)),
        "smallint" => integer(rng, 16, |number| TypedValue::SmallInt(number as i16)),
        "int" => integer(rng, 32, |number| TypedValue::Int(number as i32)),
        "bigint" => integer(rng, 64, TypedValue::BigInt),
        "float" => {
            let number = if rng.bool() { real(rng) as f32 } else { f32::from_bits(rng.u32(..)) };
            (TypedValue::Float(number), as_java_prints(format!("{number:?}")))
        }
        "double" => {
            let number = real(rng);
            (TypedValue::Double(number), as_java_prints(format!("{number:?}")))
        }
        "date" => {
            let days = seconds(rng, YEARS.start).div_euclid(86_400);
            (TypedValue::Date(days as i32), clock(days * 86_400, 0).date().to_string())
        }
        "timestamp" => timestamp(rng, times),
        "uuid" => uuid(rng),
        _ => decimal(rng, kind),
    };
    Cell { text: text.into(), value: Some(value) }
}

fn text(rng: &mut Rng) -> Cell {
    let alphabet = pick(rng, &[Alphabet::Ascii, Alphabet::Utf8]);
    let mut text = keys::text_up_to(rng, alphabet, 13);
    text.retain(|&byte| byte != b'\\');
    Cell { text, value: None }
}

fn integer(rng: &mut Rng, bits: u32, typed: fn(i64) -> TypedValue<'static>) -> (TypedValue<'static>, String) {
    let largest = i64::MAX >> (64 - bits);
    let number = match rng.u8(..8) {
        0 => pick(rng, &[0, 1, -1, largest, -largest, -largest - 1]),
        1 => (10i64.pow(rng.u32(..19)) - rng.i64(0..=1)).min(largest),
        _ => rng.i64(..) >> rng.u32(64 - bits..64),
    };
    let text = match rng.u8(..64) {
        0 => format!("{number:+}"),
        1 => format!("{number:022}"),
        _ => number.to_string(),
    };
    (typed(number), text)
}

fn real(rng: &mut Rng) -> f64 {
    const EDGES: [f64; 9] =
        [0.0, 1.0, f64::NAN, f64::INFINITY, f64::MAX, 5e-324, 2147483648.0, 9.223372036854776e18, 0.1];
    let size = match rng.u8(..5) {
        0 => pick(rng, &EDGES),
        1 => (rng.u64(..) >> rng.u8(..64)) as f64,
        2 => f64::from(rng.u32(..100_000)) / pick(rng, &[8.0, 100.0]),
        _ => f64::from_bits(rng.u64(..)),
    };
    if rng.bool() { size } else { -size }
}

fn as_java_prints(number: String) -> String {
    number.replace("inf", "Infinity").replace('e', "E")
}

fn decimal(rng: &mut Rng, kind: &str) -> (TypedValue<'static>, String) {
    let (precision, scale) = kind["decimal(".len()..kind.len() - 1].split_once(',').unwrap();
    let (precision, scale): (u8, u8) = (precision.parse().unwrap(), scale.parse().unwrap());
    let limit = 10i128.pow(precision.into());
    let size = match rng.u8(..6) {
        0 => pick(rng, &[0, 1, 127, 128, 129, 32_768, 1 << 32, 1 << 63, 1 << 64, limit - 1]) % limit,
        1 => {
            let step = 10i128.pow(rng.u32(..u32::from(precision)));
            rng.i128(0..limit) / step * step
        }
        _ => rng.i128(0..limit) >> rng.u32(..=limit.ilog2()),
    };
    let (unscaled, places) = (if rng.bool() { size } else { -size }, usize::from(scale));
    let (sign, digits) = (if unscaled < 0 { "-" } else { "" }, format!("{size:00$}", places + 1));
    let (whole, fraction) = digits.split_at(digits.len() - places);
    let text = match rng.u8(..4) {
        0 => format!("{unscaled}E-{scale}"),
        1 => format!("{sign}{whole}.{}", fraction.trim_end_matches('0')),
        _ => format!("{sign}{whole}.{fraction}"),
    };
    (TypedValue::Decimal { unscaled, precision, scale }, text.trim_end_matches('.').to_owned())
}

fn seconds(rng: &mut Rng, earliest: i64) -> i64 {
    match rng.u8(..4) {
        0 => pick(rng, &[0, -1, 1 << 31, (1 << 31) - 1, -1 << 31, 1 << 32, earliest, YEARS.end - 1, 951_782_400]),
        1 => rng.i64(earliest..YEARS.end),
        _ => rng.i64(0..1 << 31),
    }
}

fn clock(seconds: i64, nanos: i32) -> DateTime {
    datetime(1970, 1, 1, 0, 0, 0, 0) + SignedDuration::from_secs(seconds) + SignedDuration::from_nanos(nanos.into())
}

pub fn offset_text(seconds: i32) -> String {
    format!("{}{:02}:{:02}", if seconds < 0 { '-' } else { '+' }, seconds.abs() / 3600, seconds.abs() / 60 % 60)
}

pub fn offset(rng: &mut Rng) -> i32 {
    rng.i32(-48..=56) * 900
}

fn timestamp(rng: &mut Rng, times: Times) -> (TypedValue<'static>, String) {
    let (earliest, finest, offset) = match times {
        Times::Zoned => (YEARS.start, 3, rng.bool().then(|| if rng.bool() { 0 } else { offset(rng) })),
        Times::Local => (YEARS.start, 0, None),
        Times::At(offset) => (YEAR_1583, 0, Some(offset)),
    };
    let (seconds, step) = (seconds(rng, earliest), 10i32.pow(rng.u32(finest..=9)));
    let fraction = rng.i32(0..1_000_000_000) / step * step;
    let time = clock(seconds, fraction);
    let text = match (times, offset) {
        (Times::Zoned, Some(0)) => format!("{time}Z"),
        (Times::Zoned, Some(offset)) => format!("{time}{}", offset_text(offset)),
        _ => format!("{} {}{}", time.date(), time.time(), offset.map(offset_text).unwrap_or_default()),
    };
    (TypedValue::Timestamp { nanos: i128::from(seconds) * 1_000_000_000 + i128::from(fraction), offset }, text)
}

fn uuid(rng: &mut Rng) -> (TypedValue<'static>, String) {
    let bits = if rng.u8(..16) == 0 { pick(rng, &[0, u128::MAX, 1 << 63, 1 << 127]) } else { rng.u128(..) };
    let hex = if rng.bool() { format!("{bits:032x}") } else { format!("{bits:032X}") };
    (TypedValue::Uuid(bits), [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-"))
}
