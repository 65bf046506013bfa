//! Runs the user's commands inside one of Hadoop's tasks, as Hadoop itself would have.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::Child;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::error::cause::RunFault;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::io::{Monitor, Phase};
use crate::job::Task;
use crate::job::property::{self, CACHED_FILES, COUNTS_MAP_RECORDS, MINDS_FAILURE, SHIPPED_FILES};
use crate::job::settings::Settings;
use crate::sort::Resources;
use crate::sync;
use crate::task::children::{Children, Pipes};
use crate::task::host::{self, Call, Consumer, Host, Producer, Role};
use crate::task::{program, reporter};

/// A longer line of stderr is passed on in pieces.
const LONGEST_LOG_LINE: u64 = 1 << 20;

pub(crate) struct HadoopHost<'a> {
    /// Those of the plain job.
    settings: &'a Settings,
    resources: Resources,
    children: &'a Children,
    /// Writes whole lines to the task's stderr.
    log: &'a (dyn Fn(&[u8]) + Sync),
    counts: Mutex<BTreeMap<String, u64>>,
    last_sign_of_life: Mutex<Instant>,
    interval: Duration,
    /// For a copy of a program that may not be run where it lies.
    spare: OnceLock<io::Result<TempDir>>,
}

impl<'a> HadoopHost<'a> {
    pub fn new(
        task: Task,
        settings: &'a Settings,
        resources: Resources,
        children: &'a Children,
        log: &'a (dyn Fn(&[u8]) + Sync),
    ) -> Self {
        let last_sign_of_life = Mutex::new(Instant::now());
        let interval = task.status_interval();
        Self {
            settings,
            resources,
            children,
            log,
            counts: Mutex::default(),
            last_sign_of_life,
            interval,
            spare: OnceLock::new(),
        }
    }

    /// Hadoop's own counters count blocks, so these give the records.
    pub fn report_counts(&self) {
        for (name, amount) in sync::lock(&self.counts).iter().filter(|(_, amount)| **amount > 0) {
            self.report(name, *amount);
        }
    }

    fn report(&self, name: &str, amount: u64) {
        (self.log)((reporter::counter(self.settings, name, amount) + "\n").as_bytes());
    }

    fn start(&self, call: Call) -> io::Result<Child> {
        let lists = [SHIPPED_FILES, CACHED_FILES].map(|list| self.settings.word(list).unwrap_or_default()).join(",");
        let is_shipped = |name: &str| lists.split(',').any(|file| file.rsplit(['/', '#']).next() == Some(name));
        let spare = || match self.spare.get_or_init(TempDir::new) {
            Ok(folder) => Ok(folder.path().to_owned()),
            Err(error) => Err(error.kind().into()),
        };
        let mut command = program::command(call.command, &std::env::current_dir()?, is_shipped, &spare)?;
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
        self.children.start(&mut command)
    }

    /// A command's stderr goes on line by line, so that no line of ours lands in the middle of one.
    fn relay(&self, stderr: impl Read, is_idle: bool) -> Result<()> {
        let mut stderr = BufReader::new(stderr);
        let mut line = Vec::new();
        let prefix = self.settings.reporter_prefix();
        loop {
            line.clear();
            let read = stderr.by_ref().take(LONGEST_LOG_LINE).read_until(b'\n', &mut line);
            if read.map_err(|error| Error::io("read a command's stderr", error))? == 0 {
                return Ok(());
            }
            line.extend((!line.ends_with(b"\n")).then_some(b'\n'));
            if !(is_idle && line.starts_with(prefix.as_bytes())) {
                (self.log)(&line);
            }
        }
    }
}

impl Host for HadoopHost<'_> {
    fn settings(&self) -> &Settings {
        self.settings
    }

    fn resources(&self) -> Resources {
        self.resources.clone()
    }

    fn pipe(&self, call: Call, producer: Producer, consumer: Consumer) -> Result<()> {
        let failure =
            |what: String| Error::data(format!("the {} {} {what}", call.role, quote(call.command.as_bytes())));
        let child = self.start(call);
        let child = child.map_err(|error| failure(format!("cannot be started: {error}")).because(RunFault::Command))?;
        let may_fail = self.settings.is_false(MINDS_FAILURE);
        let mut has_read_all = true;
        let producer: Producer = Box::new(|stdin| producer(&mut WatchedPipe(stdin, self)));
        let pipes = Pipes {
            feed: |stdin| host::feed(stdin, producer).map(|all| has_read_all = all),
            collect: |stdout| consumer(&mut WatchedPipe(stdout, self)),
            listen: |stderr| self.relay(stderr, call.is_idle),
        };
        let status = self.children.finish(child, may_fail, pipes)?;
        if !status.success() && !may_fail {
            // Java reports a signal as a shell does.
            let code = status.code().unwrap_or(128 + status.signal().unwrap_or_default());
            return Err(failure(format!("exited with status {code}")).because(RunFault::Exited(code as u8)));
        } else if !has_read_all {
            return Err(failure("ended without reading its input".to_owned()).because(RunFault::Command));
        }
        Ok(())
    }

    fn count(&self, name: &str, amount: u64) {
        *sync::lock(&self.counts).entry(name.to_owned()).or_default() += amount;
    }

    /// A counter that does not change is a sign of life which leaves the user's status line in place.
    fn go_on(&self) -> Result<()> {
        let mut last = sync::lock(&self.last_sign_of_life);
        if last.elapsed() >= self.interval {
            *last = Instant::now();
            self.report("Map output records", 0);
        }
        Ok(())
    }
}

impl Monitor for HadoopHost<'_> {
    fn progress(&self, _: Phase) {
        let _ = self.go_on();
    }
}

/// A command's pipe. As in the plain job, a task is alive while its command reads or prints, and no longer.
struct WatchedPipe<'a, P>(P, &'a HadoopHost<'a>);

impl<P: Read> Read for WatchedPipe<'_, P> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|_| _ = self.1.go_on())
    }
}

impl<P: Write> Write for WatchedPipe<'_, P> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|_| _ = self.1.go_on())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
