//! A job's counters, and the lines on a command's stderr that add to them.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};

use bstr::ByteSlice;

use crate::error::cause::RunFault;
use crate::error::show::{counted, escape};
use crate::error::{Error, Result};
use crate::job::settings::Settings;
use crate::number::java;
use crate::sync;

/// Hadoop's name for the group of its own record counts.
pub(super) const FRAMEWORK: &str = "Map-Reduce Framework";
/// The group in which our own commands count.
pub(super) const OWN: &str = "partcomb";
const MOST_COUNTERS: &str = "mapreduce.job.counters.max";
const MOST_GROUPS: usize = 50;
const LONGEST_NAME: usize = 64;
const LONGEST_GROUP: usize = 128;

/// Each amount by its group and its name.
#[derive(Default)]
pub(crate) struct Counters(Mutex<BTreeMap<String, BTreeMap<String, i64>>>);

/// How many counters and groups the commands may make.
#[derive(Clone, Copy)]
pub(super) struct Quota {
    counters: usize,
    groups: usize,
}

impl Quota {
    /// Hadoop takes some for the bytes that it reads and writes, and for the shuffle's errors.
    pub fn of(settings: &Settings) -> Result<Self> {
        let (counters, groups) = if settings.reducers()? > 0 { (8, 3) } else { (2, 2) };
        let most: usize = settings.number(MOST_COUNTERS)?.unwrap_or(120);
        Ok(Self { counters: most.saturating_sub(counters), groups: MOST_GROUPS - groups })
    }
}

impl Counters {
    fn groups(&self) -> MutexGuard<'_, BTreeMap<String, BTreeMap<String, i64>>> {
        sync::lock(&self.0)
    }

    pub(super) fn add(&self, group: &str, name: &str, amount: i64) {
        let mut groups = self.groups();
        let total = groups.entry(group.to_owned()).or_default().entry(name.to_owned()).or_default();
        *total = total.wrapping_add(amount);
    }

    /// One of the counts that the runner keeps itself.
    pub(super) fn own(&self, name: &str) -> Option<u64> {
        self.groups().get(FRAMEWORK)?.get(name).map(|&amount| amount as u64)
    }

    /// Laid out as Hadoop's client does it.
    pub fn report(&self) -> String {
        let mut text = "Counters:".to_owned();
        for (group, amounts) in self.groups().iter() {
            text += &format!("\n\t{}", escape(group.as_bytes()));
            amounts.iter().for_each(|(name, amount)| text += &format!("\n\t\t{}={amount}", escape(name.as_bytes())));
        }
        text
    }

    /// How many records the job has read and written.
    pub fn flow(&self) -> String {
        let written = self.own("Reduce output records").or(self.own("Map output records"));
        let [read, written] =
            [self.own("Map input records"), written].map(|count| counted(count.unwrap_or(0), "record"));
        format!("read {read} and wrote {written}")
    }

    /// A line for each counter that tells more than how many records have passed a step.
    pub fn notable(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (group, amounts) in self.groups().iter() {
            for (name, &amount) in amounts {
                let is_routine = ["put records", "records in", "records out"].iter().any(|end| name.ends_with(end));
                if ![FRAMEWORK, OWN].contains(&group.as_str()) || !is_routine && amount != 0 {
                    lines.push(format!("{}: {} = {amount}", escape(group.as_bytes()), escape(name.as_bytes())));
                }
            }
        }
        lines
    }

    /// Takes what follows `reporter:` on a line. Hadoop passes over a malformed line, and a status is of no use here.
    pub(super) fn count(&self, report: &[u8], quota: Quota) -> Result<()> {
        let text = report.strip_prefix(b"counter:").unwrap_or_default().trim_with(|blank| blank <= ' ').to_str_lossy();
        // Java's `split` drops empty fields at the end.
        let [group, name, amount] = text.trim_end_matches(',').split(',').collect::<Vec<_>>()[..] else {
            return Ok(());
        };
        let Some(amount) = java::parse_long(amount.as_bytes()) else { return Ok(()) };
        self.add(&shortened(group, LONGEST_GROUP), &shortened(name, LONGEST_NAME), amount);

        let groups = self.groups();
        let sizes = groups.iter().filter(|(group, _)| *group != FRAMEWORK).map(|(_, amounts)| amounts.len());
        let (most, what) = match () {
            () if sizes.clone().sum::<usize>() > quota.counters => (quota.counters, "counters"),
            () if sizes.count() > quota.groups => (quota.groups, "groups of counters"),
            () => return Ok(()),
        };
        let problem = format!("brings the job to more than {most} {what}, which fails it in Hadoop; use fewer names");
        Err(Error::data(problem).because(RunFault::Command))
    }
}

/// Hadoop cuts a name that is too long to one character less than would do.
fn shortened(name: &str, longest: usize) -> String {
    name.chars().take(if name.chars().count() > longest { longest - 1 } else { longest }).collect()
}
