//! Shows how the outputs of two runs differ. Neither was kept, so both are run again.

use std::sync::Mutex;

use crate::analysis::diff::{Comparison, Difference, Example, Origin, Side, Tolerance};
use crate::error::Result;
use crate::error::show::{counted, quote};
use crate::format::SourceOptions;
use crate::io::Silent;
use crate::record::KeyRule;
use crate::runner::run::{Observer, Run};
use crate::sort::Resources;
use crate::sync::lock;

/// Numbers that differ by no more than this fraction may differ only through rounding.
const ROUNDING: f64 = 1e-5;

/// For two runs whose fingerprints differ: words that give an example, or None if the tolerance covers everything.
/// The words are empty if the difference does not show again.
pub(super) fn of_difference(old: &Run, new: &Run, tolerance: Option<f64>) -> Result<Option<String>> {
    let found = difference(old, new, tolerance)?;
    if found.is_none() && tolerance.is_some() {
        return Ok(None);
    }
    let Difference { changed, missing, extra, .. } = found;
    let count = changed.count + missing.count + extra.count;
    let may_be_rounding = missing.count + extra.count == 0 && tolerance.is_none_or(|own| own < ROUNDING);
    let first = [changed, missing, extra].into_iter().flat_map(|all| all.examples).next();
    let Some(Example { key, old: was, new: is }) = first else { return Ok(Some(String::new())) };
    let mut text = if key.is_empty() { ": ".to_owned() } else { format!(": for the key {}, ", quote(&key)) };
    text += &match [was, is].map(|line| line.map(|(_, line)| quote(&line))) {
        [Some(was), Some(is)] => format!("{was} becomes {is}"),
        [Some(was), None] => format!("{was} is lost"),
        [None, is] => format!("{} is added", is.unwrap_or_default()),
    };
    if count > 1 {
        text += &format!(", one of {}", counted(count, "difference"));
    }
    if may_be_rounding && difference(old, new, Some(ROUNDING))?.is_none() {
        text += &format!(" (only last digits differ, which --tolerance {ROUNDING:e} overlooks)");
    }
    Ok(Some(text))
}

fn difference(old: &Run, new: &Run, tolerance: Option<f64>) -> Result<Difference> {
    let resources = Resources { memory: old.machine.resources.memory / 4, threads: 1, ..old.machine.resources.clone() };
    let separator = &old.plan.output.lines.separator;
    let dialect =
        SourceOptions { rule: KeyRule::new(separator, 1).unwrap_or_default(), ..Default::default() }.dialect();
    let comparison = Comparison::new(&resources, tolerance.map(|fraction| Tolerance { fraction, dialect }));
    for (side, run) in [(Side::Old, old), (Side::New, new)] {
        let intake = Mutex::new(comparison.intake());
        let add = |key_len: usize, line: &[u8]| {
            // In a line with no value, the key may be the very number that differs, so the line gets no key.
            let key = if key_len + separator.len() < line.len() { &line[..key_len] } else { &[] };
            lock(&intake).push(Origin { side, part: 0 }, key, line)
        };
        Run { observer: Observer::Function(&add), ..*run }.run().map_err(|failure| failure.error)?;
        lock(&intake).flush()?;
    }
    comparison.finish(1, &Silent)
}
