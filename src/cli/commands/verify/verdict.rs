//! What `verify` found, as text and as JSON.

use serde_json::{Value, json};

use super::args::Args;
use super::words::{key_words, words};
use crate::analysis::{Fault, Faults, Gap, OrderName, Outcome, Problem, ScatteredKeys, Search, SetUp, Verdict};
use crate::cli::report::{self, clipped, json_bytes, paragraph, percent};
use crate::error::show::shell_words;
use crate::error::show::{counted, grouped};
use crate::partition::{NULL_BUCKET, Scheme};

const KEY_WIDTH: usize = 40;
const MOST_LISTED: usize = 12;

pub(super) struct Report<'a> {
    pub args: &'a Args,
    pub verdict: Verdict,
    /// The set-up that the options describe, from which a search starts.
    pub given: SetUp,
    pub files: u64,
    /// How many partitions have no file.
    pub missing: Option<u64>,
}

impl Report<'_> {
    pub fn text(&self) -> String {
        let Verdict { records, checked, search } = &self.verdict;
        let mut opening = format!("Read {} in {}.\n", counted(*records, "record"), counted(self.files, "file"));
        if self.args.partitions.is_none() {
            let partitions = self.given.partitions;
            opening += &format!("Inferred -n {partitions}: the highest partition found is {}.\n", partitions - 1);
        }
        let check = checked.as_ref().map(|(set_up, findings)| self.check_text(set_up, findings));
        let search = search.as_ref().map(|search| self.search_text(search));
        let sections = if self.args.detect { [Some(opening), search, check] } else { [Some(opening), check, search] };
        sections.into_iter().flatten().collect::<Vec<_>>().join("\n")
    }

    fn options(&self, set_up: &SetUp) -> String {
        shell_words(&words(set_up, &self.given))
    }

    fn check_text(&self, set_up: &SetUp, findings: &Outcome) -> String {
        let options = self.options(set_up);
        let order = findings.order.as_ref().map(|(name, faults)| {
            let name = match name {
                OrderName::Keys if findings.had_choice_of_order => "key order, as bytes".to_owned(),
                OrderName::Keys => "key order".to_owned(),
                OrderName::Values if matches!(set_up.partitioner.scheme, Scheme::Int | Scheme::Long) => {
                    "key order, as numbers".to_owned()
                }
                OrderName::Values => "key order, as values".to_owned(),
                OrderName::SortKeys => format!("the order of {}", shell_words(&self.args.order.words())),
            };
            (name, faults)
        });
        let mut text = if findings.passed() {
            let order = order.map(|(name, _)| format!(", and in {name}")).unwrap_or_default();
            let which = if findings.unpredictable > 0 { "every record with a key" } else { "every record" };
            paragraph(&format!("OK: {which} is where {options} puts it{order}."))
        } else {
            let misplaced = self.faults_text(&findings.misplaced, &format!("misplaced under {options}"));
            misplaced
                + &findings.gap.map(|gap| gap_text(gap, set_up.partitions)).unwrap_or_default()
                + &order.map(|(name, faults)| self.faults_text(faults, &format!("out of {name}"))).unwrap_or_default()
        };
        if set_up.partitions == 1 && self.args.partitions.is_none() && findings.passed() {
            text += &paragraph("With one partition no record can be misplaced. If there were more, pass -n.");
        }
        if let Some(missing @ 1..) = self.missing.filter(|_| findings.gap.is_none()) {
            text += &paragraph(&format!("Not checked: {} with no file.", counted(missing, "partition")));
        }
        if findings.unpredictable > 0 {
            let records = counted(findings.unpredictable, "record");
            text += &paragraph(&format!("Not checked: {records} with a null key, which has no fixed partition."));
        }
        text
    }

    fn shown<'f>(&self, faults: &'f Faults) -> &'f [Fault] {
        &faults.first[..faults.first.len().min(self.args.show.into())]
    }

    fn faults_text(&self, faults: &Faults, problem: &str) -> String {
        if faults.count == 0 {
            return String::new();
        }
        let records = counted(faults.count, "record");
        let share = percent(faults.count, self.verdict.records);
        let mut text = paragraph(&format!("FAILED: {records} ({share}) {problem}."));
        text.extend(self.shown(faults).iter().map(fault_line));
        text + &and_more(faults.count - self.shown(faults).len() as u64)
    }

    fn search_text(&self, search: &Search) -> String {
        if search.passing.is_empty() {
            return self.failed_search_text(search);
        }
        let scope = if search.is_confirmed { "every record" } else { "a sample of the records" };
        let mut text = paragraph(&match search.passing.len() {
            1 => format!("This set-up explains {scope}:"),
            _ => format!("These set-ups each explain {scope}; the keys do not tell them apart:"),
        });
        text.extend(search.passing.iter().take(MOST_LISTED).map(|set_up| format!("  {}\n", self.options(set_up))));
        text += &and_more(search.passing.len().saturating_sub(MOST_LISTED) as u64);
        if !search.is_conclusive {
            text += &paragraph("There are too few keys to tell: this may be chance.");
        } else if !self.args.detect && search.passing.iter().any(has_more_than_text) {
            text += &paragraph("An engine hashes typed, composite and null keys otherwise than their text.");
        }
        text
    }

    fn failed_search_text(&self, search: &Search) -> String {
        let hint = if self.args.detect && self.verdict.checked.is_some() {
            "The closest follows."
        } else if search.is_in_ranges {
            "The parts hold rising ranges of keys, as with -p range --split-points FILE."
        } else if matches!(self.given.partitioner.scheme, Scheme::SparkSql) {
            "If a program of your own placed the records, check its hash: Spark's Murmur3 differs from the stock one \
             on each string whose length is no multiple of 4 bytes. Otherwise the key may have other columns, types or \
             nulls, which --by COLUMN:TYPE,... and --null can state, or records were moved."
        } else {
            "The keys may be typed, composite or null, which --by COLUMN:TYPE,... and --null can state. \
             Or records were moved, placed by a table, or given other keys by the reducer."
        };
        let scatter = search.scatter.as_ref().map(|(set_up, scatter)| scatter_text(set_up, scatter));
        paragraph(&format!("No set-up that was tried explains every record. {hint}")) + &scatter.unwrap_or_default()
    }

    pub fn json(&self) -> String {
        let Verdict { records, checked, search } = &self.verdict;
        let (set_up, findings) = checked.as_ref().map(|(set_up, findings)| (set_up, findings)).unzip();
        let (order, out_of_order) =
            findings.and_then(|findings| findings.order.as_ref()).map(|(name, faults)| (name, faults)).unzip();
        let misplaced = findings.map(|findings| &findings.misplaced);
        let faults = misplaced.into_iter().chain(out_of_order).flat_map(|faults| self.shown(faults)).map(fault_json);
        let search = search.as_ref().map(|search| {
            json!({
                "passing": search.passing.iter().map(|set_up| words(set_up, &self.given)).collect::<Vec<_>>(),
                "confirmed": search.is_confirmed,
                "conclusive": search.is_conclusive,
                "scattered": search.scatter.as_ref().map(|(_, scatter)| scatter_json(scatter)),
            })
        });
        report::json(&json!({
            "ok": self.verdict.passed(),
            "records": records,
            "files": self.files,
            "partitions": set_up.unwrap_or(&self.given).partitions,
            "partitions_inferred": self.args.partitions.is_none(),
            "partitions_without_file": self.missing,
            "options": set_up.map(|set_up| words(set_up, &self.given)),
            "misplaced": misplaced.map(|faults| faults.count),
            "out_of_order": out_of_order.map(|faults| faults.count),
            "faults": faults.collect::<Vec<_>>(),
            "search": search,
            "lost_partitions": findings.map(|findings| match findings.gap {
                None => 0,
                Some(Gap::NoFile { count, .. }) => count,
                Some(Gap::MorePartitions(count)) => count - set_up.unwrap_or(&self.given).partitions,
            }),
            "unpredictable": findings.map(|findings| findings.unpredictable),
            "order": order.map(|name| match name {
                OrderName::Keys => "keys",
                OrderName::Values => "values",
                OrderName::SortKeys => "sort_keys",
            }),
        }))
    }
}

fn gap_text(gap: Gap, partitions: u32) -> String {
    paragraph(&match gap {
        Gap::MorePartitions(count) => format!(
            "FAILED: the keys fill only the first {partitions} of {count} partitions, so the others are missing. \
             Add them, or pass -n {partitions} if there were no more."
        ),
        Gap::NoFile { count, first } => format!(
            "FAILED: there is no file for {}, the first being {first}. With so many keys, that is no chance. \
             Add what is missing, or an empty file for a partition that has no records.",
            counted(count.into(), "partition")
        ),
    })
}

fn has_more_than_text(set_up: &SetUp) -> bool {
    let columns = set_up.options.selection.key_columns();
    let nulls = &set_up.options.selection.nulls;
    columns.len() > 1 || columns.iter().any(|column| column.kind.is_some()) || !nulls.is_empty()
}

fn and_more(rest: u64) -> String {
    if rest > 0 { format!("  and {} more\n", grouped(rest)) } else { String::new() }
}

/// A partition's number for the report. None for Iceberg's bucket of null keys.
fn number(partition: u32) -> Option<u32> {
    (partition != NULL_BUCKET).then_some(partition)
}

fn name(partition: u32) -> String {
    number(partition).map_or_else(|| "null".to_owned(), |number| number.to_string())
}

fn fault_line(fault: &Fault) -> String {
    let problem = match &fault.problem {
        Problem::Misplaced { expected, .. } => {
            format!("found in {}, expected in {}", name(fault.found), name(*expected))
        }
        Problem::OutOfOrder { after } => format!("comes after {}", clipped(after, KEY_WIDTH)),
    };
    format!("  {}:{}: {} {problem}\n", fault.file, fault.line_number, clipped(&fault.key, KEY_WIDTH))
}

fn fault_json(fault: &Fault) -> Value {
    let (problem, expected, after) = match &fault.problem {
        Problem::Misplaced { expected, .. } => ("misplaced", number(*expected), None),
        Problem::OutOfOrder { after } => ("out_of_order", None, Some(json_bytes(after))),
    };
    json!({
        "problem": problem, "file": fault.file, "line": fault.line_number, "key": json_bytes(&fault.key),
        "found": number(fault.found), "expected": expected, "after": after,
    })
}

fn scatter_text(set_up: &SetUp, scatter: &ScatteredKeys) -> String {
    let key = match (shell_words(&key_words(set_up)), set_up.options.rule.fields) {
        (options, _) if !options.is_empty() => format!("With {options}"),
        (_, 1) => "Taking the first column for the key".to_owned(),
        (_, fields) => format!("Taking the first {fields} columns for the key"),
    };
    let keys = format!("{}{}", counted(scatter.keys, "key"), if scatter.is_complete { "" } else { " in a sample" });
    let clients = scatter.kafka_clients.map_or_else(String::new, |[first, second]| {
        format!(" Two Kafka clients together explain every record: each is where -p {first} or -p {second} puts it.")
    });
    paragraph(&match &scatter.example {
        None => {
            format!(
                "{key}, none of the {keys} is in more than one part, so some partitioner may have placed them.{clients}"
            )
        }
        Some((example, [lowest, highest])) => format!(
            "{key}, {} of the {keys} {} in more than one part, such as {} in {} and {}. \
             No partitioner does that: if this is the key, it is a real fault.{clients}",
            grouped(scatter.scattered),
            if scatter.scattered == 1 { "is" } else { "are" },
            clipped(example, KEY_WIDTH),
            name(*lowest),
            name(*highest),
        ),
    })
}

fn scatter_json(scatter: &ScatteredKeys) -> Value {
    let example = scatter.example.as_ref();
    json!({
        "keys": scatter.scattered,
        "of": scatter.keys,
        "kafka_clients": scatter.kafka_clients,
        "complete": scatter.is_complete,
        "example": example.map(|(key, partitions)| json!({ "key": json_bytes(key), "found": partitions.map(number) })),
    })
}
