//! The file of `--report`, to which each job appends one line of JSON.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use super::outcome::{JobOutcome, ReducerLoad};
use crate::error::cause::RunFault;
use crate::error::show::{escape, path_name};
use crate::error::{Error, Result};
use crate::job::property::{JOB_NAME, OUTPUT};
use crate::job::settings::Settings;
use crate::task::counter::Counter;
use crate::task::role::Role;

pub(crate) struct ReportFile {
    file: File,
    name: String,
}

impl ReportFile {
    /// Creates the file if it is missing. Call this before any job starts, so that a bad path wastes no work.
    pub fn open(path: &Path) -> Result<Self> {
        let name = path_name(path);
        match File::options().append(true).create(true).open(path) {
            Ok(file) => Ok(Self { file, name }),
            Err(error) => Err(Error::io(format_args!("write the report {name}"), error)),
        }
    }

    /// Appends the line in a single write, so that jobs which end at the same time do not mix their lines.
    pub fn append(&self, job: &Value) -> Result<()> {
        let written = (&self.file).write_all(format!("{job}\n").as_bytes());
        written.map_err(|error| Error::io(format_args!("write the report {}", self.name), error))
    }
}

/// The line for a job that ran on this machine. docs/reports.md describes each field.
pub(crate) fn of_local_job(settings: &Settings, result: &Result<JobOutcome>, time: Duration) -> Value {
    let verdict = match result {
        Ok(outcome) if outcome.findings.is_empty() => "succeeded",
        Err(error) if !error.is_due_to(RunFault::Unreliable) => "failed",
        _ => "unreliable",
    };
    let mut job = json!({
        "runner": "local",
        "name": settings.word(JOB_NAME),
        "output": settings.word(OUTPUT),
        "verdict": verdict,
        "seconds": seconds(time),
        "error": result.as_ref().err().map(Error::with_remedy),
    });
    let Ok(outcome) = result else { return job };
    let cpu = |counter| outcome.counters.get(counter);
    job["maps"] = json!(outcome.maps);
    job["map_seconds"] = seconds(outcome.map_time);
    job["reduce_seconds"] = seconds(outcome.reduce_time);
    job["failed_attempts"] = json!(outcome.failed_attempts);
    job["cpu_ms"] = json!({
        "mapper": cpu(Counter::CommandCpu(Role::Mapper)),
        "combiner": cpu(Counter::CommandCpu(Role::Combiner)),
        "reducer": cpu(Counter::CommandCpu(Role::Reducer)),
        "partcomb": cpu(Counter::OwnCpu),
    });
    job["counters"] = json!(outcome.counters.groups());
    job["reducers"] = outcome.reducers.iter().map(of_reducer).collect();
    job["advice"] = json!(outcome.advice);
    job["findings"] = json!(outcome.findings);
    job
}

fn of_reducer(ReducerLoad { partition, load, time }: &ReducerLoad) -> Value {
    let hottest = load.keys.as_ref().filter(|keys| keys.count > 0);
    json!({
        "partition": partition,
        "records": load.records,
        "keys": load.keys.as_ref().map(|keys| keys.count),
        "seconds": seconds(*time),
        "hottest_key": hottest.map(|keys| escape(&keys.hottest)),
        "hottest_key_records": hottest.map(|keys| keys.hottest_records),
    })
}

fn seconds(time: Duration) -> Value {
    json!(time.as_millis() as f64 / 1000.0)
}
