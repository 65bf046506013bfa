//! Runs a job in the other ways that Hadoop is free to choose, and compares the results.
//!
//! Results are compared as sets of lines, with repeats: where a line lies is Hadoop's choice too. Each
//! trial is compared with a run from which it differs in one choice, so a difference names its cause.

use std::hash::BuildHasher;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::quality::FixedState;

use super::counters::Counters;
use super::failure::{Failure, Inquiry};
use super::folder::View;
use super::run::{JobRun, RunOutcome, Way};
use super::shipped::has_colon;
use crate::analysis::diff::{Comparison, Difference, Example, Origin, Side, Tolerance};
use crate::error::cause::RunFault;
use crate::error::show::{counted, escape, path_name, quote};
use crate::error::{Error, ErrorKind, Result};
use crate::format::SourceOptions;
use crate::io::Silent;
use crate::job::property::*;
use crate::record::KeyRule;
use crate::sort::Resources;
use crate::sync;
use crate::task::host::Role;
use crate::task::sides::{ShuffleChoices, TEXTS_AS_NUMBERS};

/// Numbers that differ by no more than this may differ only through rounding.
const ROUNDING: f64 = 1e-5;

const UNCOMBINED: Variation = Variation {
    when: "without its combiner",
    remedy: "Hadoop may skip the combiner, so the reducer must make the same of the mapper's records as of the combiner's",
};
const REVERSED: Variation = Variation {
    when: "with a key's values in another order",
    remedy: "Hadoop keeps no order of values, so sort by what decides it, as job --sort-key does",
};
const SPLIT: Variation = Variation {
    when: "with small splits",
    remedy: "a mapper gets any part of a file, so it cannot rely on a header or on earlier lines",
};
const RECOMBINED: Variation = Variation {
    when: "with the combiner applied repeatedly to small splits",
    remedy: "a combiner must take its own output, any share of a key's values, and no input at all",
};
const SHIPPED: Variation = Variation {
    when: "with only the shipped files in its folder",
    remedy: "on a cluster a task has nothing else, so ship each file that a command reads",
};

/// What a check is to overlook.
#[derive(Clone, Copy)]
pub(crate) struct Check {
    /// Numbers that differ by at most this fraction are equal.
    pub tolerance: Option<f64>,
}

/// The choice in which two runs differ.
#[derive(Clone, Copy)]
struct Variation<'a> {
    /// Completes "the job fails …".
    when: &'a str,
    remedy: &'a str,
}

/// A run that has succeeded, and a sum of its lines' hashes, which no order changes.
#[derive(Clone, Copy)]
struct Tried<'a> {
    run: JobRun<'a>,
    fingerprint: u64,
}

struct JobChecker {
    tolerance: Option<f64>,
    findings: Vec<String>,
    /// Whether the job gives one result when nothing is varied. That is not tried until a result differs.
    is_repeatable: Option<bool>,
    misconduct: Option<Error>,
}

/// Does the `real` run, and then the trials. A job that `wants_one_reducer` has said so.
pub(super) fn run(real: JobRun, check: Check, wants_one_reducer: bool) -> Result<Counters> {
    let real =
        JobRun { inquiry: Inquiry::Narrow, way: with(Way::USUAL, |way| way.choices.watches_combiner = true), ..real };
    let usual = JobRun { output: None, way: Way::USUAL, ..real };
    let mut checker =
        JobChecker { tolerance: check.tolerance, findings: refusals(&real), is_repeatable: None, misconduct: None };
    let (fingerprint, RunOutcome { counters, misconduct }) = match fingerprint(&real) {
        Ok(ran) => ran,
        Err(failure) => return Err(checker.account_for(&usual, failure)),
    };
    checker.misconduct = misconduct;
    if let Some(count) = counters.own(TEXTS_AS_NUMBERS) {
        checker.findings.push(format!(
            "the comparator expects a number where {} text, and Hadoop's order of such keys is not to be relied on; \
             have the mapper drop or mend them",
            counted(count, "key") + if count == 1 { " has" } else { " have" }
        ));
    }
    checker.try_all(Tried { run: usual, fingerprint }, wants_one_reducer)?;
    if checker.findings.is_empty() { Ok(counters) } else { Err(checker.verdict().because(RunFault::Unreliable)) }
}

fn with(mut way: Way, change: impl FnOnce(&mut Way)) -> Way {
    change(&mut way);
    way
}

fn varied<'a>(run: &JobRun<'a>, change: impl FnOnce(&mut Way)) -> JobRun<'a> {
    JobRun { way: with(run.way, change), ..*run }
}

fn has_combiner(run: &JobRun) -> bool {
    run.plan.records.is_none() && run.plan.reduction.as_ref().is_some_and(|reduction| reduction.combiner.is_some())
}

impl JobChecker {
    fn try_all(&mut self, usual: Tried, wants_one_reducer: bool) -> Result<()> {
        let mut plain = usual;
        let found_before = self.findings.len();
        // Once the combiner is seen to be at fault, what else it changes is no news.
        if has_combiner(&usual.run) {
            let uncombined = varied(&usual.run, |way| way.choices.combiner_runs = 0);
            plain = match self.misconduct {
                Some(_) => tried(JobRun { inquiry: Inquiry::None, ..uncombined }),
                None => self.compare(usual, uncombined, UNCOMBINED)?,
            }
            .map_or(usual, |tried| Tried { run: uncombined, ..tried });
        }
        let trusts_combiner =
            has_combiner(&usual.run) && self.misconduct.is_none() && self.findings.len() == found_before;
        if usual.run.plan.reduction.is_some() {
            // A record job keeps the order of its input on a cluster too.
            if usual.run.plan.records.is_none() {
                self.compare(plain, varied(&plain.run, |way| way.choices.reverses_values = true), REVERSED)?;
            }
            if !wants_one_reducer {
                self.vary_reducers(plain)?;
            }
        }
        let split = self.compare(plain, varied(&plain.run, |way| way.has_small_splits = true), SPLIT)?;
        if let Some(split) = split.filter(|_| trusts_combiner) {
            let choices = ShuffleChoices { combiner_runs: 3, watches_combiner: true, ..ShuffleChoices::USUAL };
            self.compare(split, varied(&split.run, |way| way.choices = choices), RECOMBINED)?;
        }
        self.compare(usual, varied(&usual.run, |way| way.view = View::OnlyShipped), SHIPPED)?;
        if let Some(misconduct) = self.misconduct.take() {
            self.findings.insert(found_before, miscut(&usual.run).unwrap_or_else(|| misconduct.to_string()));
        }
        Ok(())
    }

    /// Two numbers of reducers part nearly any two keys that the partitioner tells apart.
    fn vary_reducers(&mut self, base: Tried) -> Result<()> {
        let JobRun { machine, settings, plan, .. } = base.run;
        let own = settings.reducers()?;
        let found_before = self.findings.len();
        let remedy = match plan.mapper.outlet.rule.fields > 1 && settings.partitioner_class() == HASH_CLASS {
            true if plan.records.is_some() => {
                "a record is placed by all of its key fields, so for those with one first field to meet, add \
                 -p key-field -k 1,1"
                    .to_owned()
            }
            true => format!(
                "Hadoop places a record by all of its key fields, so for those with one first field to meet, add \
                 -D {KEY_SPECS}=-k1,1 and -partitioner {KEY_FIELD_CLASS}"
            ),
            false => "a reducer sees only its share of the keys, so give records that must meet one key, or ask for \
                      exactly one reducer"
                .to_owned(),
        };
        for reducers in [if own == 1 { 2 } else { 1 }, if own == 7 { 5 } else { 7 }] {
            let mut settings = settings.clone();
            settings.set(REDUCES, &reducers.to_string());
            // A file of split points fits only the job's own number.
            let Ok(plan) = plan.with_reducers(&settings, machine.file_system) else { continue };
            let run = JobRun { settings: &settings, plan: &plan, ..base.run };
            match fingerprint(&JobRun { inquiry: Inquiry::None, ..run }) {
                Ok((fingerprint, _)) if fingerprint == base.fingerprint => continue,
                // So does a mapper that routes for a number of its own, and refuses any other.
                Err(Failure { exited: Some(Role::Mapper), .. }) => continue,
                _ => {}
            }
            let when = format!("with {} in place of {own}", counted(reducers, "reducer"));
            self.compare(base, run, Variation { when: &when, remedy: &remedy })?;
            if self.findings.len() > found_before {
                break;
            }
        }
        Ok(())
    }

    /// Notes a finding unless `run` gives what `base` did. Gives None if it fails.
    fn compare<'a>(&mut self, base: Tried, run: JobRun<'a>, cause: Variation) -> Result<Option<Tried<'a>>> {
        let Variation { when, remedy } = cause;
        let (fingerprint, outcome) = match fingerprint(&run) {
            Ok(ran) => ran,
            Err(Failure { error, .. }) if error.kind() == ErrorKind::Data => {
                self.findings.push(format!("the job fails {when}; {remedy}. In {error}"));
                return Ok(None);
            }
            Err(Failure { error, .. }) => return Err(error),
        };
        if run.way.choices.watches_combiner && outcome.misconduct.is_some() {
            self.misconduct = outcome.misconduct;
        } else if fingerprint != base.fingerprint
            && self.is_repeatable(base)?
            && let Some(change) = self.change(&base.run, &run)?
        {
            self.findings.push(format!("the job gives another result {when}{change}; {remedy}"));
        }
        Ok(Some(Tried { run, fingerprint }))
    }

    fn is_repeatable(&mut self, base: Tried) -> Result<bool> {
        if self.is_repeatable.is_none() {
            let again = fingerprint(&base.run).map_err(|failure| failure.error)?.0;
            let change = if again == base.fingerprint { None } else { self.change(&base.run, &base.run)? };
            self.is_repeatable = Some(change.is_none());
            let remedy = "Hadoop may run a task twice and keep either";
            self.findings
                .extend(change.map(|change| format!("the job gives another result each time{change}; {remedy}")));
        }
        Ok(self.is_repeatable == Some(true))
    }

    /// For runs whose fingerprints differ: an example, unless the tolerance covers all.
    fn change(&self, old: &JobRun, new: &JobRun) -> Result<Option<String>> {
        let found = difference(old, new, self.tolerance)?;
        if found.is_none() && self.tolerance.is_some() {
            return Ok(None);
        }
        let Difference { changed, missing, extra, .. } = found;
        let count = changed.count + missing.count + extra.count;
        let may_be_rounding = missing.count + extra.count == 0;
        let Some(Example { key, old: was, new: is }) =
            [changed, missing, extra].into_iter().flat_map(|all| all.examples).next()
        else {
            return Ok(Some(String::new()));
        };
        let mut text = if key.is_empty() { ": ".to_owned() } else { format!(": for the key {}, ", quote(&key)) };
        text += &match [was, is].map(|line| line.map(|(_, line)| quote(&line))) {
            [Some(was), Some(is)] => format!("{was} becomes {is}"),
            [Some(was), None] => format!("{was} is lost"),
            [None, is] => format!("{} is added", is.unwrap_or_default()),
        };
        if count > 1 {
            text += &format!(", one of {}", counted(count, "difference"));
        }
        if may_be_rounding
            && self.tolerance.is_none_or(|own| own < ROUNDING)
            && difference(old, new, Some(ROUNDING))?.is_none()
        {
            text += &format!(" (only last digits differ, which --tolerance {ROUNDING:e} overlooks)");
        }
        Ok(Some(text))
    }

    /// A reducer may fail only through a choice of ours. If so, that is a finding like any other.
    fn account_for(mut self, usual: &JobRun, Failure { error, exited }: Failure) -> Error {
        let quiet = JobRun { inquiry: Inquiry::None, ..*usual };
        let others = [
            (varied(&quiet, |way| way.choices.reverses_values = true), REVERSED),
            (varied(&quiet, |way| way.choices.combiner_runs = 0), UNCOMBINED),
        ];
        let tries = match exited {
            None | Some(Role::Mapper) => 0,
            Some(role) => 1 + usize::from(role == Role::Reducer && has_combiner(usual)),
        };
        match others.into_iter().take(tries).find(|(run, _)| tried(*run).is_some()) {
            Some((_, Variation { when, remedy })) => {
                let remedy = miscut(usual).filter(|_| when == UNCOMBINED.when).unwrap_or_else(|| remedy.to_owned());
                self.findings.push(format!("the job fails, but not {when}; {remedy}. In {error}"));
                self.verdict().because(RunFault::Unreliable)
            }
            None if self.findings.is_empty() || !error.is_due_to(RunFault::Command) => error,
            None => {
                self.findings.push(error.to_string());
                self.verdict().because(RunFault::Command)
            }
        }
    }

    fn verdict(&self) -> Error {
        Error::data(match &self.findings[..] {
            [finding] => finding.clone(),
            all => {
                let listed: String = (1..).zip(all).map(|(number, finding)| format!("\n{number}. {finding}")).collect();
                format!("the check has {} findings:{listed}", all.len())
            }
        })
    }
}

/// The settings and names with which Hadoop would not run the job at all.
fn refusals(run: &JobRun) -> Vec<String> {
    let mut found = Vec::new();
    let is_illegal =
        |character| matches!(character, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}');
    for (name, value) in run.settings.all() {
        if let Some(character) = name.chars().chain(value.chars()).find(|&character| is_illegal(character)) {
            let place = if name == ADDED_ENVIRONMENT { "-cmdenv".to_owned() } else { escape(name.as_bytes()) };
            found.push(format!(
                "Hadoop refuses the job, since its XML cannot hold the {} in {place}; put that character in a command instead",
                quote(character.to_string().as_bytes())
            ));
        }
    }
    if let Some(file) = run.files.iter().find(|file| has_colon(&file.path)) {
        found.push(format!("Hadoop cannot read {}, since its name has a colon; rename it", path_name(&file.path)));
    }
    let ranges =
        [(SORT_BUFFER, 1.0..=2047.0, "from 1 to 2047"), (SPILL_SHARE, f64::MIN_POSITIVE..=1.0, "above 0, up to 1")];
    for (name, range, words) in ranges.iter().filter(|_| run.plan.reduction.is_some()) {
        let value = run.settings.word(name);
        if let Some(value) = value.filter(|value| value.parse().is_ok_and(|number: f64| !range.contains(&number))) {
            found.push(format!("Hadoop fails each map, since {name} is {value}; set it to a number {words}"));
        }
    }
    found
}

/// Hadoop cuts a combiner's lines by the reducer's settings. If those make other keys, the combiner is not to blame.
pub(super) fn miscut(run: &JobRun) -> Option<String> {
    let combiner = run.plan.reduction.as_ref()?.combiner.as_ref().filter(|combiner| combiner.call().is_some())?;
    let mapped = &run.plan.mapper.outlet.rule;
    let combined = &combiner.outlet.rule;
    let mut settings = Vec::new();
    if mapped.fields != combined.fields {
        settings.push(format!("-D {REDUCE_KEY_FIELDS}={}", mapped.fields));
    }
    let separator = if mapped.fields > 1 { mapped.separator.bytes() } else { &combiner.inlet.separator };
    let used = [
        (REDUCE_INPUT_SEPARATOR, &combiner.inlet.separator[..]),
        (REDUCE_OUTPUT_SEPARATOR, combined.separator.bytes()),
    ];
    for (name, _) in used.into_iter().filter(|(_, own)| *own != separator) {
        settings.push(format!("-D '{name}={}'", String::from_utf8_lossy(separator)));
    }
    let problem =
        "Hadoop cuts the combiner's lines by the reducer's settings, which here gives other keys than the mapper's";
    (!settings.is_empty()).then(|| format!("{problem}; add {}", settings.join(" ")))
}

fn fingerprint(run: &JobRun) -> Result<(u64, RunOutcome), Failure> {
    let sum = AtomicU64::new(0);
    let tap = |_, line: &[u8]| {
        sum.fetch_add(FixedState::with_seed(1).hash_one(line), Relaxed);
        Ok(())
    };
    let outcome = JobRun { tap: Some(&tap), ..*run }.run()?;
    Ok((sum.into_inner(), outcome))
}

fn tried(run: JobRun) -> Option<Tried> {
    fingerprint(&run).ok().map(|(fingerprint, _)| Tried { run, fingerprint })
}

/// Does both runs again, and compares their lines.
fn difference(old: &JobRun, new: &JobRun, tolerance: Option<f64>) -> Result<Difference> {
    let resources = Resources { memory: old.machine.resources.memory / 4, threads: 1, ..old.machine.resources.clone() };
    let separator = old.settings.separator(PART_FILE_SEPARATOR);
    let dialect =
        SourceOptions { rule: KeyRule::new(&separator, 1).unwrap_or_default(), ..Default::default() }.dialect();
    let comparison = Comparison::new(&resources, tolerance.map(|fraction| Tolerance { fraction, dialect }));
    for (side, run) in [(Side::Old, old), (Side::New, new)] {
        let intake = Mutex::new(comparison.intake());
        let tap = |key_len: usize, line: &[u8]| {
            // The key of a line with no value may be the very number that differs.
            let key = if key_len + separator.len() < line.len() { &line[..key_len] } else { &[] };
            sync::lock(&intake).push(Origin { side, part: 0 }, key, line)
        };
        JobRun { tap: Some(&tap), ..*run }.run().map_err(|failure| failure.error)?;
        sync::lock(&intake).flush()?;
    }
    comparison.finish(1, &Silent)
}
