//! Runs a task's command, and sees to it that nothing outlives the job.
//!
//! Each of a command's three pipes has a thread of its own, so none can block another. Each command
//! leads a process group, so that whatever it starts can be ended with it. Should this process be
//! killed outright, a small shell that it has kept informed ends those groups.

use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

use crate::error::cause::RunFault;
use crate::error::{Error, Result};
use crate::sync;

const TICK: Duration = Duration::from_millis(50);
/// Each line of its stdin lists the live groups. That stream ends with this process, however that ends.
const KEEPER: &str = "while read -r line; do live=$line; done; for group in $live; do kill -9 -$group; done";
/// No pipe holds more.
const LARGEST_PIPE: usize = 1 << 20;
/// A command that prints in small writes, as Python does under `-u`, would pay for waking us with each. So after
/// many small reads in a row we rest before each read, in which time its pipe seldom fills.
const REST: Duration = Duration::from_micros(200);
const SMALL_READ: usize = 16 << 10;
const SMALL_READS_BEFORE_REST: usize = 16;

#[derive(Default)]
pub(crate) struct Children(Mutex<LiveGroups>);

#[derive(Default)]
struct LiveGroups {
    live: Vec<Pid>,
    keeper: Option<Child>,
    is_stopped: bool,
}

/// What serves a command's pipes.
pub(crate) struct Pipes<F, C, L> {
    pub feed: F,
    pub collect: C,
    pub listen: L,
}

/// How a command is doing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pulse {
    /// For how long we have waited for it to read or to print.
    pub silence: Duration,
    /// Whether it has ended, but has left a process that holds its stdout.
    pub has_ended: bool,
}

impl Children {
    fn groups(&self) -> MutexGuard<'_, LiveGroups> {
        sync::lock(&self.0)
    }

    /// Kills every command, and lets no other start.
    pub fn stop(&self) {
        let mut groups = self.groups();
        groups.is_stopped = true;
        groups.live.iter().copied().for_each(kill);
        if let Some(mut keeper) = groups.keeper.take() {
            let _ = keeper.kill().and_then(|()| keeper.wait());
        }
    }

    pub(crate) fn are_stopped(&self) -> bool {
        self.groups().is_stopped
    }

    pub(crate) fn start(&self, command: &mut Command) -> io::Result<Child> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
        let mut groups = self.groups();
        if groups.is_stopped {
            return Err(io::Error::other("the job has ended"));
        }
        // A job can do without a keeper, as on a system with no shell.
        groups.keeper = groups.keeper.take().or_else(|| start_keeper().ok());
        let child = spawn(command)?;
        groups.live.push(Pid::from_child(&child));
        groups.tell_keeper();
        Ok(child)
    }

    /// Serves a child until it ends. Unless it `may_fail`, failing ends the rest of its group at once.
    pub(crate) fn finish<F, C, L>(&self, child: Child, may_fail: bool, pipes: Pipes<F, C, L>) -> Result<ExitStatus>
    where
        F: FnOnce(Pipe) -> Result<()> + Send,
        C: FnOnce(Pipe) -> Result<()> + Send,
        L: FnOnce(Pipe) -> Result<()> + Send,
    {
        self.watch(child, may_fail, pipes, &mut |_| Ok(()))
    }

    /// As [`Children::finish`]. `check` is called many times a second, and its failure ends the command.
    pub(crate) fn watch<F, C, L>(
        &self,
        mut child: Child,
        may_fail: bool,
        Pipes { feed, collect, listen }: Pipes<F, C, L>,
        check: &mut dyn FnMut(Pulse) -> Result<()>,
    ) -> Result<ExitStatus>
    where
        F: FnOnce(Pipe) -> Result<()> + Send,
        C: FnOnce(Pipe) -> Result<()> + Send,
        L: FnOnce(Pipe) -> Result<()> + Send,
    {
        let group = Pid::from_child(&child);
        let flow = Arc::new(Flow::default());
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(stdin), Some(stdout), Some(stderr)) = pipes else { unreachable!("all three are piped") };
        let _ = rustix::io::ioctl_fionbio(&stdin, true);
        let [stdin, stdout, stderr] = [stdin.into(), stdout.into(), stderr.into()].map(|end| Pipe::new(end, &flow));
        let is_drained = stdout.is_drained.clone();
        let end = || {
            kill(group);
            flow.is_over.store(true, SeqCst);
        };
        // The channel closes when the command has ended and its stdout has too. What the command has
        // left running may still have records to print, and Hadoop waits for them.
        let (waiting, ended) = mpsc::channel();
        let collecting = waiting.clone();
        let served = thread::scope(|scope| {
            let feeder = serve(scope, &end, || feed(stdin))?;
            let collector = serve(scope, &end, move || (collect(stdout), drop(collecting)).0)?;
            let listener = serve(scope, &end, || listen(stderr))?;
            let waiter = serve(scope, &end, move || {
                if !succeeds(group)? && !may_fail {
                    end();
                }
                let _ = waiting.send(());
                Ok(())
            })?;
            let mut pulse = Pulse::default();
            let checked = loop {
                match ended.recv_timeout(TICK) {
                    Ok(()) => pulse.has_ended = true,
                    Err(RecvTimeoutError::Disconnected) => break Ok(()),
                    Err(RecvTimeoutError::Timeout) => {
                        let is_silent = !flow.has_moved.swap(false, SeqCst) && flow.busy.load(SeqCst) == 0;
                        pulse.silence = if is_silent { pulse.silence + TICK } else { Duration::ZERO };
                        if let Err(error) = check(pulse) {
                            break Err(error);
                        }
                    }
                }
            };
            end();
            let [waited, fed, collected, listened] = [waiter, feeder, collector, listener].map(joined);
            checked.and(waited).and(fed).and(listened).map(|()| collected)
        });
        let mut groups = self.groups();
        groups.live.retain(|&live| live != group);
        groups.tell_keeper();
        drop(groups);
        let status = child.wait().map_err(|error| Error::io("wait for a command", error));
        let collected = served?;
        let status = status?;
        // Output that is cut short is no fault of its own if the command has failed by itself.
        let has_failed = !may_fail && status.code().is_some_and(|code| code != 0) && is_drained.load(SeqCst);
        if has_failed { Ok(status) } else { collected.map(|()| status) }
    }
}

impl Drop for Children {
    fn drop(&mut self) {
        self.stop();
    }
}

impl LiveGroups {
    fn tell_keeper(&mut self) {
        if let Some(stdin) = self.keeper.as_mut().and_then(|keeper| keeper.stdin.as_mut()) {
            let live: String = self.live.iter().map(|group| format!("{} ", group.as_raw_nonzero())).collect();
            let _ = stdin.write_all((live + "\n").as_bytes());
        }
    }
}

/// A program that was written just now may for a moment be open in another command that is starting.
fn spawn(command: &mut Command) -> io::Result<Child> {
    for _ in 0..20 {
        match command.spawn() {
            Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy => thread::sleep(TICK),
            started => return started,
        }
    }
    command.spawn()
}

/// In a group of its own, it survives a signal to ours.
fn start_keeper() -> io::Result<Child> {
    let mut keeper = Command::new("/bin/sh");
    keeper.args(["-c", KEEPER]).env_clear().current_dir("/").process_group(0);
    keeper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}

/// Waits for a group's leader. It stays a zombie, so that its number is not given to a stranger's group.
fn succeeds(group: Pid) -> Result<bool> {
    let wait = |options| retry_on_intr(|| waitid(WaitId::Pid(group), options)).ok().flatten();
    loop {
        let status = wait(WaitIdOptions::EXITED | WaitIdOptions::STOPPED | WaitIdOptions::NOWAIT);
        match status.as_ref().and_then(|status| status.stopping_signal()).and_then(Signal::from_named_raw) {
            // The system stops a group that is not in the foreground as soon as it uses the terminal.
            Some(Signal::TTIN | Signal::TTOU) => {
                let problem = "tried to use the terminal, which no task on a cluster has";
                return Err(Error::data(problem).because(RunFault::Command));
            }
            Some(_) => _ = wait(WaitIdOptions::STOPPED | WaitIdOptions::NOHANG),
            None => return Ok(status.is_some_and(|status| status.exit_status() == Some(0))),
        }
    }
}

/// What goes on in a command's three pipes.
#[derive(Default)]
struct Flow {
    has_moved: AtomicBool,
    /// The open pipes on which we are not waiting. While there is one, the silence is not the command's fault.
    busy: AtomicUsize,
    /// The group is dead. A process that has left it may still hold a pipe, but is not waited for.
    is_over: AtomicBool,
}

/// Our end of one of a command's pipes.
pub(crate) struct Pipe {
    end: OwnedFd,
    flow: Arc<Flow>,
    /// How much more may be read once the command is over.
    allowance: usize,
    /// Whether the command has closed it, and all has been read.
    is_drained: Arc<AtomicBool>,
    small_reads_in_a_row: usize,
}

impl Pipe {
    fn new(end: OwnedFd, flow: &Arc<Flow>) -> Self {
        flow.busy.fetch_add(1, SeqCst);
        Self { end, flow: flow.clone(), allowance: LARGEST_PIPE, is_drained: Arc::default(), small_reads_in_a_row: 0 }
    }

    /// False if the pipe is not ready, and the command is over.
    fn wait_until(&self, ready: PollFlags) -> io::Result<bool> {
        self.flow.busy.fetch_sub(1, SeqCst);
        let outcome = loop {
            let is_over = self.flow.is_over.load(SeqCst);
            let patience = Timespec { tv_sec: 0, tv_nsec: if is_over { 0 } else { TICK.as_nanos() as _ } };
            match retry_on_intr(|| poll(&mut [PollFd::new(&self.end, ready)], Some(&patience))) {
                Ok(0) if !is_over => {}
                polled => break polled.map(|count| count > 0),
            }
        };
        self.flow.busy.fetch_add(1, SeqCst);
        self.flow.has_moved.store(true, SeqCst);
        Ok(outcome?)
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.small_reads_in_a_row >= SMALL_READS_BEFORE_REST {
            thread::sleep(REST);
        }
        if self.allowance == 0 || !self.wait_until(PollFlags::IN)? {
            return Ok(0);
        }
        let count = rustix::io::read(&self.end, &mut *buffer)?;
        let is_small = count < SMALL_READ.min(buffer.len());
        self.small_reads_in_a_row = if is_small { self.small_reads_in_a_row + 1 } else { 0 };
        if count == 0 && !buffer.is_empty() {
            self.is_drained.store(true, SeqCst);
        }
        if self.flow.is_over.load(SeqCst) {
            self.allowance = self.allowance.saturating_sub(count);
        }
        Ok(count)
    }
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        while self.wait_until(PollFlags::OUT)? {
            match rustix::io::write(&self.end, bytes) {
                Err(Errno::AGAIN) => {}
                written => return Ok(written?),
            }
        }
        Err(Errno::PIPE.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Pipe {
    fn drop(&mut self) {
        self.flow.busy.fetch_sub(1, SeqCst);
    }
}

/// A failure to serve a pipe ends the command, and with it the other threads.
fn serve<'scope>(
    scope: &'scope thread::Scope<'scope, '_>,
    end: &'scope (impl Fn() + Sync),
    work: impl FnOnce() -> Result<()> + Send + 'scope,
) -> Result<thread::ScopedJoinHandle<'scope, Result<()>>> {
    start(scope, move || work().inspect_err(|_| end())).inspect_err(|_| end())
}

pub(crate) fn start<'scope, T: Send + 'scope>(
    scope: &'scope thread::Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Result<thread::ScopedJoinHandle<'scope, T>> {
    thread::Builder::new().spawn_scoped(scope, work).map_err(|error| Error::io("start a thread", error))
}

pub(crate) fn joined<T>(thread: thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// It fails only if the group is already gone.
fn kill(group: Pid) {
    let _ = kill_process_group(group, Signal::KILL);
}
