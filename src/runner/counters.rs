//! A job's counters, and the lines on a command's stderr that add to them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io::{BufRead, BufReader, Read};
use std::sync::{Mutex, MutexGuard};

use bstr::ByteSlice;

use crate::error::cause::RunFault;
use crate::error::show::escape;
use crate::error::{Error, Result};
use crate::job::settings::Settings;
use crate::number::java;
use crate::sync;

/// Hadoop's name for the group of its own record counts.
pub(super) const FRAMEWORK: &str = "Map-Reduce Framework";
const MOST_COUNTERS: &str = "mapreduce.job.counters.max";
const MOST_GROUPS: usize = 50;
/// A longer line of stderr is taken in pieces.
const LONGEST_LOG_LINE: u64 = 64 << 10;
const LINES_KEPT: usize = 10;

/// Each by its group and its name.
#[derive(Default)]
pub(crate) struct Counters(Mutex<BTreeMap<(String, String), i64>>);

impl Counters {
    fn amounts(&self) -> MutexGuard<'_, BTreeMap<(String, String), i64>> {
        sync::lock(&self.0)
    }

    pub(super) fn add(&self, group: &str, name: &str, amount: i64) {
        let mut amounts = self.amounts();
        let total = amounts.entry((group.to_owned(), name.to_owned())).or_default();
        *total = total.wrapping_add(amount);
    }

    /// Laid out as Hadoop's client does it.
    pub fn report(&self) -> String {
        let (mut text, mut last_group) = ("Counters:".to_owned(), None);
        for ((group, name), amount) in self.amounts().iter() {
            if last_group.replace(group) != Some(group) {
                text += &format!("\n\t{}", escape(group.as_bytes()));
            }
            text += &format!("\n\t\t{}={amount}", escape(name.as_bytes()));
        }
        text
    }

    /// Reads a command's stderr to its end. Each line that is not for the reporter goes to `log`,
    /// and the last few are left in `tail`.
    pub(super) fn listen(
        &self,
        settings: &Settings,
        stderr: impl Read,
        log: &dyn Fn(&[u8]),
        tail: &mut VecDeque<Vec<u8>>,
    ) -> Result<()> {
        let (prefix, most) = (settings.reporter_prefix(), settings.number(MOST_COUNTERS)?.unwrap_or(120));
        let (mut stderr, mut line) = (BufReader::new(stderr), Vec::new());
        loop {
            line.clear();
            let read = stderr.by_ref().take(LONGEST_LOG_LINE).read_until(b'\n', &mut line);
            if read.map_err(|error| Error::io("read a command's stderr", error))? == 0 {
                return Ok(());
            }
            let line = line.trim_end_with(|last| last == '\n' || last == '\r');
            match line.strip_prefix(prefix.as_bytes()) {
                Some(report) => self.count(report, most)?,
                None => {
                    log(line);
                    tail.drain(..tail.len().saturating_sub(LINES_KEPT - 1));
                    tail.push_back(line.to_vec());
                }
            }
        }
    }

    /// Hadoop passes over a malformed line, and a status is of no use here.
    fn count(&self, report: &[u8], most: usize) -> Result<()> {
        let text = report.strip_prefix(b"counter:").unwrap_or_default().trim_ascii().to_str_lossy();
        if let [group, name, amount] = text.split(',').collect::<Vec<_>>()[..]
            && let Some(amount) = java::parse_long(amount.as_bytes())
        {
            self.add(group, name, amount);
        }
        let amounts = self.amounts();
        let problem = if amounts.len() > most {
            format!("the job has more than {most} counters, which fails it in Hadoop; use fewer names")
        } else if amounts.len() > MOST_GROUPS
            && BTreeSet::from_iter(amounts.keys().map(|(group, _)| group)).len() > MOST_GROUPS
        {
            format!("the job has more than {MOST_GROUPS} groups of counters, which fails it in Hadoop; use fewer")
        } else {
            return Ok(());
        };
        Err(Error::data(problem).because(RunFault::Command))
    }
}
