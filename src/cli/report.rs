//! Formatting that the reports share: tables, percentages and JSON.

use serde_json::Value;
use textwrap::{Options, WordSplitter};
use unicode_width::UnicodeWidthStr;

use crate::error::show::escape;

/// Reports fit a terminal of this width, and look the same in a pipe.
pub(super) const WIDTH: usize = 80;

/// Lays out rows under a heading. `alignments` has a `<` or a `>` for each column.
pub(super) fn table(alignments: &str, rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().filter_map(|cells| Some(cells.get(column)?.width())).max().unwrap_or(0);
    let columns: Vec<_> = alignments.chars().zip((0..).map(width)).collect();
    let padded = |(cell, &(alignment, width)): (&String, &(char, usize))| {
        let padding = " ".repeat(width - cell.width());
        if alignment == '>' { padding + cell } else { cell.clone() + &padding }
    };
    let line = |cells: &Vec<String>| cells.iter().zip(&columns).map(padded).collect::<Vec<_>>().join("  ");
    rows.iter().map(|cells| format!("{}\n", line(cells).trim_end())).collect()
}

pub(super) fn row<const N: usize>(cells: [&str; N]) -> Vec<String> {
    cells.map(str::to_owned).to_vec()
}

/// A sentence or two, broken between words to fit.
pub(super) fn paragraph(text: &str) -> String {
    // Options and paths hold hyphens, and must stay whole.
    let options = Options::new(WIDTH).break_words(false).word_splitter(WordSplitter::NoHyphenation);
    textwrap::fill(text, options) + "\n"
}

/// A key in quotes, cut to `width` columns.
pub(super) fn clipped(key: &[u8], width: usize) -> String {
    let mut text = escape(&key[..key.len().min(8 * width)]);
    if text.width() + 2 <= width {
        return format!("\"{text}\"");
    }
    while text.width() + 5 > width && text.pop().is_some() {}
    format!("\"{text}\"...")
}

/// `part` as a percentage of `whole`, such as `75%` or `0.4%`. It never rounds to 0% or 100% unless that is exact.
pub(super) fn percent(part: u64, whole: u64) -> String {
    let share = 100.0 * part as f64 / whole.max(1) as f64;
    match format!("{share:.1}").as_str() {
        "0.0" if part > 0 => "<0.1%".to_owned(),
        "100.0" if part < whole => ">99.9%".to_owned(),
        rounded => format!("{}%", rounded.strip_suffix(".0").unwrap_or(rounded)),
    }
}

/// Bytes as a JSON string. Keys need not be UTF-8, so they get the same escapes as our options accept.
pub(super) fn json_bytes(bytes: &[u8]) -> Value {
    escape(bytes).into()
}

pub(super) fn json(value: &Value) -> String {
    format!("{value}\n")
}
