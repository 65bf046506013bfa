//! What happened to one job under `boost`, as an entry of the account and as a line of `--report`.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::account::Entry;
use super::client_run::ClientRun;
use super::compare::{Difference, Verdict};
use super::stand_ins::job_log::FAILED;
use crate::error::show::{counted, escape, grouped};

const ORDER_HINT: [&str; 2] = [
    "If it was a reducer that failed, it may depend on the order of a key's values, which boosting changes.",
    "--compare tells whether the job fails only when boosted. -D partcomb.boost=false runs it unboosted.",
];

pub(super) struct JobRecord {
    /// The job's `mapreduce.job.name`, if it sets one.
    pub name: Option<String>,
    /// Its output folder, as it was typed.
    pub output: Option<String>,
    pub started: Timestamp,
    /// Why the job was not boosted.
    pub refusal: Option<String>,
    pub plain: Option<ClientRun>,
    pub boosted: Option<ClientRun>,
    /// Only under `--compare`.
    pub verdict: Option<Verdict>,
}

impl JobRecord {
    pub fn entry(&self) -> Entry {
        let folder = self.output.as_ref().and_then(|output| output.rsplit('/').find(|name| !name.is_empty()));
        let mut entry = Entry {
            id: format!("{} {}", std::process::id(), self.started),
            name: escape(self.name.as_deref().or(folder).unwrap_or("-").as_bytes()),
            is_boosted: self.refusal.is_none(),
            summary: self.times(),
            ..Entry::default()
        };
        if let Some(reason) = &self.refusal {
            entry.summary += &format!("   not boosted: {reason}");
        }
        match &self.verdict {
            Some(verdict) => self.add_verdict(verdict, &mut entry),
            None if self.boosted.as_ref().is_some_and(|run| run.status.code() == Some(FAILED.into())) => {
                entry.details.extend(ORDER_HINT.map(str::to_owned));
            }
            None => {}
        }
        entry
    }

    fn times(&self) -> String {
        let runs = [("plain", &self.plain), ("boosted", &self.boosted)];
        let described = runs.iter().filter_map(|(kind, run)| Some(format!("{kind} {}", describe(run.as_ref()?))));
        let text = described.collect::<Vec<_>>().join(", ");
        match (&self.plain, &self.boosted) {
            (None, None) => "had not ended".to_owned(),
            (Some(plain), Some(boosted)) if boosted.status.success() => text + &ratio(plain.seconds, boosted.seconds),
            _ => text,
        }
    }

    fn add_verdict(&self, verdict: &Verdict, entry: &mut Entry) {
        entry.is_boosted = self.boosted.is_some();
        let task_seconds = |run: &Option<ClientRun>| run.as_ref()?.log.task_seconds();
        if let Some((plain, boosted)) = task_seconds(&self.plain).zip(task_seconds(&self.boosted)) {
            let times = format!("plain {}, boosted {}{}", seconds(plain), seconds(boosted), ratio(plain, boosted));
            entry.details.push(format!("tasks' summed time: {times}"));
        }
        let text = match verdict {
            Verdict::SameBytes => "same bytes".to_owned(),
            Verdict::SameRecords { is_same_order: true } => "same records, in other bytes".to_owned(),
            Verdict::SameRecords { is_same_order: false } => "same records, in another order".to_owned(),
            Verdict::Different(difference) => {
                entry.differs = true;
                entry.details.extend(difference.details());
                format!("DIFFERENT: {}", self.extent(difference))
            }
            Verdict::FailsBoosted => {
                entry.differs = true;
                entry.details.extend(self.boosted.iter().flat_map(|run| &run.log.error_lines).cloned());
                entry.details.push(ORDER_HINT[0].to_owned());
                "FAILS ONLY WHEN BOOSTED".to_owned()
            }
            Verdict::NotCompared(reason) => {
                entry.is_unproven = self.plain.as_ref().is_some_and(|run| run.status.success());
                format!("NOT COMPARED: {reason}")
            }
        };
        entry.summary += &format!("   {text}");
    }

    fn extent(&self, difference: &Difference) -> String {
        if difference.records == 0 {
            return format!("{} on one side only", counted(difference.unpaired_files.len() as u64, "file"));
        }
        // The parts that were proved equal were never read, so only Hadoop's counter knows the whole.
        let total = self.plain.as_ref().and_then(|run| run.log.output_records()).unwrap_or(0);
        format!("{} of {}", grouped(difference.records), counted(total.max(difference.records_read), "record"))
    }

    /// docs/reports.md describes each field.
    pub fn report(&self) -> Value {
        let comparison = self.verdict.as_ref().map(|verdict| match verdict {
            Verdict::SameBytes => json!({ "verdict": "same_bytes" }),
            Verdict::SameRecords { is_same_order } => json!({ "verdict": "same_records", "same_order": is_same_order }),
            Verdict::Different(difference) => difference.report(),
            Verdict::FailsBoosted => json!({ "verdict": "fails_boosted" }),
            Verdict::NotCompared(reason) => json!({ "verdict": "not_compared", "reason": reason }),
        });
        // The script goes on with the plain run's result, if there is one.
        let kept = self.plain.as_ref().or(self.boosted.as_ref());
        json!({
            "runner": "hadoop",
            "name": self.name,
            "output": self.output,
            "verdict": if kept.is_some_and(|run| run.status.success()) { "succeeded" } else { "failed" },
            "seconds": kept.map(|run| run.seconds),
            "not_boosted": self.refusal,
            "plain": self.plain.as_ref().map(run_report),
            "boosted": self.boosted.as_ref().map(run_report),
            "comparison": comparison,
        })
    }
}

fn run_report(run: &ClientRun) -> Value {
    json!({
        "status": status_number(run.status),
        "seconds": run.seconds,
        "task_seconds": run.log.task_seconds(),
        "job_id": run.log.job_id,
        "counters": run.log.counters,
    })
}

/// As a shell gives it.
fn status_number(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0))
}

fn describe(run: &ClientRun) -> String {
    match status_number(run.status) {
        0 => seconds(run.seconds),
        status => format!("failed with status {status} after {}", seconds(run.seconds)),
    }
}

fn seconds(seconds: f64) -> String {
    if seconds < 10.0 { format!("{seconds:.1} s") } else { format!("{seconds:.0} s") }
}

fn ratio(plain: f64, boosted: f64) -> String {
    format!(" ({:.1}x)", plain / boosted.max(0.001))
}
