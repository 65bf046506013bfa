//! Runs the user's commands inside one of Hadoop's tasks, as Hadoop itself would have.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::error::Result;
use crate::error::cause::RunFault;
use crate::io::{Monitor, Phase};
use crate::job::Task;
use crate::job::property::{self, COUNTS_MAP_RECORDS, TASK_INDEX};
use crate::job::settings::Settings;
use crate::sort::Resources;
use crate::sync::lock;
use crate::task::children::Children;
use crate::task::command::{Failure, Progress, Supervisor, UserCommand};
use crate::task::counter::{Counter, OWN_GROUP};
use crate::task::host::{Call, Consumer, Host, Producer};
use crate::task::load::Load;
use crate::task::program::ProgramSearch;
use crate::task::role::Role;
use crate::task::{cpu, reporter};

pub(crate) struct HadoopHost<'a> {
    /// The settings of the plain job.
    settings: &'a Settings,
    resources: Resources,
    children: &'a Children,
    /// Writes whole lines to the task's stderr.
    log: &'a (dyn Fn(&[u8]) + Sync),
    started: Instant,
    counts: Mutex<BTreeMap<Counter, u64>>,
    last_heartbeat: Mutex<Instant>,
    heartbeat_interval: Duration,
    temp_folder: OnceLock<io::Result<TempDir>>,
}

impl<'a> HadoopHost<'a> {
    pub fn new(
        task: Task,
        settings: &'a Settings,
        resources: Resources,
        children: &'a Children,
        log: &'a (dyn Fn(&[u8]) + Sync),
    ) -> Self {
        Self {
            settings,
            resources,
            children,
            log,
            started: Instant::now(),
            counts: Mutex::default(),
            last_heartbeat: Mutex::new(Instant::now()),
            heartbeat_interval: task.status_interval(),
            temp_folder: OnceLock::new(),
        }
    }

    /// Corrects one of Hadoop's own counters, to which Hadoop has added the number of `blocks` in place of the number
    /// of records. With None, Hadoop has seen the records themselves, and its count is right.
    pub(super) fn hadoop_has_counted(&self, counter: Counter, blocks: Option<u64>) {
        let Some(blocks) = blocks else { return };
        let records = lock(&self.counts).get(&counter).copied().unwrap_or(0);
        // A map divides by this counter when it spills, so it must not fall to 0.
        let records = if counter == Counter::MapOutputRecords { records.max(blocks.min(1)) } else { records };
        if records != blocks {
            self.report(counter, records as i64 - blocks as i64);
        }
    }

    /// Reports the counters that Hadoop does not have. Call this last.
    pub fn report_own_counters(&self) {
        self.count(Counter::OwnCpu, cpu::own_millis());
        for (&counter, &amount) in lock(&self.counts).iter().filter(|(counter, _)| counter.group() == OWN_GROUP) {
            if amount > 0 || matches!(counter, Counter::CommandCpu(_) | Counter::OwnCpu) {
                self.report(counter, amount as i64);
            }
        }
    }

    fn report(&self, counter: Counter, amount: i64) {
        (self.log)((reporter::task_counter(self.settings, counter, amount) + "\n").as_bytes());
    }

    /// The command gets the plain job's settings in its environment.
    fn command(&self, call: Call) -> io::Result<Command> {
        let temp_folder = || match self.temp_folder.get_or_init(TempDir::new) {
            Ok(folder) => Ok(folder.path().to_owned()),
            Err(error) => Err(error.kind().into()),
        };
        let search = ProgramSearch {
            folder: &std::env::current_dir()?,
            path: self.path_of_jvm()?,
            is_shipped: &|name| self.settings.ships(name),
            temp_folder: &temp_folder,
        };
        let mut command = search.command(call)?;
        for (name, value) in self.settings.restored() {
            match value {
                Some(value) => command.env(property::variable(name), value),
                None => command.env_remove(property::variable(name)),
            };
        }
        if call.role == Role::Combiner {
            let names = property::old_names(COUNTS_MAP_RECORDS).chain([COUNTS_MAP_RECORDS]);
            command.envs(names.map(|name| (property::variable(name), "false")));
        }
        Ok(command)
    }

    /// Our own `PATH` is the JVM's, unless `-cmdenv` has replaced it.
    fn path_of_jvm(&self) -> io::Result<Option<OsString>> {
        if self.settings.added_variables().iter().all(|(name, _)| name != "PATH") {
            return Ok(std::env::var_os("PATH"));
        }
        let environment = std::fs::read(format!("/proc/{}/environ", std::os::unix::process::parent_id()))?;
        let path = environment.split(|&byte| byte == 0).find_map(|variable| variable.strip_prefix(b"PATH="));
        Ok(path.map(|path| OsString::from_vec(path.to_vec())))
    }
}

impl Host for HadoopHost<'_> {
    fn settings(&self) -> &Settings {
        self.settings
    }

    fn resources(&self) -> Resources {
        self.resources.clone()
    }

    fn has_one_map(&self) -> bool {
        false
    }

    fn run_command(&self, call: Call, stdin: Producer, stdout: Consumer) -> Result<()> {
        let relay = Relay { host: self, dropped_prefix: call.is_idle.then(|| self.settings.reporter_prefix()) };
        let command = UserCommand { host: self, children: self.children, supervisor: &relay, call };
        command.run(self.command(call), stdin, stdout).map_err(|failure| match failure {
            // The task exits as its command did, so that Hadoop's log shows the same status as for the plain job.
            Failure::Command(error, Some(status)) => {
                let code = status.code().unwrap_or(128 + status.signal().unwrap_or_default());
                error.because(RunFault::Exited(code as u8))
            }
            Failure::Command(error, None) | Failure::Other(error) => error,
        })?;
        self.heartbeat()
    }

    fn count(&self, counter: Counter, amount: u64) {
        *lock(&self.counts).entry(counter).or_default() += amount;
    }

    fn report_load(&self, load: Load) {
        let partition = self.settings.word(TASK_INDEX).unwrap_or_default();
        let seconds = self.started.elapsed().as_secs_f64();
        (self.log)(format!("partcomb: reducer {partition} took {seconds:.1} s for {load}\n").as_bytes());
    }

    /// Adding 0 to a counter is progress to Hadoop. Unlike a status line, it leaves the user's own status in place.
    fn heartbeat(&self) -> Result<()> {
        let mut last = lock(&self.last_heartbeat);
        if last.elapsed() >= self.heartbeat_interval {
            *last = Instant::now();
            self.report(Counter::OwnCpu, 0);
        }
        Ok(())
    }
}

impl Monitor for HadoopHost<'_> {
    fn progress(&self, _: Phase) {
        let _ = self.heartbeat();
    }
}

/// Passes a command's stderr and its progress on to Hadoop.
struct Relay<'a> {
    host: &'a HadoopHost<'a>,
    /// Lines that start with this are not passed on.
    dropped_prefix: Option<String>,
}

impl Supervisor for Relay<'_> {
    /// Each line gets an end, so that no line of ours is taken for a part of it.
    fn stderr_line(&self, line: &[u8]) -> Result<()> {
        match line.last() {
            _ if self.dropped_prefix.as_ref().is_some_and(|prefix| line.starts_with(prefix.as_bytes())) => {}
            Some(b'\n' | b'\r') => (self.host.log)(line),
            _ => (self.host.log)(&[line, b"\n"].concat()),
        }
        Ok(())
    }

    /// As in the plain job, a task times out if its command neither reads nor prints.
    fn tick(&self, progress: Progress) -> Result<()> {
        if progress.has_moved { self.host.heartbeat() } else { Ok(()) }
    }
}
