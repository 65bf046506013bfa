//! Guesses how the lines were written: the separator, CSV quoting, a header, and Scala's brackets. One such guess is a
//! "reading".

use super::evidence::Evidence;
use super::set_up::SetUp;
use crate::format::Format;
use crate::record::{ColumnType, Delimiter};

/// The separators to try. The byte 1 is Hive's default.
const SEPARATORS: [u8; 4] = [b',', 1, b';', b'|'];

/// The readings that suit the evidence, other than that of `start`, the likeliest first.
pub(super) fn other_readings(
    start: &SetUp,
    evidence: &Evidence,
    first_line: Option<&[u8]>,
    any_dialect: bool,
) -> Vec<SetUp> {
    let lines = evidence.lines().filter(|line| !line.is_empty());
    let mostly =
        |test: &dyn Fn(&[u8]) -> bool| 4 * lines.clone().filter(|line| test(line)).count() > 3 * lines.clone().count();
    let reading = |separator: u8, format: Format, has_brackets: bool| {
        let mut set_up = SetUp { has_brackets, ..start.clone() };
        set_up.options.rule.separator = Delimiter::new(&[separator], "").ok()?;
        set_up.options.format = format;
        Some(set_up)
    };

    let mut readings = Vec::new();
    if any_dialect {
        let has_tabs = mostly(&|line| line.contains(&b'\t'));
        let has_quotes = lines.clone().any(|line| line.contains(&b'"'));
        for separator in SEPARATORS.into_iter().filter(|byte| !has_tabs && mostly(&|line| line.contains(byte))) {
            if separator == b',' && mostly(&|line| matches!(line, [b'(', .., b')'])) {
                readings.extend(reading(separator, Format::Lines, true));
                continue;
            }
            let is_csv = separator == b',' || has_quotes;
            readings.extend(reading(separator, Format::Csv, false).filter(|_| is_csv));
            // Spark escapes a quote with a backslash, which is not valid CSV. So also try the lines without quoting.
            readings.extend(reading(separator, Format::Lines, false).filter(|_| !is_csv || has_quotes));
        }
        if readings.is_empty() && has_quotes {
            readings.extend(reading(if has_tabs { b'\t' } else { b',' }, Format::Csv, false));
        }
    }
    let Some(first_line) = first_line.filter(|_| !start.options.header) else { return readings };
    let with_header = readings.iter().chain([start]).filter(|reading| looks_like_names(first_line, reading));
    let mut headed: Vec<_> = with_header.cloned().collect();
    headed.iter_mut().for_each(|reading| reading.options.header = true);
    [headed, readings].concat()
}

/// Whether every cell of a line could be a column's name. If the same record starts every part, that is a fault to
/// report, so it must not pass for a header.
fn looks_like_names(line: &[u8], reading: &SetUp) -> bool {
    let is_name = |cell: &[u8]| {
        cell.first().is_some_and(|first| !first.is_ascii_digit()) && ColumnType::Double.parse(cell).is_none()
    };
    !reading.has_brackets && reading.options.rule.separator.split(line).all(is_name)
}
