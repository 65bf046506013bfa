//! Logs a local job in the format of Hadoop's client. mrjob and Luigi read its progress and counters from that log.

use std::sync::Mutex;

use jiff::ZonedDateTime;

use crate::error::cause::RunFault;
use crate::error::{Error, ErrorKind};
use crate::io::{Monitor, Phase};
use crate::runner::Counters;
use crate::sync;

const JOB: &str = "mapreduce.Job";
const STREAMING: &str = "streaming.StreamJob";
/// Streaming's exit status for wrong arguments, and for a job that fails.
pub(crate) const FAILED: u8 = 1;
/// Streaming's exit status for a job that cannot start, such as one whose input is missing.
const NOT_STARTED: u8 = 5;

pub(crate) struct JobLog<'a> {
    /// Prints the log's lines, and any warnings.
    console: &'a dyn Monitor,
    job: String,
    /// The last percentages of maps and of reduces that were shown.
    shown: Mutex<[usize; 2]>,
}

impl<'a> JobLog<'a> {
    pub fn start(console: &'a dyn Monitor) -> Self {
        let log = Self { console, job: format!("job_local{}_0001", std::process::id()), shown: Mutex::default() };
        log.write("INFO", JOB, &format!("Running job: {}", log.job));
        log
    }

    pub fn succeed(self, counters: &Counters, has_reducers: bool, output: &str) {
        self.show_progress([100, if has_reducers { 100 } else { 0 }]);
        self.write("INFO", JOB, &format!("Job {} completed successfully", self.job));
        let report = counters.report();
        let lines: String = report.split('\n').skip(1).flat_map(|line| ["\n", line]).collect();
        self.write("INFO", JOB, &format!("Counters: {}{lines}", lines.matches("\n\t\t").count()));
        self.write("INFO", STREAMING, &format!("Output directory: {output}"));
    }

    /// Logs the failure, and gives the exit status that Streaming would have.
    pub fn fail(self, error: &Error) -> u8 {
        let has_run = error.kind() == ErrorKind::Data || error.is_due_to(RunFault::Unreliable);
        self.write("ERROR", STREAMING, if has_run { "Job not successful!" } else { "Error Launching job" });
        self.console.log(b"Streaming Command Failed!");
        if has_run { FAILED } else { NOT_STARTED }
    }

    fn show_progress(&self, percentages: [usize; 2]) {
        if std::mem::replace(&mut *sync::lock(&self.shown), percentages) != percentages {
            self.write("INFO", JOB, &format!(" map {}% reduce {}%", percentages[0], percentages[1]));
        }
    }

    fn write(&self, level: &str, logger: &str, message: &str) {
        let record = format!("{} {level} {logger}: {message}", ZonedDateTime::now().strftime("%F %T,%3f"));
        record.split('\n').for_each(|line| self.console.log(line.as_bytes()));
    }
}

impl Monitor for JobLog<'_> {
    fn tasks_done(&self, phase: Phase, _: usize, _: usize, share: f64) {
        let percent = (share * 100.0) as usize;
        match phase {
            Phase::Mapping => self.show_progress([percent, 0]),
            Phase::Reducing => self.show_progress([100, percent]),
            _ => {}
        }
    }

    fn trial_starts(&self, how: &str) {
        self.write("INFO", "partcomb.Check", &format!("Running the job {how}"));
    }

    fn log(&self, line: &[u8]) {
        self.console.log(line);
    }

    fn warn(&self, warning: Error) {
        self.console.warn(warning);
    }
}
