//! One map or reduce task: its folder, its environment, and its steps as processes.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use super::counters::{Counters, FRAMEWORK, OWN, Quota};
use super::environment;
use super::folder::{TaskFolder, TaskFolders};
use super::input::Split;
use super::log::{self, Log};
use super::machine::{Machine, Phase};
use crate::error::cause::RunFault;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::io::{Monitor, Silent};
use crate::job::property::{MINDS_FAILURE, TIMEOUT};
use crate::job::settings::Settings;
use crate::sort::Resources;
use crate::sync;
use crate::task::children::{Pipes, Pulse};
use crate::task::host::{self, Call, Consumer, Host, Producer, Role};
use crate::task::program;

/// After so long, the user is told why a command that has ended is still waited for.
const PATIENCE: Duration = Duration::from_secs(2);

/// What all of a job's tasks share.
#[derive(Clone, Copy)]
pub(super) struct Shared<'a> {
    pub machine: &'a Machine<'a>,
    pub settings: &'a Settings,
    pub folders: &'a TaskFolders<'a>,
    pub maps: usize,
    pub counters: &'a Counters,
    pub quota: Quota,
    /// In milliseconds. There is none unless it is above 0.
    pub timeout: i64,
    /// Whether the commands' stderr is passed on.
    pub logs: bool,
}

/// Which of a job's tasks one is.
#[derive(Clone, Copy)]
pub(super) struct TaskId<'a> {
    pub index: usize,
    /// What a map reads. A reduce has none.
    pub splits: &'a [Split<'a>],
}

impl TaskId<'_> {
    pub fn is_map(&self) -> bool {
        !self.splits.is_empty()
    }

    pub fn kind(&self) -> &'static str {
        if self.is_map() { "map" } else { "reduce" }
    }

    /// For a folder.
    pub fn name(&self) -> String {
        format!("{}-{:05}", self.kind(), self.index)
    }
}

/// A command that has failed.
pub(super) struct Crash {
    pub role: Role,
    pub command: String,
    /// How many commands its task had started before it.
    pub call: usize,
    /// None unless it failed by the way it ended.
    pub status: Option<ExitStatus>,
    pub log: Log,
    pub folder: Option<TaskFolder>,
}

pub(super) struct Attempt<'a> {
    job: &'a Shared<'a>,
    phase: &'a Phase<'a>,
    pub id: TaskId<'a>,
    /// Ends the task at the command of this number, whose stdin goes to this file instead.
    pub capture: Option<(usize, &'a Path)>,
    calls: AtomicUsize,
    /// Taken when the first command starts.
    folder: Mutex<Option<TaskFolder>>,
    crash: Mutex<Option<Crash>>,
}

impl<'a> Attempt<'a> {
    pub fn new(job: &'a Shared, phase: &'a Phase, id: TaskId<'a>) -> Self {
        let (calls, folder, crash) = Default::default();
        Self { job, phase, id, capture: None, calls, folder, crash }
    }

    /// Does all of the task's work, and tells the phase how that went. True if it succeeds.
    pub fn as_a_whole(&self, work: impl FnOnce() -> Result<()>) -> bool {
        let result = self.go_on().and_then(|()| work());
        let folder = sync::lock(&self.folder).take();
        let crash = self.take_crash();
        if result.is_err() {
            return self.phase.end_task(self.id.index, result, crash.map(|crash| Crash { folder, ..crash }));
        }
        let given_back = folder.map_or(Ok(()), |folder| self.job.folders.give_back(folder, &self.id.name()));
        self.phase.end_task(self.id.index, given_back, None)
    }

    pub fn take_crash(&self) -> Option<Crash> {
        sync::lock(&self.crash).take()
    }

    /// Takes the task's folder, if it has none yet. The inner error is the command's fault.
    pub fn command(&self, call: Call) -> Result<io::Result<Command>> {
        let mut folder = sync::lock(&self.folder);
        let folder = match &mut *folder {
            Some(folder) => folder,
            none => none.insert(self.job.folders.take()?),
        };
        let is_shipped = |name: &str| self.job.folders.is_shipped(name);
        let spare = || Ok(folder.temp.clone());
        Ok(program::command(call.command, &folder.path, is_shipped, &spare).map(|mut command| {
            command.envs(environment::variables(self.job, self.id, call.role, folder));
            command
        }))
    }

    /// Gives how the command ended, and whether it read its input. An error of its own making starts with a verb.
    fn run(
        &self,
        call: Call,
        child: Child,
        producer: Producer,
        consumer: Consumer,
        log: &Mutex<Log>,
    ) -> Result<(ExitStatus, bool)> {
        let Shared { machine, settings, quota, timeout, .. } = *self.job;
        let prefix = settings.reporter_prefix();
        let dropped = Counters::default();
        let unwatched = AtomicU64::default();
        let counters = if call.is_idle { &dropped } else { self.job.counters };
        let fed = if call.role == Role::Combiner { &unwatched } else { &self.phase.bytes_fed };
        let printed = &self.phase.bytes_printed[usize::from(call.role == Role::Combiner)];
        let mut has_read_all = true;
        let mut has_warned = false;
        let listen = |line: &[u8]| match line.strip_prefix(prefix.as_bytes()) {
            Some(report) => counters.count(report, quota),
            None => {
                sync::lock(log).add(line, self.monitor());
                Ok(())
            }
        };
        let pipes = Pipes {
            feed: |stdin| host::feed(Metered(stdin, fed), producer).map(|all| has_read_all = all),
            collect: |stdout| consumer(&mut Metered(stdout, printed)),
            listen: |stderr| log::for_each_line(stderr, listen),
        };
        let mut check = |Pulse { silence, has_ended }| {
            self.go_on()?;
            sync::lock(log).show_if_due(self.monitor());
            let holder = "has ended, but has left a process that holds its stdout";
            if timeout > 0 && silence.as_millis() > timeout as u128 {
                let what = if has_ended { holder } else { "has neither read nor printed" };
                let problem =
                    format!("{what} for {timeout} ms, which fails a task on a cluster; allow more with -D {TIMEOUT}=N");
                return Err(Error::data(problem).because(RunFault::Command));
            }
            if has_ended && silence >= PATIENCE && !std::mem::replace(&mut has_warned, true) {
                let remedy = "as Hadoop would, this waits for it, so send its output elsewhere";
                self.monitor().warn(Error::data(format!("{} {holder}; {remedy}", name_of(call))));
            }
            Ok(())
        };
        let status = machine.children.watch(child, settings.is_false(MINDS_FAILURE), pipes, &mut check)?;
        Ok((status, has_read_all))
    }

    fn monitor(&self) -> &dyn Monitor {
        if self.job.logs { self.job.machine.monitor } else { &Silent }
    }
}

impl Host for Attempt<'_> {
    fn settings(&self) -> &Settings {
        self.job.settings
    }

    fn resources(&self) -> Resources {
        let all = &self.job.machine.resources;
        Resources { memory: all.memory / all.threads, threads: 1, ..all.clone() }
    }

    fn pipe(&self, call: Call, producer: Producer, consumer: Consumer) -> Result<()> {
        let number = self.calls.fetch_add(1, Relaxed);
        if let Some((_, path)) = self.capture.filter(|(wanted, _)| *wanted == number) {
            let file = Capture::create(path, self.phase).map_err(|error| Error::io("keep a task's stdin", error));
            file.and_then(|mut file| producer(&mut file)).inspect_err(|_| _ = fs::remove_file(path))?;
            return Err(Error::usage("the task has come as far as it was to"));
        }
        // A failure that the task has outlived is not what fails it later.
        self.take_crash();
        let child = self.command(call)?.and_then(|mut command| self.job.machine.children.start(&mut command));
        let child = child.map_err(|error| {
            Error::data(format!("{} cannot be started: {error}", name_of(call))).because(RunFault::Command)
        })?;
        let log = Mutex::default();
        let outcome = self.run(call, child, producer, consumer, &log);
        let mut log = std::mem::take(&mut *sync::lock(&log));
        let (what, status) = match outcome {
            Ok((status, _)) if !status.success() && !self.job.settings.is_false(MINDS_FAILURE) => {
                (ending(status), Some(status))
            }
            Ok((_, false)) => ("ended without reading its input, which fails a task in Hadoop".to_owned(), None),
            // Another command, which feeds this one, may be the one that has failed.
            Err(error) if error.is_due_to(RunFault::Command) && sync::lock(&self.crash).is_none() => {
                (error.to_string(), None)
            }
            outcome => {
                // A command that is ended for another's sake has nothing to add.
                self.go_on().inspect(|()| log.show(self.monitor()))?;
                return outcome.map(drop);
            }
        };
        let command = call.command.to_owned();
        *sync::lock(&self.crash) = Some(Crash { role: call.role, command, call: number, status, log, folder: None });
        Err(Error::data(format!("{} {what}", name_of(call))).because(RunFault::Command))
    }

    fn count(&self, name: &str, amount: u64) {
        // Hadoop's names start with a capital, and those of our stages do not.
        let group = if name.starts_with(char::is_uppercase) { FRAMEWORK } else { OWN };
        self.job.counters.add(group, name, amount as i64);
    }

    fn go_on(&self) -> Result<()> {
        self.phase.go_on(self.id.index)
    }
}

fn name_of(call: Call) -> String {
    format!("the {} {}", call.role, quote(call.command.as_bytes()))
}

fn ending(status: ExitStatus) -> String {
    match (status.code(), status.signal()) {
        (Some(code), _) => format!("exited with status {code}"),
        (_, signal) => format!("was ended by signal {}", signal.unwrap_or_default()),
    }
}

/// The file for a failed command's stdin. It leaves half of the disk's free space to others.
struct Capture<'a> {
    file: File,
    room: u64,
    phase: &'a Phase<'a>,
}

impl<'a> Capture<'a> {
    fn create(path: &Path, phase: &'a Phase) -> io::Result<Self> {
        let file = File::create(path)?;
        let room = rustix::fs::fstatvfs(&file).map_or(u64::MAX, |disk| disk.f_bavail.saturating_mul(disk.f_frsize) / 2);
        Ok(Self { file, room, phase })
    }
}

impl Write for Capture<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let too_large = || io::Error::other("they would take more than half of the temporary folder's free space");
        self.room = self.room.checked_sub(bytes.len() as u64).ok_or_else(too_large)?;
        self.phase.show();
        self.file.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A pipe whose bytes are counted.
struct Metered<'a, P>(P, &'a AtomicU64);

impl<P: Read> Read for Metered<'_, P> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| _ = self.1.fetch_add(count as u64, Relaxed))
    }
}

impl<P: Write> Write for Metered<'_, P> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|&count| _ = self.1.fetch_add(count as u64, Relaxed))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
