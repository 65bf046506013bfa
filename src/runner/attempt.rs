//! One map or reduce task: its environment, and its steps as processes.

use std::collections::VecDeque;
use std::fmt;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};

use rustix::io::Errno;

use super::counters::{Counters, FRAMEWORK};
use super::folder;
use super::input::Split;
use super::machine::{Machine, Phase};
use crate::error::cause::RunFault;
use crate::error::show::{escape, path_name, quote};
use crate::error::{Error, Result};
use crate::job::property::{self, ADDED_ENVIRONMENT, COUNTS_MAP_RECORDS, IS_MAP, MINDS_FAILURE, TASK_ID, TASK_INDEX};
use crate::job::settings::Settings;
use crate::job::words::split_as_hadoop;
use crate::sort::Resources;
use crate::task::children::Pipes;
use crate::task::host::{self, Call, Consumer, Host, Producer, Role};

/// What all of a job's tasks share.
pub(super) struct Shared<'a> {
    pub machine: &'a Machine<'a>,
    pub settings: &'a Settings,
    /// Where commands run.
    pub folder: &'a Path,
    /// What a command writes here becomes part of the output.
    pub output: &'a Path,
    pub maps: usize,
    pub counters: &'a Counters,
    /// Whether the commands' stderr is passed on.
    pub logs: bool,
}

pub(super) struct Attempt<'a> {
    pub job: &'a Shared<'a>,
    pub phase: &'a Phase<'a>,
    pub index: usize,
    /// None in a reduce task.
    pub split: Option<Split<'a>>,
}

impl fmt::Display for Attempt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.split {
            Some(Split { path, start, len }) => {
                write!(f, "map {}, on bytes {start} to {} of {}", self.index, start + len, path_name(path))
            }
            None => write!(f, "reduce {0}, on partition {0}", self.index),
        }
    }
}

impl Attempt<'_> {
    /// Does all of the task's work, and names the task if that fails. True if it succeeds.
    pub fn as_a_whole(&self, work: impl FnOnce() -> Result<()>) -> bool {
        self.phase.end_task(self.index, work().map_err(|error| error.about(self)))
    }

    fn start(&self, call: Call) -> io::Result<Child> {
        let words = split_as_hadoop(call.command);
        let (name, arguments) = words.split_first().ok_or_else(|| io::Error::other("it is empty"))?;
        let program = folder::find_program(self.job.folder, name)?;
        let start = |command: &mut Command| {
            self.job
                .machine
                .children
                .start(command.args(arguments).current_dir(self.job.folder).envs(self.environment(call.role)))
        };
        match start(&mut Command::new(&program)) {
            // Java hands a script without `#!` to the shell.
            Err(error) if Errno::from_io_error(&error) == Some(Errno::NOEXEC) => {
                start(Command::new("/bin/sh").arg(program))
            }
            started => started,
        }
    }

    /// Later variables replace earlier ones.
    fn environment(&self, role: Role) -> Vec<(String, String)> {
        let Shared { machine, settings, output, maps, .. } = *self.job;
        let job = format!("local{}_0001", std::process::id());
        let task = format!("{job}_{}_{:06}", if self.split.is_some() { 'm' } else { 'r' }, self.index);
        let mut own = vec![
            ("mapreduce.job.id", format!("job_{job}")),
            ("mapreduce.job.maps", maps.to_string()),
            (TASK_ID, format!("task_{task}")),
            ("mapreduce.task.attempt.id", format!("attempt_{task}_0")),
            (IS_MAP, self.split.is_some().to_string()),
            (COUNTS_MAP_RECORDS, (role != Role::Combiner).to_string()),
            (TASK_INDEX, self.index.to_string()),
            ("mapreduce.task.output.dir", machine.file_system.uri(output)),
        ];
        own.extend(self.split.iter().flat_map(|Split { path, start, len }| {
            [
                ("mapreduce.map.input.file", machine.file_system.uri(path)),
                ("mapreduce.map.input.start", start.to_string()),
                ("mapreduce.map.input.length", len.to_string()),
            ]
        }));
        // Only these come under their old names too.
        let own = own.into_iter().flat_map(|(name, value)| {
            property::old_names(name).chain([name]).map(move |name| (name.to_owned(), value.clone()))
        });
        let longest = settings.number("stream.jobconf.truncate.limit").ok().flatten().unwrap_or(usize::MAX);
        let exported = settings.all().chain(own);
        let exported = exported.map(|(name, value)| (property::variable(&name), value.chars().take(longest).collect()));

        let added = settings.word(ADDED_ENVIRONMENT).unwrap_or_default();
        let added =
            added.split(' ').filter_map(|pair| pair.split_once('=')).map(|(name, value)| (name.into(), value.into()));
        let temp_dir = std::path::absolute(&machine.resources.temp_dir).unwrap_or_default();
        exported.chain(added).chain([("TMPDIR".into(), temp_dir.display().to_string())]).collect()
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
        let Shared { machine, settings, logs, .. } = *self.job;
        let failure = |what: String| {
            Error::data(format!("the {} {} {what}", call.role, quote(call.command.as_bytes())))
                .because(RunFault::Command)
        };
        let child = self.start(call).map_err(|error| failure(format!("cannot be started: {error}")))?;
        let (may_fail, dropped) = (settings.is_false(MINDS_FAILURE), Counters::default());
        let counters = if call.is_idle { &dropped } else { self.job.counters };
        let (mut has_read_all, mut tail) = (true, VecDeque::new());
        let log = |line: &[u8]| {
            if logs {
                machine.monitor.log(line);
            }
        };
        let pipes = Pipes {
            feed: |stdin| host::feed(stdin, producer).map(|all| has_read_all = all),
            collect: |mut stdout| consumer(&mut stdout),
            listen: |stderr| counters.listen(settings, stderr, &log, &mut tail),
        };
        let status = machine.children.finish(child, may_fail, pipes)?;
        let mut what = match () {
            () if !status.success() && !may_fail => ending(status),
            () if !has_read_all => "ended without reading its input, which fails a task in Hadoop".to_owned(),
            () => return Ok(()),
        };
        if !tail.is_empty() {
            what += "; its stderr ends with:";
            tail.iter().for_each(|line| what += &format!("\n  {}", escape(&line[..line.len().min(500)])));
        }
        Err(failure(what))
    }

    fn count(&self, name: &str, amount: u64) {
        self.job.counters.add(FRAMEWORK, name, amount as i64);
    }

    fn go_on(&self) -> Result<()> {
        self.phase.go_on()
    }
}

fn ending(status: ExitStatus) -> String {
    match (status.code(), status.signal()) {
        (Some(code), _) => format!("exited with status {code}"),
        (_, signal) => format!("was ended by signal {}", signal.unwrap_or_default()),
    }
}
