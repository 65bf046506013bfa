//! One map or reduce task: its environment, and its steps as processes.

use std::collections::VecDeque;
use std::fmt;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::thread;

use rustix::io::Errno;

use super::counters::Counters;
use super::folder;
use super::input::Split;
use super::machine::{Machine, Phase};
use super::plan::{Program, Step};
use crate::combine::{Form, Op};
use crate::error::cause::RunFault;
use crate::error::show::{escape, path_name, quote};
use crate::error::{Error, Result};
use crate::job::property::{self, ADDED_ENVIRONMENT, IS_MAP, TASK_ID, TASK_INDEX};
use crate::job::settings::Settings;
use crate::job::words::split_as_hadoop;
use crate::stage::{self, Combiner, Group};
use crate::task::children::{Pipes, joined, start};
use crate::task::stream::Emit;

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

    /// Passes the records of `source` through a step. Gives how many went in and how many came out.
    pub fn run(
        &self,
        step: &Step,
        source: impl FnOnce(&mut Emit) -> Result<()> + Send,
        sink: impl FnMut(&[u8], &[u8]) -> Result<()> + Send,
    ) -> Result<[u64; 2]> {
        let (mut counts, mut sink) = ([Count::default(), Count::default()], sink);
        let [read, written] = &mut counts;
        let source = |emit: &mut Emit| source(&mut |key, value| read.add(self).and_then(|()| emit(key, value)));
        let mut sink = |key: &[u8], value: &[u8]| written.add(self).and_then(|()| sink(key, value));
        match &step.program {
            Program::Identity => source(&mut sink)?,
            Program::Aggregate(form) => self.aggregate(step, *form, source, &mut sink)?,
            Program::Command(command) => self.pipe(step, command, self.job.counters, source, &mut sink)?,
        }
        Ok(counts.map(|count| count.0))
    }

    /// Hadoop starts a combiner or a reducer even without records, but drops its output and counters.
    pub fn run_idle(&self, step: &Step) -> Result<()> {
        let Program::Command(command) = &step.program else { return Ok(()) };
        self.pipe(step, command, &Counters::default(), |_| Ok(()), &mut |_, _| Ok(()))
    }

    fn pipe(
        &self,
        step: &Step,
        command: &str,
        counters: &Counters,
        source: impl FnOnce(&mut Emit) -> Result<()> + Send,
        sink: &mut Emit,
    ) -> Result<()> {
        let Shared { machine, settings, logs, .. } = *self.job;
        let failure = |what: String| {
            Error::data(format!("the {} {} {what}", step.name, quote(command.as_bytes()))).because(RunFault::Command)
        };
        let child = self.start(command).map_err(|error| failure(format!("cannot be started: {error}")))?;
        let may_fail = settings.is_false("stream.non.zero.exit.is.failure");
        let (mut has_read_all, mut tail) = (true, VecDeque::new());
        let log = |line: &[u8]| {
            if logs {
                machine.progress.log(line);
            }
        };
        let pipes = Pipes {
            feed: |stdin| step.inlet.write(source, stdin).map(|all| has_read_all = all),
            collect: |stdout| step.outlet.read(stdout, sink),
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

    fn start(&self, command: &str) -> io::Result<Child> {
        let words = split_as_hadoop(command);
        let (name, arguments) = words.split_first().ok_or_else(|| io::Error::other("it is empty"))?;
        let program = folder::find_program(self.job.folder, name)?;
        let start = |command: &mut Command| {
            self.job
                .machine
                .children
                .start(command.args(arguments).current_dir(self.job.folder).envs(self.environment()))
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
    fn environment(&self) -> Vec<(String, String)> {
        let Shared { machine, settings, output, maps, .. } = *self.job;
        let job = format!("local{}_0001", std::process::id());
        let task = format!("{job}_{}_{:06}", if self.split.is_some() { 'm' } else { 'r' }, self.index);
        let mut own = vec![
            ("mapreduce.job.id", format!("job_{job}")),
            ("mapreduce.job.maps", maps.to_string()),
            (TASK_ID, format!("task_{task}")),
            ("mapreduce.task.attempt.id", format!("attempt_{task}_0")),
            (IS_MAP, self.split.is_some().to_string()),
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

    /// Hadoop's aggregate package is our own operation, behind the same pipes as a command.
    fn aggregate(
        &self,
        step: &Step,
        form: Form,
        source: impl FnOnce(&mut Emit) -> Result<()> + Send,
        sink: &mut Emit,
    ) -> Result<()> {
        let mut combiner =
            Combiner::new(&[Op::Aggregate]).group(Group::Adjacent).memory(self.job.machine.resources.memory);
        combiner.recipe.options.unique_limit = self.job.settings.unique_limit()?;
        // The operation passes over a blank line, on which Java throws.
        let typed = |emit: &mut Emit| {
            source(&mut |key, value| match key.contains(&b':') {
                true => emit(key, value),
                false => Err(Error::data(format!("the key {} is not TYPE:ID, as aggregate needs", quote(key)))),
            })
        };
        let pipe = || io::pipe().map_err(|error| Error::io("make a pipe", error));
        thread::scope(|scope| {
            // Made here, they close on any return, which ends the threads.
            let ((input, stdin), (stdout, mut output)) = (pipe()?, pipe()?);
            let feeder = start(scope, || step.inlet.write(typed, stdin))?;
            let collector = start(scope, || step.outlet.read(stdout, sink))?;
            let combined = stage::group(&combiner, form, &mut step.outlet.pipeline(input), &mut output);
            drop(output);
            joined(feeder).and(joined(collector)).and(combined).map(drop)
        })
    }
}

fn ending(status: ExitStatus) -> String {
    match (status.code(), status.signal()) {
        (Some(code), _) => format!("exited with status {code}"),
        (_, signal) => format!("was ended by signal {}", signal.unwrap_or_default()),
    }
}

/// A count of records, alone in its cache line, since another thread keeps the one beside it.
#[derive(Default)]
#[repr(align(128))]
struct Count(u64);

impl Count {
    /// Now and then it gives up if the job has ended.
    #[inline(always)]
    fn add(&mut self, task: &Attempt) -> Result<()> {
        self.0 += 1;
        if self.0.is_multiple_of(1 << 12) { task.phase.go_on() } else { Ok(()) }
    }
}
