//! Warns of lines that are legal, but look like a table that is being misread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bstr::ByteSlice;
use memchr::{memchr_iter, memrchr2};

use crate::error::Error;
use crate::error::cause::ReadFault;
use crate::error::show::quote;
use crate::format::SourceOptions;
use crate::io::Monitor;
use crate::record::{Key, KeyRule, Values, first_line};

const SAMPLED_LINES: usize = 100;
/// Of each chunk. Looking at all would slow down a table that holds JSON.
const SAMPLED_QUOTES: usize = 256;

/// The inputs of a run share one, so that each warning comes once.
#[derive(Clone, Default)]
pub(crate) struct Doubts(Arc<Settled>);

#[derive(Default)]
struct Settled {
    separator: AtomicBool,
    quotes: AtomicBool,
    padding: AtomicBool,
}

impl Doubts {
    pub(super) fn check(&self, name: &str, text: &[u8], options: &SourceOptions, monitor: &dyn Monitor) {
        let rule = &options.rule;
        if options.warn_of_csv
            && !self.0.separator.swap(true, Ordering::Relaxed)
            && let Some(found) = other_separator(rule, text)
        {
            let separator = quote(rule.separator.bytes());
            let message = format!("{name} looks like CSV: its lines have no {separator}, so each is all key");
            self.0.quotes.store(true, Ordering::Relaxed);
            monitor.warn(Error::data(message).because(ReadFault::OtherSeparator(found)));
        }
        if options.warn_of_padding
            && !self.0.padding.swap(true, Ordering::Relaxed)
            && let Some(line) = padded_line(rule, text)
        {
            let message =
                format!("{name} has spaces after its separators, as in {}, and they are read as text", quote(line));
            monitor.warn(Error::data(message).because(ReadFault::Padded));
        }
        if !options.warn_of_quotes || self.0.quotes.load(Ordering::Relaxed) {
            return;
        }
        // Quotes are common in keys and values between tabs, as JSON. There they are suspect only around a tab.
        let selection = &options.selection;
        let is_table = rule.separator.bytes() != b"\t"
            || options.header
            || matches!(selection.key, Key::Columns(_)) && !selection.only_places
            || matches!(selection.values, Values::Columns(_));
        let quoted = if is_table {
            first_quoted_line(rule, text)
        } else {
            sample(text).find(|line| quotes_a_separator(rule, line))
        };
        if (quoted.is_some() || !is_table)
            && !self.0.quotes.swap(true, Ordering::Relaxed)
            && let Some(line) = quoted
        {
            let message = format!("{name} has quoted cells, as in {}, and their quotes are read as text", quote(line));
            monitor.warn(Error::data(message).because(ReadFault::Quoted));
        }
    }
}

fn sample(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = std::iter::from_fn(move || {
        let (line, rest) = first_line(text)?;
        text = rest;
        Some(line)
    });
    lines.take(SAMPLED_LINES)
}

/// Lines that are all key are legal, so the wrong separator can only be guessed at.
fn other_separator(rule: &KeyRule, text: &[u8]) -> Option<u8> {
    let lines: Vec<_> = sample(text).filter(|line| !rule.is_blank(line)).collect();
    let found = rule.csv_separator(lines.last()?)?;
    let is_common = 3 * lines.iter().filter(|line| line.contains(&found)).count() >= 2 * lines.len();
    (is_common && lines.iter().all(|line| rule.separator.find(line).is_none())).then_some(found)
}

/// A line that shows a space before each cell, or one before an opening quote, which then opens nothing.
fn padded_line<'a>(rule: &KeyRule, text: &'a [u8]) -> Option<&'a [u8]> {
    let separator = rule.separator.bytes()[0];
    // Within a quoted cell, a quote is followed by another or by the cell's end.
    let hides_a_quote = |line: &&[u8]| {
        line.array_windows()
            .any(|&[a, b, c, next]| [a, b, c] == [separator, b' ', b'"'] && ![b'"', separator].contains(&next))
    };
    let is_padded = |line: &&[u8]| rule.separator.split(line).skip(1).all(|cell| cell.starts_with(b" "));
    let bare: Vec<_> = sample(text)
        .filter(|line| !line.contains(&b'"') && line.contains(&separator) && !rule.is_blank(line))
        .collect();
    sample(text).find(hides_a_quote).or(bare.first().copied().filter(|_| bare.iter().all(is_padded)))
}

/// The first line in which a cell starts with a quote.
fn first_quoted_line<'a>(rule: &KeyRule, text: &'a [u8]) -> Option<&'a [u8]> {
    let starts_a_cell = |&at: &usize| {
        matches!(text[..at].last(), None | Some(b'\n' | b'\r')) || text[..at].ends_with(rule.separator.bytes())
    };
    let at = memchr_iter(b'"', text).take(SAMPLED_QUOTES).find(starts_a_cell)?;
    let start = memrchr2(b'\n', b'\r', &text[..at]).map_or(0, |end| end + 1);
    first_line(&text[start..]).map(|(line, _)| line)
}

/// Whether one cell opens a quote and a later one closes it.
fn quotes_a_separator(rule: &KeyRule, line: &[u8]) -> bool {
    let is_unpaired = |cell: &[u8]| cell.find_iter("\"").count() % 2 == 1;
    let mut cells = rule.separator.split(line);
    cells.any(|cell| cell.starts_with(b"\"") && is_unpaired(cell) && !cell.ends_with(b"\""))
        && cells.any(|cell| cell.ends_with(b"\"") && is_unpaired(cell) && !cell.starts_with(b"\""))
}
