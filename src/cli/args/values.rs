//! Parsers for the values of options.

use std::os::unix::ffi::OsStringExt;

use clap::builder::{OsStringValueParser, TypedValueParser};

use crate::sort::budget::LARGEST_BUDGET;

/// An alias, so that clap's derive treats the vector as one value and not as a repeated option.
pub(in crate::cli) type Bytes = Vec<u8>;

/// Parses text with the escapes `\t`, `\xNN` and `\\`. They are needed because Hadoop runs a task's command without a
/// shell that could produce those bytes.
pub(in crate::cli) fn bytes() -> impl TypedValueParser<Value = Bytes> {
    OsStringValueParser::new().try_map(|text| unescape(&text.into_vec()))
}

pub(super) fn unescape(mut text: &[u8]) -> Result<Bytes, &'static str> {
    const UNKNOWN: &str = r"a backslash starts \t, \xNN or \\";
    let hex = |digit: u8| char::from(digit).to_digit(16).ok_or(UNKNOWN);
    let mut bytes = Vec::new();
    loop {
        let (byte, len) = match *text {
            [] => return Ok(bytes),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', b'x', high, low, ..] => ((hex(high)? << 4 | hex(low)?) as u8, 4),
            [b'\\', _, ..] => return Err(UNKNOWN),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        text = &text[len..];
    }
}

/// Parses a size such as `64M`, in powers of 1,024.
pub(in crate::cli) fn size(text: &str) -> Result<usize, &'static str> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text).ok().and_then(|bytes| bytes.try_into().ok());
    bytes.filter(|&bytes| bytes > 0).ok_or("write a size above zero, such as 512K, 64M or 2G")
}

/// The value of `--memory`.
pub(in crate::cli) fn budget(text: &str) -> Result<usize, &'static str> {
    size(text).map(|bytes| bytes.min(LARGEST_BUDGET))
}

/// The value of `--tolerance`.
pub(in crate::cli) fn fraction(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|fraction| (0.0..1.0).contains(fraction)).ok_or("write a fraction below 1, such as 1e-9")
}

/// The first line of clap's message, for arguments that a command parses itself.
pub(in crate::cli) fn usage_error(error: clap::Error) -> crate::Error {
    let text = error.to_string();
    let first_line = text.lines().next().unwrap_or_default().trim_start_matches("error: ");
    crate::Error::usage(crate::error::show::escape(first_line.as_bytes()))
}
