//! One attempt at a local task. It is the [`Host`] that runs the task's commands, in a folder of their own.

use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use super::counters::Counters;
use super::environment;
use super::folder::TaskFolder;
use super::log::Log;
use super::mapper_cache::{CacheUse, LimitedFile};
use super::task_set::{TaskId, TaskSet};
use crate::error::cause::RunFault;
use crate::error::{Error, Result};
use crate::io::Monitor;
use crate::job::property::TIMEOUT;
use crate::job::settings::Settings;
use crate::sort::Resources;
use crate::sync::lock;
use crate::task::command::{Failure, Progress, Supervisor, UserCommand};
use crate::task::counter::Counter;
use crate::task::host::{Call, Consumer, Host, Producer, Syntax};
use crate::task::load::Load;
use crate::task::program::ProgramSearch;
use crate::task::role::Role;

/// After this much silence, the user is told why a command that has exited is still waited for.
const PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Attempt<'a> {
    tasks: &'a TaskSet<'a>,
    pub id: TaskId<'a>,
    /// Counted from 0.
    number: u32,
    pub mapper_cache: CacheUse<'a>,
    /// For a diagnosis: the task ends at the command with this call number, whose stdin is saved to this file.
    pub saves_stdin: Option<(usize, &'a Path)>,
    state: Mutex<AttemptState>,
}

/// What an attempt has gathered so far. It reaches the job only if the attempt succeeds.
#[derive(Default)]
pub(super) struct AttemptState {
    /// How many commands the attempt has started.
    calls: usize,
    /// The folder is taken when the first command starts.
    pub folder: Option<TaskFolder>,
    pub counters: Counters,
    pub load: Load,
    /// The first command that failed.
    pub crash: Option<Crash>,
}

/// A command that has failed its task.
pub(super) struct Crash {
    pub role: Role,
    command: String,
    syntax: Syntax,
    /// How many commands the attempt had started before this one.
    pub call_number: usize,
    /// None unless the exit status is what failed the task.
    pub status: Option<ExitStatus>,
    pub log: Log,
}

impl Crash {
    pub fn call(&self) -> Call<'_> {
        Call { role: self.role, command: &self.command, syntax: self.syntax, is_idle: false }
    }
}

impl<'a> Attempt<'a> {
    pub fn new(tasks: &'a TaskSet<'a>, id: TaskId<'a>, number: u32) -> Self {
        Self { tasks, id, number, mapper_cache: CacheUse::None, saves_stdin: None, state: Mutex::default() }
    }

    pub fn into_state(self) -> AttemptState {
        std::mem::take(&mut *lock(&self.state))
    }

    /// The process for a call. The outer error is ours, and the inner one is the command's fault.
    pub fn command(&self, call: Call) -> Result<io::Result<Command>> {
        let mut state = lock(&self.state);
        let folder = match &mut state.folder {
            Some(folder) => folder,
            none => none.insert(self.tasks.folders.take()?),
        };
        let search = ProgramSearch {
            folder: &folder.path,
            path: std::env::var_os("PATH"),
            is_shipped: &|name| self.tasks.folders.is_shipped(name),
            temp_folder: &|| Ok(folder.temp.clone()),
        };
        Ok(search.command(call).map(|mut command| {
            command.envs(environment::variables(self.tasks, self.id, self.number, call.role, folder));
            command
        }))
    }

    /// Always fails, since the task is not to go on.
    fn save_stdin(&self, path: &Path, stdin: Producer) -> Result<()> {
        let file = LimitedFile::create(path).map_err(|error| Error::io("keep a task's stdin", error));
        self.tasks.show_progress();
        file.and_then(|mut file| stdin(&mut file)).inspect_err(|_| _ = fs::remove_file(path))?;
        Err(Error::usage("the task was run only to save a command's stdin"))
    }

    fn start_and_judge(&self, call: Call, call_number: usize, stdin: Producer, stdout: Consumer) -> Result<()> {
        let supervisor = CommandWatch {
            attempt: self,
            call,
            reporter_prefix: self.settings().reporter_prefix(),
            log: Mutex::default(),
            has_explained_wait: AtomicBool::new(false),
        };
        let progress = &self.tasks.progress;
        let ignored = AtomicU64::default();
        let (fed, printed) = match call.role {
            Role::Combiner => (&ignored, &progress.bytes_combined),
            Role::Mapper | Role::Reducer => (&progress.bytes_fed, &progress.bytes_printed),
        };
        let command = UserCommand { host: self, children: self.tasks.machine.children, supervisor: &supervisor, call };
        let judged = command.run(
            self.command(call)?,
            Box::new(|pipe| stdin(&mut Metered(pipe, fed))),
            Box::new(|pipe| stdout(&mut Metered(pipe, printed))),
        );
        let mut log = std::mem::take(&mut *lock(&supervisor.log));
        let result = match judged {
            Ok(()) => Ok(()),
            Err(Failure::Other(error)) => Err(error),
            Err(Failure::Command(error, status)) => {
                let Call { role, command, syntax, .. } = call;
                let crash = Crash { role, command: command.to_owned(), syntax, call_number, status, log };
                lock(&self.state).crash.get_or_insert(crash);
                return Err(error);
            }
        };
        // A command that was killed for another task's failure has nothing to add.
        self.heartbeat()?;
        log.show(self.tasks.log_monitor());
        result
    }
}

impl Monitor for Attempt<'_> {}

impl Host for Attempt<'_> {
    fn settings(&self) -> &Settings {
        &self.tasks.plan.settings
    }

    fn resources(&self) -> Resources {
        let all = &self.tasks.machine.resources;
        let at_once = self.tasks.at_once;
        Resources { memory: all.memory / at_once, threads: all.threads / at_once, ..all.clone() }
    }

    fn has_one_map(&self) -> bool {
        self.tasks.plan.reading.has_one_map()
    }

    fn run_command(&self, call: Call, stdin: Producer, stdout: Consumer) -> Result<()> {
        let call_number = {
            let mut state = lock(&self.state);
            state.calls += 1;
            state.calls - 1
        };
        if let Some((_, path)) = self.saves_stdin.filter(|(wanted, _)| *wanted == call_number) {
            return self.save_stdin(path, stdin);
        }
        match (call.role, self.mapper_cache) {
            (Role::Mapper, CacheUse::Fills(cache)) => {
                let saving: Consumer = Box::new(|pipe| stdout(&mut cache.save(self.id.index, pipe)));
                self.start_and_judge(call, call_number, stdin, saving)
            }
            (Role::Mapper, CacheUse::Reads(cache)) => match cache.open(self.id.index) {
                Some(mut saved) => stdout(&mut saved),
                None => self.start_and_judge(call, call_number, stdin, stdout),
            },
            _ => self.start_and_judge(call, call_number, stdin, stdout),
        }
    }

    fn count(&self, counter: Counter, amount: u64) {
        lock(&self.state).counters.add(counter, amount as i64);
    }

    fn report_load(&self, load: Load) {
        lock(&self.state).load = load;
    }

    fn heartbeat(&self) -> Result<()> {
        self.tasks.fail_if_cancelled(self.id.index)
    }
}

/// Takes one command's counters and log, and applies the job's timeout.
struct CommandWatch<'a> {
    attempt: &'a Attempt<'a>,
    call: Call<'a>,
    reporter_prefix: String,
    log: Mutex<Log>,
    has_explained_wait: AtomicBool,
}

impl Supervisor for CommandWatch<'_> {
    fn stderr_line(&self, line: &[u8]) -> Result<()> {
        match line.strip_prefix(self.reporter_prefix.as_bytes()) {
            Some(_) if self.call.is_idle => {}
            Some(report) => {
                let counters = &mut lock(&self.attempt.state).counters;
                counters.add_reported(report);
                counters.check(self.attempt.tasks.plan.quota)?;
            }
            None => lock(&self.log).add(line, self.attempt.tasks.log_monitor()),
        }
        Ok(())
    }

    fn tick(&self, Progress { silence, has_exited, .. }: Progress) -> Result<()> {
        const LEFT_A_PROCESS: &str = "has ended, but has left a process that holds its stdout or stderr";
        let tasks = self.attempt.tasks;
        self.attempt.heartbeat()?;
        lock(&self.log).show_if_due(tasks.log_monitor());
        if let Some(timeout) = tasks.plan.timeout.filter(|&timeout| silence > timeout) {
            let what = if has_exited { LEFT_A_PROCESS } else { "has neither read nor printed" };
            let millis = timeout.as_millis();
            let problem =
                format!("{what} for {millis} ms, which fails a task on a cluster; allow more with -D {TIMEOUT}=N");
            return Err(Error::data(problem).because(RunFault::Command));
        }
        if has_exited && silence >= PATIENCE && !self.has_explained_wait.swap(true, Relaxed) {
            let remedy = "as Hadoop would, this waits for it, so send its output elsewhere if it is to live on";
            tasks.log_monitor().warn(Error::data(format!("{} {LEFT_A_PROCESS}; {remedy}", self.call)));
        }
        Ok(())
    }
}

/// A pipe that adds the number of bytes which pass it to a total.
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
