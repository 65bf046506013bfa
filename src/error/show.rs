//! Formats users' bytes, counts and sizes for messages and reports.

use std::fmt::Write;
use std::path::Path;

use bstr::ByteSlice;

const LONGEST_QUOTE: usize = 80;

/// Writes control characters and invalid UTF-8 as `\t` and `\xNN`, the escapes that our options accept. The result has
/// no control bytes or line ends, so it cannot control a terminal or forge a `reporter:` line.
pub(crate) fn escape(bytes: &[u8]) -> String {
    let mut text = String::new();
    for (start, end, character) in bytes.char_indices() {
        let source = &bytes[start..end];
        match character {
            '\t' => text.push_str("\\t"),
            '\\' => text.push_str("\\\\"),
            _ if is_invisible(character) || !source.is_utf8() => {
                for byte in source {
                    let _ = write!(text, "\\x{byte:02x}");
                }
            }
            _ => text.push(character),
        }
    }
    text
}

/// Whether this is a control character, a line separator, a text-direction override or the byte-order mark.
fn is_invisible(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// The bytes escaped and in double quotes. Anything after 80 characters is cut off, and shown as `...`.
pub(crate) fn quote(bytes: &[u8]) -> String {
    match bytes.char_indices().nth(LONGEST_QUOTE) {
        Some((cut, ..)) => format!("\"{}\"...", escape(&bytes[..cut])),
        None => format!("\"{}\"", escape(bytes)),
    }
}

pub(crate) fn path_name(path: &Path) -> String {
    escape(path.as_os_str().as_encoded_bytes())
}

/// Formats a number with thousands separators: `1,234,567`.
pub(crate) fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

/// Formats a count with its noun, in the singular or plural: `1 record`, `2 records`.
pub(crate) fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// A size as the options take it: `64M`.
pub(crate) fn size(bytes: usize) -> String {
    let unit = [(30, 'G'), (20, 'M'), (10, 'K')].into_iter().find(|(bits, _)| bytes.trailing_zeros() >= *bits);
    unit.map_or_else(|| format!("{bytes} bytes"), |(bits, unit)| format!("{}{unit}", bytes >> bits))
}

/// Quotes the words for a POSIX shell, and joins them with spaces.
pub(crate) fn shell_words(words: &[String]) -> String {
    words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
}

/// Quotes one argument for a POSIX shell, if it needs quotes.
pub(crate) fn shell_word(word: &str) -> String {
    let quote = |word| shlex::Quoter::new().allow_nul(true).quote(word).expect("only a NUL byte is ever refused");
    // shlex also quotes these three, which mean nothing in an argument. `-k 2,2` and `-D a=b` read better bare.
    let probe = word.replace([',', '=', '%'], "_");
    if quote(&probe) == probe && !word.starts_with('=') { word.to_owned() } else { quote(word).into_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_printable_text_is_left_as_it_is() {
        assert_eq!(escape("東京 é\u{fffd}".as_bytes()), "東京 é\u{fffd}");
        assert_eq!(escape(b"a\t\\\n\x1b[0m\xff\xc2\x9b"), r"a\t\\\x0a\x1b[0m\xff\xc2\x9b");
    }

    #[test]
    fn a_long_quote_is_cut_between_characters() {
        assert_eq!(quote("é".repeat(81).as_bytes()), format!("\"{}\"...", "é".repeat(80)));
    }
}
