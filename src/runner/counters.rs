//! The counters of a task or a job, and the lines on a command's stderr that add to them.

use std::collections::BTreeMap;

use bstr::ByteSlice;

use crate::error::cause::RunFault;
use crate::error::show::{counted, escape};
use crate::error::{Error, Result};
use crate::job::property::MAX_COUNTERS;
use crate::job::settings::Settings;
use crate::number::java;
use crate::task::counter::{Counter, FRAMEWORK_CLASS, OWN_GROUP};
use crate::task::role::Role;

const MOST_GROUPS: usize = 50;
const LONGEST_NAME: usize = 64;
const LONGEST_GROUP: usize = 128;

/// Each amount by its group and its name.
type Groups = BTreeMap<String, BTreeMap<String, i64>>;

#[derive(Default)]
pub(crate) struct Counters {
    /// The counters that the runner keeps itself.
    own: BTreeMap<Counter, i64>,
    /// The counters that commands have reported.
    reported: Groups,
}

/// How many counters and groups a job's commands may report.
#[derive(Clone, Copy)]
pub(super) struct Quota {
    counters: usize,
    groups: usize,
}

impl Quota {
    /// Hadoop's counters of bytes and of shuffle errors count against its limits too.
    pub fn of(settings: &Settings) -> Result<Self> {
        let (counters, groups) = if settings.reducers()? > 0 { (8, 3) } else { (2, 2) };
        let most: usize = settings.number_or_default(MAX_COUNTERS)?;
        Ok(Self { counters: most.saturating_sub(counters), groups: MOST_GROUPS - groups })
    }
}

impl Counters {
    pub fn get(&self, counter: Counter) -> Option<u64> {
        self.own.get(&counter).map(|&amount| amount as u64)
    }

    pub fn add(&mut self, counter: Counter, amount: i64) {
        add_wrapping(self.own.entry(counter).or_default(), amount);
    }

    /// Adds the counters of a task to those of its job.
    pub(super) fn absorb(&mut self, task: Self) {
        task.own.into_iter().for_each(|(counter, amount)| self.add(counter, amount));
        for (group, amounts) in task.reported {
            let totals = self.reported.entry(group).or_default();
            amounts.into_iter().for_each(|(name, amount)| add_wrapping(totals.entry(name).or_default(), amount));
        }
    }

    /// Takes what follows `reporter:` on a line. A status is of no use here, and Hadoop ignores a malformed line.
    pub(super) fn add_reported(&mut self, report: &[u8]) {
        let text = report.strip_prefix(b"counter:").unwrap_or_default().trim_with(|blank| blank <= ' ').to_str_lossy();
        // Java's `split` drops empty fields at the end.
        let [group, name, amount] = text.trim_end_matches(',').split(',').collect::<Vec<_>>()[..] else { return };
        let Some(amount) = java::parse_long(amount.as_bytes()) else { return };
        if let Some(counter) = Counter::of_framework_constant(name).filter(|_| group == FRAMEWORK_CLASS) {
            return self.add(counter, amount);
        }
        let amounts = self.reported.entry(shortened(group, LONGEST_GROUP)).or_default();
        add_wrapping(amounts.entry(shortened(name, LONGEST_NAME)).or_default(), amount);
    }

    /// The message of the error continues a subject, such as `the mapper`.
    pub(super) fn check(&self, quota: Quota) -> Result<()> {
        let (most, what) = if self.reported.values().map(BTreeMap::len).sum::<usize>() > quota.counters {
            (quota.counters, "counters")
        } else if self.reported.len() > quota.groups {
            (quota.groups, "groups of counters")
        } else {
            return Ok(());
        };
        let problem = format!("brings the job to more than {most} {what}, which fails it in Hadoop; use fewer names");
        Err(Error::data(problem).because(RunFault::Command))
    }

    /// Every counter, under the names that Hadoop's log shows.
    pub fn groups(&self) -> Groups {
        let mut groups = self.reported.clone();
        for (counter, &amount) in &self.own {
            let amounts = groups.entry(counter.group().to_owned()).or_default();
            add_wrapping(amounts.entry(counter.name()).or_default(), amount);
        }
        groups
    }

    /// Every counter, laid out as Hadoop's client does it.
    pub fn report(&self) -> String {
        let mut text = "Counters:".to_owned();
        for (group, amounts) in self.groups() {
            text += &format!("\n\t{}", escape(group.as_bytes()));
            amounts.iter().for_each(|(name, amount)| text += &format!("\n\t\t{}={amount}", escape(name.as_bytes())));
        }
        text
    }

    /// How many records the job has read and written, as words.
    pub fn flow(&self) -> String {
        let read = self.get(Counter::MapInputRecords);
        let written = self.get(Counter::ReduceOutputRecords).or(self.get(Counter::MapOutputRecords));
        format!("read {} and wrote {}", counted(read.unwrap_or(0), "record"), counted(written.unwrap_or(0), "record"))
    }

    /// The shares of the user's commands and of partcomb in the processor time. None if too little was measured.
    pub fn cpu_shares(&self) -> Option<String> {
        const LEAST_MILLIS: u64 = 100;
        let commands = Role::ALL.map(|role| (role.name(), Counter::CommandCpu(role)));
        let users = commands.into_iter().chain([("partcomb", Counter::OwnCpu)]);
        let times: Vec<_> = users.filter_map(|(name, counter)| Some((name, self.get(counter)?))).collect();
        let total: u64 = times.iter().map(|(_, millis)| millis).sum();
        let share = |(name, millis): &(&str, u64)| format!("{name} {:.0}%", 100.0 * *millis as f64 / total as f64);
        let shares: Vec<_> = times.iter().map(share).collect();
        (total >= LEAST_MILLIS).then(|| format!("processor time {:.1} s: {}", total as f64 / 1000.0, shares.join(", ")))
    }

    /// A line for each counter that tells more than how many records have passed a step.
    pub fn notable(&self) -> Vec<String> {
        let line = |group: &str, name: &str, amount: i64| {
            format!("{}: {} = {amount}", escape(group.as_bytes()), escape(name.as_bytes()))
        };
        let mut lines = Vec::new();
        for (group, amounts) in &self.reported {
            // Our own commands, run as a job's steps, count every record that passes them.
            let is_routine = |name: &str, amount| group == OWN_GROUP && (amount == 0 || !name.ends_with("skipped"));
            let notable = amounts.iter().filter(|&(name, &amount)| !is_routine(name, amount));
            lines.extend(notable.map(|(name, &amount)| line(group, name, amount)));
        }
        for (counter, &amount) in &self.own {
            if matches!(counter, Counter::TextsAsNumbers | Counter::StageSkipped(_)) && amount != 0 {
                lines.push(line(counter.group(), &counter.name(), amount));
            }
        }
        lines
    }
}

/// Hadoop's counters are Java's longs.
fn add_wrapping(total: &mut i64, amount: i64) {
    *total = total.wrapping_add(amount);
}

/// Hadoop cuts a name that is too long to one character less than the limit.
fn shortened(name: &str, longest: usize) -> String {
    name.chars().take(if name.chars().count() > longest { longest - 1 } else { longest }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_line_of_three_parts_with_a_whole_number_counts() {
        let mut counters = Counters::default();
        for report in ["counter:g,a,+7\n", "counter:g,a,-2,,", "counter:g,a,1.0", "counter:g,a,b,1", "status:g,a,1"] {
            counters.add_reported(report.as_bytes());
        }
        assert_eq!(counters.report(), "Counters:\n\tg\n\t\ta=5");
    }
}
