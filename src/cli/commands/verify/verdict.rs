//! What `verify` found, as text and as JSON.

use serde_json::json;

use super::detect::SetUp;
use crate::analysis::{Checker, Fault, Problem};
use crate::cli::report::{self, clipped, json_bytes, paragraph, percent};
use crate::error::show::{counted, grouped};
use crate::job::words::shell_words;

const KEY_WIDTH: usize = 40;

pub(super) struct Verdict {
    pub records: u64,
    /// As asked for, or as the search began.
    pub set_up: SetUp,
    /// The set-up that was asked for, or the best one detected, with its findings.
    pub checked: Option<(SetUp, Checker)>,
    pub search: Option<Search>,
}

/// What was read.
pub(super) struct Scope {
    pub files: u64,
    /// How many partitions have no file.
    pub missing: Option<u64>,
    /// Whether the number of partitions came from the data.
    pub is_inferred: bool,
}

/// The outcome of looking for set-ups under which no record is misplaced.
pub(super) struct Search {
    pub passing: Vec<SetUp>,
    /// Whether they were tried on all records, and not only on a sample.
    pub is_confirmed: bool,
    pub is_conclusive: bool,
    pub is_in_ranges: bool,
}

impl Verdict {
    pub fn passed(&self) -> bool {
        self.checked.as_ref().is_some_and(|(_, checker)| checker.passed())
    }

    pub fn text(&self, scope: &Scope, detecting: bool) -> String {
        let (records, files, partitions) =
            (counted(self.records, "record"), counted(scope.files, "file"), self.set_up.partitions);
        let source = if scope.is_inferred {
            format!("Inferred -n {partitions}: the highest partition found is {}.\n", partitions - 1)
        } else {
            String::new()
        };
        let opening = format!("Read {records} in {files}.\n{source}");
        let check = self.checked.as_ref().map(|(set_up, checker)| self.check_text(set_up, checker));
        let search = self.search.as_ref().map(|search| search.text(detecting, self.checked.is_some()));
        let sections = if detecting { [Some(opening), search, check] } else { [Some(opening), check, search] };
        sections.into_iter().flatten().collect::<Vec<_>>().join("\n")
    }

    fn check_text(&self, set_up: &SetUp, checker: &Checker) -> String {
        let options = shell_words(&set_up.words());
        if checker.passed() {
            let order = if checker.out_of_order.is_some() { ", and in key order" } else { "" };
            return paragraph(&format!("OK: every record is where {options} puts it{order}."));
        }
        let mut text = String::new();
        for (count, is_misplaced) in [(checker.misplaced, true), (checker.out_of_order.unwrap_or(0), false)] {
            if count > 0 {
                let problem =
                    if is_misplaced { format!("misplaced under {options}") } else { "out of key order".to_owned() };
                text += &paragraph(&format!(
                    "FAILED: {} ({}) {problem}.",
                    counted(count, "record"),
                    percent(count, self.records)
                ));
                let faults = checker
                    .faults
                    .iter()
                    .filter(|fault| matches!(fault.problem, Problem::Misplaced { .. }) == is_misplaced);
                text.extend(faults.clone().map(fault_line));
                text.extend(
                    Some(count - faults.count() as u64)
                        .filter(|&rest| rest > 0)
                        .map(|rest| format!("  and {} more\n", grouped(rest))),
                );
            }
        }
        text
    }

    pub fn json(&self, scope: &Scope) -> String {
        let (set_up, checker) = self.checked.as_ref().map(|(set_up, checker)| (set_up, checker)).unzip();
        let faults = checker.iter().flat_map(|checker| &checker.faults).map(|fault| {
            let (problem, expected, after) = match &fault.problem {
                Problem::Misplaced { expected } => ("misplaced", Some(expected), None),
                Problem::OutOfOrder { after } => ("out_of_order", None, Some(json_bytes(after))),
            };
            json!({
                "problem": problem, "file": fault.file, "line": fault.line_number, "key": json_bytes(&fault.key),
                "found": fault.found, "expected": expected, "after": after,
            })
        });
        let search = self.search.as_ref().map(|search| {
            let passing: Vec<_> = search.passing.iter().map(SetUp::words).collect();
            json!({ "passing": passing, "confirmed": search.is_confirmed, "conclusive": search.is_conclusive })
        });
        report::json(&json!({
            "ok": self.passed(),
            "records": self.records,
            "files": scope.files,
            "partitions": set_up.unwrap_or(&self.set_up).partitions,
            "partitions_inferred": scope.is_inferred,
            "partitions_without_file": scope.missing,
            "options": set_up.map(SetUp::words),
            "misplaced": checker.map(|checker| checker.misplaced),
            "out_of_order": checker.and_then(|checker| checker.out_of_order),
            "faults": faults.collect::<Vec<_>>(),
            "search": search,
        }))
    }
}

fn fault_line(fault: &Fault) -> String {
    let problem = match &fault.problem {
        Problem::Misplaced { expected } => format!("found in {}, expected in {expected}", fault.found),
        Problem::OutOfOrder { after } => format!("comes after {}", clipped(after, KEY_WIDTH)),
    };
    format!("  {}:{}: {} {problem}\n", fault.file, fault.line_number, clipped(&fault.key, KEY_WIDTH))
}

impl Search {
    fn text(&self, detecting: bool, has_closest: bool) -> String {
        const MOST_LISTED: usize = 12;
        if self.passing.is_empty() {
            let hint = match (self.is_in_ranges, detecting && has_closest) {
                (_, true) => "The closest follows.",
                (true, _) => "The parts hold rising ranges of keys, as with -p range --split-points FILE.",
                _ => "Records may have been moved, placed by a table, or given other keys by the reducer.",
            };
            return paragraph(&format!("No set-up that was tried explains every record. {hint}"));
        }
        let scope = if self.is_confirmed { "every record" } else { "a sample of the records" };
        let mut text = paragraph(&match self.passing.len() {
            1 => format!("This set-up explains {scope}:"),
            _ => format!("These set-ups each explain {scope}; the keys do not tell them apart:"),
        });
        text.extend(
            self.passing.iter().take(MOST_LISTED).map(|set_up| format!("  {}\n", shell_words(&set_up.words()))),
        );
        text.extend(
            self.passing
                .len()
                .checked_sub(MOST_LISTED)
                .filter(|&rest| rest > 0)
                .map(|rest| format!("  and {rest} more\n")),
        );
        if !self.is_conclusive {
            text += &paragraph("There are too few keys to tell: this may be chance.");
        }
        text
    }
}
