//! One run of Hadoop's client for one job: how it ended, how long it took, and what its log said.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::{ExitStatus, Stdio};
use std::time::Instant;

use bstr::ByteSlice;
use serde_json::{Map, Value};

use super::launchers::Launcher;
use super::supervisor::Supervisor;
use crate::error::Result;
use crate::error::show::escape;

/// The rest of a longer line is not parsed.
const LONGEST_LINE: usize = 400;
const MOST_ERROR_LINES: usize = 10;

/// What happens to the client's output.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Logging {
    /// The client writes to this process's stdout and stderr itself.
    Direct,
    /// Its stderr is parsed, and copied to ours.
    Copied,
    /// Its stderr is parsed, and nothing is shown.
    Hidden,
}

pub(super) struct ClientRun {
    pub status: ExitStatus,
    pub seconds: f64,
    pub log: ClientLog,
}

impl ClientRun {
    pub fn of(
        launcher: &Launcher,
        arguments: &[OsString],
        logging: Logging,
        supervisor: &mut Supervisor,
    ) -> Result<Self> {
        let mut command = launcher.command();
        command.args(arguments);
        if logging != Logging::Direct {
            command.stderr(Stdio::piped());
        }
        if logging == Logging::Hidden {
            command.stdin(Stdio::null()).stdout(Stdio::null());
        }
        let mut log = ClientLog::default();
        let started = Instant::now();
        let status = supervisor.run(&mut command, &mut |_| {}, &mut |bytes| {
            if logging == Logging::Copied {
                let _ = io::stderr().write_all(bytes);
            }
            log.push(bytes);
        });
        let status = status.map_err(|error| launcher.start_error(error))?;
        Ok(Self { status, seconds: started.elapsed().as_millis() as f64 / 1000.0, log })
    }
}

/// The facts in a client's log.
#[derive(Default)]
pub(super) struct ClientLog {
    pub job_id: Option<String>,
    /// For each group, an object with the amounts of its counters.
    pub counters: Map<String, Value>,
    /// The first lines that may explain a failure, escaped.
    pub error_lines: Vec<String>,
    /// The group whose counters are being read. None outside the list of counters.
    group: Option<String>,
    unfinished_line: Vec<u8>,
}

impl ClientLog {
    /// Takes the next bytes of the log, which may end inside a line.
    pub fn push(&mut self, bytes: &[u8]) {
        for piece in bytes.lines_with_terminator() {
            let room = LONGEST_LINE - self.unfinished_line.len();
            self.unfinished_line.extend(piece.iter().take(room));
            if piece.ends_with(b"\n") {
                let line = std::mem::take(&mut self.unfinished_line);
                self.parse_line(line.to_str_lossy().trim_end());
            }
        }
    }

    fn parse_line(&mut self, line: &str) {
        if let (Some(group), Some(indented)) = (&mut self.group, line.strip_prefix('\t')) {
            match indented.strip_prefix('\t').and_then(|counter| counter.rsplit_once('=')) {
                Some((name, amount)) => {
                    self.counters.entry(group.clone()).or_insert(Value::Null)[name] = amount.parse::<i64>().ok().into();
                }
                None => *group = indented.to_owned(),
            }
            return;
        }
        self.group = line.contains(": Counters: ").then(String::new);
        let id = ["Running job: ", "Submitting tokens for job: "].iter().find_map(|text| line.split_once(text));
        if let Some((_, id)) = id {
            self.job_id.get_or_insert_with(|| id.to_owned());
        }
        let is_stack_frame = line.starts_with("\tat ") || line.starts_with("\t...");
        let is_routine = [" INFO ", " WARN ", "packageJobJar"].iter().any(|text| line.contains(text));
        if !line.is_empty() && !is_stack_frame && !is_routine && self.error_lines.len() < MOST_ERROR_LINES {
            let line = escape(line.as_bytes());
            if !self.error_lines.contains(&line) {
                self.error_lines.push(line);
            }
        }
    }

    fn counter(&self, group: &str, name: &str) -> Option<u64> {
        self.counters.get(group)?[name].as_u64()
    }

    /// The summed running time of all tasks. Only YARN counts it.
    pub fn task_seconds(&self) -> Option<f64> {
        let time = |kind| self.counter("Job Counters", &format!("Total time spent by all {kind} tasks (ms)"));
        Some((time("map")? + time("reduce").unwrap_or(0)) as f64 / 1000.0)
    }

    pub fn output_records(&self) -> Option<u64> {
        let records = |side| self.counter("Map-Reduce Framework", &format!("{side} output records"));
        records("Reduce").or_else(|| records("Map"))
    }
}

#[cfg(test)]
mod tests {
    use super::ClientLog;

    #[test]
    fn a_log_is_parsed_wherever_it_is_cut() {
        let text = "12:00 INFO mapreduce.Job: Running job: job_1_0002\n\
            Error: java.lang.RuntimeException: \x1b\n\tat org.apache.Main\nError: java.lang.RuntimeException: \x1b\n\
            12:01 INFO mapreduce.Job: Counters: 3\n\tJob Counters \n\t\tTotal time spent by all map tasks (ms)=1500\n\
            \t\tTotal time spent by all reduce tasks (ms)=250\n\tmine\n\t\ta=b=-7\r\n\
            12:01 INFO streaming.StreamJob: Output directory: out\n";
        for size in [1, 7, text.len()] {
            let mut log = ClientLog::default();
            text.as_bytes().chunks(size).for_each(|piece| log.push(piece));
            assert_eq!(log.job_id.as_deref(), Some("job_1_0002"));
            assert_eq!(log.task_seconds(), Some(1.75));
            assert_eq!(log.counters["mine"]["a=b"], -7);
            assert_eq!(log.error_lines, [r"Error: java.lang.RuntimeException: \x1b"]);
        }
    }
}
