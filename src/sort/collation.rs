//! Encodes a part of a line under each [`Collation`], so that comparing the bytes gives the collation's order.
//!
//! No encoding is a prefix of another, so the encodings of several parts can be joined.

use std::io::Write;

use crate::error::cause::OrderFault;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::number::{Digits, java, write_ordered_plain};
use crate::record::key_spec::{Collation, KeySpec};
use crate::record::{Delimiter, TypedValue};

/// Encodes a missing part, which sorts below every text and every number.
pub(super) const MISSING: [u8; 2] = [0, 0];
const TEXT_END: u8 = 1;
/// Written before each of the bytes 0, 1 and 2 in a text, which could otherwise be taken for the two marks above.
const ESCAPE: u8 = 2;

/// Appends the encoding of `part`, which `spec` has picked from a line. It is not for Hadoop's comparator.
#[inline(always)]
pub(super) fn write(spec: &KeySpec, part: &[u8], separator: &Delimiter, out: &mut Vec<u8>) -> Result<()> {
    match spec.collation {
        Collation::Bytes => write_text(part, out),
        Collation::Folded => {
            let start = out.len();
            write_text(part, out);
            out[start..].make_ascii_uppercase();
        }
        Collation::Number => return write_number(spec, part, separator, out),
        Collation::General => write_general(part, out),
        Collation::Human => write_human(part, out),
        Collation::Version => write_version(part, out),
        Collation::Typed(kind) => {
            let value = if part.trim_ascii().is_empty() { Some(TypedValue::Null) } else { kind.parse(part) };
            value.ok_or_else(|| kind.refuse(part))?.write_ordered_cell(out);
        }
    }
    Ok(())
}

#[inline(always)]
pub(super) fn write_text(text: &[u8], out: &mut Vec<u8>) {
    if text.iter().fold(true, |plain, &byte| plain & (byte > ESCAPE)) {
        out.extend_from_slice(text);
    } else {
        out.extend(text.iter().flat_map(|&byte| [ESCAPE, byte].into_iter().skip((byte > ESCAPE).into())));
    }
    out.push(TEXT_END);
}

#[inline(always)]
fn without_leading<'a, const N: usize>(blanks: &[u8; N], text: &'a [u8]) -> &'a [u8] {
    let is_blank = |byte: &&u8| blanks.iter().fold(false, |found, blank| found | (blank == *byte));
    &text[text.iter().take_while(is_blank).count()..]
}

/// Reads a number as `reduce` does, and refuses other text. An empty field and `NaN` count as missing.
#[inline]
fn write_number(spec: &KeySpec, part: &[u8], separator: &Delimiter, out: &mut Vec<u8>) -> Result<()> {
    // The reader has cut out exactly one cell. A separator in it was quoted, as in "1,204.25", and ends nothing.
    let is_cell = spec.column.is_some();
    // `uniq -c` and `wc` put a space after the count that starts a line. Elsewhere a space may be a thousands mark.
    let may_be_count = !is_cell && spec.first_field == 1 && spec.last_field == 0;
    let ends_field = |rest: &[u8]| rest.is_empty() || !is_cell && rest.starts_with(separator.bytes());
    let ends_number =
        |rest: &[u8]| ends_field(rest) || rest[0] == b' ' && (may_be_count || ends_field(without_leading(b" ", rest)));
    let text = without_leading(b" ", part);
    match Digits::split(text) {
        Some((number, rest)) if ends_number(rest) && number.has_exact_point() => number.write_ordered(out),
        _ if ends_field(text) || after_word(text, b"nan").is_some_and(ends_number) => out.extend(MISSING),
        _ if is_cell => return Err(not_a_number(spec, text)),
        _ => return Err(not_a_number(spec, separator.split(text).next().unwrap_or(text))),
    }
    Ok(())
}

/// What follows `word`, if the text starts with it in either case.
fn after_word<'a>(text: &'a [u8], word: &[u8]) -> Option<&'a [u8]> {
    text.split_at_checked(word.len()).filter(|(start, _)| start.eq_ignore_ascii_case(word)).map(|(_, rest)| rest)
}

#[cold]
fn not_a_number(spec: &KeySpec, field: &[u8]) -> Error {
    let message = format!("{} is not a number, so the sort key {spec} cannot order it", quote(field));
    let has_more_words = spec.column.is_none() && Digits::split(field).is_some_and(|(_, rest)| rest.starts_with(b" "));
    let fault = if has_more_words { OrderFault::WordsAfterNumber } else { OrderFault::NotANumber(field.to_vec()) };
    Error::data(message).because(fault)
}

/// Encodes a number for Hadoop's comparator, which reads only plain decimals. Any other text sorts by its leading
/// number, or as zero if it has none, and then by its bytes. Returns whether the part was such a text.
#[inline]
pub(super) fn write_hadoops_number(part: &[u8], separator: &Delimiter, out: &mut Vec<u8>) -> bool {
    if write_ordered_plain(part, out) {
        out.push(0);
        return false;
    }
    let leading = Digits::split_plain(part);
    // With a separator of several bytes, Hadoop's field may end inside the separator. So compare only its first byte.
    let is_text = leading.is_none_or(|(_, rest)| rest.first().is_some_and(|next| *next != separator.bytes()[0]));
    leading.unwrap_or_default().0.write_ordered(out);
    out.push(is_text.into());
    if is_text {
        write_text(part, out);
    }
    is_text
}

/// Reads the start of the part as C's `strtold` does. Other text sorts first, then NaN, and then the numbers.
#[inline]
fn write_general(part: &[u8], out: &mut Vec<u8>) {
    /// Outside these decimal exponents, a `long double` is zero or infinite.
    const RANGE: std::ops::RangeInclusive<i64> = -4950..=4933;
    let text = without_leading(b" \t\x0b\x0c", part);
    let unsigned = text.strip_prefix(b"-").or(text.strip_prefix(b"+")).unwrap_or(text);
    let infinity = if text.starts_with(b"-") { [0, 2] } else { [0xff, 0xff] };
    if let Some(number) = after_word(unsigned, b"0x").and_then(leading_hexadecimal) {
        let mut decimal = text[..text.len() - unsigned.len()].to_vec();
        let _ = write!(decimal, "{number:e}");
        return write_general(&decimal, out);
    }
    match Digits::split(text) {
        Some((number, _)) if number.point > *RANGE.end() => out.extend(infinity),
        Some((number, _)) if number.point < *RANGE.start() => Digits::default().write_ordered(out),
        Some((number, _)) => number.write_ordered(out),
        None if after_word(unsigned, b"inf").is_some() => out.extend(infinity),
        None if after_word(unsigned, b"nan").is_some() => out.extend([0, 1]),
        None => out.extend(MISSING),
    }
}

/// Parses the longest hexadecimal float at the start of `text`, which follows a `0x`.
#[cold]
fn leading_hexadecimal(text: &[u8]) -> Option<f64> {
    let len = text.iter().take(64).take_while(|byte| byte.is_ascii_hexdigit() || b".pP+-".contains(byte)).count();
    let parse = |len: usize, exponent: &[u8]| java::parse_double(&[b"0x", &text[..len], exponent].concat());
    let ends_in_digit = |len: &usize| text[len - 1].is_ascii_digit();
    (1..=len).rev().find_map(|len| parse(len, b"p0").or_else(|| parse(Some(len).filter(ends_in_digit)?, b"")))
}

/// Sizes such as `2K` compare by sign, then by unit, and then by number, as in GNU sort.
fn write_human(part: &[u8], out: &mut Vec<u8>) {
    let (number, rest) = Digits::split_plain(without_leading(b" \t", part)).unwrap_or_default();
    let unit = rest.first().map(|&unit| if unit == b'k' { b'K' } else { unit }).filter(|_| number.len() > 0);
    let power = b"KMGTPEZYRQ".iter().position(|&known| Some(known) == unit).map_or(0, |index| index as u8 + 1);
    out.push(if number.negative { 0x80 - power } else { 0x80 + power });
    number.write_ordered(out);
}

/// Encodes a name under the letter `V`. As in GNU sort, names that start with a dot come first, and names are compared
/// without their extensions before they are compared whole.
fn write_version(name: &[u8], out: &mut Vec<u8>) {
    out.push(match name {
        b"" => 1,
        b"." => 2,
        b".." => 3,
        [b'.', ..] => 4,
        _ => 5,
    });
    let is_extension = |word: &&[u8]| {
        word.first().is_some_and(|first| !first.is_ascii_digit())
            && word.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'~')
    };
    let after_first_dot = name.iter().position(|&byte| byte == b'.').map_or(&[][..], |dot| &name[dot + 1..]);
    let extensions = after_first_dot.rsplit(|&byte| byte == b'.').take_while(is_extension);
    write_version_steps(&name[..name.len() - extensions.map(|word| word.len() + 1).sum::<usize>()], out);
    write_version_steps(name, out);
}

/// Encodes a version as alternating runs of text and of digits. Digits compare as numbers. In text, a tilde sorts
/// before the end of the run, and letters sort before all other bytes.
fn write_version_steps(mut rest: &[u8], out: &mut Vec<u8>) {
    const TILDE: u8 = 1;
    const END: u8 = 2;
    loop {
        let (text, after) = rest.split_at(rest.iter().take_while(|byte| !byte.is_ascii_digit()).count());
        for &byte in text {
            match byte {
                b'~' => out.push(TILDE),
                _ if byte.is_ascii_alphabetic() => out.push(byte),
                _ => out.extend([u8::MAX, byte]),
            }
        }
        out.push(END);
        let digits;
        (digits, rest) = after.split_at(after.iter().take_while(|byte| byte.is_ascii_digit()).count());
        Digits::new(false, digits, &[], 0).write_ordered(out);
        if rest.is_empty() {
            return out.push(END);
        }
    }
}
